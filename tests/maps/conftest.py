"""Random maps, and a check on where actors are that knows nothing of bookings."""

from itertools import combinations, pairwise
from math import dist
from types import SimpleNamespace

import pytest
import shapely

import actorsim as sim


def random_grid(chance):
    width, height, density = chance.randint(2, 7), chance.randint(1, 6), chance.random() * 0.35
    rows = [
        ["#" if chance.random() < density else "." for _ in range(width)] for _ in range(height)
    ]
    rows[0][:2] = ".."
    cell, diagonal = chance.choice([1, 0.3]), chance.random() < 0.4
    floor = sim.Map.from_grid(map("".join, rows), cell=cell, diagonal=diagonal)
    reach = cell * (1.5 if diagonal else 1.1)
    lanes = [
        sim.Lane(a, b)
        for a, b in combinations(floor.nodes, 2)
        if dist(a, b) < reach and (a[0], b[1]) in floor.nodes and (b[0], a[1]) in floor.nodes
    ]
    return floor, lanes


def random_network(chance):
    """On a small lattice, so that lanes often cross, overlap and run over nodes.

    Now and then, two nodes have one point.
    """
    size = chance.randint(3, 12)
    points = chance.sample([(x, y) for x in range(5) for y in range(5)], size)
    if chance.random() < 0.2:
        points[-1] = points[0]
    pairs = [(chance.randrange(n), n) for n in range(1, size)]
    pairs += chance.sample(list(combinations(range(size), 2)), chance.randint(0, size))
    lanes = [
        sim.Lane(
            *chance.sample(pair, 2),
            one_way=chance.random() < 0.15,
            speed_limit=chance.choice([None, None, 0.5, 1.3]),
            via=[(chance.uniform(0, 4), chance.uniform(0, 4))] if chance.random() < 0.1 else (),
        )
        for pair in dict.fromkeys(pairs)
    ]
    return sim.Map(dict(enumerate(points)), lanes), lanes


def random_map(chance):
    return chance.choice([random_grid, random_network])(chance)


def shape_of(floor, lane):
    return [floor.nodes[lane.start], *lane.via, floor.nodes[lane.end]]


def length_of(floor, lane):
    return sum(dist(a, b) for a, b in pairwise(shape_of(floor, lane)))


def line_of(floor, lane):
    return shapely.LineString(shape_of(floor, lane))


@pytest.fixture(scope="session")
def maps():
    return SimpleNamespace(random=random_map, length=length_of, line=line_of)
