"""Everything that an actor is at one instant. An `Actor` object is only a handle on this."""

from __future__ import annotations

from asyncio import CancelledError
from typing import Any

from actorsim.core.actors.namespace import Namespace
from actorsim.core.actors.rates import Rates
from actorsim.core.base.handles import not_set_up
from actorsim.core.base.varying import Varying
from actorsim_clock import kernel


class ChangeListener:
    """What a state tells of its changes, so that queries stay right."""

    def note_change(self, state: ActorState, name: str) -> None:
        raise NotImplementedError

    def in_child(self, clock: kernel.Clock) -> ChangeListener:
        raise NotImplementedError


class ActorState(Namespace):
    """`actor` is the live actor; `handle` is the same, or the snapshot that shows this state.

    A snapshot shares `values`, which is then copied before it is next changed.
    """

    __slots__ = (
        "actor",
        "behaviours",
        "crashed",
        "fields",
        "frozen_at",
        "imposed",
        "last_behaviour",
        "listener",
        "mailbox",
        "name",
        "name_is_given",
        "number",
        "prune_at",
        "rates",
        "rng",
        "source",
        "stopped",
        "values_are_shared",
        "watches",
    )

    def __init__(
        self, clock: kernel.Clock, actor: Any, fields: Any, name: str, number: int
    ) -> None:
        self.clock = clock
        self.values = {}
        # The state of which this is a fork.
        self.source: ActorState | None = None
        self.actor = self.handle = actor
        self.fields: dict[str, Any] = fields
        self.name = name
        self.number = number
        self.listener: ChangeListener | None = None
        self.frozen_at: float | None = None
        self.values_are_shared = self.stopped = self.name_is_given = self.crashed = False
        # The numbers of its latest task and of earlier ones. A task that has ended is not kept.
        self.last_behaviour = -1
        self.behaviours: list[int] | None = None
        self.prune_at = 8
        self.rates: dict[str, Rates] | None = None
        # The blocks and moves by which other actors change this one: whose, and on which clock.
        self.imposed: dict[Any, tuple[Any, kernel.Clock]] | None = None
        self.watches: dict[Any, None] | None = None
        self.mailbox: Any = None
        self.rng: Any = None

    def describe(self) -> str:
        return self.name

    def is_shared(self, name: Any) -> bool:
        return name in self.fields and self.fields[name].shared

    def fork(self, clock: kernel.Clock) -> ActorState:
        twin = ActorState(clock, self.actor, self.fields, self.name, self.number)
        twin.handle = self.handle
        twin.listener = None if self.listener is None else self.listener.in_child(clock)
        twin.frozen_at = self.frozen_at
        twin.stopped, twin.crashed = self.stopped, self.crashed
        twin.rates = None if self.rates is None else dict(self.rates)
        twin.imposed = dict(self.imposed) if self.imposed else None
        twin.source, twin.values = self, self.forked_values(clock)
        return twin

    def frozen(self, freezing: kernel.Freezing) -> ActorState:
        assert self.clock.parent is not None
        twin = self.as_it_was(self.clock.parent, self.frozen_values(freezing), self.time())
        twin.stopped = self.stopped
        return twin

    def as_it_was(self, clock: kernel.Clock, values: dict[Any, Any], time: float) -> ActorState:
        twin = ActorState(clock, self.actor, self.fields, self.name, self.number)
        twin.values, twin.source = values, self.source
        twin.frozen_at = time
        twin.values_are_shared = True
        return twin

    def share_values(self) -> dict[Any, Any]:
        """The values as they stand, for a snapshot."""
        if self.source is not None:
            self.read_all()
        self.values_are_shared = True
        return self.values

    def snapshot(self, values: dict[Any, Any], time: float) -> Any:
        """A read-only actor that shows the `values` that were shared at `time`."""
        twin = self.as_it_was(self.clock, values, time)
        kernel.Handle.__init__(kernel.HandleBase.__new__(type(self.actor)), twin)
        return twin.handle

    def time(self) -> float:
        return self.clock.now if self.frozen_at is None else self.frozen_at

    def read(self, name: str) -> Any:
        """The value at this instant. Raises KeyError."""
        value = self.values[name]
        if self.source is not None and type(value) is kernel.Kept:
            value = self.raw(name)
        if self.clock.probe is not None:
            return self.clock.probe.read(self, name, value)
        if not isinstance(value, Varying):
            return value
        varying: Varying = value
        return varying.at(self.clock.now if self.frozen_at is None else self.frozen_at)

    def put(self, name: Any, value: Any) -> None:
        if self.values_are_shared:
            self.values = dict(self.values)
            self.values_are_shared = False
        self.values[name] = value

    def change(self, name: str, value: Any) -> None:
        """Store `value`, and tell the indexes and whoever waits on the attribute."""
        self.put(name, value)
        if self.listener is not None:
            self.listener.note_change(self, name)
        if self.watches:
            for watch in list(self.watches):
                watch.reconsider(name)

    def get_or_make(self, key: Any, factory: Any) -> Any:
        """A value that is made on first use, and is rehearsed as an attribute is."""
        if key not in self.values:
            self.put(key, factory())
        return self.raw(key)

    def impose(self, effect: Any) -> None:
        """Note a block or a move, if it is another actor's. It must have `yield_to`."""
        author = kernel.acting(self.clock)
        if author is not None and author is not self.actor:
            if self.imposed is None:
                self.imposed = {}
            self.imposed[effect] = (author, self.clock)

    def lift(self, effect: Any) -> None:
        if self.imposed:
            self.imposed.pop(effect, None)

    def take_over(self, name: str) -> None:
        """A rehearsal that changes `name` does so in place of its actor's real behaviours.

        Otherwise one that carries on with their work would count their rates twice.
        """
        if not self.imposed or self.source is None:
            return
        actor = kernel.acting(self.clock)
        for effect, (author, clock) in list(self.imposed.items()):
            if author is actor and clock is not self.clock and effect in self.imposed:
                effect.yield_to(self, name)

    def adopt(self, task: kernel.Task) -> None:
        task.from_behaviour = True
        if self.crashed:
            self.crashed = False
            if self.clock.observer is not None:
                self.clock.observer.record("restart", self.actor, {})
        last, self.last_behaviour = self.last_behaviour, task.number
        if last < 0 or last not in self.clock.tasks:
            return
        if self.behaviours is None:
            self.behaviours = [last]
            return
        if len(self.behaviours) >= self.prune_at:
            self.behaviours = [other for other in self.behaviours if other in self.clock.tasks]
            self.prune_at = 2 * len(self.behaviours) + 8
        self.behaviours.append(last)

    def cancel_behaviours(self) -> None:
        if self.last_behaviour < 0:
            return
        for number in (*(self.behaviours or ()), self.last_behaviour):
            task = self.clock.tasks.get(number)
            if task is None:
                continue
            if task is self.clock.current:
                # Unlike `cancel`, this lets a behaviour stop its actor and then return.
                task.inject(CancelledError())
            else:
                task.cancel()
        self.behaviours, self.last_behaviour = None, -1


class Rehearser:
    """The actor whose rehearsal a clock runs; None in the real run."""

    actor: Any = None


def rehearsed_actor(clock: kernel.Clock) -> Any:
    return clock.part(Rehearser).actor


def state_of(actor: Any) -> ActorState:
    """The state to read."""
    try:
        handle: kernel.HandleBase = actor
        state: ActorState = handle._state
        runs_alone = state.clock.active and state.clock.threads is None
    except (AttributeError, TypeError):
        raise without_state(actor) from None
    return state if runs_alone else state.for_read()


def live_state(actor: Any) -> ActorState:
    """The state to change, or to act with."""
    try:
        handle: kernel.HandleBase = actor
        state: ActorState = handle._state
        runs_here, is_snapshot = state.clock.runs_here(), state.frozen_at is not None
    except (AttributeError, TypeError):
        raise without_state(actor) from None
    if not runs_here:
        state = state.for_write()
    if is_snapshot:
        raise TypeError(
            f"this is a snapshot of {state.name} at t={state.frozen_at:.10g}, from mail.sender or "
            "a rehearsal. It can be read and sent to; to change or start it, use the actor itself."
        )
    return state


def is_actor(value: Any) -> bool:
    if not isinstance(value, kernel.HandleBase):
        return False
    try:
        handle: kernel.HandleBase = value
        return isinstance(handle._state, ActorState)
    except AttributeError:
        return False


def without_state(actor: Any) -> Exception:
    if hasattr(type(actor), "_fields") and isinstance(actor, kernel.HandleBase):
        return not_set_up(type(actor))
    return TypeError(f"expected an actor, not a {type(actor).__name__}")
