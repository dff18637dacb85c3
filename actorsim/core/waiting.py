"""The options that every wait takes."""

from __future__ import annotations

from typing import Any

from actorsim_clock import sleeping
from actorsim_clock.core import rehearsing, running
from actorsim_clock.isolation import Isolated, latest
from actorsim_clock.waits import Wait, Waiting


def state_for(state: Isolated, planning_time: Any) -> Any:
    """The state to wait on. A planned wait only checks its arguments, so it needs no fork."""
    return latest(state) if planning_time is not None and rehearsing() else state.here()


def waiting(wait: Wait, timeout: Any, planning_time: Any, planning_value: Any) -> Waiting[Any]:
    """What to await for `wait`; or, in a rehearsal, for its planning time instead."""
    if timeout is not None:
        timeout = sleeping.duration(timeout, "timeout")
    if planning_time is not None:
        clock = running("a wait")
        stand_in: Waiting[Any] | None = sleeping.planned(clock, planning_time, planning_value)
        if stand_in is not None:
            return stand_in
    return wait.wait(timeout)


def called(name: str, coroutine: Any) -> Waiting[Any]:
    """Name `coroutine` for Python's warning that it was never awaited."""
    coroutine.__qualname__ = name
    return coroutine  # type: ignore[no-any-return]
