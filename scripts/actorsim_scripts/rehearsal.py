"""What keeps a rehearsal apart from the real run. A script outlives runs, so it has no clock."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from actorsim_clock.core import Clock, innermost


def table(clock: Clock, kind: type) -> dict[Any, Any]:
    """The table of `kind` that `clock` alone has, and that goes when the clock does."""
    if clock.world is None:
        clock.world = {}
    found: dict[Any, Any] = clock.world.setdefault(kind, {})
    return found


def rehearsals() -> list[Clock]:
    """The clocks of the rehearsals in progress, outermost first."""
    clocks: list[Clock] = []
    clock = innermost()
    while clock is not None and clock.parent is not None:
        clocks.insert(0, clock)
        clock = clock.parent
    return clocks


class Callback:
    """A user's function. If it is bound to an object, a rehearsal calls a copy of that object."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        if not callable(function):
            raise TypeError(f"{name} must be a function, not {function!r}")
        self.function = function
        self.name = name
        self.depth = len(rehearsals())

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        function = self.function
        for clock in rehearsals()[self.depth :]:
            function = clock.copies.of_value(function, self.name)
        return function(*args, **keywords)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        return self
