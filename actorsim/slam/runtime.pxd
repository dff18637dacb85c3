cimport cython
from actorsim.slam.totals cimport Total
from actorsim_clock cimport kernel

cdef double NEVER

cdef class State:
    cdef readonly object name, time_out
    cdef readonly dict handlers

cdef class SharedState:
    cdef readonly object reporting_failures
    cdef readonly double last_event

cdef class Machine(kernel.Entry):
    cdef readonly object me
    cdef readonly kernel.Clock clock
    cdef SharedState shared
    cdef State state
    cdef kernel.Task task
    cdef object zero_timeout
    cdef list totals
    cdef double deadline
    @cython.locals(clock=kernel.Clock, total=Total, due=double)
    cpdef go_to(self, entered)
    cpdef take(self, mail)
    cpdef time_out(self)
    cpdef fire(self)

cpdef weight(double value)
@cython.locals(total=double, share=double, drawn=double, enabled=Py_ssize_t, last=Py_ssize_t, index=Py_ssize_t)
cpdef choose(me, list weights)
