cimport cython
from actorsim_clock cimport kernel

cdef class Readers

cdef class Reader:
    cdef readonly kernel.Clock clock
    cdef readonly Readers run
    cdef readonly object serial
    cdef public dict sources
    cdef public bint is_polled, is_outdated
    cdef public object entry
    cpdef look(self)

cdef class Readers(kernel.State):
    cdef readonly object serials, vetted
    cdef readonly dict open, marked, polled, awaited, attributes, inputs, reads, sames, seen
    cdef list rota, postponed, agenda
    cdef Py_ssize_t review_at
    cdef bint is_last_look
    cdef object timer
    cdef double timer_time
