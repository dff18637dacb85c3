cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport planner
from actorsim.core.query.bounds cimport Bound
from actorsim.core.query.planner cimport Plan
from actorsim.core.query.population cimport Population
from actorsim_clock cimport kernel

@cython.locals(population=Population)
cdef Population current_population()
@cython.locals(population=Population, plan=Plan)
cpdef list select(kind, tuple terms)
@cython.locals(population=Population, plan=Plan)
cpdef count(kind, tuple terms)
@cython.locals(population=Population, plan=Plan, state=ActorState)
cpdef bint exists(kind, tuple terms) except -1
@cython.locals(states=list)
cpdef list candidates(Population population, kind, Plan plan)
@cython.locals(state=ActorState)
cdef list matching(Population population, list states, tuple terms)
cdef bint meets(ActorState state, terms) except -1
@cython.locals(state=ActorState, bound=Bound, kept=list, by_number=dict, is_settled=bint)
cdef tuple sift(Population population, list states, tuple terms)
