cimport cython

@cython.final
cdef class Moment:
    cdef readonly double time, next, corner
    cdef readonly object origin
    cdef readonly bint is_after, is_level
    @cython.locals(soonest=double)
    cpdef note(self, double time)
    cpdef note_corner(self, double time)
