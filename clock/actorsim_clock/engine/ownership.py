"""For which actor the running code works, and what each actor has been given.

A block such as a hold gives back what it took when it exits. The blocks of an actor that crashes
never exit, so each open block is listed in `clock.owned`, and the crash calls its `take_back()`.
"""

from __future__ import annotations

from typing import Any

from actorsim_clock.engine.clock import Clock


def acting(clock: Clock) -> Any:
    """The actor for which the running task or callback works, if any."""
    task = clock.current
    return clock.actor if task is None else task.actor


def own(clock: Clock, thing: object, actor: object) -> None:
    """Until `disown`, have a crash of `actor` call `thing.take_back()`."""
    if actor is not None:
        clock.owned[thing] = actor


def disown(clock: Clock, thing: object) -> None:
    if clock.owned:
        clock.owned.pop(thing, None)
