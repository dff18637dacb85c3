cimport cython
from actorsim.core cimport world
from actorsim.core.actors cimport state as states
from actorsim.core.actors.fields cimport Field
from actorsim.core.actors.state cimport ActorState
from actorsim.core.bus.population cimport Population
from actorsim_clock cimport core
from actorsim_clock.core cimport Clock
from actorsim_clock.isolation cimport Handle

@cython.locals(clock=Clock, population=Population, state=ActorState, field=Field, fields=dict)
cpdef create(Handle actor, tuple positional, dict keywords)
@cython.locals(field=Field, fields=dict)
cpdef assign(Handle actor, name, value)
