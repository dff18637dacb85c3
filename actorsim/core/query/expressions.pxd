cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport bounds
from actorsim.core.query.bounds cimport Bound
from actorsim_clock cimport kernel

# These three have no fields or C methods, so that their subclasses in Python can be pickled.
cdef class Expression:
    pass

cdef class Compound(Expression):
    pass

cdef class Binary(Compound):
    pass

cdef class Constant(Expression):
    cdef readonly object value

cdef class Attribute(Expression):
    cdef readonly object attribute

cdef class Comparison(Binary):
    cdef readonly object symbol, nesting
    cdef readonly tuple operands
    cdef readonly Bound as_bound

@cython.locals(constant=Constant)
cpdef operand(value)
@cython.locals(made=Comparison, attribute=Attribute, constant=Constant)
cpdef Comparison comparison(symbol, left, other)
cpdef tuple conjuncts(condition)
@cython.locals(compared=Comparison)
cpdef Bound bound_of(term)
@cython.locals(attribute=Attribute)
cpdef value_for(term, ActorState state)
@cython.locals(bound=Bound, attribute=Attribute)
cpdef list names_in(expression)
cpdef check_names(expression, tuple kinds)
