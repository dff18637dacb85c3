cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.rates cimport Rates
from actorsim.core.actors.state cimport ActorState
from actorsim.core.base cimport checks
from actorsim.core.base.varying cimport Ramp, Varying
from actorsim_clock cimport kernel

cdef class Field:
    cdef public object name, default_value, factory
    cdef public bint record, shared, measured
    cpdef initial(self, value, actor)
    cpdef begin(self, ActorState state)
    cpdef end(self, ActorState state)
    cpdef assign(self, ActorState state, value)
    cpdef store(self, ActorState state, value)
    cpdef report(self, ActorState state, value)

cdef class NameField(Field):
    cpdef assign(self, ActorState state, value)

cdef class LinearField(Field):
    cdef readonly double minimum, maximum, rate
    cpdef initial(self, value, actor)
    cpdef begin(self, ActorState state)
    cpdef end(self, ActorState state)
    @cython.locals(number=double, rate=double, bound=double)
    cpdef assign(self, ActorState state, value)

@cython.locals(rates=Rates)
cpdef list rates_of(ActorState state, name)
