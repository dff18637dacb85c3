cimport cython
from actorsim.core.query.bounds cimport Bound
from actorsim.core.query.grid cimport Grid
from actorsim.core.query.population cimport Family, Population
from actorsim.core.space cimport spaces

cdef Py_ssize_t FEW

@cython.final
cdef class Plan:
    cdef object how
    cdef readonly list terms, groups
    cdef readonly Py_ssize_t size
    cdef list parts
    cdef public bint is_exact

@cython.locals(family=Family, best=Plan, plan=Plan)
cpdef Plan best_plan(Population population, kind, tuple terms)
cdef bint is_stored(Family family, name) except -1
@cython.locals(bound=Bound)
cdef Plan by_equality(Family family, term)
@cython.locals(grid=Grid)
cdef Plan by_nearness(Population population, Family family, term)
@cython.locals(plan=Plan, part=Plan)
cdef Plan by_union(Population population, Family family, term)
