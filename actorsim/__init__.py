"""Simulate teams of agents as coroutines on a virtual-time asyncio loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from actorsim.core.actor import Actor
from actorsim.core.actors.expressions import Expression, it
from actorsim.core.actors.fields import attribute, linear
from actorsim.core.actors.geometry import distance
from actorsim.core.actors.stage import stage
from actorsim.core.bus.messages import Mail, Message
from actorsim.core.bus.network import links
from actorsim.core.bus.patterns import Pattern
from actorsim.core.log.reading import Log, LogError, read_log
from actorsim.core.measures.measures import Level, Tally
from actorsim.core.measures.readings import gauge, milestone
from actorsim.core.rehearsal.networks import Step, TaskNetwork
from actorsim.core.rehearsal.rehearsing import Rehearsal
from actorsim.core.resources.container import Container
from actorsim.core.resources.event import Event
from actorsim.core.resources.resource import Preempted, Resource
from actorsim.core.resources.store import Store
from actorsim.core.running.models import ModelError
from actorsim.core.running.result import Run
from actorsim.core.running.runner import run
from actorsim.version import VERSION
from actorsim_clock import (
    COMPILED,
    PLANNING,
    Blocked,
    Deadlock,
    EndlessRehearsal,
    Interrupted,
    Livelock,
    OutsideRun,
    Planning,
    RehearsalLeak,
    Task,
    VirtualLoop,
    all_of,
    first,
    idle,
    now,
    rehearsing,
    rng,
    shared,
    sleep,
    sleep_until,
    spawn,
    stop,
)

if TYPE_CHECKING:
    from actorsim.core.scripting import (
        InstructionError,
        Instructions,
        Recovery,
        Script,
        ScriptError,
        ScriptMessage,
        ScriptState,
        emit,
        emit_error,
        expect,
    )
    from actorsim.experiments import Estimate, Results, experiment
    from actorsim.slam import SlamError, SlamModel, load_slam, parse_slam

__version__ = VERSION

__all__ = [
    "COMPILED", "PLANNING", "Actor", "Blocked", "Container", "Deadlock", "EndlessRehearsal",
    "Estimate", "Event", "Expression", "InstructionError", "Instructions", "Interrupted", "Level",
    "Livelock", "Log", "LogError", "Mail", "Message", "ModelError", "OutsideRun", "Pattern",
    "Planning", "Preempted", "Recovery", "Rehearsal", "RehearsalLeak", "Resource", "Results", "Run",
    "Script", "ScriptError", "ScriptMessage", "ScriptState", "SlamError", "SlamModel", "Step",
    "Store", "Tally", "Task", "TaskNetwork", "VirtualLoop", "all_of", "attribute", "distance",
    "emit", "emit_error", "expect", "experiment", "first", "gauge", "idle", "it", "linear", "links",
    "load_slam", "milestone", "now", "parse_slam", "read_log", "rehearsing", "rng", "run", "shared",
    "sleep", "sleep_until", "spawn", "stage", "stop",
]  # fmt: skip

# These load on first use, so that a model pays only for the parts that it needs.
_LAZY = {
    "core.scripting": (
        "InstructionError Instructions Recovery Script ScriptError ScriptMessage ScriptState "
        "emit emit_error expect"
    ),
    "experiments": "Estimate Results experiment",
    "slam": "SlamError SlamModel load_slam parse_slam",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _LAZY.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(f"actorsim.{module}"), name)
                return value
        raise AttributeError(f"module 'actorsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def _draw(log: Log) -> str:
    from actorsim.viewer import inline_page

    return inline_page(log)


Run._draw = _draw
