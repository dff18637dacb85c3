"""`actor.until()`: waiting for a condition on attributes, some of which change with time."""

from __future__ import annotations

from math import inf
from operator import attrgetter
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.base.varying import Varying
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.sensing import solving
from actorsim.core.sensing.guards import GuardIndex, guards_of
from actorsim.core.sensing.reach import InPlace, is_mutable
from actorsim_clock import kernel

# So few waits on one actor cost less to try than to index.
FEW = 4
IN_ORDER = attrgetter("serial")


class Until(kernel.Wait):
    """One wait. It is planned afresh after each assignment that may concern its condition."""

    def __init__(self, state: ActorState, condition: Any) -> None:
        self.subject = state
        self.prepare(self.subject.clock)
        if not isinstance(condition, Expression):
            raise TypeError(
                f"until() takes a condition built from sim.it, as in until(it.fuel <= 10), not "
                f"{condition!r}. For a function of no arguments, use sim.until()."
            )
        ex.check_names(condition, (type(self.subject.actor),))
        self.names = ex.names_in(condition)
        for name in self.names:
            if name not in self.subject.fields or name == "position":
                raise TypeError(
                    f"until() cannot tell when {name!r} changes: use declared attributes. "
                    "For a property or a place, use sim.until(lambda: ...)."
                )
        solving.check_solvable(condition, self.subject.fields, "until()")
        self.condition = condition
        self.failure: Exception | None = None
        self.serial = 0
        self.in_place: InPlace | None = None

    def begin(self) -> None:
        self.waiters = waiters_of(self.subject)
        self.waiters.add(self)
        self.plan()

    def plan(self) -> None:
        """Wake if the condition holds; otherwise schedule the time at which rates will meet it."""
        self.clock.discard(self)
        time = inf
        try:
            met = bool(self.condition.evaluate(self.subject))
            if not met and (time := self.first_time()) < inf:
                self.clock.schedule_at(time, self)
        except Exception as error:
            # The error goes to the task that waits, not to the one that assigned.
            self.failure, met = error, True
        if met:
            self.waiters.unfile(self)
            self.wake()
            return
        self.waiters.file(self, time < inf)
        if self.in_place is not None:
            self.in_place.mark()
        else:
            self.follow_contents()

    def follow_contents(self) -> None:
        """If the condition reads a value that can change in place, have that change noticed."""
        for name in self.names:
            value = self.subject.values[name]
            if not isinstance(value, (Varying, float, int)) and is_mutable(value):
                self.in_place = InPlace(self.subject, self.names, self.changed_in_place)
                return

    def changed_in_place(self) -> None:
        if not self.live:
            self.plan()

    def fire(self) -> None:
        # A stock asyncio task resumes later in the instant, and must not be woken twice.
        self.waiters.unfile(self)
        if self.in_place is not None:
            self.in_place.close()
        kernel.Wait.fire(self)

    def first_time(self) -> float:
        for name in self.names:
            if isinstance(self.subject.values[name], Varying):
                for time, holds in solving.changes(self.condition, self.subject, False):
                    if holds:
                        return time
                break
        return inf

    def commit(self) -> None:
        self.withdraw()
        if self.failure is not None:
            raise self.failure

    def withdraw(self) -> None:
        self.waiters.remove(self)
        if self.in_place is not None:
            self.in_place.close()

    def describe(self) -> str:
        return f"{self.condition!r} to hold for {self.subject.name}"


class Waiters:
    """The waits on one actor, indexed so that a change visits only those it may concern."""

    def __init__(self, state: ActorState) -> None:
        self.state = state
        self.guards: GuardIndex[Until] | None = None
        # The waits that any change to their attributes concerns.
        self.unguarded: dict[Until, None] = {}
        self.last_serial = self.size = 0
        self.names: dict[str, None] = {}

    def add(self, until: Until) -> None:
        self.size += 1
        until.serial = self.last_serial = self.last_serial + 1
        for name in until.names:
            self.names[name] = None

    def file(self, until: Until, is_timed: bool) -> None:
        """A wait `is_timed` if it is scheduled for when a rate will meet its condition."""
        if is_timed or (self.size <= FEW and ex.bound_of(until.condition) is not None):
            self.unguarded[until] = None
            return
        self.unguarded.pop(until, None)
        if self.guards is None:
            self.guards = GuardIndex()
        if until not in self.guards.filed:
            self.guards.add(until, guards_of(until.condition, self.state))

    def unfile(self, until: Until) -> None:
        self.unguarded.pop(until, None)
        if self.guards is not None:
            self.guards.remove(until)

    def remove(self, until: Until) -> None:
        self.unfile(until)
        self.size -= 1
        if not self.size:
            assert self.state.watches is not None
            del self.state.watches[self]

    def reconsider(self, name: str) -> None:
        if name in self.names:
            concerned = self.unguarded
            if self.guards is not None:
                concerned = self.guards.candidates(self.state) | concerned
            for until in sorted(concerned, key=IN_ORDER) if len(concerned) > 1 else list(concerned):
                if name in until.names and not until.live:
                    until.plan()


def waiters_of(state: ActorState) -> Waiters:
    """They are among the state's watches while there are any. A rehearsal starts with none."""
    if state.watches is None:
        state.watches = {}
    for watch in state.watches:
        if type(watch) is Waiters:
            return watch
    waiters = Waiters(state)
    state.watches[waiters] = None
    return waiters
