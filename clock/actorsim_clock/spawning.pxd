cimport cython
from actorsim_clock cimport core
from actorsim_clock.core cimport Clock
from actorsim_clock.tasks cimport Task

cpdef call_async(fn, tuple args, caller)
@cython.locals(task=Task)
cpdef Task launch(Clock clock, coroutine, actor, name)
@cython.locals(task=Task)
cpdef acting(Clock clock)
