cimport cython
from actorsim.core.measures.statistics cimport Observations, Occupancy

@cython.final
@cython.trashcan(True)
cdef class Link:
    cdef readonly Link after, before
    cdef readonly object member

@cython.final
cdef class Line:
    cdef readonly object action
    cdef readonly Py_ssize_t size
    cdef dict rings
    cdef list priorities
    cdef public Occupancy length
    cdef public Observations waits

    @cython.locals(ring=Link, link=Link)
    cpdef Link join(self, member, priority, bint at_front)
    cpdef leave(self, Link link)
    @cython.locals(last=Link)
    cpdef move(self, Link link, priority)
    @cython.locals(ring=Link)
    cpdef head(self)
