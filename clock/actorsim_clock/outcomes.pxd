from actorsim_clock.core cimport Clock
from actorsim_clock.waits cimport Waiter

cdef class Outcome(Waiter):
    cdef readonly Clock clock
    cdef readonly long long number
    cdef bint finished
    cdef readonly object value, error
    cdef object traceback
    cdef public object _callbacks, _cancel_message, _asyncio_future_blocking, _log_destroy_pending
    cdef object __weakref__
    cdef prepare(self, Clock clock)
    cdef settle(self, value, error)
