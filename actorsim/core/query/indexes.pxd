cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport bounds

cdef class Index:
    cdef readonly object name
    cdef readonly dict stale, others
    cpdef file(self, ActorState state, value)
    cpdef unfile(self, number)
    @cython.locals(state=ActorState)
    cpdef refresh(self)
    cpdef remove(self, number)

@cython.final
cdef class Buckets:
    cdef readonly dict by_key, keys
    @cython.locals(bucket=dict)
    cpdef add(self, key, ActorState state)
    cpdef discard(self, number)
    @cython.locals(bucket=dict)
    cdef leave(self, key, number)
    cpdef list holding(self, keys)

cdef class HashIndex(Index):
    cdef Buckets buckets
    cpdef list equal_to(self, keys)
    cpdef file(self, ActorState state, value)
    cpdef unfile(self, number)

cpdef members_of(group)
@cython.locals(state=ActorState, other=ActorState, place=Py_ssize_t, ordered=list,
               last=cython.longlong, number=cython.longlong, before=cython.longlong)
cpdef list in_order(list states)
