cimport cython
from actorsim.core.base cimport waiting
from actorsim.core.measures.statistics cimport Occupancy
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request
from actorsim.core.resources.line cimport Line
from actorsim_clock cimport kernel

cdef object FINISHED, NOTHING, RESUMED

cdef class ResourceState(FacilityState):
    cdef public Occupancy room
    cdef public object in_use, planning_hold, largest_capacity, shifts, shift_timer
    cdef readonly object next_shift
    cdef double next_shift_time
    cdef readonly dict holders, evicted
    cdef public Line victims
    cdef readonly dict returning
    cdef bint has_kept_place

    cpdef admit(self, Request request)
    cpdef serve(self)
    cpdef bint reserve(self, Request request) except -1
    cdef bint make_room(self, Request request) except -1
    cdef seat(self, Request request)
    cpdef take(self, Request request)
    cpdef restore(self, Request request)
    @cython.locals(clock=kernel.Clock)
    cpdef release(self, Request request, reason)
    cpdef amount(self)
    cpdef measure(self)

cdef class Finished:
    pass

@cython.final
@cython.freelist(4)
cdef class Hold:
    cdef ResourceState resource
    cdef public bint is_resumed
    cdef public object priority, work
    cdef readonly object timeout
    cdef object amount, planning_time, planning_value
    cdef readonly Request request
    @cython.locals(state=ResourceState, last=Request)
    cdef Request new_request(self)
    @cython.locals(state=ResourceState, request=Request)
    cdef release(self)

@cython.locals(hold=Hold)
cdef Hold new_hold(ResourceState resource, priority, amount, timeout, planning_time, planning_value)
