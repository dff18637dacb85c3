cimport cython

cdef double INFINITY
cdef object STRUCT

@cython.final
cdef class Walk:
    cdef list path
    cdef dict seen
    cdef Py_ssize_t repeats

cpdef plain(value)
cpdef text(value)
@cython.locals(number=double)
cdef nested(value, Walk walk)
@cython.locals(name=str)
cdef dict attributes(value, names, Walk walk)
