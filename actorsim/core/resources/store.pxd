cimport cython
from actorsim.core.base cimport waiting
from actorsim.core.resources cimport facility
from actorsim.core.resources.facility cimport FacilityState, Request
from actorsim_clock cimport kernel

@cython.final
cdef class Slot(kernel.Kept):
    cdef readonly long long arrival

cdef class StoreState(FacilityState):
    cdef public object slots
    cdef readonly long long arrivals
    cdef public Py_ssize_t set_aside
    cdef public bint has_unfollowed
    cdef readonly dict passing, batches
    cdef object item_label

    @cython.locals(slot=Slot)
    cpdef Slot new_slot(self, item)
    cpdef item(self, Slot slot)
    cpdef bint wants(self, Request request, Slot slot) except -1
    cpdef admit(self, Request request)
    @cython.locals(slot=Slot, index=Py_ssize_t)
    cdef choose(self, Request request)
    cpdef hand(self, Request request, reserved)
    @cython.locals(taker=Request)
    cpdef offer(self, Slot slot)
    @cython.locals(head=Request, request=Request)
    cdef Request first_to_want(self, Slot slot, Request batch)
    cpdef add(self, Slot slot)
    cpdef restore(self, Request request)
    cpdef bint reserve(self, Request request) except -1
    cpdef take(self, Request request)
    cpdef amount(self)

cdef function_of_item(given)
@cython.locals(store=StoreState)
cdef Request new_put(state, item, planning_time)
@cython.locals(store=StoreState)
cdef Request new_get(state, filter, key, every, planning_time)
