cimport cython
from actorsim.core.actors.fields cimport Field, LinearField
from actorsim.core.actors.state cimport ActorState

cdef class Change:
    cdef object actor
    cdef dict rates
    cdef public ActorState state
    cpdef check(self, ActorState state)
    @cython.locals(field=Field)
    cdef apply(self, ActorState state)
