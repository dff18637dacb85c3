"""Rates that last as long as a block."""

from __future__ import annotations

import warnings
from typing import Any

from actorsim.core.actors import state as states
from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.rates import NO_RATES, Rates
from actorsim.core.actors.state import ActorState
from actorsim.core.base import checks
from actorsim_clock import kernel


class RateChange:
    """Adds `rates`, by attribute, to an actor's while its block lasts."""

    __slots__ = ("actor", "rates", "states")

    def __init__(self, actor: Any, rates: dict[str, Any]) -> None:
        self.actor = actor
        self.rates = rates
        # Where the block is running: the real actor, and any clones. None until it is entered.
        self.states: list[ActorState] | None = None

    def __enter__(self) -> None:
        if self.states is None:
            self.states = []
        state = states.live_state(self.actor)
        if state.imposed:
            for name in self.rates:
                state.take_over(name)
        self.check(state)
        if state in self.states:
            raise RuntimeError("this block is running already: call changing() or moving() again")
        self.states.append(state)
        state.impose(self)
        kernel.own(state.clock, self, kernel.acting(state.clock))
        self.apply(state, True)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.take_back()

    def take_back(self) -> None:
        # A coroutine that is closed by the collector may have outlived its run.
        state: ActorState
        for state in self.states or ():
            if state.clock.active:
                assert self.states is not None
                self.states.remove(state)
                state.lift(self)
                kernel.disown(state.clock, self)
                self.apply(state, False)
                return

    def yield_to(self, fork: ActorState, name: str) -> None:
        if name in self.rates:
            fork.lift(self)
            self.apply(fork, False)

    def __deepcopy__(self, memo: Any) -> RateChange:
        return self.__copy__()

    def __copy__(self) -> RateChange:
        twin = type(self)(self.actor, self.rates)
        twin.states = []
        return twin

    def __del__(self) -> None:
        if self.states is None:
            warnings.warn(
                "changing() or moving() did nothing, as it was never entered: write "
                "`with actor.changing(...):`, and the rate lasts as long as the block",
                RuntimeWarning,
                stacklevel=1,
            )

    def check(self, state: ActorState) -> None:
        """Raise if the block cannot begin."""

    def apply(self, state: ActorState, begins: bool) -> None:
        if state.rates is None:
            state.rates = {}
        for name, rate in self.rates.items():
            rates: Rates = state.rates.get(name, NO_RATES)
            state.rates[name] = rates.plus(rate) if begins else rates.minus(rate)
            field = state.fields[name]
            field.assign(state, state.read(name))


def changing(state: ActorState, rates: dict[str, Any]) -> RateChange:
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
        is_plain = checks.is_plainly_finite(rate)
        checked[name] = float(rate) if is_plain else checks.finite(rate, f"the rate of {name}")
    return RateChange(state.actor, checked)
