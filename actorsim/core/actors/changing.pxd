cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.fields cimport Field, LinearField
from actorsim.core.actors.rates cimport Rates
from actorsim.core.actors.state cimport ActorState
from actorsim.core.base cimport checks
from actorsim_clock cimport kernel

cdef class RateChange:
    cdef object actor
    cdef dict rates
    cdef public list states
    @cython.locals(state=ActorState)
    cpdef take_back(self)
    cpdef check(self, ActorState state)
    @cython.locals(field=Field, rates=Rates)
    cdef apply(self, ActorState state, bint begins)

@cython.locals(checked=dict)
cpdef changing(ActorState state, dict rates)
