cimport cython
from actorsim.core.space cimport courses
from actorsim.core.space.courses cimport Course

cdef class Ball:
    cdef public object owner, course, cell, entry
    cdef public double size, stride, share, radius, travel, due, least_stride
    cdef public Py_ssize_t calm
    cdef tuple centre
    cdef double centre_x, centre_y, margin, x, y, vx, vy, since, corner
    cpdef turn(self, course, double now)
    @cython.locals(sway=double, speed=double, span=double, end=double, radius=double)
    cpdef cover(self, double now)

cdef class Balls:
    cdef object space
    cdef dict grids
    cdef double precision, width, height
    cdef bint is_curved
    cdef public double least_cell
    cpdef add(self, Ball ball)
    cpdef discard(self, Ball ball)
    @cython.locals(reach=double, dx=double, dy=double)
    cdef bint overlap(self, Ball one, Ball other) except -1
    @cython.locals(until=double, x=double, y=double, vx=double, vy=double, reach=double,
                   square=double, nearest=double)
    cpdef bint may_meet(self, Ball one, Ball other, double now) except -1
    @cython.locals(other=Ball, cell=dict, reach=double)
    cpdef list overlapping(self, Ball ball)
    cdef cells_near(self, dict grid, double size, tuple centre, double reach)

cdef span(double middle, double reach, double size)
