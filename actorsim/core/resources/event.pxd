from actorsim.core.base cimport waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request

cdef class EventState(FacilityState):
    cdef public object signal

    cpdef bint reserve(self, Request request) except -1
    cpdef take(self, Request request)
    cpdef amount(self)
