cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.space cimport motion, spaces
from actorsim.core.space.courses cimport Drift

@cython.locals(state=ActorState, drift=Drift, elapsed=double, well_outside=double,
               x=double, y=double, dx=double, dy=double)
cdef list in_range(list states, tuple centre, double radius, itself, space)
