cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.sensing.circles cimport Circle, CircleGrid
from actorsim.core.sensing.watchers cimport Watcher
from actorsim_clock cimport kernel

cdef class BroadPhase:
    cdef kernel.Clock clock
    cdef object schedule_renewal
    cdef CircleGrid actor_circles, area_circles
    cdef public tuple kinds
    cdef readonly dict circles, oversized
    cdef double usual_stride
    @cython.locals(other=Circle, area=Circle, own=CircleGrid, others=CircleGrid, stride=double,
                   watcher=Watcher)
    cpdef list file(self, Circle circle)
    @cython.locals(own=Circle, circle=Circle, horizon=double)
    cpdef double horizon(self, Watcher watcher, ActorState state) except? -1

@cython.locals(limit=double)
cdef bint is_too_long(Circle circle, Circle area) except -1
