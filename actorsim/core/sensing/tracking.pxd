cimport cython
from actorsim.core.base cimport varying
from actorsim.core.actors.state cimport ActorState
from actorsim.core.sensing cimport solving
from actorsim.core.sensing.circles cimport Circle
from actorsim.core.query.population cimport Population
from actorsim.core.sensing.broad_phase cimport BroadPhase
from actorsim.core.sensing.watchers cimport Pair, Watcher
from actorsim_clock cimport kernel

cdef class Tracker(kernel.State):
    cdef BroadPhase broad_phase
    cdef Population population
    cdef dict watchers, guards, pairs, followers, deferred, causes, unsettled, in_place
    cdef readonly dict queried
    cdef list agenda
    cdef readonly object serials
    cdef object timer, known_change
    cdef double timer_time
    cdef Py_ssize_t compact_at, pending

    @cython.locals(other=Circle, watcher=Watcher, state=ActorState, pair=Pair)
    cdef renew(self, Circle circle)
    @cython.locals(pair=Pair)
    cdef Pair pair(self, Watcher watcher, ActorState state)
    cdef drop(self, Pair pair)
    @cython.locals(pair=Pair, holds=bint)
    cdef plan(self, Watcher watcher, ActorState state, reason)
    cdef follow_contents(self, Watcher watcher, ActorState state)
    cdef list inputs(self, Watcher watcher, ActorState state)
    @cython.locals(watcher=Watcher, horizon=double)
    cdef look_ahead(self, Pair pair)
    cdef unschedule(self, Pair pair)
    cdef report_if_due(self, Pair pair)
    cdef flip(self, Pair pair, reason)
    cdef schedule(self, item, tuple order)
    @cython.locals(clock=kernel.Clock, agenda=list, entry=tuple)
    cpdef update(self)
    @cython.locals(agenda=list)
    cdef finish(self)
    cdef set_timer(self, double time)
