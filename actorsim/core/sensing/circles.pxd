cimport cython
from actorsim.core.space cimport courses, spaces
from actorsim.core.space.courses cimport Course

cdef class Circle:
    cdef public object owner, course, cell, entry
    cdef public double size, stride, share, radius, travel, due, least_stride
    cdef public Py_ssize_t idle_renewals
    cdef tuple centre
    cdef double centre_x, centre_y, margin, x, y, vx, vy, since, corner
    cpdef turn(self, course, double now)
    @cython.locals(sway=double, speed=double, span=double, end=double, radius=double)
    cpdef cover(self, double now)

cdef class CircleGrid:
    cdef object space
    cdef dict grids
    cdef double precision, width, height
    cdef bint is_curved
    cdef public double least_cell
    cpdef add(self, Circle circle)
    cpdef discard(self, Circle circle)
    @cython.locals(reach=double, dx=double, dy=double)
    cdef bint overlap(self, Circle one, Circle other) except -1
    @cython.locals(until=double, x=double, y=double, vx=double, vy=double, reach=double,
                   square=double, nearest=double)
    cpdef bint may_meet(self, Circle one, Circle other, double now) except -1
    @cython.locals(other=Circle, cell=dict, reach=double)
    cpdef list overlapping(self, Circle circle)
    cdef cells_near(self, dict grid, double size, tuple centre, double reach)

cdef span(double middle, double reach, double size)
