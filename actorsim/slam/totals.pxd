cdef class Total:
    cdef readonly str name
    cdef readonly dict contributions
    cdef readonly object sum, ordered
    cdef readonly bint is_real
    cdef readonly dict stale, counted
    cpdef read(self, scan)
    cpdef contribution_of(self, record)
    cdef recount(self, record)
    cdef value(self)
