cimport cython
from actorsim.core.base cimport checks, waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request

cdef double UNBOUNDED

cdef class ContainerState(FacilityState):
    cdef readonly object stock, outgoing, incoming
    cdef readonly Py_ssize_t reservations
    cdef readonly double lost, doubt

    cpdef set_stock(self, stock)
    cdef room(self)
    cdef bint fits(self, wanted, available, double more) except -1
    cdef bint is_about(self, level) except -1
    cpdef restore(self, Request request)
    cpdef bint reserve(self, Request request) except -1
    cpdef take(self, Request request)
    cpdef amount(self)

@cython.locals(tank=ContainerState)
cdef Request new_request(state, bint taking, amount, planning_time)
@cython.locals(x=double, y=double, part_of_y=double)
cdef double lost_in_sum(a, b) except? -1
@cython.locals(value=double)
cdef double doubt_of(number) except -1
cdef check_mixable(tuple numbers)
