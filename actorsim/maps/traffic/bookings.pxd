cimport cython
from actorsim.maps.traffic cimport holds, proximity
from actorsim.maps.traffic.roads cimport Roads

cdef object NO_HOLDS
cdef double NEVER, ROUNDING

cdef class Bookings:
    cdef readonly Roads roads
    cdef public dict holds, claims, cabins

    @cython.locals(before=list)
    cpdef book(self, who, list claims)
    @cython.locals(at=Py_ssize_t, detail=tuple)
    cdef add(self, who, tuple claim)
    @cython.locals(at=Py_ssize_t, width=Py_ssize_t, detail=tuple)
    cdef remove(self, who, tuple claim)
    @cython.locals(one=tuple, two=tuple)
    cpdef bint is_apart(self, node, goal, double who) except -1
    @cython.locals(at=Py_ssize_t)
    cpdef keeper(self, spot)
    @cython.locals(
        roads=Roads, found=dict, least=double, start=double, end=double, first=double, last=double,
        since=double, until=double, other=double, spot=cython.longlong, claim=tuple, detail=tuple,
        cells=cython.p_double, index=Py_ssize_t, at=Py_ssize_t, width=Py_ssize_t,
    )
    cpdef dict conflicts(self, long long who, list claims, double now)
