cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query.indexes cimport Buckets, Index
from actorsim.core.space cimport spaces
from actorsim.core.space.courses cimport Course
from actorsim_clock cimport kernel

cdef double LAST_CELL, ROUNDING

cdef class Grid(Index):
    cdef kernel.Clock clock
    cdef readonly object space
    cdef double size, slack
    cdef Buckets cells, speeds
    cdef long long lowest, highest
    cdef dict due
    cdef list agenda

    @cython.locals(place=double)
    cdef long long cell(self, double coordinate) noexcept
    @cython.locals(now=double, layer=cython.longlong)
    cpdef file(self, ActorState state, value)
    cpdef unfile(self, number)
    cpdef refresh(self)
    @cython.locals(x=double, y=double, z=double)
    cdef cells_around(self, tuple centre, double reach, bint has_height)
    @cython.locals(reach=double)
    cpdef around(self, tuple centre, double radius, double time, bint has_height)
    cdef double speed_to_cover(self, double reach, double ahead) except -1
