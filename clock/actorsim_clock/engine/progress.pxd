cdef class Progress:
    cdef public long long budget
    cdef readonly long long allowance, base, limit
    cdef readonly bint per_instant, grows
    cdef object instant
    cdef list culprits
    cpdef bint extend(self, double now, Py_ssize_t tasks) except -1

cdef class TotalProgress(Progress):
    pass
