cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport expressions as ex
from actorsim.core.query cimport selection
from actorsim.core.query.expressions cimport Expression

cdef object blank

cdef new_pattern(kind, tuple terms, tuple kinds)
cpdef narrowed(kind, tuple terms, tuple kinds, tuple conditions)
cdef as_formula(given, tuple kinds)
@cython.locals(state=ActorState)
cdef list actors_of(list found)
cpdef bint matches(pattern, ActorState state) except -1
cpdef list select(pattern)
