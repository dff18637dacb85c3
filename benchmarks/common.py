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

# The clinic. Times are in minutes.
CLINIC_DAYS = 200
OPENING_TIME = 19 * 60
ARRIVAL_RATE = 0.2
ROOMS = {"triage": 1, "desk": 2, "exam": 4, "trauma": 3, "cubicle": 3, "theatre": 2}
CHANCES = ("arrivals", "injury", "referral", *ROOMS)
INJURED, REFERRED = 0.12, 0.6

# The line, the call centre, the depot and the assembly.
PARTS, STAGES, BUFFER = 40_000, 5, 4
CALLS, CLERKS = 80_000, 10
DEPOT_TIME = 100_000
JOBS = 30_000

# For missions.py.
DRONES, FLIGHTS, FIELD, SPEED, DRAIN, CHARGE = 100, 500, 100, 10, 2, 5
MACHINES, ROUNDS = 100, 250

# A call comes in each unit of time, and keeps a taxi for `RIDE` times the size of the fleet.
TAXIS, FARES, CITY, RIDE = 3_000, 30_000, 100.0, 0.5

# For Mesa's examples. A town, a meadow and a sky are areas.
SEED = 1
TOWN, TOWNS, HOMOPHILY, MOST_MOVES = 50**2, 5, 0.4, 50
MEADOW, SHEEP, WOLVES, SEASON = 50**2, 600, 100, 100
BOARD, GENERATIONS = 50**2, 200
MARKET, TRADERS, TRADES = 30**2, 2_000, 100
SKY, BOIDS, FLIGHT = 450**2, 2_000, 10

laps: list[float] = []


def sized(count: int, scale: float) -> int:
    return max(2, round(count * scale))


def side_of(area: int, scale: float) -> int:
    return max(5, round(math.sqrt(area * scale)))


def draws(name: str = "", seed: int = 0) -> Random:
    """The same numbers as `sim.rng(name)` gives."""
    return Random(f"{seed}/stream/{name}")


def swarm_side(count: int) -> float:
    """The side of a square in which each of `count` has about ten others in range."""
    return math.sqrt(count * math.pi * RANGE**2 / 10)


@contextmanager
def stopwatch() -> Iterator[None]:
    """Time only this block, where setting up a large population would hide what is measured."""
    start = time.process_time()
    yield
    laps.append(time.process_time() - start)
