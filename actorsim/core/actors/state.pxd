cimport cython
from actorsim.core.actors.namespace cimport Namespace
from actorsim.core.varying cimport Varying
from actorsim_clock.core cimport Clock
from actorsim_clock.isolation cimport Handle
from actorsim_clock.tasks cimport Task

cdef class ActorState

cdef class Roster:
    cpdef note_change(self, ActorState state, name)

cdef class ActorState(Namespace):
    cdef public object actor, handle, name, number, frozen_at, mailbox, rng
    cdef public dict fields, rates, watches
    cdef public Roster roster
    cdef public bint stopped, name_is_given
    cdef bint lent
    cdef list behaviours
    cdef Py_ssize_t prune_at

    @cython.locals(twin=ActorState)
    cpdef ActorState as_it_was(self, Clock clock, dict values, time)
    cpdef dict lend(self)
    @cython.locals(twin=ActorState)
    cpdef snapshot(self, dict values, time)
    cpdef double time(self)
    @cython.locals(varying=Varying)
    cpdef read(self, name)
    cpdef put(self, name, value)
    cpdef change(self, name, value)
    cpdef adopt(self, Task task)

@cython.locals(state=ActorState)
cpdef ActorState state_of(Handle actor)
@cython.locals(state=ActorState)
cpdef ActorState live_state(Handle actor)
@cython.locals(handle=Handle)
cpdef bint is_actor(value)
