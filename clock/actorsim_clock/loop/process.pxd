cimport cython

cdef list ACTIVE

cdef class Loan:
    cdef object clock
    cdef readonly bint is_seeded
    cdef int depth
    cdef public dict states
    cdef dict found, handlers
    cpdef swap(self, name)
