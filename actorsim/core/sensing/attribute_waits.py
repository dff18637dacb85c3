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
from actorsim_clock.kernel import Clock, State, Wait, part


class Until(Wait):
    """One wait. It is planned afresh after each assignment that may concern its condition."""

    def __init__(self, state: ActorState, condition: Any) -> None:
        self.prepare(state.clock)
        if not isinstance(condition, Expression):
            raise TypeError(
                f"until() takes a condition built from sim.it, as in until(it.fuel <= 10), not "
                f"{condition!r}. For a function of no arguments, use sim.until()."
            )
        ex.check_names(condition, (type(state.actor),))
        self.names = dict.fromkeys(ex.names_in(condition))
        for name in self.names:
            if name not in state.fields or name == "position":
                raise TypeError(
                    f"until() cannot tell when {name!r} changes: use declared attributes. "
                    "For a property or a place, use sim.until(lambda: ...)."
                )
        solving.check_solvable(condition, state.fields, "until()")
        self.subject = state
        self.condition = condition
        self.failure: Exception | None = None
        self.serial = 0
        self.in_place: InPlace | None = None

    def begin(self) -> None:
        self.waiters = part(self.clock, AllWaiters).of(self.subject)
        self.waiters.add(self)
        self.plan()

    def plan(self) -> None:
        """Wake if the condition holds; otherwise schedule the time at which rates will meet it."""
        self.clock.discard(self)
        self.waiters.timed.pop(self, None)
        try:
            met = bool(self.condition.evaluate(self.subject))
            if not met and (time := self.first_time()) < inf:
                self.waiters.timed[self] = None
                self.clock.schedule_at(time, self)
        except Exception as error:
            # The error goes to the task that waits, not to the one that assigned.
            self.failure, met = error, True
        if met:
            self.waiters.guards.remove(self)
            self.wake()
        elif self.in_place is not None:
            self.in_place.mark()
        else:
            self.follow_contents()

    def follow_contents(self) -> None:
        """If the condition reads a value that can change in place, have that change noticed."""
        for name in self.names:
            value = self.subject.values[name]
            if not isinstance(value, Varying | float | int) and is_mutable(value):
                self.in_place = InPlace(self.subject, self.names, self.changed_in_place)
                return

    def changed_in_place(self) -> None:
        if not self.live:
            self.plan()

    def fire(self) -> None:
        # A stock asyncio task resumes later in the instant, and must not be woken twice.
        self.waiters.guards.remove(self)
        self.waiters.timed.pop(self, None)
        if self.in_place is not None:
            self.in_place.close()
        Wait.fire(self)

    def first_time(self) -> float:
        if any(isinstance(self.subject.values[name], Varying) for name in self.names):
            for time, holds in solving.changes(self.condition, self.subject, False):
                if holds:
                    return time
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

    def __init__(self, state: ActorState, by_actor: dict[int, Waiters]) -> None:
        self.state = state
        self.by_actor = by_actor
        self.guards: GuardIndex[Until] = GuardIndex()
        # The waits that are scheduled for the time at which a rate will meet their condition.
        self.timed: dict[Until, None] = {}
        self.last_serial = self.size = 0
        self.names: dict[str, None] = {}

    def add(self, until: Until) -> None:
        if not self.size:
            self.by_actor[self.state.number] = self
            if self.state.watches is None:
                self.state.watches = {}
            self.state.watches[self] = None
        self.size += 1
        until.serial = self.last_serial = self.last_serial + 1
        self.names |= until.names
        self.guards.add(until, guards_of(until.condition, self.state))

    def remove(self, until: Until) -> None:
        self.guards.remove(until)
        self.timed.pop(until, None)
        self.size -= 1
        if not self.size:
            assert self.state.watches is not None
            del self.state.watches[self], self.by_actor[self.state.number]

    def reconsider(self, name: str) -> None:
        if name in self.names:
            concerned = self.guards.candidates(self.state) | self.timed
            for until in sorted(concerned, key=attrgetter("serial")):
                if name in until.names and not until.live:
                    until.plan()


class AllWaiters(State):
    """The `Waiters` of each actor in a run. A rehearsal starts with none."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.by_actor: dict[int, Waiters] = {}

    def fork(self, clock: Clock) -> AllWaiters:
        return AllWaiters(clock)

    def of(self, state: ActorState) -> Waiters:
        return self.by_actor.get(state.number) or Waiters(state, self.by_actor)
