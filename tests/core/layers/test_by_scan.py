"""Layers, cones and walls with everyone moving, against a scan of tracks worked out here."""

import math
import random
from bisect import bisect_right
from itertools import pairwise, product

import numpy as np
import pytest
import shapely

import actorsim as sim

SIDE, END, NUDGE = 12, 10, 1e-6
SAMPLES = [(n + 0.382) * END / 150 for n in range(150)]


class Walker(sim.Actor):
    pass


class Track:
    """Straight legs and rests. The places do not wrap round."""

    def __init__(self, rng, axes=2):
        self.times, self.places = [0.0], [np.array([rng.uniform(0, SIDE) for _ in range(axes)])]
        self.steps = []
        while self.times[-1] < END + 1:
            is_rest = self.steps and rng.random() < 0.25
            self.steps.append(np.array([0 if is_rest else rng.uniform(-5, 5) for _ in range(axes)]))
            self.places.append(self.places[-1] + self.steps[-1])
            self.times.append(self.times[-1] + rng.uniform(0.5, 2.5))
        self.by_move = rng.random() < 0.5

    def at(self, time):
        leg = max(0, bisect_right(self.times, time) - 1)
        share = (time - self.times[leg]) / (self.times[leg + 1] - self.times[leg])
        return self.places[leg] + share * self.steps[leg]

    def heading(self, time):
        return [step for step in self.steps[: max(1, bisect_right(self.times, time))] if any(step)][
            -1
        ]

    async def follow(self, walker):
        legs = zip(self.steps, self.places[1:], pairwise(self.times), strict=True)
        for step, place, (start, end) in legs:
            if self.by_move and any(step):
                await walker.move(tuple(place), speed=math.hypot(*step) / (end - start))
            else:
                with walker.moving(tuple(step / (end - start))):
                    await sim.sleep_until(end)

    def walker(self):
        walker = Walker(position=tuple(self.places[0]))
        walker.start(self.follow)
        return walker


def way(one, other, time, is_torus):
    step = other.at(time) - one.at(time)
    if is_torus:
        step[:2] -= SIDE * np.round(step[:2] / SIDE)
    return step


def crosses(a, b, c, d):
    def side(p, q, r):
        return (q[0] - p[0]) * (r[1] - p[1]) > (q[1] - p[1]) * (r[0] - p[0])

    return side(a, b, c) != side(a, b, d) and side(c, d, a) != side(c, d, b)


def cone(rng, guard, is_torus):
    radius, angle = rng.uniform(3, 9), rng.choice([20, 90, 180, 270, rng.uniform(1, 359)])
    facing = rng.choice([None, None, [rng.uniform(-1, 1) for _ in guard.places[0]]])

    def oracle(track, time):
        step, axis = way(guard, track, time, is_torus), facing or guard.heading(time)
        cosine = np.dot(step, axis) / math.hypot(*step) / math.hypot(*axis)
        return math.hypot(*step) <= radius and cosine >= math.cos(math.radians(angle / 2))

    return oracle, lambda p, actor: p.within(radius, of=actor, angle=angle, facing=facing)


def walls(rng, guard, is_torus, count=3, size=3):
    starts = [(rng.uniform(0, SIDE), rng.uniform(0, SIDE)) for _ in range(count + 1)]
    lines = [
        [(x, y), (x + rng.uniform(-size, size), y + rng.uniform(-size, size))]
        for x, y in starts[1:]
    ]
    west, south = starts[0]
    block = shapely.box(west, south, west + 2, south + 1)
    edges = [*lines, *pairwise(block.exterior.coords)]
    shifts = list(product((-SIDE, 0, SIDE), repeat=2)) if is_torus else [(0, 0)]

    def oracle(track, time):
        start = guard.at(time)[:2] % SIDE if is_torus else guard.at(time)[:2]
        for shift in shifts:
            a = start + shift
            a, b = a.tolist(), (a + way(guard, track, time, is_torus)[:2]).tolist()
            if 0 < a[0] - west < 2 and 0 < a[1] - south < 1:
                return False
            if any(crosses(a, b, *edge) for edge in edges):
                return False
        return True

    return oracle, lambda p, actor: p.visible(actor, walls=[*lines, block])


def many_walls(rng, guard, is_torus):
    return walls(rng, guard, is_torus, count=140, size=0.15)


def both(rng, guard, is_torus):
    (p, narrow), (q, hide) = cone(rng, guard, is_torus), walls(rng, guard, is_torus)
    return lambda *at: p(*at) and q(*at), lambda each, actor: hide(narrow(each, actor), actor)


def check_changes(times, oracle, first):
    """`times` are those at which an answer changed, from `first`."""
    for time in SAMPLES:
        assert first ^ bool(bisect_right(times, time) % 2) == oracle(time), time
    for number, time in enumerate(times):
        if all(abs(time - other) > 2 * NUDGE for other in times[:number] + times[number + 1 :]):
            assert time == 0 or oracle(time - NUDGE) != oracle(time + NUDGE), time


def check_sight(seed, kind, is_torus, axes):
    rng = random.Random(seed)
    guard, *tracks = [Track(rng, axes) for _ in range(3)]
    oracle, narrow = kind(rng, guard, is_torus)
    changes, turns = [[] for _ in tracks], []

    async def watch(pattern, walkers):
        with pattern.watch() as changed:
            async for change in changed:
                changes[walkers.index(change.actor)].append(change.time)

    async def wait(pattern, walker):
        while True:
            await sim.until(lambda: (walker in pattern) != bool(len(turns) % 2))
            turns.append(sim.now())

    async def model():
        if is_torus:
            sim.space(sim.Torus(SIDE, SIDE))
        pattern = narrow(Walker.where(), guard.walker())
        walkers = [track.walker() for track in tracks]
        sim.spawn(watch, pattern, walkers)
        sim.spawn(wait, pattern, walkers[0])
        for time in SAMPLES[::5]:
            await sim.sleep_until(time)
            seen = [w for w, track in zip(walkers, tracks, strict=True) if oracle(track, time)]
            assert list(pattern) == seen
        await sim.sleep_until(END)

    sim.run(model)
    for track, times in [*zip(tracks, changes, strict=True), (tracks[0], turns)]:
        check_changes(times, lambda time, track=track: oracle(track, time), False)
    return sum(map(len, changes))


@pytest.mark.slow
@pytest.mark.parametrize("is_torus", [False, True])
@pytest.mark.parametrize(("kind", "axes"), [(cone, 2), (cone, 3), (walls, 2), (both, 2)])
def test_queries_watches_and_conditions_see_what_a_scan_sees(kind, axes, is_torus):
    assert sum(check_sight(seed, kind, is_torus, axes) for seed in range(4)) > 4


@pytest.mark.slow
def test_only_the_near_ones_of_many_walls_need_be_solved_for():
    assert check_sight(1, many_walls, False, 2) > 4


def check_layer(seed, is_torus):
    rng = random.Random(seed)
    track, cell, every = Track(rng), rng.choice([0.4, 1, 1.5]), rng.choice([0.3, 1, 2.7])
    origin = rng.uniform(-2, 2), rng.uniform(-2, 2)
    shape = [rng.choice([round(SIDE / cell), round(7 / cell)]) for _ in range(2)]
    first, turns = np.random.default_rng(seed).integers(0, 5, shape), []

    def oracle(time):
        offset = track.at(time) - origin
        column, row = (offset % SIDE if is_torus else offset) // cell
        is_inside = 0 <= row < shape[0] and 0 <= column < shape[1]
        return is_inside and (first[int(row), int(column)] + time // every) % 5 >= 3

    async def model():
        if is_torus:
            sim.space(sim.Torus(SIDE, SIDE))
        options = {"cell": cell, "origin": origin, "every": every, "outside": 0}
        fire = sim.Layer("fire", first, step=lambda values, rng: (values + 1) % 5, **options)
        walker = track.walker()
        while True:
            await sim.until(lambda: (fire[walker] >= 3) != bool(len(turns) % 2))
            turns.append(sim.now())

    sim.run(model, until=END)
    check_changes(turns, oracle, False)
    return len(turns)


@pytest.mark.slow
@pytest.mark.parametrize("is_torus", [False, True])
def test_a_condition_on_a_layer_changes_when_a_scan_says(is_torus):
    assert sum(check_layer(seed, is_torus) for seed in range(12)) > 50
