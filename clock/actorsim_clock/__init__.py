"""An asyncio event loop in simulated time."""

from actorsim_clock.diagnosis.gridlocks import Gridlock
from actorsim_clock.engine.clock import now, rehearsing, stop
from actorsim_clock.engine.racing import all_of, first
from actorsim_clock.engine.sleeping import PLANNING, Planning, idle, sleep, sleep_until
from actorsim_clock.engine.spawning import spawn
from actorsim_clock.engine.timeline import COMPILED
from actorsim_clock.engine.typed import Task
from actorsim_clock.errors import (
    Blocked,
    Deadlock,
    EndlessRehearsal,
    Interrupted,
    Livelock,
    OutsideRun,
    RehearsalLeak,
)
from actorsim_clock.isolation.sharing import shared
from actorsim_clock.loop.virtual_loop import VirtualLoop
from actorsim_clock.streams import rng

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
