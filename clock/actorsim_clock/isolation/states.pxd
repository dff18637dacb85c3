cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock

cdef class State:
    cdef public Clock clock
    cdef public object handle
    cpdef catch_up(self, original)
    @cython.locals(clock=Clock)
    cpdef for_read(self)
    @cython.locals(state=State)
    cpdef for_write(self)

cpdef part(Clock clock, kind)
@cython.locals(clock=Clock)
cpdef latest(State state)
