cimport cython
from actorsim.core.actors cimport state as actors
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query.expressions cimport Expression
from actorsim.core.space cimport crossings, geometry, motion, spaces
from actorsim.core.space.courses cimport Drift
from actorsim_clock cimport kernel

cdef object PLANE

cdef class Area(Expression):
    pass

@cython.final
cdef class Within(Area):
    cdef readonly object actor, point, radius
    @cython.locals(state=ActorState)
    cpdef tuple circle(self, kernel.Clock clock)
    cdef left_out(self)

@cython.final
cdef class IsA(Expression):
    cdef readonly object kind

@cython.locals(state=ActorState, drift=Drift, elapsed=double, well_inside=double,
               well_outside=double, square=double, x=double, y=double, dx=double, dy=double,
               is_flat=bint, wraps=bint, width=double, depth=double)
cdef list in_range(list states, tuple centre, double radius, itself, space)
