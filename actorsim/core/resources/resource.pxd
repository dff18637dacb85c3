cimport cython
from actorsim.core cimport waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request
from actorsim.core.resources.line cimport Line
from actorsim_clock cimport kernel

cdef object FINISHED

cdef class ResourceState(FacilityState):
    cdef public object room
    cdef readonly dict holders
    cdef public Line victims

    @cython.locals(victim=Request)
    cpdef bint reserve(self, Request request) except -1
    cdef seat(self, Request request)
    cpdef restore(self, Request request)
    @cython.locals(clock=kernel.Clock)
    cpdef release(self, Request request)

@cython.final
cdef class Hold:
    cdef ResourceState resource
    cdef object priority, timeout, planning_time, planning_value
    cdef Request request

@cython.locals(hold=Hold)
cdef Hold new_hold(ResourceState resource, priority, timeout, planning_time, planning_value)
