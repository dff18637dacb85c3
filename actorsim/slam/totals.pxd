cdef class Total:
    cdef readonly object name, shares, sum, ordered
    cdef readonly bint is_real
    cdef readonly dict stale, counted
    cpdef share_of(self, record)
    cdef recount(self, record)
    cdef value(self)
