cimport cython
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.tasks cimport Task

@cython.locals(task=Task)
cpdef acting(Clock clock)
cpdef own(Clock clock, thing, actor)
cpdef disown(Clock clock, thing)
