cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.fields cimport Field
from actorsim.core.actors.state cimport ActorState
from actorsim.core.messaging cimport sending
from actorsim.core.query.population cimport Population
from actorsim_clock cimport kernel

@cython.locals(clock=kernel.Clock, population=Population, state=ActorState, field=Field, fields=dict)
cpdef create(actor, tuple positional, dict keywords)
@cython.locals(field=Field, found=dict)
cdef dict initial_values(cls, dict fields, name, dict keywords)
@cython.locals(handle=kernel.HandleBase, state=ActorState)
cpdef ActorState own_state(actor)
@cython.locals(field=Field, fields=dict)
cpdef assign(actor, name, value)
@cython.locals(state=ActorState)
cpdef stream_of(actor)
@cython.locals(field=Field, population=Population)
cpdef stop(ActorState state)
