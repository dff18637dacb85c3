cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.query cimport expressions as ex
from actorsim.core.query cimport patterns
from actorsim.core.query.expressions cimport Expression
from actorsim.core.query.patterns cimport LivingActors, Query
from actorsim.core.query.terms cimport Within

@cython.locals(made=type, pattern=Query)
cpdef new_pattern(kind, tuple terms, tuple kinds)
cdef with_term(Query query, term)
cpdef narrowed(kind, tuple terms, tuple kinds, tuple conditions)
