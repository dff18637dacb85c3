cimport cython
from actorsim_clock.engine.failures cimport Failures
from actorsim_clock.engine.progress cimport Progress
from actorsim_clock.engine.ready cimport ReadyQueue
from actorsim_clock.engine.timeline cimport Entry, PackedTimeline, Timeline
from actorsim_clock.engine.turns cimport TurnTimeline

cdef double NEVER
cdef object THREAD

cdef extern from "pythread.h":
    unsigned long this_thread "PyThread_get_thread_ident"()

@cython.final
cdef class Clock:
    cdef public object current, entered, threads, copies, actor, probe
    cdef readonly object loop, seed, observer
    cdef readonly type task_class
    cdef readonly Clock parent
    cdef public Clock child
    cdef public double now
    cdef double skipped_to
    cdef readonly ReadyQueue ready
    cdef readonly Timeline timeline
    cdef public Progress progress
    cdef readonly Failures failures
    cdef readonly unsigned long thread
    cdef public bint active, halted, stop_was_called, ending, finished
    cdef public long long created, cause
    cdef readonly dict tasks, idlers, owned, parts, sources
    cdef readonly list checks
    cdef object __weakref__

    cpdef part(self, kind)
    cpdef bint runs_here(self)
    cpdef set_cause(self, long long record)
    cpdef announce(self, state)
    cpdef run_checks(self)
    cpdef schedule(self, Entry entry)
    cpdef schedule_at(self, double when, Entry entry)
    cdef schedule_cancelled(self, long long number, Entry entry)
    cpdef discard(self, Entry entry)
    @cython.locals(progress=Progress)
    cpdef bint spend(self) except -1
    @cython.locals(ready=ReadyQueue, timeline=Timeline, progress=Progress, due=list,
                   just_failed=list, turns=TurnTimeline, entry=Entry, when=double)
    cpdef fire_until(self, double until, bint stop_if_idle)
    cdef bint goes_on(self, bint stop_if_idle) except -1
    cpdef skip_to(self, double time)
    cpdef double next_time(self) except -1
    cdef overrun(self, Entry entry)
    @cython.locals(due=list, timeline=Timeline)
    cdef gather_ties(self, Entry entry, TurnTimeline turns)
    cdef bint end_instant(self) except -1
    cpdef report_failures(self)
    cpdef bint is_due(self)

cdef Clock recent

@cython.locals(clock=Clock)
cpdef Clock innermost()
cpdef make_innermost(Clock clock)
@cython.locals(clock=Clock)
cpdef Clock running(what)
