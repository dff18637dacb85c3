"""Rates that last as long as a block."""

from __future__ import annotations

import warnings
from typing import Any

from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState, live_state
from actorsim.core.checks import finite
from actorsim_clock import kernel


class Change:
    """Adds `rates`, by attribute, to an actor's while its block lasts."""

    __slots__ = ("actor", "rates", "state")

    def __init__(self, actor: Any, rates: dict[str, Any]) -> None:
        self.actor = actor
        self.rates = rates
        # Where the block was entered: the real actor, or its clone.
        self.state: ActorState | None = None

    def __enter__(self) -> None:
        state = self.state = live_state(self.actor)
        self.check(state)
        if state.rates is None:
            state.rates = {}
        if self in state.rates:
            raise RuntimeError("this block is running already: call changing() or moving() again")
        state.rates[self] = self.rates
        self.apply(state)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        state = self.state
        # A coroutine that is closed by the collector may have outlived its run.
        if state is not None and state.clock.active and state.rates and self in state.rates:
            del state.rates[self]
            self.apply(state)

    def __deepcopy__(self, memo: Any) -> Change:
        twin = type(self)(self.actor, self.rates)
        twin.state = self.state
        return twin

    def __del__(self) -> None:
        if self.state is None:
            warnings.warn(
                "changing() or moving() did nothing, as it was never entered: write "
                "`with actor.changing(...):`, and the rate lasts as long as the block",
                RuntimeWarning,
                stacklevel=1,
            )

    def check(self, state: ActorState) -> None:
        """Raise if the block cannot begin."""

    def apply(self, state: ActorState) -> None:
        for name in self.rates:
            field = state.fields[name]
            field.assign(state, state.read(name))


def changing(state: ActorState, rates: dict[str, Any]) -> Change:
    checked = {}
    for name, rate in rates.items():
        field = state.fields.get(name)
        if not isinstance(field, LinearField):
            known = [key for key, other in state.fields.items() if isinstance(other, LinearField)]
            fix = kernel.suggestion(name, known)
            if field is not None:
                fix = f"Declare it as `{name}: float = sim.linear()`."
            if name == "position":
                fix = "Use moving(velocity)."
            raise TypeError(f"{type(state.actor).__name__} has no linear attribute {name!r}. {fix}")
        checked[name] = finite(rate, f"the rate of {name}")
    return Change(state.actor, checked)
