cimport cython
from actorsim.core.log cimport values
from actorsim_clock cimport kernel

cdef class Rows(kernel.State):
    cdef readonly object name
    cdef double warmup
    cdef public dict columns
    @cython.locals(times=list, column=list, now=object)
    cpdef add(self, dict row)

cdef cell(value)
