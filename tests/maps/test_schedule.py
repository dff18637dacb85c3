"""The planner and the schedule, against brute force. No run is needed for these."""

from functools import cache
from itertools import combinations, count
from math import inf
from random import Random

import networkx as nx
import pytest
import shapely

import actorsim as sim
from actorsim.maps.traffic.board import Request
from actorsim.maps.traffic.plans import Pace
from actorsim.maps.traffic.roads import Roads
from actorsim.maps.traffic.schedule import Schedule


def schedule_on(floor):
    return Schedule(Roads(floor._layout), frozenset())


@cache
def drawn(*points):
    return shapely.LineString(points) if len(points) > 1 else shapely.Point(points)


def footprints(schedule, who, now):
    """The ground that `who` covers from `now` on, as (start, end, shape)."""
    graph, plan = schedule.roads.graph, schedule.plans[who].remaining(now)
    for arc, departure, arrival in plan.steps:
        yield now, departure, drawn(graph.shape(arc)[0])
        yield max(now, departure), arrival, drawn(*graph.shape(arc))
        now = arrival
    yield now, inf, drawn(graph.points[plan.node])


def assert_safe(schedule, now):
    covered = [list(footprints(schedule, who, now)) for who in schedule.plans]
    for ours, theirs in combinations(covered, 2):
        for start, end, shape in ours:
            for other_start, other_end, other in theirs:
                if max(start, other_start) < min(end, other_end):
                    assert shape.distance(other) > 1e-9


def earliest_by_ticks(schedule, start, goal, ticks):
    """On a grid, with whole times: every place in which one can be, at each time in turn."""
    graph = schedule.roads.graph

    def is_free(node, start, end):
        rows = schedule.bookings.holds.get(node, ())
        return not any(a < end and start < b for a, b in zip(rows[::3], rows[1::3], strict=True))

    reached = {0: {start}}
    ends = [end for rows in schedule.bookings.holds.values() for end in rows[1::3]]
    quiet = max(end for end in [0, *ends] if end < inf)
    if schedule.bookings.keeper(goal) is not None:
        return None
    for time in range(int(quiet) + 20 * ticks):
        for node in reached.get(time, ()):
            if node == goal and is_free(goal, time, inf):
                return time
            if is_free(node, time, time + 1):
                reached.setdefault(time + 1, set()).add(node)
            for head in graph.head[graph.arcs_from(node)].tolist():
                if is_free(node, time, time + ticks) and is_free(head, time, time + ticks):
                    reached.setdefault(time + ticks, set()).add(head)
    return None


def test_a_booking_is_the_earliest_that_the_others_leave():
    delayed = refused = 0
    for seed in range(60):
        chance = Random(seed)
        rows = ["".join(chance.choices(".#", [4, 1], k=7)) for _ in range(5)]
        schedule = schedule_on(sim.Map.from_grid(rows))
        nodes = range(schedule.roads.nodes)
        starts = chance.sample(nodes, 6)
        for who, node in enumerate(starts):
            schedule.add(who, node, 0)
        for who, node in enumerate(starts):
            goal, ticks = chance.choice(nodes), chance.choice([1, 2, 4])
            alone = schedule.copy()
            alone.bookings.release(who)
            expected = earliest_by_ticks(alone, node, goal, ticks)
            trip = Request(goal, Pace(1 / ticks))
            least, others = schedule.least_time(who, trip, 0), dict(schedule.plans)
            schedule.go(who, trip, 0)
            if who in schedule.waiting:
                assert expected is None
                schedule.halt(who, 0)
                refused += 1
            elif any(schedule.plans[other] != others[other] for other in range(who)):
                # An earlier booking shut it in, or was a detour round it, and has been revised.
                assert expected is None or schedule.plans[who].ends(0) <= expected
            else:
                assert (schedule.plans[who].node, schedule.plans[who].ends(0)) == (goal, expected)
                delayed += expected > least
    assert delayed > 50 and refused > 25


def test_plans_never_meet_whatever_happens(maps, seeds=range(60)):
    for seed in seeds:
        chance = Random(seed)
        floor, lanes = maps.random(chance)
        schedule, names, now = schedule_on(floor), count(), 0.0
        nodes = range(schedule.roads.nodes)
        for _ in range(40):
            now += chance.choice([0, 0, 0.5, 1, chance.random() * 3])
            for who in list(schedule.trips):
                if who not in schedule.waiting and schedule.plans[who].ends(now) <= now:
                    assert schedule.plans[who].node == schedule.trips[who].goal
                    schedule.finish(who, now)
            who, node, draw = (
                chance.choice([*schedule.plans, None]),
                chance.choice(nodes),
                chance.random(),
            )
            if who is None or draw < 0.1:
                if schedule.holder(node, now) is None:
                    schedule.add(next(names), node, now)
            elif draw < 0.15:
                schedule.remove(who, now)
            elif draw < 0.25:
                schedule.set_closed(schedule.closed ^ {chance.randrange(len(lanes))}, now)
            elif who not in schedule.trips:
                schedule.go(
                    who, Request(node, Pace(chance.choice([1, 2, 0.2 + chance.random()]))), now
                )
            elif draw < 0.6:
                schedule.halt(who, now)
            assert_safe(schedule, now)
            for plan in schedule.plans.values():
                ahead = [step for step in plan.steps[bool(plan.share) :] if step[1] >= now]
                assert schedule.closed.isdisjoint(schedule.roads.lane[step[0]] for step in ahead)
            # Nobody waits who could get through, were all the others where their plans end.
            jam = schedule.jam()
            for who, node in jam.at.items():
                assert jam.way(who, node, jam.keepers.keys() - {node}) is None
                assert schedule.bookings.keeper(node) == who


def can_swap(graph, a, b):
    seen, pending = {(a, b)}, [(a, b)]
    while pending:
        x, y = pending.pop()
        for pair in [*((n, y) for n in graph[x]), *((x, n) for n in graph[y])]:
            if pair[0] != pair[1] and pair not in seen:
                seen.add(pair)
                pending.append(pair)
    return (b, a) in seen


@pytest.mark.slow
def test_two_swap_places_exactly_when_there_is_room():
    outcomes = []
    for seed in range(300):
        chance = Random(seed)
        rows = ["".join(chance.choices(".#", [3, 2], k=7)) for _ in range(4)]
        floor = sim.Map.from_grid(["..#####", *rows])
        graph = nx.grid_2d_graph(7, 5).subgraph(floor.nodes)
        a, b = chance.sample(sorted(nx.node_connected_component(graph, (0, 0))), 2)
        schedule, number = schedule_on(floor), floor._layout.graph.numbers
        schedule.add(0, number[a], 0)
        schedule.add(1, number[b], 0)
        schedule.go(0, Request(number[b], Pace(1)), 0)
        schedule.go(1, Request(number[a], Pace(1.5)), 0)
        assert_safe(schedule, 0)
        outcomes.append(can_swap(graph, a, b))
        assert set(schedule.waiting) == (set() if outcomes[-1] else {0, 1})
    assert 50 < sum(outcomes) < 250


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 7])
def test_a_row_of_actors_can_change_its_order_in_a_dead_end(size):
    schedule = schedule_on(sim.Map.from_grid(["." * (4 + size), *["...." + "#" * size] * 4]))
    row = [schedule.roads.graph.numbers[4 + n, 0] for n in range(size)]
    for who, node in enumerate(row):
        schedule.add(who, node, 0)
    for who, goal in zip(range(size), [*row[1:], row[0]], strict=True):
        schedule.go(who, Request(goal, Pace(1)), 0)
    assert_safe(schedule, 0)
    assert not schedule.waiting
