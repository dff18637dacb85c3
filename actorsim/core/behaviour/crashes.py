"""`crash`: an actor loses all that it was doing, and keeps its attributes."""

from __future__ import annotations

from collections.abc import Awaitable
from functools import partial
from typing import Any

from actorsim.core.actors.state import ActorState, is_actor, live_state
from actorsim.core.messaging import sending
from actorsim_clock import kernel


def crash(actor: Any) -> Awaitable[None]:
    """End all tasks, timers and callbacks of `actor` at once, without running any of its code.

    No `finally` block runs, nor the exit of a `with` block or `connection_lost`. The actor keeps
    its attributes and stands where it was. Its mail is dropped until a behaviour is started on it.

    - Its holds, places in queues, rates, motion, rides and trips end, and its watches close. It
      keeps its node in a traffic. Its connections reset, and its ports close.
    - Nothing gives back an item from a store, a lock of asyncio's, a share of your own `Facility`
      or a lane that it closed.
    - Whoever awaits one of its tasks gets `CancelledError`. So a supervisor should wait with
      `asyncio.wait([task])`, and must not be a task of that actor.
    - The ended coroutines stay in memory. Their clean-up runs after the results have been taken.

    A behaviour that crashes its own actor ends at this call. Inside a `try` or `with` block,
    `first` or `all_of`, it must write `await crash(actor)`, and a plain call fails the run.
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
