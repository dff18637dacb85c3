cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.query cimport cells, terms
from actorsim.core.query.cells cimport Cell, Cells, CellEntry
from actorsim.core.query.indexes cimport Buckets, Index
from actorsim.core.space cimport spaces
from actorsim.core.space.courses cimport Course
from actorsim_clock cimport kernel

cdef double LAST_CELL, ROUNDING
cdef Py_ssize_t MANY
cdef object PLANE

cdef power_below(number)

cdef class Grid(Index):
    cdef kernel.Clock clock
    cdef readonly object space
    cdef double size, slack, width, depth
    cdef bint is_curved
    cdef Cells cells
    cdef Buckets speeds
    cdef long long lowest, highest
    cdef dict due
    cdef list agenda

    @cython.locals(place=double)
    cdef long long cell(self, double coordinate) noexcept
    @cython.locals(now=double, course=Course, layer=cython.longlong)
    cpdef file(self, ActorState state, value)
    cpdef unfile(self, number)
    cdef cancel_refiling(self, number)
    cpdef refresh(self)
    @cython.locals(now=double, reach=double, x=double, y=double, centre_x=double, centre_y=double,
                   error=double, inner=double, outer=double, well_inside=double,
                   well_outside=double, square=double, dx=double, dy=double, tried=Py_ssize_t,
                   near=list, found=list, doubtful=list, image=tuple, cell=Cell, entry=CellEntry)
    cdef list within(self, tuple centre, double radius, itself)
    @cython.locals(x=double, y=double)
    cdef tuple images(self, tuple centre, double reach)
    @cython.locals(x=double, y=double, z=double, count=double, west=cython.longlong,
                   east=cython.longlong, south=cython.longlong, north=cython.longlong,
                   low=cython.longlong, high=cython.longlong, column=cython.longlong,
                   row=cython.longlong, layer=cython.longlong)
    cdef list cells_around(self, tuple centre, double reach, bint has_height)
    @cython.locals(reach=double, groups=list)
    cpdef list around(self, tuple centre, double radius, double time, bint has_height)
    cdef double speed_to_cover(self, double reach, double ahead) except -1
