"""The options that every wait takes: `timeout`, `planning_time` and `planning_value`."""

from __future__ import annotations

from typing import Any

from actorsim_clock import kernel, rehearsing


def state_for(state: Any, planning_time: Any) -> Any:
    """The state to wait on. A planned wait only checks its arguments, so it needs no fork."""
    if not isinstance(state, kernel.State):
        # An object that was never set up raises its own error here.
        return state.for_write()
    own: kernel.State = state
    return kernel.latest(own) if planning_time is not None and rehearsing() else own.for_write()


def waiting(
    wait: kernel.Wait, timeout: Any, planning_time: Any, planning_value: Any
) -> kernel.Waiting[Any]:
    """What to await for `wait`; or, in a rehearsal, for its planning time instead."""
    if timeout is not None:
        timeout = kernel.duration(timeout, "timeout")
    if planning_time is not None:
        clock = kernel.running("a wait")
        stand_in: kernel.Waiting[Any] | None = kernel.planned(
            clock, planning_time, planning_value, timeout
        )
        if stand_in is not None:
            return stand_in
    return wait.wait(timeout)


def called(name: str, coroutine: Any) -> kernel.Waiting[Any]:
    """Name `coroutine` for Python's warning that it was never awaited."""
    coroutine.__qualname__ = name
    return coroutine  # type: ignore[no-any-return]
