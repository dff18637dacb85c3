cimport cython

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
    ax=double, ay=double, az=double, au=double, av=double, aw=double,
    bx=double, by=double, bz=double, bu=double, bv=double, bw=double,
    x=double, y=double, z=double, s=double, t=double, start=double,
)
cpdef double least_distance(tuple a, double a_start, tuple b, double b_start, double end)
@cython.locals(
    ax=double, ay=double, az=double, au=double, av=double, aw=double,
    bx=double, by=double, bz=double, bu=double, bv=double, bw=double,
    x=double, y=double, z=double, u=double, v=double, w=double, s=double, t=double,
    p=double, q=double, lag=double, square=double, tangent=double,
)
cpdef double safe_lag(tuple a, double a_lasts, tuple b, double b_lasts, double radius)
