cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.base.curves cimport Moment
from actorsim.core.base.varying cimport Ramp, Varying

cdef class FutureState:
    cdef readonly ActorState state
    cdef readonly Moment moment
    cdef readonly object actor, handle, values

@cython.locals(varying=Varying, ramp=Ramp)
cpdef future_value(ActorState state, value, Moment moment)
cpdef check_solvable(condition, fields, caller)
cpdef check_watchable(ActorState state, dict names)
