cimport cython

cdef double STRAIGHT

cdef class Timetable:
    cdef readonly list points, times
    cdef double vx, vy, vz

    @cython.locals(last=tuple, taken=double, vx=double, vy=double, vz=double, change=double)
    cpdef add(self, tuple point, double time)
