from actorsim.core.actors cimport fields
from actorsim.core.actors cimport state as states
from actorsim.core.actors.changing cimport Change
from actorsim.core.actors.fields cimport Field
from actorsim.core.actors.state cimport ActorState
from actorsim.core.space.courses cimport Drift, Path
from actorsim_clock cimport kernel

cdef class PositionField(Field):
    cpdef initial(self, value, actor)
    cpdef assign(self, ActorState state, value)
    cpdef report(self, ActorState state, value)

cdef class Moving(Change):
    cpdef check(self, ActorState state)

cdef class Move(kernel.Wait):
    cdef ActorState mover
    cdef list waypoints
    cdef double speed
    cdef Path path

cpdef position_of(ActorState state)
cpdef refuse_if_on_path(ActorState state)
