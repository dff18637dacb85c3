cimport cython
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.timeline cimport Entry

cdef int BEGINNING, PARKED, WOKEN, OVER

cdef class Wait
cdef class Expiry

cdef class Waiter(Entry):
    cdef public Wait wait
    cdef public object held
    cdef bint disturbed
    cdef public bint sleeping
    cdef resume(self, error)

cdef class Wait(Entry):
    cdef public Clock clock
    cdef public Waiter task
    cdef int state
    cdef object future
    cdef readonly Expiry expiry

    cpdef prepare(self, Clock clock)
    cpdef begin(self)
    cpdef commit(self)
    cpdef withdraw(self)
    cpdef wake(self)
    cpdef bint is_parked(self)
    @cython.locals(clock=Clock, task=Waiter)
    cdef bint open(self, timeout) except -1
    cpdef abandon(self)
    cpdef fire(self)
    cpdef resumes(self)

cdef class Expiry(Entry):
    cdef Wait wait
    @cython.locals(wait=Wait)
    cpdef fire(self)
    cpdef resumes(self)
