"""Everything that an actor is at one instant. An `Actor` object is only a handle on this."""

from __future__ import annotations

from asyncio import CancelledError
from typing import Any

from actorsim.core.actors.namespace import Namespace
from actorsim.core.varying import Varying
from actorsim_clock.core import Clock
from actorsim_clock.isolation import Handle, set_state
from actorsim_clock.tasks import Task


class Roster:
    """What a state tells of its changes, so that queries stay right."""

    def note_change(self, state: ActorState, name: str) -> None:
        raise NotImplementedError

    def in_child(self, clock: Clock) -> Roster:
        raise NotImplementedError


class ActorState(Namespace):
    """`actor` is the live actor; `handle` is the same, or the snapshot that shows this state.

    While `values` is `lent` to snapshots, it is copied before it is changed.
    """

    __slots__ = (
        "actor",
        "behaviours",
        "fields",
        "frozen_at",
        "handle",
        "lent",
        "mailbox",
        "name",
        "name_is_given",
        "number",
        "prune_at",
        "rates",
        "rng",
        "roster",
        "stopped",
        "watches",
    )

    def __init__(self, clock: Clock, actor: Any, fields: Any, name: str, number: int) -> None:
        self.clock = clock
        self.values = {}
        self.borrowed = self.source = None
        self.actor = self.handle = actor
        self.fields: dict[str, Any] = fields
        self.name = name
        self.number = number
        self.roster: Roster | None = None
        self.frozen_at: float | None = None
        self.lent = self.stopped = self.name_is_given = False
        self.behaviours: list[Task] | None = None
        self.prune_at = 8
        self.rates: dict[object, dict[str, Any]] | None = None
        self.watches: dict[Any, None] | None = None
        self.mailbox: Any = None
        self.rng: Any = None

    def describe(self) -> str:
        return self.name

    def is_shared(self, name: Any) -> bool:
        return name in self.fields and self.fields[name].shared

    def fork(self, clock: Clock) -> ActorState:
        twin = ActorState(clock, self.actor, self.fields, self.name, self.number)
        twin.handle = self.handle
        twin.roster = None if self.roster is None else self.roster.in_child(clock)
        twin.frozen_at = self.frozen_at
        twin.stopped = self.stopped
        twin.rates = None if self.rates is None else dict(self.rates)
        twin.borrow_from(self)
        return twin

    def frozen(self, memo: dict[Any, Any]) -> ActorState:
        assert self.clock.parent is not None
        twin = self.as_it_was(self.clock.parent, self.frozen_values(memo), self.time())
        twin.handle = memo.get(id(self.handle), self.handle)
        twin.stopped = self.stopped
        return twin

    def as_it_was(self, clock: Clock, values: dict[Any, Any], time: float) -> ActorState:
        twin = ActorState(clock, self.actor, self.fields, self.name, self.number)
        twin.values = values
        twin.frozen_at = time
        twin.lent = True
        return twin

    def lend(self) -> dict[Any, Any]:
        """The values as they stand, for a snapshot."""
        if self.borrowed:
            self.own_all()
        self.lent = True
        return self.values

    def snapshot(self, values: dict[Any, Any], time: float) -> Any:
        """A read-only actor that shows the `values` that were lent at `time`."""
        twin = self.as_it_was(self.clock, values, time)
        twin.handle = Handle.__new__(type(self.actor))
        set_state(twin.handle, twin)
        return twin.handle

    def time(self) -> float:
        return self.clock.now if self.frozen_at is None else self.frozen_at

    def read(self, name: str) -> Any:
        """The value at this instant. Raises KeyError."""
        value = self.raw(name) if self.borrowed else self.values[name]
        if not isinstance(value, Varying):
            return value
        varying: Varying = value
        return varying.at(self.clock.now if self.frozen_at is None else self.frozen_at)

    def put(self, name: Any, value: Any) -> None:
        if self.lent:
            self.values = dict(self.values)
            self.lent = False
        self.values[name] = value
        if self.borrowed:
            self.borrowed.pop(name, None)

    def change(self, name: str, value: Any) -> None:
        """Store `value`, and tell the indexes and whoever waits on the attribute."""
        self.put(name, value)
        if self.roster is not None and not self.stopped:
            self.roster.note_change(self, name)
        if self.watches:
            for watch in list(self.watches):
                watch.reconsider(name)

    def kept(self, key: Any, factory: Any) -> Any:
        """A value that is made on first use, and is rehearsed as an attribute is."""
        if key not in self.values:
            self.put(key, factory())
        return self.raw(key)

    def adopt(self, task: Task) -> None:
        if self.behaviours is None:
            self.behaviours = [task]
            return
        if len(self.behaviours) >= self.prune_at:
            self.behaviours = [other for other in self.behaviours if not other.done()]
            self.prune_at = 2 * len(self.behaviours) + 8
        self.behaviours.append(task)

    def cancel_behaviours(self) -> None:
        for task in self.behaviours or ():
            if task is self.clock.current:
                # Unlike `cancel`, this lets a behaviour stop its actor and then return.
                task.inject(CancelledError())
            else:
                task.cancel()
        self.behaviours = None


def state_of(actor: Any) -> ActorState:
    """The state to read."""
    state: ActorState = actor._state
    if state is None:
        raise not_set_up(actor)
    return state if state.clock.active else state.seen()


def live_state(actor: Any) -> ActorState:
    """The state to change, or to act with."""
    state: ActorState = actor._state
    if state is None:
        raise not_set_up(actor)
    if not state.clock.active:
        state = state.here()
    if state.frozen_at is not None:
        raise TypeError(
            f"this is a snapshot of {state.name} at t={state.frozen_at:.10g}, from mail.sender or "
            "a rehearsal. It can be read and sent to; to change or start it, use the actor itself."
        )
    return state


def is_actor(value: Any) -> bool:
    if not isinstance(value, Handle):
        return False
    handle: Handle = value
    return isinstance(handle._state, ActorState)


def not_set_up(actor: Any) -> AttributeError:
    return AttributeError(
        f"this {type(actor).__name__} is not set up: its __init__ must call "
        "super().__init__(...) before it uses any attribute, and it needs no @dataclass"
    )
