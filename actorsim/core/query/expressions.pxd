cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport bounds
from actorsim.core.query.bounds cimport Bound
from actorsim_clock cimport kernel

cdef frozenset ATOMS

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

cdef class Junction(Binary):
    cdef readonly tuple sides
    cdef readonly Py_ssize_t nesting
    cdef tuple links
    cdef bint is_like(self, side) except -1

cdef class Both(Junction):
    pass

cdef class Either(Junction):
    pass

@cython.locals(constant=Constant)
cpdef operand(value)
@cython.locals(made=Comparison, attribute=Attribute, constant=Constant)
cpdef Comparison comparison(symbol, left, other)
cpdef tuple conjuncts(condition)
@cython.locals(compared=Comparison)
cpdef Bound bound_of(term)
@cython.locals(attribute=Attribute, constant=Constant, own=ActorState)
cpdef value_for(term, state)
@cython.locals(bound=Bound, attribute=Attribute)
cpdef only_name_in(expression)
cpdef list names_in(expression)
cpdef check_names(expression, tuple kinds)
cdef check_name(name, tuple kinds)
