from actorsim.core.actors cimport fields
from actorsim.core.actors cimport state as states
from actorsim.core.actors.changing cimport RateChange
from actorsim.core.actors.fields cimport Field
from actorsim.core.actors.state cimport ActorState
from actorsim.core.base cimport checks
from actorsim.core.space cimport geometry, spaces
from actorsim.core.space.courses cimport Course, Path
from actorsim_clock cimport kernel

cdef class PositionField(Field):
    cpdef initial(self, value, actor)
    cpdef assign(self, ActorState state, value)
    cpdef store(self, ActorState state, value)
    cpdef report(self, ActorState state, value)

cdef class Moving(RateChange):
    cpdef check(self, ActorState state)

cdef class Move(kernel.Wait):
    cdef ActorState mover
    cdef list waypoints
    cdef double speed
    cdef Path path
    cdef set_up(self, ActorState state, tuple waypoints, speed)

@cython.locals(course=Course)
cpdef keep_heading(ActorState state)
cpdef leave_path(ActorState state, effect, path)
cpdef position_of(ActorState state)
cpdef whereabouts(ActorState state)
cpdef own_position(ActorState state)
cpdef checked_speed(ActorState state, speed, caller)
cpdef refuse_if_steered(ActorState state, action)
cpdef refuse_if_on_path(ActorState state)
cpdef check_dimensions(ActorState state, position, other, what)
