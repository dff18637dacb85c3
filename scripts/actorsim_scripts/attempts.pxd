cimport cython
from actorsim_clock cimport kernel
from actorsim_scripts.execution cimport Execution
from actorsim_scripts.inboxes cimport Inbox
from actorsim_scripts.status cimport Status

cdef object BLOCKED

@cython.final
cdef class Attempt:
    cdef readonly Execution execution
    cdef readonly Inbox inbox
    cdef readonly object task, number, handling, start_record
    cdef readonly bint is_under_way, is_cancelled
    cdef object line, others_cancelling
    cdef list expecting
    cdef double began
    @cython.locals(status=Status)
    cdef begin(self, Execution execution, line, number)
    cpdef Inbox open_inbox(self)
    cpdef time_left(self, duration)
    @cython.locals(execution=Execution, function=kernel.Kept, values=list, options=dict)
    cpdef call(self)
    cpdef end_line(self, outcome)
