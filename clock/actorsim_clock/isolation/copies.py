"""How a rehearsal is kept apart from the real run.

A rehearsal has one table, `Copies`. The first time that it touches something of its parent's, a
private copy goes into the table, and stands for the original from then on. There are three ways in:

- A `Kept` holds one value or callable of the user's. Reading it gives the copy.
- A `State` holds the data of one of our objects, and the user holds a `Handle` on it.
  `for_read()` and `for_write()` give the copy.
- An `Isolated` object, or a subclass of a `Handle`, has plain Python attributes. They are replaced
  by their copies in place, and put back when the rehearsal ends.

Each copies by default. Sharing must be asked for, with `shared` or by overriding `fork`.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, TypeVar

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.errors import RehearsalLeak
from actorsim_clock.isolation import atoms, attributes
from actorsim_clock.isolation.copying import Memo, private_copy
from actorsim_clock.isolation.freezing import Freezing
from actorsim_clock.isolation.sharing import sharing_of
from actorsim_clock.isolation.states import State

T = TypeVar("T")


class Copies:
    """What one rehearsal has copied from its parent. Each thing is copied once."""

    def __init__(self, clock: Clock) -> None:
        assert clock.parent is not None
        self.clock = clock
        self.parent = clock.parent
        self.states: dict[State, Any] = {}
        self.memo = Memo(sharing_of(clock).values)
        self.memo[id(self.parent)] = clock
        # asyncio's queues and locks remember their loop.
        self.memo[id(self.parent.loop)] = clock.loop
        # By id, the objects whose attributes are this rehearsal's; and what to put back.
        self.isolated: dict[int, object] = {}
        self.originals: list[tuple[object, dict[str, Any]]] = []

    def of_value(self, value: T, label: str) -> T:
        if atoms.is_atom(value) or type(value) is FunctionType:
            return value
        try:
            return private_copy(value, self.memo, self.clock.seed)
        except Exception as error:
            raise RehearsalLeak(
                f"{label} cannot be copied for a rehearsal ({error}). If rehearsals only read it, "
                "declare it with attribute(shared=True) or pass it through sim.shared()."
            ) from error

    def of_attributes(self, values: dict[str, Any], owner: str) -> dict[str, Any]:
        return {name: self.of_value(value, f"{owner}.{name}") for name, value in values.items()}

    def of_state(self, state: State) -> Any:
        twin: State | None = self.states.get(state)
        if twin is None:
            twin = self.states[state] = state.fork(self.clock)
            if state.handle is not None:
                try:
                    self.swap_attributes(state.handle, state.describe())
                except RehearsalLeak:
                    # A behaviour that catches this must meet it again, and not the real values.
                    del self.states[state]
                    raise
            if self.clock.child is None:
                twin.catch_up(state)
            else:
                self.catch_up_suspended(twin, state)
        return twin

    def catch_up_suspended(self, twin: State, state: State) -> None:
        """A rehearsal within this one got there first. For the moment, this one runs again."""
        clock, inner = self.clock, clocks.innermost()
        child, clock.child, clock.active = clock.child, None, True
        clocks.make_innermost(clock)
        try:
            twin.catch_up(state)
        finally:
            clock.child, clock.active = child, False
            clocks.make_innermost(inner)

    def isolate(self, thing: object) -> None:
        """Swap the attributes of an object that has no state to say whose it is."""
        if id(thing) not in self.isolated:
            if self.parent.parent is not None:
                self.parent.copies.isolate(thing)
            self.swap_attributes(thing, f"a {type(thing).__name__}")

    def isolate_closure(self, function: Any) -> None:
        while isinstance(function, partial):
            function = function.func
        if type(function) is not FunctionType or id(function) in self.isolated:
            return
        for holder in (function, *(function.__closure__ or ())):
            # What cannot be copied, such as a file, is an effect on the world.
            with suppress(RehearsalLeak):
                self.isolate(holder)
            self.isolated[id(holder)] = holder
            self.isolate_closure(attributes.get_attributes(holder).get("cell_contents"))

    def swap_attributes(self, thing: object, label: str) -> None:
        if id(thing) in self.isolated or self.memo.is_shared(thing):
            return
        original = attributes.get_attributes(thing)
        # First, as a `__deepcopy__` of the user's may read `thing`.
        self.isolated[id(thing)] = thing
        self.originals.append((thing, original))
        if original:
            try:
                attributes.set_attributes(thing, self.of_attributes(original, label))
            except RehearsalLeak:
                del self.isolated[id(thing)]
                raise

    def restore_attributes(self) -> None:
        while self.originals:
            attributes.set_attributes(*self.originals.pop())


def copy_for(clock: Clock, value: T, label: str) -> T:
    """The copy that the rehearsal on `clock` has of a value of its parent's."""
    return clock.copies.of_value(value, label)


def freeze(clock: Clock, value: T) -> T:
    """A copy of `value` in which each handle that `clock` has touched shows its rehearsed state."""
    freezing = Freezing(clock, clock.copies.memo)
    return freezing.complete(value)
