cimport cython

cdef class Varying:
    cdef public double since, ends
    cpdef at(self, double time)

cdef class Ramp(Varying):
    cdef readonly double start, rate, bound
    @cython.locals(value=double)
    cpdef at(self, double time)
