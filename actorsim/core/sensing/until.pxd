cimport cython
from actorsim.core.base cimport waiting
from actorsim_clock cimport kernel

@cython.final
cdef class UntilHolds(kernel.Wait):
    cdef readonly object holds, every, given
    cdef public object failure
    cdef object condition, owner
    cpdef test(self)
    cdef end(self, outcome)
