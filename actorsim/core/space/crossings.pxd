cimport cython
from actorsim.core.base.curves cimport Moment
from actorsim.core.space cimport courses

@cython.locals(time=double, a_corner=double, b_corner=double, speeds=double, distance=double,
               error=double, sign=double, gap=double, arrives=double, leaves=double, miss=double,
               wait=double, same=double, is_riding=bint)
cpdef double beyond(space, Moment moment, one, other, double radius) except? -1
cpdef bint rides_on(rider, carrier)
@cython.locals(x=double, y=double, z=double, vx=double, vy=double, vz=double, square=double,
               nearest=double, miss=double, half=double)
cpdef tuple passage(apart, velocity, double radius)
