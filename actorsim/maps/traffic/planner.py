"""Safe-interval path planning (Phillips and Likhachev, 2011).

The search is A*, in which a state is a node and a safe interval: a gap between the node's holds.
Arriving earlier in a gap is never worse, since the actor can wait there, so each state needs only
its earliest arrival.
"""

from __future__ import annotations

from heapq import heappop, heappush, heappushpop
from math import nextafter
from typing import Any, TypeAlias

from actorsim.maps.traffic.bookings import Bookings, Hold, Step
from actorsim.maps.traffic.roads import Roads

NO_HOLDS: tuple[Hold, ...] = ()
NEVER = float("inf")

# An entry of the search: (estimated arrival at the goal, cost to the goal, state, arrival time,
# previous visit, arc taken, departure time). A start's tuple ends with None, as its fifth.
Visit: TypeAlias = tuple[Any, ...]


def earliest_way(
    roads: Roads,
    bookings: Bookings,
    closed: frozenset[int],
    starts: dict[int, float],
    goal: int,
    speed: float,
) -> tuple[int, list[Step]] | None:
    """The start node and the steps by which an actor first reaches `goal` and can stay there.

    `starts` has the time at which the actor can be at each start node. The actor's own holds must
    have been released, and the goal must have no keeper.
    """
    holds = bookings.holds
    at_goal = holds.get(goal, NO_HOLDS)
    cost: Any = roads.trees.costs(speed, closed).of_arc.data
    first, heads = roads.first, roads.head
    left: Any = roads.costs_to_goal(goal, speed, closed)
    # A lower bound on the arrival, which saves trying every way of being too early.
    soonest = at_goal[-1][1] + roads.shortest / speed if at_goal else -NEVER
    # If other actors are about to enclose the goal for good, no estimate after `latest` can get in.
    latest, inside = NEVER, []
    if enclosure := roads.enclosure(goal, closed, bookings.is_kept):
        inside = enclosure[0]
        latest = max([-NEVER] + [holds[node][-1][0] + left[node] / speed for node in enclosure[1]])

    # A state's number is its node's, plus `roads.nodes` for each hold before its safe interval.
    earliest: dict[int, Visit] = {}
    frontier: list[Visit] = []
    scale = 0.0
    for node, time in starts.items():
        if left[node] < NEVER:
            state = node + roads.nodes * sum([hold[1] <= time for hold in holds.get(node, ())])
            earliest[state] = (-NEVER, left[node], state, time, None)
            heappush(frontier, earliest[state])
            scale = max(scale, left[node] / speed)
    # Speed trick: a grid has many equal ways, which differ by rounding. Adding `coarse` makes
    # their estimates equal again, so that the search follows one of them and not all.
    coarse, negligible = scale * 2.0**20, scale * 2.0**-36
    last_state = goal + roads.nodes * len(at_goal)

    # Speed trick: the best visit from each state is kept out of the heap, as it is often the next.
    best: Visit | None = None
    best_estimate = NEVER
    while frontier or best is not None:
        visit = heappop(frontier) if best is None else heappushpop(frontier, best)
        best, state, time = None, visit[2], visit[3]
        if earliest[visit[2]] is not visit:
            continue
        if state == last_state:
            if visit[0] == -NEVER:
                # The goal is one of the starts, but the other start may yet lead here sooner.
                best = earliest[state] = (time + coarse, 0.0, state, time, None)
                continue
            return traced(roads, visit)
        node, gap = state % roads.nodes, state // roads.nodes
        here = holds.get(node, NO_HOLDS)
        deadline = NEVER
        if gap < len(here):
            deadline = here[gap][0]
        for arc in range(first[node], first[node + 1]):
            head = heads[arc]
            duration, rest = cost[arc] / speed, left[head]
            if duration + rest == NEVER:
                continue
            there = holds.get(head, NO_HOLDS)
            departure = reopens = time
            for gap in range(len(there) + 1):
                departure, closes = max(departure, reopens), NEVER
                if gap < len(there):
                    closes, reopens, _ = there[gap]
                if closes <= departure:
                    continue
                if roads.has_crossings:
                    departure = first_clear(holds, roads.crossed(arc), departure, duration)
                arrival = after(departure, duration)
                if arrival > deadline or arrival == NEVER:
                    break
                reached = head + roads.nodes * gap
                if arrival >= closes or (arrival + rest / speed > latest and head not in inside):
                    continue
                if (known := earliest.get(reached)) is not None:
                    to_beat = known[3]
                    if arrival + negligible >= to_beat:
                        continue
                estimate = max(arrival + rest / speed, soonest) + coarse
                onward = (estimate, rest, reached, arrival, visit, arc, departure)
                earliest[onward[2]] = onward
                if best is not None and best_estimate <= estimate:
                    heappush(frontier, onward)
                    continue
                if best is not None:
                    heappush(frontier, best)
                best, best_estimate = onward, estimate
    return None


def after(departure: float, duration: float) -> float:
    """The arrival time. It is always later, or two actors could swap places in one instant."""
    arrival = departure + duration
    return arrival if arrival > departure else nextafter(departure, NEVER)


def first_clear(
    holds: dict[int, tuple[Hold, ...]], spots: tuple[int, ...], departure: float, duration: float
) -> float:
    """The first time from `departure` on at which all of `spots` are free for `duration`."""
    tried = -NEVER
    while tried < departure < NEVER:
        tried = departure
        for spot in spots:
            for start, end, _ in holds.get(spot, NO_HOLDS):
                if departure < end and start < after(departure, duration):
                    departure = end
    return departure


def traced(roads: Roads, visit: Visit) -> tuple[int, list[Step]]:
    """The start node and the steps that led to `visit`."""
    way = []
    while visit[4] is not None:
        way.append((visit[5], visit[6], visit[3]))
        visit = visit[4]
    way.reverse()
    return visit[2] % roads.nodes, way
