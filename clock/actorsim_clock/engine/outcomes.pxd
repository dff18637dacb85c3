cimport cython
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.timeline cimport Entry
from actorsim_clock.engine.waits cimport Waiter

cdef extern from "Python.h":
    int set_declared "PyObject_GenericSetAttr"(object, object, object) except -1

# Freeing a long chain of tasks, each the result of the next, must not overflow the stack.
@cython.trashcan(True)
cdef class Outcome(Waiter):
    cdef readonly Clock clock
    cdef readonly long long number
    cdef bint finished, is_awaited
    cdef readonly object value, error
    cdef object traceback
    cdef dict extras
    cdef readonly object callbacks, cancel_message
    cdef object __weakref__
    cdef prepare(self)
    cpdef bint cancelled(self) except -1
    cpdef bint done(self)
    cdef call_when_done(self, callback, context)
    cpdef exception(self)
    @cython.locals(clock=Clock)
    cpdef result(self)
    cdef settle(self, value, error)
