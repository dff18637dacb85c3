cimport cython
from actorsim.core cimport waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport Facility, Request
from actorsim.core.resources.line cimport Line
from actorsim_clock.core cimport Clock
from actorsim_clock.isolation cimport Handle

cdef object FINISHED

cdef class ResourceState(Facility):
    cdef public object resource, room
    cdef readonly dict holders
    cdef public Line victims

    @cython.locals(victim=Request)
    cpdef bint reserve(self, Request request) except -1
    cdef seat(self, Request request)
    cpdef restore(self, Request request)
    @cython.locals(clock=Clock)
    cpdef release(self, Request request)

@cython.final
cdef class Hold:
    cdef ResourceState resource
    cdef object priority, timeout, planning_time, planning_value
    cdef Request request

@cython.locals(hold=Hold)
cdef Hold new_hold(ResourceState resource, priority, timeout, planning_time, planning_value)
