cdef class Roads:
    cdef readonly object graph, grid, trees, first, tail, head, lane
    cdef readonly Py_ssize_t nodes
    cdef readonly double shortest
    cdef readonly bint has_crossings
    cdef dict known

    cpdef tuple crossed(self, arc)
