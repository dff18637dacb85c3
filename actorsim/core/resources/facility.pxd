cimport cython
from actorsim.core.measures.statistics cimport Observations, Occupancy
from actorsim.core.resources.line cimport Line, Link
from actorsim_clock cimport kernel

cdef object ARRIVALS

cdef class Request

cdef class FacilityState(kernel.State):
    cdef public object name, capacity
    cdef public Occupancy level
    cdef readonly Line takers, givers
    cdef readonly dict granted
    cdef long long timeouts
    cdef long long queued_stand_ins

    cpdef bint reserve(self, Request request) except -1
    cpdef take(self, Request request)
    cpdef restore(self, Request request)
    cpdef amount(self)
    cpdef admit(self, Request request)
    cpdef grant(self, Request request)
    @cython.locals(request=Request)
    cpdef serve_line(self, Line line)
    cpdef serve(self)
    cpdef settle(self)
    cpdef measure(self)

cdef class Request(kernel.Wait):
    cdef readonly FacilityState facility
    cdef readonly Line line
    cdef public object wanted, priority, reserved, owner, work, group
    cdef public double since
    cdef public Request outer
    cdef readonly long long record
    cdef public long long number
    cdef readonly Link link
    cdef public bint is_stand_in

    cpdef enqueue(self, bint at_front)
    cpdef dequeue(self)
    cpdef bint is_eligible(self) except -1
    cpdef begin(self)
    @cython.locals(facility=FacilityState)
    cpdef commit(self)
    cpdef withdraw(self)
    cpdef leave(self)

@cython.locals(request=Request)
cpdef Request new_request(FacilityState facility, Line line, wanted, priority)
cpdef set_up_request(Request request, FacilityState facility, Line line, wanted, priority)
