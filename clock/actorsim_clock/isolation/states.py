"""The data of our own objects, which a rehearsal forks when it first touches them."""

from __future__ import annotations

from typing import Any, Self, TypeVar

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.errors import OutsideRun
from actorsim_clock.isolation.freezing import Freezing
from actorsim_clock.isolation.sharing import root_of

S = TypeVar("S", bound="State")

FROM_A_THREAD = (
    "can only be read from another thread, as the wall clock would decide when a change happens. "
    "Return a value from the job and make the change after its await, or have the job pass the "
    "change to loop.call_soon_threadsafe() or anyio.from_thread.run_sync()."
)


class State:
    """Data that belongs to one clock. Reach it through `for_read` or `for_write`."""

    __slots__ = ("clock", "handle")

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.handle: Any = None

    def fork(self, clock: Clock) -> Self:
        """A copy that belongs to `clock`, a rehearsal within this state's own.

        Override it only to copy less, or to leave something out.
        """
        twin = State.__new__(type(self))
        twin.clock, twin.handle = clock, self.handle
        vars(twin).update(clock.copies.of_attributes(vars(self), self.describe()))
        return twin

    def catch_up(self, original: Any) -> None:
        """Called on a new fork, once it stands for `original`: from here it may run users' code."""

    def frozen(self, freezing: Freezing) -> Self:
        """A copy for a rehearsal's result, which no later clean-up will change."""
        twin = State.__new__(type(self))
        twin.clock, twin.handle = self.clock, None
        vars(twin).update(vars(self))
        freezing.copy_later(vars(twin), list(vars(twin)))
        return twin

    def describe(self) -> str:
        return "this object"

    def for_read(self) -> Self:
        """The private copy in a rehearsal, and otherwise this state itself."""
        if self.clock.active and self.clock.threads is None and self.clock.probe is None:
            return self
        clock: Clock | None = self.clock.child
        if clock is not None and clock.active and self.clock.threads is None is clock.threads:
            # Speed trick: one rehearsal deep, with no threads, and forked already.
            fork: Self | None = clock.copies.states.get(self)
            if fork is not None and clock.probe is None:
                return fork
        if clocks.innermost() is None and (threads := root_of(self.clock).threads) is not None:
            threads.wait_for_turn()
        state = self
        clock = self.clock.child
        while clock is not None:
            state = clock.copies.of_state(state)
            clock = clock.child
        if state.clock.probe is not None:
            state.clock.probe.note_state(state)
        return state

    def for_write(self) -> Self:
        """As `for_read`, but its run must be the one in progress in this thread."""
        if self.clock.child is None and self.clock.runs_here():
            return self
        state = self.for_read()
        if not state.clock.runs_here():
            why = FROM_A_THREAD if state.clock.active else why_read_only(self.clock)
            raise OutsideRun(f"{self.describe()} {why}")
        return state

    def __deepcopy__(self, memo: object) -> Self:
        return self


def why_read_only(clock: Clock) -> str:
    owner = "an earlier run" if clock.finished else "another run"
    if clock.parent is not None:
        owner = "a rehearsal that has ended"
    elif not clock.finished and clocks.innermost() is None:
        return (
            "belongs to a run that is paused, and can only be read from outside. Make the change "
            "inside the run, as in simulation.call(setattr, robot, 'speed', 3)."
        )
    return (
        f"belongs to {owner}, and can only be read. "
        "Create it inside the model, so that each run has its own."
    )


def part(clock: Clock, kind: type[S]) -> S:
    """The one `kind` that a run has, made on first use. A rehearsal gets a fork of its parent's."""
    found: S | None = clock.parts.get(kind)
    if found is None:
        if clock.parent is None:
            found = kind(clock)
        else:
            found = clock.copies.of_state(part(clock.parent, kind))
        clock.parts[kind] = found
    return found


def latest(state: State) -> Any:
    """The newest copy of `state` that exists, without making one. Do not change it."""
    clock = state.clock.child
    while clock is not None:
        copy = clock.copies.states.get(state)
        if copy is None:
            break
        state, clock = copy, clock.child
    return state
