cimport cython
from actorsim.core.base.varying cimport Varying

cdef class Course(Varying):
    cdef public double speed, sway
    cpdef tuple leg_at(self, double time)
    cpdef last_heading(self, double time)

cdef class Drift(Course):
    cdef readonly tuple start, velocity
    cdef double x, y, vx, vy
    cpdef at(self, double time)
    cpdef tuple leg_at(self, double time)

cdef class Path(Course):
    cdef readonly list points, times
    @cython.locals(index=Py_ssize_t, length=double, arrival=double, taken=double)
    cdef time_legs(self, double speed)
    cpdef length_of(self, Py_ssize_t leg)
    cpdef tuple along(self, Py_ssize_t leg, double share)
    cpdef tuple heading(self, Py_ssize_t leg, double share)
    cpdef at(self, double time)
    cpdef tuple leg_at(self, double time)
    @cython.locals(leg=Py_ssize_t, start=double, end=double)
    cpdef last_heading(self, double time)

cdef class Carried(Course):
    cdef readonly Course carrier, root
    cdef readonly object offset, space
    @cython.locals(link=Carried)
    cpdef list offsets(self)
    cpdef at(self, double time)
    cpdef tuple leg_at(self, double time)
    cpdef last_heading(self, double time)

@cython.locals(path=Path)
cpdef Path timed_path(list points, list times)
@cython.locals(x=double, y=double)
cpdef tuple shifted(tuple point, tuple direction, double factor)
@cython.locals(course=Course)
cpdef tuple motion_at(position, double time)
