cimport cython
from actorsim_clock cimport kernel

cdef class Moments(kernel.State):
    cdef public object name
    cdef public tuple quantiles
    cdef public long long count
    cdef public double warmup, weight, mean, squares, low, high
    @cython.locals(step=double)
    cpdef weigh_in(self, double value, double weight)
    cpdef extend_range(self, double value)

cdef class Observations(Moments):
    cdef object kept
    cpdef add(self, double value)

cdef class Occupancy(Moments):
    cdef public double value, since
    cdef public dict time_at
    cdef object recorded
    @cython.locals(now=double, held=double)
    cpdef count_time(self)
    @cython.locals(number=double)
    cpdef set(self, value)
