cimport cython
from actorsim.core.actors.namespace cimport Namespace
from actorsim.core.base.varying cimport Varying
from actorsim_clock cimport kernel

cdef class ActorState

cdef class ChangeListener:
    cpdef note_change(self, ActorState state, name)

cdef class ActorState(Namespace):
    cdef public object actor, name, number, frozen_at, mailbox, rng
    cdef public dict fields, imposed, rates, watches
    cdef public ChangeListener listener
    cdef public bint stopped, crashed, name_is_given
    cdef readonly ActorState source
    cdef list behaviours
    cdef long long last_behaviour
    cdef bint values_are_shared
    cdef int prune_at

    @cython.locals(twin=ActorState)
    cpdef ActorState as_it_was(self, kernel.Clock clock, dict values, time)
    cpdef dict share_values(self)
    @cython.locals(twin=ActorState)
    cpdef snapshot(self, dict values, time)
    cpdef double time(self)
    @cython.locals(varying=Varying)
    cpdef read(self, name)
    cpdef put(self, name, value)
    cpdef change(self, name, value)
    cpdef impose(self, effect)
    cpdef lift(self, effect)
    cpdef take_over(self, name)
    @cython.locals(last=cython.longlong)
    cpdef adopt(self, kernel.Task task)
    cpdef cancel_behaviours(self)

@cython.locals(handle=kernel.HandleBase, state=ActorState, runs_alone=bint)
cpdef ActorState state_of(actor)
@cython.locals(handle=kernel.HandleBase, state=ActorState, runs_here=bint, is_snapshot=bint)
cpdef ActorState live_state(actor)
@cython.locals(handle=kernel.HandleBase)
cpdef bint is_actor(value)
