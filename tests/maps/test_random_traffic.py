"""Random maps, speeds, interrupts, closures and stops, judged from the log's motion alone."""

import warnings
from bisect import bisect_right
from collections import defaultdict
from contextlib import nullcontext, suppress
from itertools import combinations, pairwise
from math import dist, inf
from random import Random

import numpy as np
import pytest

import actorsim as sim
from actorsim.maps.traffic.booked_trips import BookedTrip

END = 10_000
REVISED = set()


def random_building(chance):
    """Two or three floors of a few nodes each, with lifts, doors, a group and no-waiting nodes."""
    heights, nodes, lanes, stops = [0, 3, 7][: chance.randint(2, 3)], {}, [], {"p": [], "q": []}
    for z in heights:
        points = chance.sample([(2 * x, 2 * y, z) for x in range(4) for y in range(4)], 6)
        nodes.update({point: point for point in points})
        pairs = [(chance.choice(points[:n]), points[n]) for n in range(1, 6)]
        pairs += chance.sample(list(combinations(points, 2)), chance.randint(0, 3))
        for name, x in ("p", -2), ("q", 8):
            nodes[name, z] = x, 3, z
            stops[name].append((name, z))
            pairs.append((chance.choice(points), (name, z)))
        lanes += [
            sim.Lane(
                *pair, delay=chance.choice([0, 0, 0, 1.5]), group=chance.choice([*[None] * 7, z])
            )
            for pair in dict.fromkeys(pairs)
        ]
    lifts = [
        sim.Lift(name, stops=stops[name], speed=chance.choice([1, 4]), delay=chance.choice([0, 2]))
        for name in "pq"[: chance.randint(1, 2)]
    ]
    return sim.Map(nodes, lanes, lifts=lifts, no_waiting=chance.sample(list(nodes), 2)), lanes


class Trial:
    """Each robot makes a few trips and leaves, so only a gridlock can keep one from finishing."""

    def __init__(self, maps, seed, is_disturbed, has_options):
        chance = self.chance = Random(seed)
        self.floor, self.lanes = (
            random_building if has_options and seed % 3 == 0 else maps.random
        )(chance)
        self.is_disturbed, self.has_options = is_disturbed, has_options
        self.spacing = chance.choice([None, 0.2, 0.7, 1, 1.3]) if has_options else None
        self.speeds, self.tasks, self.forecasts = {}, {}, []

    async def model(self):
        self.traffic = sim.Traffic(self.floor, name="fleet", spacing=self.spacing)
        for _ in range(self.chance.randint(2, 7)):
            self.join()
        for _ in range(12 * self.is_disturbed):
            await sim.sleep(self.chance.choice([0, 1, 0.5, 3 * self.chance.random()]))
            self.disturb()

    def join(self):
        node = self.chance.choice(list(self.floor.nodes))
        robot = sim.Actor(position=self.floor.nodes[node])
        try:
            self.traffic.add(robot)
        except ValueError:
            return
        self.speeds[robot.name] = self.chance.choice([1, 1, 2, 0.1 + 3 * self.chance.random()])
        self.tasks[robot] = robot.start(self.roam)

    def disturb(self):
        robot, lane = self.chance.choice(list(self.tasks)), self.chance.choice(self.lanes)
        self.chance.choice(
            [
                *[self.tasks[robot].interrupt] * 3,
                robot.stop,
                lambda: self.restart(robot),
                self.join,
                lambda: self.floor.close(lane.start, lane.end),
                lambda: self.floor.open(lane.start, lane.end),
            ]
        )()

    def restart(self, robot):
        if robot in self.traffic:
            sim.crash(robot)
            self.tasks[robot] = robot.start(self.roam)

    async def roam(self, robot):
        chance, traffic, options = robot.rng, self.traffic, {"speed": self.speeds[robot.name]}
        if self.has_options:
            options["turn_rate"] = chance.choice([None, None, 90])

        async def trip(robot, goal, timeout=None):
            await traffic.go(robot, goal, timeout=timeout, **options)

        for _ in range(5):
            goal, pause = (
                chance.choice(list(self.floor.nodes)),
                chance.choice([0, 0, 1, chance.random()]),
            )
            timeout = chance.choice([None, None, 2]) if self.is_disturbed else None
            if self.has_options:
                options["stay"] = chance.choice([None, pause, pause, pause + 1])
            if self.has_options and self.is_disturbed:
                options["priority"] = chance.choice([0, 0, -1, 1])
                pause += chance.choice([0, 0, 2])
            with suppress(sim.NoRoute, sim.Interrupted, TimeoutError):
                forecast = robot.rehearse(trip, goal)
                REVISED.discard(robot.name)
                await trip(robot, goal, timeout)
                assert robot.position == self.floor.nodes[goal]
                if robot.name not in REVISED:
                    self.forecasts.append((forecast, sim.now()))
                is_yielding = self.has_options and chance.random() < 0.3
                with traffic.yielding(robot) if is_yielding else nullcontext():
                    await sim.sleep(pause)
        robot.stop()


@pytest.fixture(autouse=True)
def note_revisions(monkeypatch):
    """Note the robots whose bookings change for one of the two reasons that the manual gives."""
    replanned = BookedTrip.replanned

    def spy(trip, ends):
        schedule = trip.traffic.schedule
        is_revised = trip.clock.now < schedule.trips[trip.who].firm_from < inf
        gave_up_a_detour = ends < trip.due < inf and getattr(trip, "had_obstacles", False)
        if trip.clock.parent is None and trip.due < inf and (is_revised or gave_up_a_detour):
            REVISED.update([trip.actor.name] * (ends != trip.due))
        trip.had_obstacles = trip.who in schedule.detours or getattr(trip, "had_obstacles", False)
        replanned(trip, ends)

    monkeypatch.setattr(BookedTrip, "replanned", spy)


def tracks_in(log, names):
    """For each actor, the (t, *point) between which it went straight, until it stopped."""
    tracks = defaultdict(list)
    for record in log.where(event=["motion", "stop"], actor=list(names)):
        track, time = tracks[record["actor"]], record["t"]
        if track:
            here = position_at(track, time)
            assert dist(here, record.get("position", here)) < 1e-9, "it jumped"
            del track[bisect_right(track, time, key=lambda entry: entry[0]) :]
        track.append((time, *(record.get("position") or here)))
        if record["event"] == "motion":
            track += map(tuple, record.get("path", ()))
            track.append((END, *track[-1][1:]))
    return tracks


def position_at(track, time):
    times, *coordinates = zip(*track, strict=True)
    return [np.interp(time, times, values) for values in coordinates]


def closest(a, b):
    start, end = max(a[0][0], b[0][0]), min(a[-1][0], b[-1][0])
    if start >= end:
        return np.inf
    times = sorted({entry[0] for entry in a + b if start <= entry[0] <= end})
    gaps = np.subtract(position_at(a, times), position_at(b, times)).T
    gap, change = gaps[:-1], np.diff(gaps, axis=0)
    share = np.clip(-(gap * change).sum(1) / np.maximum((change**2).sum(1), 1e-300), 0, 1)
    return np.linalg.norm(gap + share[:, None] * change, axis=1).min()


def check_lift(lift, nodes, tracks):
    """Each ride begins after the last has ended, and after the cabin has had time to come."""
    x, y, z = nodes[lift.stops[0]]
    rides = [
        (a[0], b[0], a[3], b[3])
        for track in tracks
        for a, b in pairwise(track)
        if a[1:3] == b[1:3] == (x, y) and abs(a[3] - b[3]) > 1e-9
    ]
    free = 0
    for start, end, boards, alights in sorted(rides):
        assert start >= free + abs(boards - z) / lift.speed - 1e-6
        assert abs(alights - boards) <= lift.speed * (end - start) + 1e-6
        free, z = end, alights
    return len(rides)


def check(maps, seed, is_disturbed, has_options):
    trial = Trial(maps, seed, is_disturbed, has_options)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        run = sim.run(trial.model, seed=seed, until=END, log=True, shuffle=seed % 2)
    tracks = tracks_in(run.log, trial.speeds)
    for a, b in combinations(tracks.values(), 2):
        assert closest(a, b) > (trial.spacing - 1e-9 if trial.spacing else 1e-9)
    for name, track in tracks.items():
        for a, b in pairwise(track):
            assert dist(a[1:3], b[1:3]) <= trial.speeds[name] * (b[0] - a[0]) + 1e-9
    rides = sum(check_lift(lift, trial.floor.nodes, tracks.values()) for lift in trial.floor.lifts)
    stopped = {record["actor"] for record in run.log.where(event="stop")}
    assert {task.actor for task in run.blocked} == trial.speeds.keys() - stopped
    assert bool(run.blocked) == bool(run.gridlocks) == len(warned)
    assert run.metrics["fleet.unserved"] == len(run.blocked)
    known = [(ahead.now, arrival) for ahead, arrival in trial.forecasts if not ahead.blocked]
    if not is_disturbed:
        wrong = [pair for pair in known if pair[0] != pair[1]]
        assert not wrong, wrong
    return len(known), bool(run.gridlocks), rides


@pytest.mark.slow
@pytest.mark.parametrize("has_options", [False, True])
@pytest.mark.parametrize("is_disturbed", [False, True])
def test_all_keep_apart_and_arrive_as_rehearsed_or_are_in_a_gridlock(
    maps, is_disturbed, has_options
):
    seeds = range(18 if has_options else 40)
    results = [check(maps, seed, is_disturbed, has_options) for seed in seeds]
    trips, gridlocks, rides = map(sum, zip(*results, strict=True))
    assert trips > 100
    assert gridlocks < len(seeds) / 2 and (gridlocks or has_options)
    assert rides > 20 or not has_options
