cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.varying cimport Ramp

cdef class Field:
    cdef public object name, default_value, factory
    cdef public bint record, shared
    cpdef initial(self, value, actor)
    cpdef assign(self, ActorState state, value)
    cpdef store(self, ActorState state, value)
    cpdef report(self, ActorState state, value)

cdef class NameField(Field):
    cpdef assign(self, ActorState state, value)

cdef class LinearField(Field):
    cdef readonly double minimum, maximum
    cpdef initial(self, value, actor)
    @cython.locals(number=double, rate=double, bound=double)
    cpdef assign(self, ActorState state, value)

cpdef list rates_of(ActorState state, name)
