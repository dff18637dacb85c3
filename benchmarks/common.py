"""What both sides of a workload share: sizes, draws, and the stopwatch."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

EVENTS = 1_000_000
CUSTOMERS = 200_000
LOAD = 0.9
PAIRS = 1_000
MESSAGES = 500_000
CROWD = 100_000
TEAM = 10
BROADCASTS = 5_000
SWARM = 10_000
RANGE = 10.0
SWARM_TIME = 1.0
REHEARSALS = 10_000
WAYPOINTS = [(100, 50), (100, 75)]

laps: list[float] = []


def sized(count: int, scale: float) -> int:
    return max(2, round(count * scale))


def draws(name: str = "") -> Random:
    """The same numbers as `sim.rng(name)` gives with seed 0."""
    return Random(f"0/stream/{name}")


def swarm_side(count: int) -> float:
    """The side of a square in which each of `count` has about ten others in range."""
    return math.sqrt(count * math.pi * RANGE**2 / 10)


@contextmanager
def stopwatch() -> Iterator[None]:
    """Time only this block, where setting up a large population would hide what is measured."""
    start = time.process_time()
    yield
    laps.append(time.process_time() - start)
