cimport cython
from actorsim.core.space cimport courses
from actorsim_clock cimport kernel

cdef class Setting(kernel.State):
    cdef public object space
    cdef public bint is_in_use

@cython.locals(x=double, y=double)
cdef tuple wrapped(tuple point, double width, double depth)
cpdef double wrapped_square(double dx, double dy, double width, double depth) except? -1
cdef list around(double coordinate, double reach, double size)
cpdef double height(point) except? -1
cpdef tuple difference(a, b)
cpdef flat_separation(a, b)
@cython.locals(setting=Setting)
cdef Setting setting_of(kernel.Clock clock)
cpdef space_of(kernel.Clock clock)
@cython.locals(setting=Setting)
cpdef space_in_use(kernel.Clock clock)
