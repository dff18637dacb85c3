"""The options that every wait takes."""

from __future__ import annotations

from typing import Any

from actorsim_clock import sleeping
from actorsim_clock.waits import Wait, Waiting


def waiting(wait: Wait, timeout: Any, planning_time: Any, planning_value: Any) -> Waiting[Any]:
    """What to await for `wait`; or, in a rehearsal, for its planning time instead."""
    if timeout is not None:
        timeout = sleeping.duration(timeout, "timeout")
    if planning_time is not None:
        stand_in: Waiting[Any] | None = sleeping.planned(wait.clock, planning_time, planning_value)
        if stand_in is not None:
            return stand_in
    return wait.wait(timeout)
