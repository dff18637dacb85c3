cimport cython
from actorsim_clock.engine cimport ownership, stacks, tasks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.tasks cimport Task, Waker
from actorsim_clock.engine.timeline cimport Entry

cdef object leave_task, STOCK_TASK
cdef dict MODULES
cdef bint HAS_EAGER_TASKS
cdef int LONGEST_STREAK

cdef class Scheduling

cdef class Callback(Entry):
    cdef Scheduling loop
    cdef double time
    cdef object context
    cdef public object actor
    cdef readonly object task, held
    cdef long long crashes
    cdef readonly int streak
    cdef tuple call
    @cython.locals(clock=Clock)
    cpdef cancel(self)
    @cython.locals(clock=Clock, loop=Scheduling)
    cpdef fire(self)

cdef class Scheduling:
    cdef readonly Clock clock
    cdef readonly object stock
    cdef object task_factory, retries
    cdef dict crashed
    cdef long long crashes
    cdef int streak
    cpdef bint has_crashed(self, actor, long long since) except -1
    cdef check_open(self)
    @cython.locals(callback=Callback)
    cpdef call_back(self, fn, task, context, owner)
    cdef Callback soon(self, Callback callback, fn)
    cdef Callback new_callback(self, double when, fn, tuple args, context)
    @cython.locals(callback=Callback, clock=Clock, task=Task)
    cdef timer(self, double when, fn, tuple args, context)
