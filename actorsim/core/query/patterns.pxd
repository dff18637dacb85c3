cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport planner
from actorsim.core.query.population cimport Population

cpdef bint matches(pattern, ActorState state) except -1
@cython.locals(population=Population, states=list, state=ActorState, by_number=dict)
cdef list candidates(pattern)
@cython.locals(states=list)
cpdef list select(pattern)
