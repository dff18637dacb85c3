"""Which run a read is about, when it is made between the calls of a `Simulation`."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from actorsim.core.actors.state import is_actor, state_of
from actorsim_clock import OutsideRun
from actorsim_clock.kernel import Clock

# The clocks of the simulations that have begun and not finished.
OPEN: dict[Clock, None] = {}


def clock_for(places: Iterable[object], has: Callable[[Clock], object], what: str) -> Clock | None:
    """Outside a run, the clock of the first actor among `places`.

    Bare points belong to no run, so they are refused while a simulation `has` what would matter.
    """
    for place in places:
        if is_actor(place):
            return state_of(place).clock
    if any(map(has, list(OPEN))):
        raise OutsideRun(
            f"an open Simulation has {what}, and bare points do not say whether that counts. Ask "
            "through simulation.call(fn, ...), give one of its actors as an end, or finish it."
        )
    return None
