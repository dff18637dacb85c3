"""Random maps, speeds, interrupts, closures and stops, judged from the log's motion alone."""

import warnings
from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from itertools import combinations, pairwise
from math import dist
from random import Random

import numpy as np
import pytest

import actorsim as sim

END = 10_000


class Trial:
    """Each robot makes a few trips and leaves, so only a gridlock can keep one from finishing."""

    def __init__(self, maps, seed, is_disturbed):
        self.chance = Random(seed)
        self.floor, self.lanes = maps.random(self.chance)
        self.is_disturbed = is_disturbed
        self.speeds, self.tasks, self.forecasts = {}, {}, []

    async def model(self):
        self.traffic = sim.Traffic(self.floor)
        for _ in range(self.chance.randint(2, 7)):
            self.join()
        for _ in range(12 * self.is_disturbed):
            await sim.sleep(self.chance.choice([0, 1, 0.5, 3 * self.chance.random()]))
            self.disturb()

    def join(self):
        robot = sim.Actor(position=self.chance.choice(list(self.floor.nodes.values())))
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
                self.join,
                lambda: self.floor.close(lane.start, lane.end),
                lambda: self.floor.open(lane.start, lane.end),
            ]
        )()

    async def roam(self, robot):
        chance, traffic, speed = robot.rng, self.traffic, self.speeds[robot.name]

        async def trip(robot, goal, timeout=None):
            await traffic.go(robot, goal, speed=speed, timeout=timeout)

        for _ in range(5):
            goal = chance.choice(list(self.floor.nodes))
            timeout = chance.choice([None, None, 2]) if self.is_disturbed else None
            with suppress(sim.NoRoute, sim.Interrupted, TimeoutError):
                forecast = robot.rehearse(trip, goal)
                await trip(robot, goal, timeout)
                assert robot.position == self.floor.nodes[goal]
                self.forecasts.append((forecast, sim.now()))
                await sim.sleep(chance.choice([0, 0, 1, chance.random()]))
        robot.stop()


def tracks_in(log, names):
    """For each actor, the (t, x, y) between which it went straight, until it stopped."""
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
    times, xs, ys = zip(*track, strict=True)
    return np.interp(time, times, xs), np.interp(time, times, ys)


def closest(a, b):
    start, end = max(a[0][0], b[0][0]), min(a[-1][0], b[-1][0])
    if start >= end:
        return np.inf
    times = sorted({entry[0] for entry in a + b if start <= entry[0] <= end})
    gaps = np.subtract(position_at(a, times), position_at(b, times)).T
    gap, change = gaps[:-1], np.diff(gaps, axis=0)
    share = np.clip(-(gap * change).sum(1) / np.maximum((change**2).sum(1), 1e-300), 0, 1)
    return np.hypot(*(gap + share[:, None] * change).T).min()


def check(maps, seed, is_disturbed):
    trial = Trial(maps, seed, is_disturbed)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        run = sim.run(trial.model, seed=seed, until=END, log=True, shuffle=seed % 2)
    tracks = tracks_in(run.log, trial.speeds)
    for a, b in combinations(tracks.values(), 2):
        assert closest(a, b) > 1e-9
    for name, track in tracks.items():
        for a, b in pairwise(track):
            assert dist(a[1:], b[1:]) <= trial.speeds[name] * (b[0] - a[0]) + 1e-9
    stopped = {record["actor"] for record in run.log.where(event="stop")}
    assert {task.actor for task in run.blocked} == trial.speeds.keys() - stopped
    assert bool(run.blocked) == bool(run.gridlocks) == len(warned)
    known = [(ahead.now, arrival) for ahead, arrival in trial.forecasts if not ahead.blocked]
    if not is_disturbed:
        assert all(forecast == arrival for forecast, arrival in known)
    return len(known), bool(run.gridlocks)


@pytest.mark.slow
@pytest.mark.parametrize("is_disturbed", [False, True])
def test_nobody_collides_and_all_arrive_as_rehearsed_or_are_in_a_gridlock(maps, is_disturbed):
    trips, gridlocks = zip(*(check(maps, seed, is_disturbed) for seed in range(40)), strict=True)
    assert sum(trips) > 100
    assert 0 < sum(gridlocks) < 20
