"""The outcomes of an experiment so far, and the estimates that they give."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from math import inf, nan
from typing import NamedTuple

from actorsim.core import main_metrics, matching, sample_times
from actorsim.experiments.outcomes import REACHED, Outcome, warning_key
from actorsim.experiments.plan import Plan
from actorsim.experiments.results.estimates import (
    Estimate,
    difference_of,
    estimate_of,
    relative_width,
    skewed_difference_of,
    skewed_estimate_of,
)
from actorsim_clock.kernel import suggestion

# A spread that is worked out from fewer values is too often low by luck.
LEAST_FOR_PRECISION = 10


class UnknownName(KeyError):
    """No replication gave a metric or series of that name."""

    def __str__(self) -> str:
        return str(self.args[0])


class CountedWarning(NamedTuple):
    """A warning as it was first given, and how many runs it is true of."""

    kind: str
    text: str
    runs: int

    def __str__(self) -> str:
        return f"{self.text} ({self.runs} run{'s' * (self.runs != 1)})"


def with_all_shares(outcomes: list[Outcome]) -> list[Outcome]:
    """A value that an attribute never had in a run has a share of 0 there, and is not missing."""
    seen: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for outcome in outcomes:
        for attribute, metrics in outcome.shares.items():
            seen[attribute] |= dict.fromkeys(metrics, 0.0)
    filled = []
    for outcome in outcomes:
        known = outcome.outputs
        unseen = {name: 0.0 for each in outcome.shares for name in seen[each] if name not in known}
        filled.append(replace(outcome, outputs=known | unseen) if unseen else outcome)
    return filled


class Record:
    """The outcomes in the order of the plan, whichever finished first, and their estimates."""

    def __init__(
        self, plan: Plan, outcomes: Iterable[Outcome], interrupted: bool, general: Sequence[str]
    ) -> None:
        """`general` has the warnings that are about the whole experiment."""
        self.general = general
        self.plan = plan
        self.interrupted = interrupted
        self.outcomes = with_all_shares(sorted(outcomes, key=lambda outcome: outcome.job))
        self.failed = [outcome for outcome in self.outcomes if outcome.error]
        self.gridlocked = [outcome for outcome in self.outcomes if outcome.gridlocked]
        self.by_scenario: list[list[Outcome]] = [[] for _ in plan.scenarios]
        for outcome in self.outcomes:
            self.by_scenario[outcome.job.scenario].append(outcome)
        self.replications = max(map(len, self.by_scenario))

    @cached_property
    def milestones(self) -> dict[str, str]:
        """For each milestone, the name of its metric `.reached`, and that of its `.time`."""
        return {
            name: name.removesuffix(REACHED) + ".time"
            for outcome in self.outcomes
            for name in outcome.milestones
        }

    @cached_property
    def skewed(self) -> set[str]:
        return {name for outcome in self.outcomes for name in outcome.skewed}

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
        return main_metrics(self.metrics)

    @cached_property
    def series_names(self) -> list[str]:
        sampled = [name for outcome in self.outcomes for name in outcome.series]
        return [] if self.plan.every is None else list(dict.fromkeys([*sampled, *self.milestones]))

    @cached_property
    def table_names(self) -> list[str]:
        return list(dict.fromkeys(name for outcome in self.outcomes for name in outcome.tables))

    @cached_property
    def warnings(self) -> list[CountedWarning]:
        alike: dict[str, list[tuple[str, str]]] = {}
        for outcome in self.outcomes:
            for key, warning in {warning_key(each[1]): each for each in outcome.warnings}.items():
                alike.setdefault(key, []).append(warning)
        runs = len(self.outcomes)
        found = [CountedWarning(RuntimeWarning.__name__, text, runs) for text in self.general]
        if self.gridlocked:
            first, count = self.gridlocked[0].job, len(self.gridlocked)
            title = self.plan.title_of(first.scenario)
            text = (
                f"{count} of {runs} runs ended with a gridlock, and their results leave out work "
                f"that never finished. To see one, run seed {first.seed}"
                f"{title and ' with '}{title}."
            )
            found.append(CountedWarning(RuntimeWarning.__name__, text, count))
        if self.skewed and self.failed:
            text = (
                f"{min(self.skewed)!r} leaves out the runs that failed, so it may be far too low. "
                f"Mend their error: {self.failed[0].error}"
            )
            found.append(CountedWarning(RuntimeWarning.__name__, text, len(self.failed)))
        return found + [CountedWarning(*each[0], len(each)) for each in alike.values()]

    def select(self, patterns: Sequence[str], known: list[str], kind: str = "metric") -> list[str]:
        """The names that the patterns match, each of which must match something."""
        names: list[str] = []
        for pattern in patterns:
            if not (found := matching(pattern, known)):
                self.check(pattern, known, kind)
            names += found
        return list(dict.fromkeys(names))

    def check(self, name: str, known: list[str], kind: str = "metric") -> None:
        if name in known:
            return
        hint = suggestion(str(name), known)
        if figures := [each for each in known if each.rpartition(".")[0] == name]:
            hint = f"Choose one of its figures: {', '.join(figures)}."
        elif kind == "series" and {name, f"{name}.mean"}.intersection(self.metrics):
            hint = (
                "It is measured, but not over time. Give its resource, Level or Tally record=True, "
                f"or use a gauge. The series are: {', '.join(known) or 'none'}."
            )
        if self.failed and len(self.failed) == len(self.outcomes):
            hint = f"Every replication failed, the first with:\n{self.failed[0].traceback}"
        raise UnknownName(f"there is no {kind} {name!r}. {hint}")

    def check_series(self, name: str) -> None:
        if self.plan.every is None:
            raise UnknownName(f"{name!r} is sampled only if the experiment is given every=")
        self.check(name, self.series_names, "series")

    def values(self, metric: str, scenario: int) -> dict[int, float]:
        """The value of `metric` in each replication of a scenario, or NaN."""
        outcomes = self.by_scenario[scenario]
        return {outcome.job.replication: outcome.outputs.get(metric, nan) for outcome in outcomes}

    def estimate(self, metric: str, scenario: int) -> Estimate:
        method = skewed_estimate_of if metric in self.skewed else estimate_of
        return method(list(self.values(metric, scenario).values()), self.plan.confidence)

    def difference(self, metric: str, a: int, b: int, confidence: float | None = None) -> Estimate:
        left, right = self.values(metric, a), self.values(metric, b)
        pairs = [(left.get(k, nan), right.get(k, nan)) for k in sorted(left.keys() | right.keys())]
        method = skewed_difference_of if metric in self.skewed else difference_of
        return method(pairs, self.plan.confidence if confidence is None else confidence)

    def widest(self, metric: str) -> float:
        """The greatest relative width that the interval of `metric` has in any scenario."""
        least = min(self.plan.replications, LEAST_FOR_PRECISION)
        estimates = (self.estimate(metric, at) for at in self.plan.scenarios)
        return max(relative_width(each) if each.n >= least else inf for each in estimates)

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
        padded = (samples[time] + gaps[len(samples[time]) :] for time in times)
        return times, [estimate_of(values, self.plan.confidence) for values in padded]
