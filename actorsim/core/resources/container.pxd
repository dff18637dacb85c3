cimport cython
from actorsim.core.base cimport checks, waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request

cdef class ContainerState(FacilityState):
    cdef readonly object stock, outgoing, incoming
    cdef readonly Py_ssize_t reservations
    cdef readonly double lost, doubt

    cpdef set_stock(self, stock)
    cdef room(self)
    cdef bint fits(self, wanted, available, double more) except -1
    cdef bint is_about(self, level) except -1
    cpdef Request request(self, bint taking, amount)
    cpdef restore(self, Request request)
    cpdef bint reserve(self, Request request) except -1
    cpdef take(self, Request request)
    cpdef amount(self)

@cython.locals(is_exact=bint)
cdef double doubt_of(number) except -1
@cython.locals(has_decimal=bint)
cdef check_mixable(tuple numbers)
