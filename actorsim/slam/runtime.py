"""What generated code runs on: the agent, its record, its one behaviour, and a few helpers."""

from __future__ import annotations

import asyncio
import math
import operator
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

from actorsim import core
from actorsim.slam import functions
from actorsim.slam.totals import TimedTotal, Total
from actorsim_clock import Interrupted, kernel

NEVER = math.inf
Entered: TypeAlias = "tuple[State, float] | None"


@dataclass(slots=True)
class State:
    name: str
    handlers: dict[type, Callable[[Record, float, Any], Entered]]
    time_out: Callable[[Record, float], Entered]


@dataclass(slots=True)
class Session:
    """What the agents of one run share. `explaining(who)` turns failures into `SlamError`."""

    explaining: Callable[[str], AbstractContextManager[None]]
    last_event: float


class Record:
    """The values of one agent, which generated code calls `me`. Each type adds its own slots.

    Speed trick: a slot costs far less than an attribute of an actor, so the actor is given a
    copy of only what an index or a `from` must see.
    """

    __slots__ = ("actor", "leg", "velocity")

    def __init__(self, actor: Agent) -> None:
        self.actor = actor
        self.velocity = (0.0, 0.0)
        self.leg: AbstractContextManager[None] | None = None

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
        self, enter: Callable[..., Entered], session: Session, totals: list[Total]
    ) -> None:
        receive: Any = self.receive
        machine = Machine(self, session, totals)
        with session.explaining(self.name):
            machine.go_to(enter(machine.me, machine.clock.now, True))
            while True:
                try:
                    mail = await receive()
                except Interrupted:
                    machine.time_out()
                else:
                    machine.take(mail)


class Machine:
    """The state that an agent is in, and its timeout.

    That is a timer of its own, which mail that matches nothing leaves untouched.
    """

    state: State

    def __init__(self, agent: Agent, session: Session, totals: list[Total]) -> None:
        assert agent.record is not None
        self.me, self.session, self.totals = agent.record, session, totals
        self.clock = kernel.running("a SLAM agent")
        self.task: Any = asyncio.current_task()
        self.timer: asyncio.TimerHandle | None = None
        self.deadline = NEVER

    def go_to(self, entered: Entered) -> None:
        if entered is None:
            return
        clock = self.clock
        self.state, due = entered
        self.session.last_event = clock.now
        for total in self.totals:
            total.stale[self.me] = None
        if clock.observer is not None and self.state.name:
            clock.observer.record("state", self.me.actor, {"state": self.state.name})
        if due != self.deadline:
            if self.timer is not None:
                self.timer.cancel()
            # A loop that takes no time goes through the task, so that a livelock names the agent.
            ring = self.ring if due > clock.now else self.task.interrupt
            self.deadline = due
            self.timer = None if due == NEVER else clock.loop.call_at(due, ring)

    def take(self, mail: Any) -> None:
        handle = self.state.handlers.get(type(mail.message))
        if handle is not None:
            self.go_to(handle(self.me, self.clock.now, mail))

    def time_out(self) -> None:
        self.timer, self.deadline = None, NEVER
        self.go_to(self.state.time_out(self.me, self.clock.now))

    def ring(self) -> None:
        if self.clock.is_due() or self.task.done():
            self.task.interrupt()
            return
        # Speed trick: the task would be the very next to run, so its step is taken for it.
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


def choose(agent: Agent, weights: list[float]) -> int | None:
    """The place of a case, drawn as by `Random.choices`. One that is alone takes no draw."""
    total, enabled, last = 0.0, 0, 0
    for place in range(len(weights)):
        if weights[place]:
            total, enabled, last = total + weights[place], enabled + 1, place
    if enabled < 2:
        return last if enabled else None
    if total == NEVER:
        raise ValueError("the weights of a select add up to more than a real can hold")
    drawn, total = agent.rng.random() * total, 0.0
    for place in range(last):
        total += weights[place]
        if drawn < total:
            return place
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
