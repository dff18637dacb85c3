"""The core's records. Each class is one event of the log format, field for field."""

from __future__ import annotations

from typing import Any, ClassVar

from msgspec import Struct, UnsetType

FORMAT = "actorsim-log"
FORMAT_VERSION = 1
# These events use up no `seq`, so that the others are numbered alike with them and without.
ASIDES = frozenset({"rehearsal", "as_rehearsed", "foresight", "resource", "sample"})


class Event(Struct, gc=False):
    NAME: ClassVar[str]

    t: float
    seq: int
    event: str
    actor: str | UnsetType
    cause: int | UnsetType


class Create(Event):
    NAME = "create"
    type: str


class Stop(Event):
    NAME = "stop"


class Start(Event):
    NAME = "start"
    behaviour: str


class End(Event):
    NAME = "end"
    behaviour: str
    start: int
    outcome: str
    error: str | UnsetType
    errors: list[dict[str, Any]] | UnsetType


class Attribute(Event):
    NAME = "attribute"
    name: str
    value: Any
    rate: float | UnsetType
    limit: tuple[float, float] | UnsetType


class Motion(Event):
    NAME = "motion"
    position: tuple[float, ...]
    velocity: tuple[float, ...] | UnsetType
    path: list[tuple[float, ...]] | UnsetType


class Space(Event):
    NAME = "space"
    space: dict[str, Any]


class Attach(Event):
    NAME = "attach"
    carrier: str
    offset: tuple[float, ...]


class Detach(Event):
    NAME = "detach"
    carrier: str


class Chase(Event):
    NAME = "chase"
    target: str
    speed: float
    within: float


class ChaseEnd(Event):
    NAME = "chase_end"
    start: int
    outcome: str


class Watch(Event):
    NAME = "watch"
    pattern: str
    areas: list[dict[str, Any]]
    until: str | UnsetType
    sight: list[dict[str, Any]] | UnsetType


class Walls(Event):
    NAME = "walls"
    lines: list[list[list[float]]]


class Enter(Event):
    NAME = "enter"
    watch: int
    reason: str


class Exit(Enter):
    NAME = "exit"


class WatchWait(Event):
    NAME = "watch_wait"
    watch: int


class WatchEnd(Event):
    NAME = "watch_end"
    watch: int
    outcome: str


class Send(Event):
    NAME = "send"
    type: str
    message: Any
    addressed: int
    to: list[str] | UnsetType


class Deliver(Event):
    NAME = "deliver"
    type: str
    sender: str
    send: int


class Drop(Deliver):
    NAME = "drop"
    reason: str


class AtFacility(Event):
    resource: str
    queue: int
    amount: Any


class Wait(AtFacility):
    NAME = "wait"
    action: str


class Grant(AtFacility):
    NAME = "grant"
    action: str
    wait: int | UnsetType


class Withdraw(AtFacility):
    NAME = "withdraw"
    action: str
    wait: int | UnsetType


class Timeout(Withdraw):
    NAME = "timeout"


class Release(AtFacility):
    NAME = "release"
    grant: int
    reason: str


class Priority(AtFacility):
    NAME = "priority"
    wait: int
    priority: Any


class Capacity(AtFacility):
    NAME = "capacity"
    capacity: Any


class Resource(AtFacility):
    NAME = "resource"
    capacity: Any


class Sample(Event):
    NAME = "sample"
    values: dict[str, Any]


class Measure(Event):
    NAME = "measure"
    name: str
    value: Any
    tally: bool | UnsetType


class Layer(Event):
    NAME = "layer"
    layer: str
    shape: tuple[int, int]
    cell: float
    origin: tuple[float, float]
    dtype: str


class Cells(Event):
    NAME = "cells"
    layer: str
    runs: list[Any]


class Rehearsed(Event):
    NAME = "rehearsal"
    behaviour: str
    outcome: str
    ended: float
    motion: list[dict[str, Any]]
    arguments: list[Any]
    value: Any
    attributes: dict[str, Any]
    blocked: dict[str, list[str]] | UnsetType
    number: int | UnsetType
    keywords: dict[str, Any] | UnsetType
    knowledge: Any
    script: str | UnsetType


class AsRehearsed(Event):
    NAME = "as_rehearsed"
    rehearsal: int


class Foresight(Event):
    NAME = "foresight"
    measure: str
    horizon: Any
    samples: int
    clairvoyant: bool
    options: list[dict[str, Any]]
    default: int | UnsetType
    chosen: int | UnsetType


class Places(Event):
    NAME = "places"
    places: dict[str, tuple[float, ...]]


class Finish(Event):
    NAME = "finish"
    outcome: str
    error: str | UnsetType
    errors: list[dict[str, Any]] | UnsetType
    gridlocks: list[dict[str, Any]] | UnsetType
