"""Time series: the history of one value, as its changes or as samples."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count
from typing import Any, Literal

from actorsim.core.base.varying import Varying, value_at


class Series:
    def __init__(self) -> None:
        # A level or an attribute has a value at all times. The others have one only at `times`.
        self.kind: Literal["changes", "tally", "samples"] = "changes"
        self.times: list[float] = []
        self.values: list[Any] = []
        # When an actor stopped, by the index of its last value. A namesake may add more values.
        self.stops: dict[int, float] = {}

    def add(self, time: float, value: Any) -> None:
        self.times.append(time)
        self.values.append(value)

    def stop(self, time: float) -> None:
        self.stops[len(self.times) - 1] = time

    def changes(self, end: float) -> tuple[list[float], list[Any]]:
        """Each change; and each corner of a linear attribute, so that straight lines join them."""
        points: list[tuple[float, Any]] = []
        corner = None
        for time, until, value in zip(
            self.times, [*self.times[1:], end], self.values, strict=False
        ):
            point = (time, value_at(value, time))
            if corner is None or point != corner:
                points.append(point)
            corner = None
            if isinstance(value, Varying) and until > time:
                if value.ends < until:
                    points.append((value.ends, value.at(value.ends)))
                points.append(corner := (until, value.at(until)))
        return [time for time, _ in points], [value for _, value in points]

    def outline(self, end: float) -> tuple[list[float], list[Any]]:
        """The corners of its graph, for straight lines to join. None follows an actor's stop."""
        points, untils = [], [*self.times[1:], end]
        for index, (time, value) in enumerate(zip(self.times, self.values, strict=True)):
            until = self.stops.get(index, untils[index])
            # A value that was replaced in the same instant would be a spike.
            if time < until or until == end:
                is_bent = isinstance(value, Varying) and time < value.ends < until
                corners = (time, value.ends, until) if is_bent else (time, until)
                points += [(corner, value_at(value, corner)) for corner in corners]
            if index in self.stops:
                points.append((until, None))
        return [time for time, _ in points], [value for _, value in points]

    def sampled(self, grid: Iterable[float]) -> tuple[list[float], list[Any]]:
        """The value at the end of each instant of `grid`, from when there is one."""
        times = [time for time in grid if self.times and time >= self.times[0]]
        return times, [value_at(self.values[bisect_right(self.times, t) - 1], t) for t in times]


def sample_times(every: float) -> Iterator[float]:
    # In decimal, so that the fourth time of every=0.1 is 0.3 and not a hair after it.
    step = Fraction(repr(every))
    return (index * step.numerator / step.denominator for index in count())
