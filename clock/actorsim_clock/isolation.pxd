cimport cython
from actorsim_clock.core cimport Clock

cdef class Isolated:
    cdef public Clock clock
    @cython.locals(clock=Clock)
    cpdef seen(self)
    @cython.locals(state=Isolated)
    cpdef here(self)

cdef class Handle:
    cdef public object _state

@cython.final
cdef class Copies:
    cdef Clock clock, parent
    cdef readonly dict states
    cdef readonly object memo
    cpdef of_state(self, Isolated state)
    cpdef of_value(self, value, name)

@cython.locals(clock=Clock)
cpdef latest(Isolated state)
cpdef bint is_atom(value) except -1
cpdef Clock root_of(Clock clock)
