cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.bus cimport planner
from actorsim.core.bus.population cimport Population

cpdef bint matches(pattern, ActorState state) except -1
@cython.locals(population=Population, states=list, state=ActorState, by_number=dict)
cdef list candidates(pattern)
@cython.locals(states=list)
cpdef list select(pattern)
