cimport cython

cdef class Moment:
    cdef readonly double time, next, corner
    cdef readonly object origin
    cdef public object refusal
    cdef readonly bint is_after, is_tie
    cpdef note(self, double time)
    cpdef note_corner(self, double time)
    cpdef double tie(self, double sign_after)

@cython.locals(middle=double)
cpdef double boundary(test, double low, double high) except? -1
@cython.locals(low=double, high=double, step=double)
cpdef double earliest(test, double root, double limit) except? -1
