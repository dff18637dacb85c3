cimport cython
from actorsim_clock.core cimport Clock
from actorsim_clock.waits cimport Waiter

# Freeing a long chain of tasks, each the result of the next, must not overflow the stack.
@cython.trashcan(True)
cdef class Outcome(Waiter):
    cdef readonly Clock clock
    cdef readonly long long number
    cdef bint finished
    cdef readonly object value, error
    cdef object traceback
    cdef readonly object callbacks, cancel_message
    cdef object __weakref__
    cdef prepare(self, Clock clock)
    cdef settle(self, value, error)
