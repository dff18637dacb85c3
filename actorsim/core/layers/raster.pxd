cimport cython

cdef double ENDLESS

cdef class Axis:
    cdef readonly double start, cell, period, end
    cdef readonly Py_ssize_t count
    cdef readonly bint goes_round
    cdef readonly object centres
    cdef list edges

    @cython.locals(edges=list, index=Py_ssize_t, is_plain=bint, near=double)
    cpdef index(self, coordinate)

cdef class Raster:
    cdef readonly object cell, origin, space
    cdef readonly Axis x, y

    cpdef cell_at(self, point)
