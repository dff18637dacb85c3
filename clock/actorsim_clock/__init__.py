"""An asyncio event loop in simulated time. It needs only the standard library."""

from actorsim_clock.core import now, rehearsing, stop
from actorsim_clock.errors import (
    Blocked,
    Deadlock,
    EndlessRehearsal,
    Interrupted,
    Livelock,
    OutsideRun,
    RehearsalLeak,
)
from actorsim_clock.gridlocks import Gridlock
from actorsim_clock.isolation import shared
from actorsim_clock.loop import VirtualLoop
from actorsim_clock.racing import all_of, first
from actorsim_clock.sleeping import PLANNING, Planning, idle, sleep, sleep_until
from actorsim_clock.spawning import spawn
from actorsim_clock.streams import rng
from actorsim_clock.timeline import COMPILED
from actorsim_clock.typed import Task

__all__ = [
    "COMPILED",
    "PLANNING",
    "Blocked",
    "Deadlock",
    "EndlessRehearsal",
    "Gridlock",
    "Interrupted",
    "Livelock",
    "OutsideRun",
    "Planning",
    "RehearsalLeak",
    "Task",
    "VirtualLoop",
    "all_of",
    "first",
    "idle",
    "now",
    "rehearsing",
    "rng",
    "shared",
    "sleep",
    "sleep_until",
    "spawn",
    "stop",
]
