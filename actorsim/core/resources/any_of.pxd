cimport cython
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport Request
from actorsim_clock cimport kernel

cdef class Bid(Request):
    cpdef bint is_eligible(self) except -1
    cpdef wake(self)

cdef class FirstFree(kernel.Wait):
    cdef list states
    cdef object priority, amount
    cdef readonly list requests
    cdef public Bid winner
    @cython.locals(bid=Bid)
    cpdef begin(self)
    @cython.locals(bid=Bid)
    cpdef commit(self)
