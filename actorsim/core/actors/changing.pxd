cimport cython
from actorsim.core.actors cimport fields
from actorsim.core.actors.fields cimport Field, LinearField
from actorsim.core.actors.state cimport ActorState
from actorsim.core.varying cimport Path
from actorsim_clock.waits cimport Wait

@cython.final
cdef class Change:
    cdef object actor
    cdef dict rates
    cdef public ActorState state
    @cython.locals(field=Field)
    cdef apply(self, ActorState state)

cdef class Move(Wait):
    cdef ActorState mover
    cdef list waypoints
    cdef double speed
    cdef Path path
