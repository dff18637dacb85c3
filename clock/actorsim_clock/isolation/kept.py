"""A value of the user's that the library keeps, and that each rehearsal reads a copy of."""

from __future__ import annotations

from typing import Any, Self

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock


class Kept:
    """A value of the user's that the library keeps. `label` names it if it cannot be copied."""

    __slots__ = ("label", "made_in", "value")

    def __init__(self, value: Any, label: str) -> None:
        self.keep(value, label, clocks.innermost())

    def keep(self, value: Any, label: str, clock: Clock | None) -> None:
        """The initialiser, for a value that belongs to `clock`."""
        self.value = value
        self.label = label
        # Only a rehearsal is remembered, since what is made in a real run may outlive it.
        self.made_in = None if clock is None or clock.parent is None else clock

    def get(self) -> Any:
        """The value, as the run or rehearsal in progress sees it."""
        return self.value_in(clocks.innermost())

    def belongs_to(self, clock: Clock) -> bool:
        return clock.parent is None or clock is self.made_in

    def value_in(self, clock: Clock | None) -> Any:
        if clock is None or clock.parent is None or clock is self.made_in or clock.finished:
            return self.value
        return clock.copies.of_value(self.value_in(clock.parent), self.label)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, (self.value, self.label)
