"""Simulate teams of agents as coroutines on a virtual-time asyncio loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from actorsim import lowlevel
from actorsim.core import (
    Actor,
    Change,
    Expression,
    Level,
    Log,
    LogError,
    Mail,
    Message,
    ModelError,
    Pattern,
    Rehearsal,
    Table,
    Tally,
    Torus,
    Watch,
    attached,
    attribute,
    displacement,
    distance,
    gauge,
    it,
    linear,
    links,
    milestone,
    read_log,
    stage,
    until_beyond,
    until_within,
    velocity,
)
from actorsim.core import use_space as space
from actorsim.runs import Run, Simulation, run
from actorsim.version import VERSION
from actorsim_clock import (
    COMPILED,
    PLANNING,
    Blocked,
    Deadlock,
    EndlessRehearsal,
    Gridlock,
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
    from actorsim.core.behaviour.crashes import crash
    from actorsim.core.behaviour.task_networks import Step, TaskNetwork
    from actorsim.core.inputs.arrivals import arrivals
    from actorsim.core.inputs.sampling import numpy_rng, sampler
    from actorsim.core.layers.layer import Layer
    from actorsim.core.resources.any_of import hold_any
    from actorsim.core.resources.container import Container
    from actorsim.core.resources.event import Event
    from actorsim.core.resources.resource import Preempted, Resource
    from actorsim.core.resources.store import Store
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
    from actorsim.core.sensing.invariants import always
    from actorsim.core.sensing.until import until
    from actorsim.core.space.chasing import chase
    from actorsim.core.space.earth import Earth
    from actorsim.experiments import Best, Estimate, Results, experiment
    from actorsim.foresight import choose, foresee, foreseeing, rare
    from actorsim.maps import Lane, Lift, Map, NoRoute, Route, Traffic, read_map
    from actorsim.slam import SlamError, SlamModel, load_slam, parse_slam

__version__ = VERSION

__all__ = [
    "COMPILED", "PLANNING", "Actor", "Best", "Blocked", "Change", "Container", "Deadlock", "Earth",
    "EndlessRehearsal", "Estimate", "Event", "Expression", "Gridlock", "InstructionError",
    "Instructions", "Interrupted", "Lane", "Layer", "Level", "Lift", "Livelock", "Log", "LogError",
    "Mail", "Map", "Message", "ModelError", "NoRoute", "OutsideRun", "Pattern", "Planning",
    "Preempted", "Recovery", "Rehearsal", "RehearsalLeak", "Resource", "Results", "Route", "Run",
    "Script", "ScriptError", "ScriptMessage", "ScriptState", "Simulation", "SlamError", "SlamModel",
    "Step", "Store", "Table", "Tally", "Task", "TaskNetwork", "Torus", "Traffic", "VirtualLoop",
    "Watch", "all_of", "always", "arrivals", "attached", "attribute", "chase", "choose", "crash",
    "displacement", "distance", "emit", "emit_error", "expect", "experiment", "first", "foresee",
    "foreseeing", "gauge", "hold_any", "idle", "it", "linear", "links", "load_slam", "lowlevel",
    "milestone", "now", "numpy_rng", "parse_slam", "rare", "read_log", "read_map", "rehearsing",
    "rng", "run", "sampler", "shared", "sleep", "sleep_until", "space", "spawn", "stage", "stop",
    "until", "until_beyond", "until_within", "velocity",
]  # fmt: skip

# These load on first use, so that a model pays only for the parts that it needs.
_LAZY = {
    "core.behaviour.crashes": "crash",
    "core.behaviour.task_networks": "Step TaskNetwork",
    "core.inputs.arrivals": "arrivals",
    "core.inputs.sampling": "numpy_rng sampler",
    "core.layers.layer": "Layer",
    "core.resources.any_of": "hold_any",
    "core.resources.container": "Container",
    "core.resources.event": "Event",
    "core.resources.resource": "Preempted Resource",
    "core.resources.store": "Store",
    "core.sensing.invariants": "always",
    "core.sensing.until": "until",
    "core.space.chasing": "chase",
    "core.space.earth": "Earth",
    "core.scripting": (
        "InstructionError Instructions Recovery Script ScriptError ScriptMessage ScriptState "
        "emit emit_error expect"
    ),
    "experiments": "Best Estimate Results experiment",
    "foresight": "choose foresee foreseeing rare",
    "maps": "Lane Lift Map NoRoute Route Traffic read_map",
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
