cimport cython
from actorsim.maps.traffic.roads cimport Roads

@cython.locals(claims=list)
cpdef list claims_of(Roads roads, plan, now)

cdef class Bookings:
    cdef public dict holds, claims

    @cython.locals(others=tuple)
    cpdef book(self, who, list claims)
    @cython.locals(claims=list, holds=tuple)
    cpdef list release(self, who)
    @cython.locals(holds=tuple)
    cpdef keeper(self, spot)
