cimport cython
from actorsim.maps.traffic cimport holds, proximity
from actorsim.maps.traffic.roads cimport Roads

cdef object NO_HOLDS
cdef double NEVER, ROUNDING

cdef class Bookings:
    cdef readonly Roads roads
    cdef public dict holds, claims, cabins

    @cython.locals(at=Py_ssize_t, detail=tuple)
    cpdef book(self, who, list claims)
    @cython.locals(claims=list, at=Py_ssize_t, width=Py_ssize_t, detail=tuple)
    cpdef list release(self, who)
    @cython.locals(at=Py_ssize_t)
    cpdef keeper(self, spot)
    @cython.locals(
        roads=Roads, found=dict, least=double, start=double, end=double, first=double, last=double,
        since=double, until=double, other=double, spot=cython.longlong, claim=tuple, detail=tuple,
        cells=cython.p_double, index=Py_ssize_t, at=Py_ssize_t, width=Py_ssize_t,
    )
    cpdef dict conflicts(self, long long who, list claims, double now)
