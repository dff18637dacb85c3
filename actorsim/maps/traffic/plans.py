"""An actor's plan: the arcs that it takes and when, and the motion that those make."""

from __future__ import annotations

from itertools import pairwise
from math import inf, ulp
from typing import NamedTuple, TypeAlias

from actorsim.maps.graph import part_of
from actorsim.maps.timetables import Timetable
from actorsim.maps.traffic.roads import Roads

# An arc, and the times of departure and arrival. A door's or a lift's delay is between the two.
Step: TypeAlias = tuple[int, float, float]


class Pace(NamedTuple):
    speed: float
    turn_rate: float = inf


class Stay(NamedTuple):
    arrives: float
    leaves: float

    @property
    def expires(self) -> float:
        """Just after `leaves`, so that an actor whose sleeps add up to its stay is in time."""
        return self.leaves + 8 * ulp(max(self.leaves, 1.0))


class Plan(NamedTuple):
    """Steps that end at `node`. The first step sets out from `share` of the way along its arc.

    An actor that has stopped on a lane has one step, whose arrival time is infinite. `came` is the
    arc before the first step, or -1; on a lane, it is the arc by which the actor entered. With a
    `stay`, the steps after it are only a way out. An actor that has stopped during the delay before
    an arc has no steps, and `entering` is the step that it had begun.
    """

    node: int
    steps: tuple[Step, ...] = ()
    share: float = 0.0
    came: int = -1
    pace: Pace | None = None
    stay: Stay | None = None
    entering: Step | None = None

    def ends(self, now: float) -> float:
        """The time from which the actor could go further."""
        ends = max(now, self.steps[-1][2]) if self.steps else now
        return ends if self.stay is None else max(ends, self.stay.leaves)

    def arrives(self, now: float) -> float:
        return self.ends(now) if self.stay is None else max(now, self.stay.arrives)

    def is_on_lane(self) -> bool:
        """Whether the actor has stopped between two nodes."""
        return bool(self.steps) and self.steps[0][2] == inf

    def last_arc(self) -> int:
        return self.steps[-1][0] if self.steps else self.came

    def remaining(self, now: float) -> Plan:
        """The plan without the steps that are finished."""
        if not self.steps or self.steps[0][2] > now:
            return self
        steps = tuple([step for step in self.steps if step[2] > now])
        return Plan(self.node, steps, 0.0, self.steps[-len(steps) - 1][0], self.pace, self.stay)

    def first_steps(self, roads: Roads, count: int) -> Plan:
        if count >= len(self.steps):
            return self
        return Plan(roads.tail[self.steps[count][0]], self.steps[:count], *self[2:])

    def begun(self, time: float) -> int:
        """How many of the steps have begun before `time`."""
        return max(sum([step[1] < time for step in self.steps]), 1 if self.share else 0)

    def driven(self, roads: Roads, now: float) -> Plan:
        """The plan without its way out. Only in a rehearsal is a stay ever found expired.

        There the other actors do not run, so each is taken to have left by its way out.
        """
        if self.stay is None:
            return self
        count = len(self.steps) if now > self.stay.expires else self.begun(self.stay.arrives)
        return self.first_steps(roads, count)._replace(stay=None)

    def to_next_node(self, roads: Roads, now: float) -> Plan:
        """The plan as far as the end of the lane that the actor is on, if it is on one."""
        plan = self.driven(roads, now).remaining(now)
        return plan.first_steps(roads, plan.begun(now))

    def to_next_stop(self, roads: Roads, now: float, after: float = -inf) -> Plan:
        """The plan as far as the next node on which the actor may wait, `after` a time."""
        plan = self.driven(roads, now).remaining(now)
        count = plan.begun(max(now, after))
        while 0 < count < len(plan.steps) and roads.tail[plan.steps[count][0]] in roads.no_waiting:
            count += 1
        return plan.first_steps(roads, count)

    def halted(self, roads: Roads, now: float) -> Plan:
        """The plan of an actor that stops where it is now. A lift's exit delay runs on."""
        plan = self.to_next_node(roads, now)
        if not plan.steps or plan.is_on_lane():
            return plan
        arc, share = plan.steps[0][0], plan.share
        for (start, low), (end, high) in pairwise(plan.progress(roads, 0)):
            if now > start:
                share = high if now >= end else low + (high - low) * (now - start) / (end - start)
        if share <= 0:
            return plan.first_steps(roads, 0)._replace(entering=plan.steps[0])
        if share >= 1 and roads.lane[arc] in roads.rides:
            return plan
        if share >= 1:
            return Plan(plan.node, (), 0.0, arc, plan.pace)
        return Plan(
            plan.node, ((arc, now, inf),), share, plan.came if plan.share else arc, plan.pace
        )

    def progress(self, roads: Roads, index: int) -> list[tuple[float, float]]:
        """The times and shares between which the actor goes steadily, during one step."""
        arc, departure, arrival = self.steps[index]
        share = 0.0 if index else self.share
        if roads.is_simple:
            return [(departure, share), (arrival, 1.0)]
        before, after = roads.graph.pauses(roads.lane[arc])
        time, end = departure + (0.0 if share else before), arrival - after
        rate = inf if self.pace is None else self.pace.turn_rate
        bends = roads.bends(arc, share) if rate < inf else []
        slowness = (end - time - sum([turn for _, turn in bends]) / rate) / (1 - share)
        knots = [(time, share)]
        for at, turn in bends:
            time += (at - knots[-1][1]) * slowness
            knots += [(time, at), (time + turn / rate, at)]
            time += turn / rate
        return [*knots, (end, 1.0)]


def timetable_of(roads: Roads, plan: Plan, now: float) -> Timetable:
    """The timed waypoints that the actor follows."""
    graph, plan = roads.graph, plan.driven(roads, now).remaining(now)
    if not plan.steps:
        return Timetable(graph.points[plan.node], now)
    arc, departure, arrival = plan.steps[0]
    timetable = Timetable(roads.point(arc, plan.share), min(now, departure))
    if arrival == inf:
        return timetable
    for index, (arc, departure, arrival) in enumerate(plan.steps):
        if roads.is_simple:
            if departure > timetable.times[-1]:
                timetable.add(timetable.points[-1], departure)
            timetable.add(graph.points[roads.head[arc]], arrival)
            continue
        for (start, low), (end, high) in pairwise(plan.progress(roads, index)):
            if low < high:
                timetable.add(timetable.points[-1], start)
                timetable.add_shape(part_of(graph.shape(arc), low, high), end)
    return timetable
