cimport cython

@cython.final
cdef class Rates:
    cdef readonly Py_ssize_t blocks
    cdef readonly list terms
    cpdef Rates plus(self, rate)
    cpdef Rates minus(self, rate)
