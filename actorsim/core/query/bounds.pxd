cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim_clock cimport kernel

cdef frozenset ATOMS

@cython.final
cdef class Bound:
    cdef readonly object name, symbol, value, kind
    cdef object compare
    cpdef verdict(self, ActorState state)

@cython.locals(bound=Bound)
cpdef Bound new_bound(name, symbol, value, kind)
cpdef Bound comparing(name, symbol, constant)
cpdef stored(ActorState state, name)
cpdef bint is_key(value) except -1
cdef bint is_key_within(value, int depth) except -1
cpdef ordered_kind(value)
