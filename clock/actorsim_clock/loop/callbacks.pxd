cimport cython
from actorsim_clock.engine cimport spawning
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.tasks cimport Task, Waker
from actorsim_clock.engine.timeline cimport Entry

cdef object leave_task, STOCK_TASK
cdef dict MODULES
cdef bint HAS_EAGER_TASKS
cdef int LONGEST_STREAK

cdef class Callback(Entry):
    cdef Clock clock
    cdef double time
    cdef object context, stock_task
    cdef public object actor
    cdef int era, streak
    cdef tuple call
    @cython.locals(clock=Clock)
    cpdef fire(self)

cdef class Scheduling:
    cdef readonly Clock clock
    cdef object task_factory, retries
    cdef check_open(self)
    @cython.locals(callback=Callback)
    cpdef call_back(self, fn, task, context, actor, int era)
    cdef Callback soon(self, Callback callback, fn)
    cdef Callback new_callback(self, double when, fn, tuple args, context)
    @cython.locals(callback=Callback, clock=Clock)
    cdef timer(self, double when, fn, tuple args, context)
