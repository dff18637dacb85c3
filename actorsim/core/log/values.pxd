cimport cython

cdef double INFINITY
cdef object STRUCT

cpdef plain(value)
cpdef text(value)
@cython.locals(number=double)
cdef nested(value, tuple parents)
@cython.locals(name=str)
cdef dict attributes(value, names, tuple parents)
