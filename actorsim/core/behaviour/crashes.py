"""`crash`: an actor loses all that it was doing, and keeps its attributes."""

from __future__ import annotations

from collections.abc import Awaitable
from functools import partial
from typing import Any

from actorsim.core.actors.state import ActorState, is_actor, live_state
from actorsim.core.messaging import sending
from actorsim_clock import kernel


def crash(actor: Any) -> Awaitable[None]:
    """End all the tasks of `actor`, and cut it off until a behaviour is started on it again.

    None of its code runs, not even a `finally` block. A behaviour that crashes its own actor ends
    at this call; inside a `try` or `with` block, it must await the result.
    """
    clock = kernel.running("crash()")
    if not is_actor(actor):
        raise TypeError(f"crash() takes one actor, not {actor!r}")
    state = live_state(actor)
    return kernel.call_between_steps(clock, state.actor, partial(take_down, state))


def take_down(state: ActorState) -> None:
    clock = state.clock
    if clock.observer is not None:
        # What the caller does next, such as a restart, follows from the crash.
        clock.set_cause(clock.observer.record("crash", state.actor, {}))
    cause = clock.cause
    state.crashed = True
    kernel.crash(clock, state.actor)
    clock.set_cause(cause)
    sending.cut_off(state, "crashed")
