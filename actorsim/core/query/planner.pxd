cimport cython
from actorsim.core.query cimport expressions as ex
from actorsim.core.query cimport indexes
from actorsim.core.query.bounds cimport Bound
from actorsim.core.query.expressions cimport Either
from actorsim.core.query.grid cimport Grid
from actorsim.core.query.indexes cimport HashIndex
from actorsim.core.query.population cimport Family, Population
from actorsim.core.query.terms cimport Area, IsA, Within
from actorsim.core.space cimport spaces

cdef Py_ssize_t FEW
cdef double INFINITY

@cython.final
cdef class Plan:
    cdef object how
    cdef readonly tuple terms
    cdef readonly list groups
    cdef readonly Py_ssize_t size
    cdef list parts
    cdef readonly bint is_exact

@cython.locals(plan=Plan)
cdef Plan new_plan(how, tuple terms, list groups, bint is_exact)
@cython.locals(family=Family, best=Plan, plan=Plan, bound=Bound, has_range=bint)
cpdef Plan best_plan(Population population, kind, tuple terms)
cdef Plan smaller(Plan best, Plan plan)
@cython.locals(index=HashIndex)
cdef HashIndex hash_index(Family family, name)
@cython.locals(index=HashIndex)
cdef Plan by_truth(Family family, tuple terms, Plan best)
@cython.locals(index=HashIndex)
cdef Plan by_equality(Family family, term, Bound bound)
@cython.locals(grid=Grid, radius=double)
cdef Plan by_nearness(Population population, Family family, term)
@cython.locals(within=Within, found=list)
cdef Plan by_grid(Population population, Grid grid, term, tuple centre, double radius)
@cython.locals(plan=Plan, part=Plan)
cdef Plan by_union(Population population, Family family, term)
