cimport cython
from actorsim_clock cimport core
from actorsim_clock.core cimport Clock

cdef bint IS_COMPILED
cdef object draw_float, draw_bits

@cython.locals(clock=Clock)
cdef in_use(stream)
cpdef stream_of(Clock clock, name)
