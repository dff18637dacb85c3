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
from actorsim_clock import Interrupted
from actorsim_clock.kernel import running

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
        """The timeout is a timer of its own, which mail that matches nothing leaves untouched."""
        clock, call_at = running("a SLAM agent"), asyncio.get_running_loop().call_at
        task: Any = asyncio.current_task()
        receive: Any = self.receive
        me = self.record
        assert me is not None
        timer, deadline, now = None, math.inf, clock.now
        with session.explaining(self.name):
            entered = enter(me, now, True)
            while True:
                if entered is not None:
                    state, due = entered
                    session.last_event = now
                    for total in totals:
                        total.stale[me] = None
                    if clock.observer is not None and state.name:
                        clock.observer.record("state", self, {"state": state.name})
                    if due != deadline:
                        if timer is not None:
                            timer.cancel()
                        deadline = due
                        timer = None if due == math.inf else call_at(float(due), task.interrupt)
                try:
                    mail = await receive()
                except Interrupted:
                    mail = None
                now = clock.now
                if mail is None:
                    timer, deadline = None, math.inf
                    entered = state.time_out(me, now)
                else:
                    handle = state.handlers.get(type(mail.message))
                    entered = None if handle is None else handle(me, now, mail)


def duration(value: float) -> float:
    if not value >= 0:
        raise ValueError(f"a delay or a timeout must be zero or more, not {value:g}")
    return value


def weight(value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"a weight must be finite, and zero or more, not {value:g}")
    return value


def choose(agent: Agent, weights: list[float]) -> int | None:
    enabled = [place for place, value in enumerate(weights) if value]
    if len(enabled) < 2:
        return enabled[0] if enabled else None
    return agent.rng.choices(enabled, [weights[place] for place in enabled])[0]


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
