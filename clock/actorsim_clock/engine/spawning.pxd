cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine cimport ownership, tasks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.tasks cimport Task

cpdef call_async(fn, tuple args, caller, keywords=*)
@cython.locals(task=Task)
cpdef Task launch(Clock clock, coroutine, actor, name)
