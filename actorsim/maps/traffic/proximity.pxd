cimport cython

cdef extern from "math.h":
    double sqrt(double)

cdef double NEVER

@cython.locals(square=double, time=double)
cpdef double closest(double x, double y, double z, double u, double v, double w, double duration)
@cython.locals(square=double, along=double, excess=double, discriminant=double)
cdef double boundary(
    double x, double y, double z, double u, double v, double w, double radius, double side
)
@cython.locals(first=double, last=double)
cpdef double clipped(
    double x, double y, double z, double u, double v, double w, double radius, double side,
    double duration,
)
@cython.locals(
    au=double, av=double, aw=double, bu=double, bv=double, bw=double,
    x=double, y=double, z=double, s=double, t=double, start=double,
)
cdef double least_distance(double* a, double* b, Py_ssize_t at, double end)
@cython.locals(
    au=double, av=double, aw=double, bu=double, bv=double, bw=double,
    x=double, y=double, z=double, u=double, v=double, w=double, s=double, t=double,
    p=double, q=double, lag=double, square=double, tangent=double, b_lasts=double,
)
cdef double safe_lag(double* a, double a_lasts, double* b, Py_ssize_t at, double radius)
