cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport expressions as ex
from actorsim.core.query cimport indexes, planner
from actorsim.core.query.bounds cimport Bound
from actorsim.core.query.expressions cimport Attribute, Either
from actorsim.core.query.planner cimport Plan
from actorsim.core.query.population cimport Family, Population
from actorsim.core.query.terms cimport Area, IsA
from actorsim_clock cimport kernel

cdef Py_ssize_t BATCH

@cython.locals(population=Population)
cdef Population current_population()
@cython.locals(population=Population)
cpdef list select(kind, tuple terms)
@cython.locals(states=list)
cdef list matches(Population population, kind, Plan plan, tuple terms)
@cython.locals(population=Population, plan=Plan, state=ActorState)
cpdef count(kind, tuple terms)
@cython.locals(population=Population, plan=Plan, state=ActorState)
cpdef bint exists(kind, tuple terms) except -1
@cython.locals(place=Py_ssize_t)
cdef tuple unmet(Population population, Plan plan, tuple terms)
@cython.locals(state=ActorState, states=list)
cdef bint any_in_any_order(Population population, batches, tuple terms) except -1
cdef bint are_plain(tuple terms, Family family) except -1
@cython.locals(states=list, by_number=dict)
cpdef list candidates(Population population, kind, Plan plan)
@cython.locals(state=ActorState)
cdef list matching(list states, list left)
cdef bint meets(ActorState state, terms) except -1
@cython.locals(state=ActorState, bound=Bound, kept=list, is_settled=bint)
cdef tuple prefilter(Population population, list states, tuple terms)
