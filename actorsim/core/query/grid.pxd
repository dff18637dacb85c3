cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query.indexes cimport Buckets, Index
from actorsim.core.space cimport spaces
from actorsim.core.space.courses cimport Course
from actorsim_clock cimport kernel

cdef double LAST_CELL, ROUNDING
cdef long long KEYS
cdef object PLANE

cpdef cell_size(radius)
cdef long long key_of(long long column, long long row, long long layer) noexcept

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
    @cython.locals(now=double, course=Course, layer=cython.longlong)
    cpdef file(self, ActorState state, value)
    cpdef unfile(self, number)
    cpdef refresh(self)
    @cython.locals(x=double, y=double, z=double, count=double, cells=dict, west=cython.longlong,
                   east=cython.longlong, south=cython.longlong, north=cython.longlong,
                   low=cython.longlong, high=cython.longlong, column=cython.longlong,
                   row=cython.longlong, layer=cython.longlong)
    cdef list cells_around(self, tuple centre, double reach, bint has_height)
    @cython.locals(reach=double, groups=list)
    cpdef list around(self, tuple centre, double radius, double time, bint has_height)
    cdef double speed_to_cover(self, double reach, double ahead) except -1
