cimport cython
from actorsim_clock cimport spawning
from actorsim_clock.core cimport Clock
from actorsim_clock.tasks cimport Task, Waker
from actorsim_clock.timeline cimport Entry

cdef object leave_task

cdef class Callback(Entry):
    cdef Clock clock
    cdef double time
    cdef object context
    cdef tuple call
    @cython.locals(clock=Clock)
    cpdef fire(self)

cdef class Scheduling:
    cdef readonly Clock clock
    cdef object task_factory
    cdef check_open(self)
    @cython.locals(callback=Callback)
    cdef call(self, double when, fn, tuple args, context)
