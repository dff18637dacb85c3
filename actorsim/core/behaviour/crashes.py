"""`crash`: an actor loses all that it was doing, and keeps its attributes."""

from __future__ import annotations

from asyncio import CancelledError
from typing import Any

from actorsim.core.actors import disk
from actorsim.core.actors import state as states
from actorsim.core.messaging import sending
from actorsim_clock import kernel


def crash(actor: Any) -> None:
    """End all the tasks of `actor`, and cut it off until a behaviour is started on it again.

    Nothing that their clean-up sends gets out, and nothing that it does to the actor's attributes
    lasts. If the caller is one of them, it ends here.
    """
    clock = kernel.running("crash()")
    if not states.is_actor(actor):
        raise TypeError(f"crash() takes one actor, not {actor!r}")
    state = states.live_state(actor)
    if clock.is_ghost(kernel.acting(clock)):
        return
    is_own = kernel.acting(clock) is state.actor
    if clock.observer is not None:
        # What the caller does next, such as a restart, follows from the crash.
        clock.set_cause(clock.observer.record("crash", state.actor, {}))
    state.crashed = True
    ghost = state.snapshot(state.share_values(), clock.now)
    kernel.crash(
        clock,
        state.actor,
        ghost,
        lambda: disk.save(state),
        lambda: sending.cut_off(state, "crashed"),
    )
    if is_own:
        raise CancelledError
