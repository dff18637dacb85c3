cimport cython

@cython.final
cdef class Line:
    cdef readonly object action
    cdef readonly Py_ssize_t size
    cdef dict groups
    cdef list priorities
    cdef public object length, waits

    cpdef join(self, member, priority, bint at_front)
    cpdef leave(self, member, priority)
    cpdef head(self)
