cimport cython
from actorsim.maps.traffic.bookings cimport Bookings
from actorsim.maps.traffic.roads cimport Roads

cdef tuple NO_HOLDS
cdef double NEVER

@cython.locals(
    holds=dict, arrivals=dict, steps=dict, frontier=list, inside=list, here=tuple, there=tuple,
    cost="const double[::1]", left="const double[::1]",
    first="const Py_ssize_t[::1]", heads="const Py_ssize_t[::1]",
    node=Py_ssize_t, head=Py_ssize_t, arc=Py_ssize_t, gap=Py_ssize_t,
    state=Py_ssize_t, reached=Py_ssize_t, last_state=Py_ssize_t,
    time=double, departure=double, arrival=double, duration=double, rest=double, closes=double,
    deadline=double, estimate=double, soonest=double, latest=double, scale=double, coarse=double,
    negligible=double,
)
cpdef earliest_way(Roads roads, Bookings bookings, closed, dict starts, goal, double speed)
@cython.locals(arrival=double)
cpdef double after(double departure, double duration)
@cython.locals(tried=double, start=double, end=double)
cdef double first_clear(dict holds, tuple spots, double departure, double duration)
cdef tuple traced(Roads roads, Py_ssize_t state, dict steps, dict arrivals)
