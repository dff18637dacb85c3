cimport cython

cdef class Roads:
    cdef readonly object whole, graph, grid, trees, first, tail, head, lane, zeros
    cdef readonly list sections
    cdef readonly Py_ssize_t nodes
    cdef readonly double spacing, reach, shortest, typical
    cdef readonly bint has_crossings, is_simple
    cdef readonly frozenset no_waiting
    cdef readonly dict rides, inside, node_groups, group_spots, lift_spots
    cdef dict known_crossed, known_near, known_exits, known_turns, known_lines

    cpdef tuple crossed(self, arc)
    cpdef tuple near(self, site)
    cpdef tuple line(self, arc)
    cpdef list exits(self, node)
    cpdef list headings(self, arc)
    cpdef double turn(self, came, arc)
    @cython.locals(inside=list, around=list, seen=set, node=Py_ssize_t, index=Py_ssize_t)
    cpdef enclosure(self, goal, closed, is_barred)
