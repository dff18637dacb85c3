"""Values that change with time. They are immutable, and are worked out when read."""

from __future__ import annotations

from typing import Any


class Varying:
    """A function of time, from `since` on. It is constant from `ends` on."""

    __slots__ = ("ends", "since")

    since: float
    ends: float

    def at(self, time: float) -> Any:
        raise NotImplementedError


class Ramp(Varying):
    """A number that changes at `rate` until it reaches `bound`."""

    __slots__ = ("bound", "rate", "start")

    def __init__(self, since: float, start: float, rate: float, bound: float) -> None:
        self.since = since
        self.ends = since + (bound - start) / rate
        self.start = start
        self.rate = rate
        self.bound = bound

    def at(self, time: float) -> Any:
        if time >= self.ends:
            return self.bound
        value = self.start + self.rate * (time - self.since)
        return min(value, self.bound) if self.rate > 0 else max(value, self.bound)


def value_at(value: Any, time: float) -> Any:
    return value.at(time) if isinstance(value, Varying) else value


def is_changing(value: Any, time: float) -> bool:
    return isinstance(value, Varying) and time < value.ends
