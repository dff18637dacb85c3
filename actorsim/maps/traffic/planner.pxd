cimport cython
from actorsim.maps.traffic cimport holds, proximity, visits
from actorsim.maps.traffic.bookings cimport Bookings
from actorsim.maps.traffic.roads cimport Roads
from actorsim.maps.traffic.visits cimport Visit

cdef object NO_HOLDS
cdef double NEVER
cdef long long MAX_GAPS

@cython.final
cdef class Search:
    cdef Bookings bookings
    cdef Roads roads
    cdef readonly object closed, pace, costs, who
    cdef const Py_ssize_t[::1] lanes
    cdef object piece
    cdef set limited
    cdef dict limits, firm, nearby, departures
    cdef double speed, turn_rate
    cdef long long width
    cdef bint by_lift, gave_up

    cdef rows(self, spot, Py_ssize_t width=*)
    @cython.locals(at=Py_ssize_t)
    cpdef double kept_from(self, node)
    @cython.locals(
        roads=Roads, earliest=dict, frontier=list, cells=cython.p_double,
        visit=Visit, best=Visit, known=Visit, onward=Visit, expanded=list, parent=Py_ssize_t,
        cost="const double[::1]",
        first="const Py_ssize_t[::1]", heads="const Py_ssize_t[::1]",
        node=Py_ssize_t, head=Py_ssize_t, arc=Py_ssize_t, gap=Py_ssize_t, slot=Py_ssize_t,
        at=Py_ssize_t, size=Py_ssize_t, nodes=Py_ssize_t,
        is_whole=bint, has_delays=bint, table=dict, limited=set,
        state=cython.longlong, reached=cython.longlong, width=cython.longlong,
        is_spaced=bint, turns=bint, has_checks=bint, has_rules=bint, may_wait=bint,
        time=double, departure=double, arrival=double, duration=double, rest=double, closes=double,
        deadline=double, estimate=double, scale=double, coarse=double, speed=double, give=double,
        negligible=double, ready=double, leaving=double, entry=double, limit=double, to_beat=double,
    )
    cdef run(
        self, list starts, double now, Py_ssize_t goal, const double[::1] left, judge, double stay,
        double soonest, double before, double latest, list inside, double effort,
    )
    @cython.locals(at=Py_ssize_t)
    cdef tuple gap_at(self, node, double time)
    cdef double bending(self, arc, double share)
    @cython.locals(roads=Roads, tried=double, cells=cython.p_double, at=Py_ssize_t)
    cdef double first_clear(
        self, Py_ssize_t arc, double share, double departure, double duration, double limit
    )
    @cython.locals(
        roads=Roads, piece=cython.p_double, cells=cython.p_double, at=Py_ssize_t, lane=Py_ssize_t,
        size=Py_ssize_t, has_piece=bint, nearby=list, delay=double, moves=double, lasts=double,
        lag=double, start=double, end=double, rate=double,
        x=double, y=double, z=double, u=double, v=double, w=double,
    )
    cdef double past_others(
        self, Py_ssize_t arc, double share, double departure, double duration, double limit
    )
    @cython.locals(way=list)
    cdef traced(self, Visit visit, list expanded, list starts)
    @cython.locals(parent=Visit)
    cdef Visit held_back(self, Visit visit, list expanded, double wait, double estimate)

@cython.locals(arrival=double)
cpdef double after(double departure, double duration)
cpdef double slack(double time)
