cimport cython

@cython.final
cdef class Status:
    cdef public object state, curr_instruction, began, attempt
    cdef public list expecting, place, logs, unread
    cdef public bint running, in_handler
    cpdef log(self, time, subject)
