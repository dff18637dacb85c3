"""The outcomes of an experiment so far, and the estimates that they give."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from math import inf, nan

from actorsim.core import sample_times
from actorsim.experiments.estimates import Estimate, estimate_of, relative_width
from actorsim.experiments.plan import Plan
from actorsim.experiments.replication import REACHED, Outcome
from actorsim_clock.kernel import suggestion

MINOR_STATISTICS = ("std", "min", "max", "count")


class UnknownName(KeyError):
    """No replication gave a metric or series of that name."""

    def __str__(self) -> str:
        return str(self.args[0])


class Record:
    """It is in the order of the plan, whichever replication finished first."""

    def __init__(self, plan: Plan, outcomes: Iterable[Outcome], interrupted: bool = False) -> None:
        self.plan = plan
        self.interrupted = interrupted
        self.outcomes = sorted(outcomes, key=lambda outcome: outcome.job)
        self.failed = [outcome for outcome in self.outcomes if outcome.error]
        self.gridlocked = [outcome for outcome in self.outcomes if outcome.gridlocked]
        self.by_scenario: list[list[Outcome]] = [[] for _ in plan.scenarios]
        for outcome in self.outcomes:
            self.by_scenario[outcome.job.scenario].append(outcome)
        self.replications = max(map(len, self.by_scenario))

    @cached_property
    def milestones(self) -> dict[str, str]:
        """The metric that says whether each was reached, and the one that says when."""
        return {
            name: name.removesuffix(REACHED) + ".time"
            for outcome in self.outcomes
            for name in outcome.milestones
        }

    @cached_property
    def metrics(self) -> list[str]:
        names: dict[str, None] = {}
        for name in dict.fromkeys(name for outcome in self.outcomes for name in outcome.outputs):
            names[name] = None
            if name in self.milestones:
                names[self.milestones[name]] = None
        return list(names)

    @cached_property
    def main_metrics(self) -> list[str]:
        """Those shown unless others are asked for: of a measure, only its mean and quantiles."""
        measures = [name.removesuffix("mean") for name in self.metrics if name.endswith(".mean")]
        minor = {measure + statistic for measure in measures for statistic in MINOR_STATISTICS}
        return [name for name in self.metrics if name not in minor]

    @cached_property
    def series_names(self) -> list[str]:
        sampled = [name for outcome in self.outcomes for name in outcome.series]
        return [] if self.plan.every is None else list(dict.fromkeys([*sampled, *self.milestones]))

    def check(self, name: str, known: list[str], kind: str = "metric") -> None:
        if name in known:
            return
        hint = suggestion(str(name), known)
        if self.failed and len(self.failed) == len(self.outcomes):
            hint = f"Every replication failed, the first with:\n{self.failed[0].traceback}"
        raise UnknownName(f"there is no {kind} {name!r}. {hint}")

    def values(self, metric: str, scenario: int) -> dict[int, float]:
        """By replication."""
        outcomes = self.by_scenario[scenario]
        return {outcome.job.replication: outcome.outputs.get(metric, nan) for outcome in outcomes}

    def estimate(self, metric: str, scenario: int) -> Estimate:
        return estimate_of(list(self.values(metric, scenario).values()))

    def difference(self, metric: str, a: int, b: int) -> Estimate:
        left, right = self.values(metric, a), self.values(metric, b)
        pairs = sorted(left.keys() | right.keys())
        return estimate_of([left.get(k, nan) - right.get(k, nan) for k in pairs])

    def widest(self, metric: str) -> float:
        """The relative width of its interval, in the scenario where that is greatest."""
        return max(relative_width(self.estimate(metric, at)) for at in self.plan.scenarios)

    def series(self, name: str, scenario: int) -> tuple[list[float], list[Estimate]]:
        outcomes = self.by_scenario[scenario]
        samples: defaultdict[float, list[float]] = defaultdict(list)
        if name in self.milestones and self.plan.every is not None:
            end = max((outcome.ended for outcome in outcomes), default=-inf)
            when = self.milestones[name]
            passages = [each.outputs.get(when, inf) for each in outcomes if name in each.outputs]
            for time in takewhile(end.__ge__, sample_times(self.plan.every)):
                samples[time] = [passage <= time for passage in passages]
        for outcome in outcomes:
            for time, value in zip(*outcome.series.get(name, ((), ())), strict=True):
                samples[time].append(value)
        times = sorted(samples)
        gaps = [nan] * len(outcomes)
        return times, [estimate_of(samples[time] + gaps[len(samples[time]) :]) for time in times]
