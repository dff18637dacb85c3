cimport cython
from actorsim.maps.traffic cimport proximity
from actorsim.maps.traffic.roads cimport Roads

cpdef list claims_of(Roads roads, plan, now)
@cython.locals(claims=list)
cdef list node_claims(Roads roads, plan, now)
@cython.locals(found=SpacedClaims)
cdef list spaced_claims(Roads roads, plan, now)

cdef class SpacedClaims:
    cdef Roads roads
    cdef list claims
    cdef dict latest

    @cython.locals(first=double, last=double)
    cdef add(self, spot, double start, double end, tuple detail)
    cdef hold(self, spot, double start, double end)
    @cython.locals(
        roads=Roads, x=double, y=double, z=double, u=double, v=double, w=double,
        a=double, b=double, c=double, first=double, last=double,
    )
    cdef file(self, site, double start, double end, tuple piece)
