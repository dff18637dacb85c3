cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport expressions as ex
from actorsim.core.query cimport selection
from actorsim.core.query.expressions cimport Expression

cdef class Query:
    cdef readonly object _kind
    cdef readonly tuple _terms, _kinds

@cython.final
cdef class LivingActors:
    cdef list found
    cdef Py_ssize_t place
    @cython.locals(state=ActorState)
    cdef take(self)

cpdef as_formula(given, tuple kinds)
cpdef bint is_alive(actor) except -1
cpdef bint matches(Query pattern, ActorState state) except -1
cpdef list select(Query pattern)
cpdef count(Query pattern)
cpdef bint exists(Query pattern) except -1
cpdef condition_of(Query pattern)
@cython.locals(state=ActorState)
cpdef list values_of(Query pattern, given)
