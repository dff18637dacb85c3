from actorsim_clock.isolation.copying cimport Memo

cdef class Returning(Memo):
    cdef readonly object clock, rehearsed
    cdef readonly bint has_real
    cdef dict named, verdicts

cdef class Freezing(Returning):
    cdef list pending, objects
