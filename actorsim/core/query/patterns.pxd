from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport selection

cpdef bint matches(pattern, ActorState state) except -1
cpdef list select(pattern)
