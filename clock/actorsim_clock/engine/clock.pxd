cimport cython
from actorsim_clock.engine.timeline cimport Entry, PackedTimeline, Timeline

cdef double NEVER
cdef object THREAD

cdef extern from "pythread.h":
    unsigned long this_thread "PyThread_get_thread_ident"()

cdef class Cancellations(Entry):
    cdef Py_ssize_t head
    cdef list entries
    @cython.locals(entry=Entry)
    cpdef fire(self)

@cython.final
cdef class Clock:
    cdef public object shuffler, progress, current, entered, threads, copies, actor, stock, crashes
    cdef readonly object loop, seed, observer
    cdef readonly Clock parent
    cdef public Clock child
    cdef public double now
    cdef double skipped_to
    cdef Timeline timeline
    cdef readonly unsigned long thread
    cdef Py_ssize_t dead, head, shuffled
    cdef list ready, cancel_path, cancel_later, waking
    cdef public int nested_steps, streak, era
    cdef Cancellations cancellations
    cdef public bint active, halted, stop_was_called, ending, finished, refills
    cdef public long long allowance, budget, created, cause
    cdef readonly dict tasks, idlers, timers, unclaimed, parts, shared
    cdef readonly list checks, just_failed, errors
    cdef object __weakref__

    cpdef bint runs_here(self)
    cpdef set_cause(self, long long record)
    cpdef run_checks(self)
    cpdef schedule(self, Entry entry)
    cpdef schedule_at(self, double when, Entry entry)
    @cython.locals(batch=Cancellations)
    cdef schedule_cancelled(self, long long number, Entry entry)
    cpdef discard(self, Entry entry)
    cpdef bint is_ghost(self, actor) except -1
    cpdef bint spend(self) except -1
    @cython.locals(ready=list, timeline=Timeline, entry=Entry, when=double)
    cpdef fire_until(self, double until, bint stop_if_idle)
    cpdef skip_to(self, double time)
    cpdef double next_time(self) except -1
    cdef overrun(self, Entry entry)
    cdef gather_ties(self, Entry entry)
    @cython.locals(ready=list)
    cdef Entry take_ready(self)
    cpdef bint is_due(self)
    cdef bint end_instant(self) except -1

cdef Clock recent

@cython.locals(clock=Clock)
cpdef Clock innermost()
cpdef make_innermost(Clock clock)
@cython.locals(clock=Clock)
cpdef Clock running(what)
