"""Converting a plan into the timed waypoints that its actor follows."""

from __future__ import annotations

from math import inf

from actorsim.maps.graph import part_of, point_along
from actorsim.maps.timetables import Timetable
from actorsim.maps.traffic.bookings import Plan
from actorsim.maps.traffic.roads import Roads


def timetable_of(roads: Roads, plan: Plan, now: float) -> Timetable:
    graph = roads.graph
    node, steps, share = plan.remaining(now)
    if not steps:
        return Timetable(graph.points[node], now)
    arc, departure, arrival = steps[0]
    timetable = Timetable(point_along(graph.shape(arc), share), min(now, departure))
    if arrival == inf:
        return timetable
    for arc, departure, arrival in steps:
        timetable.add(timetable.points[-1], departure)
        if graph.bends:
            timetable.add_shape(part_of(graph.shape(arc), share, 1), arrival)
            share = 0.0
        else:
            timetable.add(graph.points[roads.head[arc]], arrival)
    return timetable
