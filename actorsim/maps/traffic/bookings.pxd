cimport cython
from actorsim.maps.traffic cimport proximity
from actorsim.maps.traffic.roads cimport Roads

cdef tuple NO_HOLDS
cdef double NEVER, ROUNDING

cdef class Bookings:
    cdef readonly Roads roads
    cdef public dict holds, claims, cabins

    @cython.locals(others=tuple, index=Py_ssize_t)
    cpdef book(self, who, list claims)
    @cython.locals(claims=list, holds=tuple, index=Py_ssize_t)
    cpdef list release(self, who)
    @cython.locals(end=double)
    cpdef keeper(self, spot)
    @cython.locals(
        roads=Roads, found=dict, least=double, start=double, end=double, first=double, last=double,
        since=double, until=double,
    )
    cpdef dict conflicts(self, who, list claims, double now)
