cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.isolation cimport atoms, attributes
from actorsim_clock.isolation.copying cimport Memo
from actorsim_clock.isolation.names cimport Names
from actorsim_clock.isolation.states cimport State

@cython.final
cdef class Copies:
    cdef Clock clock, parent
    cdef readonly dict states, isolated, named
    cdef readonly object sharing, costliest
    cdef readonly Memo memo
    cdef readonly Names names
    cdef list originals
    cpdef of_value(self, value, label)
    cdef copy(self, value, label)
    @cython.locals(twin=State)
    cpdef of_state(self, State state)
    cdef swap_attributes(self, thing, label)

@cython.locals(copies=Copies)
cpdef expect(Clock clock, behaviour, kinds)
@cython.locals(copies=Copies)
cpdef freeze(Clock clock, handle)
@cython.locals(copies=Copies)
cpdef hand_back(Clock clock, value)
@cython.locals(copies=Copies)
cpdef mention_cost(Clock clock)
