cimport cython
from actorsim.core.varying cimport Varying

cdef class Course(Varying):
    cdef readonly double speed

cdef class Drift(Course):
    cdef readonly tuple start, velocity
    cdef double x, y, vx, vy
    cpdef at(self, double time)

cdef class Path(Course):
    cdef readonly list points, times
    cpdef at(self, double time)

@cython.locals(path=Path)
cpdef Path timed_path(list points, list times)
@cython.locals(x=double, y=double)
cdef tuple shifted(tuple point, tuple direction, double factor)
