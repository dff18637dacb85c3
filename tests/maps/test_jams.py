"""Jams on small random maps, against a breadth-first search of all the actors' positions."""

import warnings
from itertools import permutations
from random import Random

import networkx as nx
import pytest

import actorsim as sim


def fewest_moves(graph, starts, goals):
    level, seen = {starts}, {starts}
    for moves in range(60):
        if goals in level:
            return moves
        level = {
            (*nodes[:n], to, *nodes[n + 1 :])
            for nodes in level
            for n, node in enumerate(nodes)
            for to in graph[node]
            if to not in nodes
        } - seen
        seen |= level
    return None


def all_arrive(floor, trips, spacing=None, gap=0):
    async def model():
        async def drive(robot, goal, pause):
            await sim.sleep(pause)
            await traffic.go(robot, goal, speed=1)

        traffic, robots = sim.Traffic(floor, spacing=spacing), []
        for start, _ in trips:
            traffic.add(robot := sim.Actor(position=start))
            robots.append(robot)
        await sim.all_of(*[r.start(drive, trips[n][1], n * gap) for n, r in enumerate(robots)])
        return [robot.position for robot in robots] == [goal for _, goal in trips]

    with warnings.catch_warnings(action="ignore"):
        return bool(sim.run(model, until=10_000).value)


def random_jam(seed, most=4):
    """A tree of 5 to 10 cells, with a few more lanes, some of them one-way."""
    chance, graph = Random(seed), nx.DiGraph()
    graph.add_node((0, 0))
    size = chance.randint(5, 10)
    while len(graph) < size:
        a, (dx, dy) = chance.choice(list(graph)), chance.choice([(0, 1), (1, 0), (0, -1), (-1, 0)])
        b = a[0] + dx, a[1] + dy
        if b not in graph:
            graph.add_edges_from([(a, b), (b, a)])
        elif not graph.has_edge(b, a) and chance.random() < 0.3:
            graph.add_edge(a, b)
    lanes = [
        sim.Lane(a, b, one_way=not graph.has_edge(b, a))
        for a, b in graph.edges
        if a < b or not graph.has_edge(b, a)
    ]
    count = chance.randint(2, min(most, size - 2))
    starts = tuple(chance.sample(list(graph), count))
    # An actor that is on its goal would arrive at once, and an idle actor is never moved.
    while any(map(tuple.__eq__, starts, goals := tuple(chance.sample(list(graph), count)))):
        pass
    floor = sim.Map({node: node for node in graph}, lanes)
    return floor, list(zip(starts, goals, strict=True)), fewest_moves(graph, starts, goals)


@pytest.mark.slow
@pytest.mark.parametrize("spacing", [None, 0.7])
def test_a_jam_is_solved_exactly_if_a_search_of_all_positions_solves_it(spacing):
    lengths = []
    for seed in range(120):
        floor, trips, moves = random_jam(seed)
        if moves is not None or spacing is None:
            assert all_arrive(floor, trips, spacing) == (moves is not None), seed
        lengths += [moves] if moves else []
    assert len(lengths) > 60 and max(lengths) > 24


@pytest.mark.slow
@pytest.mark.parametrize(("spacing", "gap"), [(None, 0), (None, 0.1), (0.4, 0)])
def test_four_swap_ends_beside_a_passing_lane_in_any_order_of_calls(spacing, gap):
    floor = sim.Map.from_grid(["..........", "##......##"])
    trips = [((0, 0), (9, 0)), ((1, 0), (8, 0)), ((8, 0), (1, 0)), ((9, 0), (0, 0))]
    assert all(all_arrive(floor, order, spacing, gap) for order in permutations(trips))
