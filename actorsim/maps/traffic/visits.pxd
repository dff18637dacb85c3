cimport cython

cdef bint IS_COMPILED
cdef object heappop, heappush

@cython.final
cdef class Visit:
    cdef double estimate, rest, time, deadline, departure
    cdef long long state
    cdef Py_ssize_t parent, arc
    cdef bint is_beaten

@cython.locals(visit=Visit)
cdef Visit new_visit(
    double estimate, double rest, long long state, double time, double deadline, Py_ssize_t parent,
    Py_ssize_t arc, double departure,
)
cdef bint comes_before(Visit a, Visit b) except -1
cdef push(list frontier, Visit visit)
cdef Visit pop(list frontier, Visit extra)
