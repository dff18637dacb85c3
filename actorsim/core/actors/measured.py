"""Statistics of an attribute over all the actors of a class, weighted by time."""

from __future__ import annotations

from enum import Enum
from itertools import pairwise
from math import nan
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.base.checks import finite
from actorsim.core.base.varying import Ramp
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.statistics import Moments
from actorsim_clock.kernel import Clock, State, part

# A number, a number that changes at a rate, or the label of any other value.
Reading = float | Ramp | str


class Pool:
    """One attribute of one class. Each actor's present reading is counted when it ends."""

    def __init__(self, numbers: Moments) -> None:
        self.numbers = numbers
        self.has_numbers = False
        self.time_as: dict[str, float] = {}
        self.held: dict[ActorState, tuple[float, Reading]] = {}

    def note(self, actor: ActorState, reading: Reading, labels: list[str]) -> None:
        now = self.numbers.clock.now
        if actor in self.held:
            since, previous = self.held[actor]
            if previous == reading and not actor.stopped:
                return
            self.count_time(since, previous)
            del self.held[actor]
            self.numbers.count += now >= self.numbers.warmup and not actor.stopped
        if not actor.stopped:
            self.held[actor] = (now, reading)
            self.has_numbers |= not labels
            for label in labels:
                self.time_as.setdefault(label, 0.0)

    def count_time(self, since: float, reading: Reading) -> None:
        numbers = self.numbers
        start, end = max(since, numbers.warmup), numbers.clock.now
        if end <= start and since < numbers.warmup:
            return
        if isinstance(reading, str):
            self.time_as[reading] += end - start
        elif isinstance(reading, Ramp):
            for early, late in pairwise([start, min(max(reading.ends, start), end), end]):
                self.count_line(reading.at(early), reading.at(late), late - early)
        else:
            self.count_line(reading, reading, end - start)

    def count_line(self, first: float, last: float, duration: float) -> None:
        self.numbers.extend_range(first)
        self.numbers.extend_range(last)
        if duration:
            self.numbers.weigh_in((first + last) / 2, duration)
            self.numbers.squares += duration * (last - first) ** 2 / 12

    def report(self) -> dict[str, float]:
        # On a copy, so that asking in mid-run does not change how the result rounds.
        total = Pool(self.numbers.fork(self.numbers.clock))
        total.time_as = dict(self.time_as)
        for since, reading in self.held.values():
            total.count_time(since, reading)
        numbers = total.numbers
        whole = sum(total.time_as.values()) + numbers.weight
        metrics = numbers.summary(numbers.weight) if self.has_numbers else {}
        for label, time in total.time_as.items():
            metrics[f"{numbers.name}.{label}"] = time / whole if whole else nan
        if whole:
            shares = [f"{numbers.name}.{label}" for label in total.time_as]
            part(numbers.clock, Readings).shares[numbers.name] = shares
        return metrics


class Pools(State):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.by_owner: dict[tuple[type, str], Pool] = {}
        self.by_kind: dict[tuple[type, str], list[Pool]] = {}

    def of(self, kind: type, name: str) -> list[Pool]:
        """An actor counts for its own class, and for each base that measures the attribute."""
        if (kind, name) not in self.by_kind:
            self.by_kind[kind, name] = [
                self.pool(base, name)
                for base in reversed(kind.__mro__)
                if getattr(getattr(base, name, None), "measured", False)
            ]
        return self.by_kind[kind, name]

    def pool(self, owner: type, name: str) -> Pool:
        if (owner, name) not in self.by_owner:
            pool = Pool(Moments(self.clock, f"{owner.__name__}.{name}", ()))
            part(self.clock, Readings).register(pool.numbers.name, pool.report)
            self.by_owner[owner, name] = pool
        return self.by_owner[owner, name]


def measure(actor: ActorState, name: str, value: Any) -> None:
    """The attribute is about to be `value`; or the actor has stopped."""
    reading, labels = (0.0, []) if actor.stopped else reading_of(value, f"{actor.name}.{name}")
    if actor.clock.parent is None:
        for pool in part(actor.clock, Pools).of(type(actor.actor), name):
            pool.note(actor, reading, labels)


def reading_of(value: Any, what: str) -> tuple[Reading, list[str]]:
    """With the labels of all the values of its kind, whose shares are 0 until they are seen."""
    if isinstance(value, Ramp):
        return value, []
    if isinstance(value, Enum):
        label = value.name or str(value.value)
        return label, [*[str(member.name) for member in type(value)], label]
    if type(value).__name__ in ("bool", "bool_"):  # Python's, or numpy's
        return str(bool(value)), ["True", "False"]
    if value is None or isinstance(value, str):
        return str(value), [str(value)]
    try:
        return finite(value, what), []
    except TypeError:
        raise TypeError(
            f"{what} is measured, so it must be a number, text, an enum, a bool or None, not "
            f"{value!r}. Measure another attribute that sums it up, such as its length."
        ) from None
