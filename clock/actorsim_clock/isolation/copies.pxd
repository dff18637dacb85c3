cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock

cdef frozenset ATOMS

cdef class Kept:
    cdef readonly object value, label
    cdef Clock made_in
    cpdef keep(self, value, label, Clock clock)
    cpdef get(self)
    cpdef bint belongs_to(self, Clock clock) except -1
    cpdef value_in(self, Clock clock)
    cpdef function_in(self, Clock clock)

cdef class State:
    cdef public Clock clock
    cdef public object handle
    cpdef catch_up(self, original)
    @cython.locals(clock=Clock)
    cpdef for_read(self)
    @cython.locals(state=State)
    cpdef for_write(self)

cdef class HandleBase:
    cdef public object _state

@cython.locals(clock=Clock)
cpdef touch(thing)

@cython.final
cdef class Copies:
    cdef Clock clock, parent
    cdef readonly dict states, isolated
    cdef readonly object memo
    cdef list originals
    cpdef of_value(self, value, label)
    @cython.locals(twin=State)
    cpdef of_state(self, State state)
    cdef swap_attributes(self, thing, label)

cpdef part(Clock clock, kind)
@cython.locals(clock=Clock)
cpdef latest(State state)
@cython.locals(pending=list, seen=set)
cpdef bint is_atom(value) except -1
cpdef Clock root_of(Clock clock)
