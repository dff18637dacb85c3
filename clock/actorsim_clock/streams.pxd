cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.isolation cimport states
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.isolation.states cimport State

cdef extern from "math.h":
    double log(double)

cdef bint may_branch, has_branched, is_refusing
cdef double NORMAL_WIDTH
cdef object draw_float, draw_bits

cdef class Streams(State):
    cdef dict by_name, asked_for

cpdef double draw(stream) except -1
@cython.locals(across=double, up=double, ratio=double)
cdef normal(stream, mu, sigma)
cpdef below(stream, n)
@cython.locals(clock=Clock)
cdef for_draw(stream)
cpdef reseed(Clock clock, seed)
@cython.locals(streams=Streams)
cpdef stream_of(Clock clock, name)
@cython.locals(streams=Streams)
cdef stream_asked_for(Clock clock, name)
