cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.sensing.balls cimport Ball, Balls
from actorsim.core.sensing.watchers cimport Watcher
from actorsim_clock cimport kernel

cdef class Proximity:
    cdef kernel.Clock clock
    cdef object book
    cdef Balls actor_balls, area_balls
    cdef public tuple kinds
    cdef readonly dict balls, crowded
    cdef double usual_stride
    @cython.locals(other=Ball, area=Ball, own=Balls, others=Balls, stride=double,
                   watcher=Watcher)
    cpdef list file(self, Ball ball)
    @cython.locals(own=Ball, ball=Ball, horizon=double)
    cpdef double horizon(self, Watcher watcher, ActorState state) except? -1

@cython.locals(limit=double)
cdef bint is_too_long(Ball ball, Ball area) except -1
