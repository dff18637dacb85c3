from actorsim.core.actors.state cimport ActorState
from actorsim.core.base.curves cimport Moment

cdef class FutureState:
    cdef readonly ActorState state
    cdef readonly Moment moment
    cdef readonly object actor, handle, values

cpdef check_watchable(ActorState state, dict names)
