from actorsim.core.actors.state cimport ActorState
from actorsim_clock cimport kernel

cdef class Watcher(kernel.State):
    cdef readonly object kind, condition, subject, guards
    cdef readonly list areas, centres, cones
    cdef readonly dict names, circles, pairs
    cdef readonly bint is_local
    cdef public bint is_open
    cdef public long long matches, pending, serial, record

cdef class Pair:
    cdef readonly Watcher watcher
    cdef readonly ActorState state
    cdef public bint holds
    cdef public object future, entry
    cdef public long long cause
