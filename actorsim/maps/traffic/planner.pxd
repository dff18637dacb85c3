cimport cython
from actorsim.maps.traffic cimport proximity
from actorsim.maps.traffic.bookings cimport Bookings
from actorsim.maps.traffic.roads cimport Roads

cdef tuple NO_HOLDS
cdef double NEVER
cdef long long MAX_GAPS

cdef class Search:
    cdef Bookings bookings
    cdef Roads roads
    cdef readonly object closed, pace, costs
    cdef dict soft, firm, departures
    cdef double speed, turn_rate
    cdef long long width
    cdef bint by_lift, gave_up

    @cython.locals(holds=tuple, hold=tuple, kept=list)
    cpdef tuple holds(self, spot)
    @cython.locals(end=double)
    cpdef double kept_from(self, node)
    @cython.locals(
        roads=Roads, earliest=dict, table=dict, frontier=list, here=tuple, there=tuple, hold=tuple,
        visit=tuple, best=tuple, known=tuple, onward=tuple,
        cost="const double[::1]",
        first="const Py_ssize_t[::1]", heads="const Py_ssize_t[::1]",
        node=Py_ssize_t, head=Py_ssize_t, arc=Py_ssize_t, gap=Py_ssize_t, slot=Py_ssize_t,
        gaps=Py_ssize_t, is_plain=bint,
        state=cython.longlong, reached=cython.longlong, width=cython.longlong,
        is_spaced=bint, turns=bint, has_checks=bint, has_rules=bint, may_wait=bint,
        time=double, departure=double, arrival=double, duration=double, rest=double, closes=double,
        deadline=double, estimate=double, scale=double, coarse=double, speed=double, give=double,
        negligible=double, best_estimate=double, reopens=double, to_beat=double, ready=double,
        leaving=double, entry=double, limit=double,
    )
    cdef run(
        self, list starts, double now, Py_ssize_t goal, const double[::1] left, judge, double stay,
        double soonest, double before, double latest, list inside, double effort,
    )
    @cython.locals(gap=Py_ssize_t)
    cpdef Py_ssize_t gap_at(self, node, double time)
    cdef double bending(self, arc, double share)
    @cython.locals(roads=Roads, tried=double, start=double, end=double)
    cdef double first_clear(self, arc, double share, double departure, double duration, double limit)
    @cython.locals(
        roads=Roads, hold=tuple, piece=tuple, delay=double, moves=double, lasts=double, lag=double,
        start=double, end=double, until=double, rate=double,
        x=double, y=double, z=double, u=double, v=double, w=double,
    )
    cdef double past_others(self, arc, double share, double departure, double duration)
    @cython.locals(way=list)
    cdef traced(self, tuple visit)

@cython.locals(arrival=double)
cpdef double after(double departure, double duration)
cpdef double slack(double time)
