"""The run-time support of generated code: the agent's actor, record and state machine."""

from __future__ import annotations

import asyncio
import math
import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import reduce
from random import Random
from typing import Any, TypeAlias

from actorsim import core
from actorsim.slam import functions
from actorsim.slam.totals import TimedTotal, Total
from actorsim_clock import Interrupted, kernel

NEVER = math.inf
Entered: TypeAlias = "tuple[State, float] | None"


class State:
    def __init__(
        self,
        name: str,
        handlers: dict[type, Callable[[Record, float, Any], Entered]],
        time_out: Callable[[Record, float], Entered],
    ) -> None:
        self.name, self.handlers, self.time_out = name, handlers, time_out


class SharedState:
    """What the agents of one run share. `last_event` is the time of any agent's latest event."""

    def __init__(
        self, reporting_failures: Callable[[str], AbstractContextManager[None]], last_event: float
    ) -> None:
        self.reporting_failures, self.last_event = reporting_failures, last_event


class Record:
    """The values of one agent, which generated code calls `me`. Each type adds its own slots.

    Speed trick: a slot costs far less than an attribute of an actor, so the actor is given a
    copy of only what an index or a `from` must see.
    """

    __slots__ = ("actor", "leg", "rng", "velocity")

    def __init__(self, actor: Agent) -> None:
        self.actor = actor
        self.velocity = (0.0, 0.0)
        self.leg: AbstractContextManager[None] | None = None
        self.rng: Random | None = None

    def open_stream(self) -> Random:
        self.rng = self.actor.rng
        return self.rng

    def steer(self, velocity: tuple[float, float]) -> None:
        if velocity != self.velocity:
            if (last := self.leg) is not None:
                last.__exit__(None, None, None)
            self.velocity = velocity
            self.leg = leg = self.actor.moving(velocity)
            leg.__enter__()


class Agent(core.Actor):
    record: Record | None = None

    async def behaviour(
        self, enter: Callable[..., Entered], shared: SharedState, totals: list[Total]
    ) -> None:
        receive: Any = self.receive
        machine = Machine(self, shared, totals)
        with shared.reporting_failures(self.name):
            machine.go_to(enter(machine.me, machine.clock.now, True))
            while True:
                try:
                    mail = await receive()
                except Interrupted:
                    machine.time_out()
                else:
                    machine.take(mail)


class Machine(kernel.Entry):
    """An agent's state machine: its current state, and that state's timeout.

    The machine is itself the clock's entry for the timeout, so mail that matches no handler leaves
    the timeout untouched.
    """

    state: State

    def __init__(self, agent: Agent, shared: SharedState, totals: list[Total]) -> None:
        kernel.Entry.__init__(self)
        assert agent.record is not None
        self.me, self.shared, self.totals = agent.record, shared, totals
        self.clock = kernel.running("a SLAM agent")
        self.task: Any = asyncio.current_task()
        self.zero_timeout: asyncio.TimerHandle | None = None
        self.deadline = NEVER

    def __repr__(self) -> str:
        return f"the timeout of {self.me.actor.name}"

    def go_to(self, entered: Entered) -> None:
        if entered is None:
            return
        clock = self.clock
        self.state, due = entered
        self.shared.last_event = clock.now
        for total in self.totals:
            total.stale[self.me] = None
        if clock.observer is not None and self.state.name:
            clock.observer.record("state", self.me.actor, {"state": self.state.name})
        if due != self.deadline:
            self.deadline = due
            clock.discard(self)
            if self.zero_timeout is not None:
                self.zero_timeout.cancel()
                self.zero_timeout = None
            if due > clock.now:
                clock.schedule_at(due, self)
            else:
                # A zero timeout goes through the task, so that a livelock names the agent.
                self.zero_timeout = clock.loop.call_at(due, self.task.interrupt)

    def take(self, mail: Any) -> None:
        handle = self.state.handlers.get(type(mail.message))
        if handle is not None:
            self.go_to(handle(self.me, self.clock.now, mail))

    def time_out(self) -> None:
        self.zero_timeout, self.deadline = None, NEVER
        self.go_to(self.state.time_out(self.me, self.clock.now))

    def fire(self) -> None:
        self.clock.discard(self)
        if self.clock.is_due() or self.task.done():
            self.task.interrupt()
            return
        # Speed trick: the task would be the very next to run, so the timeout is handled here.
        try:
            self.time_out()
        except Exception as error:
            self.task.inject(error)


def duration(value: float) -> float:
    if not value >= 0:
        raise ValueError(f"a delay or a timeout must be zero or more, not {value:g}")
    return value


def weight(value: float) -> float:
    if not 0 <= value < NEVER:
        raise ValueError(f"a weight must be finite, and zero or more, not {value:g}")
    return value


def choose(me: Record, weights: list[float]) -> int | None:
    """The index of a case, drawn as by `Random.choices`. A single enabled case takes no draw."""
    total, enabled, last = 0.0, 0, 0
    for index in range(len(weights)):
        if share := weights[index]:
            total, enabled, last = total + share, enabled + 1, index
    if enabled < 2:
        return last if enabled else None
    if total == NEVER:
        raise ValueError("the weights of a select add up to more than a real can hold")
    drawn, total = (me.rng or me.open_stream()).random() * total, 0.0
    for index in range(last):
        share = weights[index]
        total += share
        if drawn < total:
            return index
    return last


def within(pattern: core.Pattern[Any], radius: float, centre: Any) -> core.Pattern[Any]:
    if radius >= 0 and (isinstance(centre, Agent) or all(map(math.isfinite, centre))):
        return pattern.within(radius, of=centre)
    return pattern.where(lambda _: False)


def inside(pattern: core.Pattern[Any], radius: float, centre: Any) -> core.Pattern[Any]:
    """As `within`, but without the boundary."""
    return within(pattern, radius if radius == math.inf else math.nextafter(radius, -1), centre)


def union(patterns: list[core.Pattern[Any]]) -> Any:
    return reduce(operator.or_, patterns) if patterns else []


OWN = (State, Total, TimedTotal, duration, weight, choose, within, inside, union)
ARITHMETIC = (functions.whole, functions.divisor, functions.quotient, functions.remainder)

# All that generated code can name, besides what a model declares.
NAMESPACE: dict[str, Any] = {
    "__builtins__": {},
    "__name__": "actorsim.slam.generated",
    "IT": core.it,
    "inf": math.inf,
    "power": functions.power,
    **{each.__name__: each for each in (*OWN, *ARITHMETIC, functions.mean)},
    **{each.__name__: each for each in (float, type, sum, math.fsum)},
    **{f"call_{name}": function.run for name, function in functions.FUNCTIONS.items()},
    **{f"draw_{name}": function.run for name, function in functions.DRAWS.items()},
}
