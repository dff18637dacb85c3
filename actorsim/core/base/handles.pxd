cdef class NotSetUp:
    cdef object kind
