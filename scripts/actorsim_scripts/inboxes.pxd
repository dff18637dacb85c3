cimport cython
from actorsim_clock cimport kernel

cdef class Expect

cdef class Inboxes(kernel.State):
    cdef readonly dict by_actor

@cython.final
cdef class Inbox:
    cdef readonly kernel.Clock clock
    cdef readonly object key, acting, owner
    cdef readonly list waits
    cdef readonly bint held
    cdef list expecting
    cdef dict payloads
    cdef open(self, owner, list expecting)
    @cython.locals(inboxes=Inboxes, listed=dict)
    cdef update_listening(self)
    @cython.locals(wait=Expect)
    cdef settle(self)
    cpdef hold(self, bint held)
    cpdef close(self)

@cython.final
cdef class Expect(kernel.Wait):
    cdef Inbox inbox
    cdef list tags
    cdef dict reserved
    cdef bint is_complete
    cpdef list missing(self)
    cdef collect(self)
    cdef stop_showing(self, tag)
    cdef leave(self)
