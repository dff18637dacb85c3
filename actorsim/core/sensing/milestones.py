"""Milestones: whether a condition ever holds in a run, and its first-passage time."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from numbers import Real
from typing import Any

from actorsim.core.measures.readings import Readings
from actorsim.core.query import selection
from actorsim.core.query.patterns import Query
from actorsim.core.sensing.conditions import Condition, checked_step, function_of
from actorsim.core.sensing.tracking import tracker_of
from actorsim.core.sensing.truth import truth_of
from actorsim.core.sensing.watches import MatchWatcher, Subject, subject_of
from actorsim_clock import kernel


def metrics_of(name: str, time: float | None) -> dict[str, float]:
    if time is None:
        return {f"{name}.reached": 0.0}
    return {f"{name}.reached": 1.0, f"{name}.time": time}


class PatternMilestone(MatchWatcher):
    """The time of a pattern's first match. Waiting for it does not keep the run going."""

    is_awaited = False
    time: float | None = None

    def __init__(self, clock: kernel.Clock, name: str, subject: Subject) -> None:
        super().__init__(clock, subject, True)
        self.name = name
        readings = kernel.part(clock, Readings)
        readings.register(name, self.metrics)
        readings.before_end.append(tracker_of(clock).update)
        self.start("any")

    def conclude(self) -> None:
        if self.failure is not None:
            self.clock.fail(self.failure)
        else:
            self.time = self.clock.now

    def metrics(self) -> dict[str, float]:
        # In the middle of an instant the tracker may be behind. To update it would change the run.
        pattern = self.watched.label
        holds_now = self.is_open and selection.exists(pattern._kind, pattern._terms)
        return metrics_of(self.name, self.clock.now if holds_now else self.time)


class Milestone(Condition):
    """Temporal logic's bounded until. It ends as it is reached, or as it no longer can be."""

    rank = 1
    time: float | None = None

    def __init__(
        self,
        name: str,
        goal: Any,
        provided: Any = None,
        between: Any = None,
        every: float | None = None,
    ) -> None:
        clock = kernel.running("milestone()")
        self.name, self.goal = name, function_of(goal, "milestone()")
        self.provided = None if provided is None else function_of(provided, "provided=")
        self.opens, self.closes = (-inf, inf) if between is None else checked_interval(between)
        self.is_bounded, self.is_reached = between is not None, False
        every = checked_step(every)
        kernel.part(clock, Readings).register(name, lambda: metrics_of(name, self.time))
        super().__init__(clock, f"the milestone {name!r}", [goal, provided], every)

    def test(self) -> bool:
        self.is_reached = False
        now = self.probe.now() if self.is_bounded else 0.0
        if now > self.closes:
            return True
        if now >= self.opens and truth_of(self.goal(), "milestone", self.name):
            self.is_reached = True
            return True
        return self.provided is not None and not truth_of(self.provided(), "milestone", self.name)

    def on_time(self) -> None:
        # A value that crosses into the goal counts, even if the events of this instant undo that.
        if self.change[0] == self.clock.now != self.opens and self.holds_now() and self.is_reached:
            self.conclude()

    def conclude(self) -> None:
        if self.is_reached:
            self.time = self.clock.now
        if self.is_reached or not self.run.postpones(self):
            self.close()

    def fail(self, error: Exception) -> None:
        self.close()
        raise error


def checked_interval(between: Any) -> tuple[float, float]:
    ends = list(between) if isinstance(between, tuple | list) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends):
        raise TypeError(f"between= takes two times, as in between=(10, 60), not {between!r}")
    if not ends[0] <= ends[1]:
        raise ValueError(f"between= takes the earlier time first, not {between!r}")
    return float(ends[0]), float(ends[1])


def milestone(
    name: str,
    holds: Query | Callable[[], object],
    *,
    provided: Query | Callable[[], object] | None = None,
    between: tuple[float, float] | None = None,
    every: float | None = None,
) -> None:
    """Measure whether and when a condition first holds. It does not keep a run going.

    Its metrics are `"<name>.reached"`, which is 0 or 1, and `"<name>.time"`, which is left out if
    it was not reached. A value that crosses into the goal reaches it, even if an event at that very
    time takes it out again.

    Args:
        name: The name of its metrics.
        holds: The goal, which is a function or a pattern, as for `until`.
        provided: A condition that must hold from this call until just before the goal does.
        between: The first and the last time at which the goal counts.
        every: The step at which to try a condition that cannot be solved for.
    """
    if isinstance(holds, Query) and (provided, between, every) == (None, None, None):
        try:
            subject = subject_of(holds, "milestone()")
        except TypeError:
            # A watch costs less among many actors, but cannot follow a function or a property.
            pass
        else:
            PatternMilestone(kernel.running("milestone()"), name, subject)
            return
    Milestone(name, holds, provided, between, every)
