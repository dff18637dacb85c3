"""Waiting for time to pass, and the planning time that stands in for any wait."""

from __future__ import annotations

import enum
import warnings
from typing import Any, Final, TypeVar, overload

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine import waits
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.timeline import COMPILED
from actorsim_clock.engine.waits import Wait, Waiter, Waiting

T = TypeVar("T")

NEVER = float("inf")
PARKED_SIGNAL = waits.PARKED_SIGNAL
PARK = waits.PARK
IS_COMPILED = COMPILED


class Planning(enum.Enum):
    """The type of `PLANNING`, which a wait with a `planning_time` returns in a rehearsal.

    Such a wait takes exactly that long, touches nothing, and returns its `planning_value`, which is
    `PLANNING` by default. If its `timeout` is shorter, it times out. A real run ignores both.

    Attributes:
        PLANNING: Its only member.
    """

    PLANNING = "PLANNING"

    def __repr__(self) -> str:
        return "PLANNING"


PLANNING: Final = Planning.PLANNING


class Sleep(Wait):
    __slots__ = ("delay", "earliest", "value")

    def __init__(self, clock: Clock, delay: float, earliest: float, value: Any) -> None:
        self.prepare(clock)
        self.delay = delay
        self.earliest = earliest
        self.value = value

    def begin(self) -> None:
        when = self.clock.now + self.delay
        self.clock.schedule_at(when if when > self.earliest else self.earliest, self)

    def commit(self) -> Any:
        return self.value

    def describe(self) -> str:
        return "time to pass" if self.ticket else "the end of an endless sleep"


class Planned(Sleep):
    """It is scheduled before its timeout is, and so wins a tie."""

    __slots__ = ()

    def time_out(self) -> BaseException:
        return TimeoutError(f"timed out, as the planning time of {self.delay:.10g} is too long")


async def plain_sleep(clock: Clock, delay: float) -> None:
    """A plain sleep. Speed trick: one of our tasks is its own entry, and needs no `Sleep`."""
    task = clock.current
    if task is None or not clock.active or delay == NEVER:
        await Sleep(clock, delay, 0.0, None).wait()
    else:
        task.sleeping = True
        clock.schedule_at(clock.now + delay, task)
        await PARK


# The name in Python's warning of a coroutine that was never awaited.
plain_sleep.__name__ = plain_sleep.__qualname__ = "sleep"


class CompiledSleep:
    """Speed trick: once compiled, this costs less than the coroutine of `plain_sleep`.

    Unless it is simply awaited by one of our tasks, it makes that coroutine and defers to it.
    """

    __slots__ = ("clock", "delay", "fallback", "is_parking")

    clock: Clock | None
    delay: float
    fallback: Any
    is_parking: bool

    def __getattr__(self, name: str) -> str:
        if name != "__name__":
            raise AttributeError(name)
        return "sleep"

    def __await__(self) -> Any:
        clock = self.clock
        if clock is None or clock.current is None or not clock.active or self.delay == NEVER:
            return self.coroutine().__await__()
        self.clock, self.is_parking = None, True
        put_to_sleep(clock, clock.current, self.delay)
        return self

    def __next__(self) -> Any:
        if self.is_parking:
            self.is_parking = False
            return PARKED_SIGNAL
        if self.clock is None and self.fallback is None:
            raise StopIteration
        # A task that is given a coroutine may step it with `next`, in place of `send`.
        return self.coroutine().send(None)

    def coroutine(self) -> Any:
        if self.fallback is None:
            if self.clock is None:
                raise RuntimeError("cannot reuse already awaited coroutine")
            self.fallback = plain_sleep(self.clock, self.delay)
            self.clock = None
        return self.fallback

    def send(self, value: None) -> Any:
        return self.coroutine().send(value)

    def throw(self, *error: Any) -> Any:
        if self.clock is None and self.fallback is None:
            raise error[min(1, len(error) - 1)]
        return self.coroutine().throw(*error)

    def close(self) -> None:
        if self.fallback is not None:
            self.fallback.close()
        self.clock = None

    def __del__(self) -> None:
        if self.clock is not None:
            warnings.warn("coroutine 'sleep' was never awaited", RuntimeWarning, stacklevel=1)


def put_to_sleep(clock: Clock, task: Waiter, delay: float) -> None:
    task.sleeping = True
    clock.schedule_at(clock.now + delay, task)


class Idle(Wait):
    __slots__ = ()

    def begin(self) -> None:
        self.clock.idlers[self] = None

    def commit(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        del self.clock.idlers[self]

    def is_blocked(self, known: Any) -> bool:
        return False

    def describe(self) -> str:
        return "everything else to finish"


def duration(value: Any, what: str) -> float:
    """`value` as a length of time, or an error that calls it `what`."""
    length = value if type(value) is float else -1.0
    if length >= 0.0:
        return length
    try:
        valid = value >= 0
    except TypeError:
        raise TypeError(f"{what} must be a number of time units, not {value!r}") from None
    if not valid:
        raise ValueError(
            f"{what} must be zero or more, not {value!r}. Check how it was worked out; "
            "if a negative value should mean no wait, pass max(0, value)."
        )
    return float(value)


def planned(clock: Clock, planning_time: float, planning_value: Any, timeout: float | None) -> Any:
    """What to await in place of a wait that has a planning time; None in a real run."""
    delay = duration(planning_time, "planning_time")
    if clock.parent is None:
        return None
    return Planned(clock, delay, 0.0, planning_value).wait(timeout)


def new_compiled_sleep(clock: Clock, delay: float) -> CompiledSleep:
    made = CompiledSleep.__new__(CompiledSleep)
    made.clock, made.delay, made.fallback = clock, delay, None
    return made


@overload
def sleep(delay: float, *, planning_time: None = None) -> Waiting[None]: ...
@overload
def sleep(delay: float, *, planning_time: float) -> Waiting[Planning | None]: ...
@overload
def sleep(delay: float, *, planning_time: float, planning_value: T) -> Waiting[T | None]: ...
def sleep(delay: float, *, planning_time: Any = None, planning_value: Any = PLANNING) -> Any:
    """Wait for a length of simulated time.

    Args:
        delay: How long to wait. With 0, everything that is already due runs first. An infinite
            delay never ends.
        planning_time: How long the wait takes in a rehearsal.
        planning_value: What it then returns.

    Raises:
        ValueError: The delay is negative or NaN.
    """
    clock = clocks.running("sleep()")
    if planning_time is not None and (
        stand_in := planned(clock, planning_time, planning_value, None)
    ):
        return stand_in
    if IS_COMPILED:
        return new_compiled_sleep(clock, duration(delay, "the delay of sleep()"))
    if type(delay) is not float or not delay >= 0.0:
        delay = duration(delay, "the delay of sleep()")
    return plain_sleep(clock, delay)


def sleep_until(time: float) -> Waiting[None]:
    """Wait until the clock shows exactly `time`, which `sleep` could miss by rounding.

    Raises:
        ValueError: The time is in the past.
    """
    clock = clocks.running("sleep_until()")
    if not time >= clock.now:
        raise ValueError(
            f"sleep_until({time!r}) needs a time from now on, and it is {clock.now!r}. "
            "To wait only if that time is still ahead, pass max(time, sim.now())."
        )
    return Sleep(clock, 0.0, float(time), None).wait()


def idle() -> Waiting[None]:
    """Wait until nothing else is scheduled."""
    return Idle(clocks.running("idle()")).wait()
