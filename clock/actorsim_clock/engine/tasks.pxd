cimport cython
from cpython.ref cimport PyObject, Py_DECREF
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.outcomes cimport Outcome
from actorsim_clock.engine.timeline cimport Entry
from actorsim_clock.engine.waits cimport Wait

cdef bint IS_COMPILED
cdef object PARKED_SIGNAL, RETURNED, run_in
cdef Py_ssize_t DEEPEST_CANCELLATION

cdef class Waker

cdef class Task(Outcome):
    cdef object coroutine, send, variables
    cdef public object actor, daemon, name, doing, watcher
    cdef readonly object future
    cdef readonly double since
    cdef public long long record
    cdef public bint begun, supervised, is_branch, from_behaviour, sets_timers
    cdef Waker waker
    cdef bint must_cancel, cancel_due, in_library
    cdef int cancel_requests
    cdef readonly list interrupts

    cdef set_up(self, Clock clock, coroutine, context, actor)
    cdef clear(self)
    cpdef get_name(self)
    cdef enter(self)
    cdef bint accepts(self, signal) except -1
    cdef after_awaiting(self)
    cdef fire_nested(self, entry)
    cpdef bint cancel(self, msg=*) except -1
    cpdef inject(self, error)
    @cython.locals(wait=Wait, waker=Waker)
    cdef break_wait(self)
    cpdef stop_awaiting(self)
    @cython.locals(interrupted=bint)
    cpdef fire(self)
    cpdef resumes(self)
    @cython.locals(due=Entry, clock=Clock, entered=Task)
    cpdef run_now(self)
    @cython.locals(clock=Clock)
    cdef resume(self, error)
    @cython.locals(other=Task)
    cdef await_future(self, signal)
    @cython.locals(clock=Clock, awaited=bint)
    cdef finish(self, value, error)

cdef class Waker(Entry):
    cdef Task task
    cdef bint cancelling
    @cython.locals(task=Task)
    cpdef notify(self)
    @cython.locals(task=Task)
    cpdef fire(self)
    cpdef resumes(self)

cdef class CancellationChain:
    cdef list path, later
    @cython.locals(link=Task, closes_circle=bint)
    cdef follow(self, Task task)
    @cython.locals(task=Task, waker=Waker)
    cdef finish(self)

@cython.locals(chain=CancellationChain)
cdef spread_cancellation(Task task)
@cython.locals(task=Task, kind=type)
cpdef Task new_task(Clock clock, coroutine, context, actor)

cdef extern from "Python.h":
    int PyContext_Enter(object context) except -1
    int PyContext_Exit(object context) except -1
    int PyIter_Send(object coroutine, object value, PyObject **result) except -1
    int PYGEN_RETURN

cdef inline step(Task task, returned):
    cdef PyObject *result
    cdef int status
    context, coroutine = task.variables, task.coroutine
    PyContext_Enter(context)
    try:
        status = PyIter_Send(coroutine, None, &result)
    finally:
        PyContext_Exit(context)
    signal = <object>result
    Py_DECREF(signal)
    if status != PYGEN_RETURN:
        return signal
    task.value = signal
    return returned
