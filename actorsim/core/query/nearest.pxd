cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport planner, selection
from actorsim.core.query.grid cimport Grid
from actorsim.core.query.planner cimport Plan
from actorsim.core.query.population cimport Family, Population
from actorsim.core.query.terms cimport Within
from actorsim.core.space cimport motion, spaces
from actorsim_clock cimport kernel

@cython.final
cdef class Searches:
    cdef Grid grid
    cdef Py_ssize_t count, period
    cdef double since
    cdef bint have_gone_far
    cdef Grid next_grid(self, Family family, kernel.Clock clock)

@cython.locals(area=Within, population=Population, clock=kernel.Clock)
cpdef nearest(kind, tuple terms, to)
@cython.locals(state=ActorState, least=double, distance=double)
cdef closest(list states, centre, itself, space)
@cython.locals(searches=Searches, grid=Grid, near=Plan, radius=double, across=double)
cdef list search(Population population, Family family, Plan plan, tuple terms, Within area,
                 centre)
cdef bint may_skip_actors(Family family, tuple terms) except -1
