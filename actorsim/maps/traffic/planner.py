"""Safe-interval path planning (Phillips and Likhachev, 2011).

It is A*, in which a state is a node and one of the gaps between its holds. To arrive earlier in a
gap is never worse, as one can wait there, so each state needs only its earliest arrival.
"""

from __future__ import annotations

from heapq import heappop, heappush
from math import nextafter
from typing import Any

from actorsim.maps.traffic.bookings import Bookings, Hold, Step
from actorsim.maps.traffic.roads import Roads

NO_HOLDS: tuple[Hold, ...] = ()
NEVER = float("inf")


def earliest_way(
    roads: Roads,
    bookings: Bookings,
    closed: frozenset[int],
    starts: dict[int, float],
    goal: int,
    speed: float,
) -> tuple[int, list[Step]] | None:
    """The start, and the steps from it, that first reach `goal` and can stay there.

    `starts` has the time at which the actor can be at each. Its own holds have been released,
    and nobody keeps the goal.
    """
    holds = bookings.holds
    at_goal = holds.get(goal, NO_HOLDS)
    cost: Any = roads.trees.costs(speed, closed).of_arc.data
    first, heads = roads.first, roads.head
    left: Any = roads.trees.to(((goal, 0.0),), speed, closed).cost
    # Knowing this saves trying every way of being too early.
    soonest = at_goal[-1][1] + roads.shortest / speed if at_goal else -NEVER
    # If the goal is about to be shut off for good, this is the last estimate that can get in.
    latest, inside = NEVER, []
    if pocket := roads.pocket(goal, closed, bookings.is_kept):
        inside = pocket[0]
        latest = max([-NEVER] + [holds[node][-1][0] + left[node] / speed for node in pocket[1]])

    # A state's number is its node's, plus `roads.nodes` for each hold before its gap.
    arrivals: dict[int, float] = {}
    steps: dict[int, tuple[int, int, float]] = {}
    frontier: list[tuple[float, float, int, float]] = []
    scale = 0.0
    for node, time in starts.items():
        if left[node] < NEVER:
            state = node + roads.nodes * sum([hold[1] <= time for hold in holds.get(node, ())])
            arrivals[state] = time
            heappush(frontier, (-NEVER, left[node], state, time))
            scale = max(scale, left[node] / speed)
    # Speed trick: a grid has many equal ways, which differ by rounding. Adding `coarse` makes
    # their estimates equal again, so that the search follows one of them and not all.
    coarse, negligible = scale * 2.0**20, scale * 2.0**-36
    last_state = goal + roads.nodes * len(at_goal)

    while frontier:
        estimate, _, state, time = heappop(frontier)
        if time > arrivals[state]:
            continue
        if state == last_state:
            if estimate == -NEVER:
                # It is a start, and the other start may yet lead here sooner.
                heappush(frontier, (time + coarse, 0.0, state, time))
                continue
            return traced(roads, state, steps, arrivals)
        node, gap = state % roads.nodes, state // roads.nodes
        here = holds.get(node, NO_HOLDS)
        deadline = here[gap][0] if gap < len(here) else NEVER
        for arc in range(first[node], first[node + 1]):
            head = heads[arc]
            duration, rest = cost[arc] / speed, left[head]
            if duration + rest == NEVER:
                continue
            there = holds.get(head, NO_HOLDS)
            departure = time
            for gap in range(len(there) + 1):
                if gap:
                    departure = max(departure, there[gap - 1][1])
                closes = there[gap][0] if gap < len(there) else NEVER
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
                if arrival + negligible < arrivals.get(reached, NEVER):
                    arrivals[reached] = arrival
                    steps[reached] = (state, arc, departure)
                    estimate = max(arrival + rest / speed, soonest) + coarse
                    heappush(frontier, (estimate, rest, reached, arrival))
    return None


def after(departure: float, duration: float) -> float:
    """Every step takes some time, or two actors could pass through each other in one instant."""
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


def traced(
    roads: Roads, state: int, steps: dict[int, tuple[int, int, float]], arrivals: dict[int, float]
) -> tuple[int, list[Step]]:
    way = []
    while state in steps:
        previous, arc, departure = steps[state]
        way.append((arc, departure, arrivals[state]))
        state = previous
    way.reverse()
    return state % roads.nodes, way
