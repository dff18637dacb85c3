"""Which scenario is best: subset selection on paired samples (Nelson and others, 2001)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

from actorsim.experiments.results.estimates import Estimate, is_clear
from actorsim.experiments.results.record import Record


@dataclass(frozen=True)
class Best:
    """The scenario with the best mean, and its rivals, from `Results.best`.

    The true best is among these, with the experiment's confidence.

    Attributes:
        scenario: Its parameters, including the experiment's `params`, ready to pass to `run`.
        rivals: The parameters of those that cannot be ruled out, most promising first.
        estimate: The best mean, which luck tends to flatter.
        name: The scenario's name, or None if the scenarios have none.
        rival_names: The name of each rival, likewise.
    """

    scenario: dict[str, Any]
    rivals: list[dict[str, Any]]
    estimate: Estimate
    name: str | None
    rival_names: list[str | None]


def contenders(record: Record, metric: str, maximise: bool, among: Sequence[int]) -> list[int]:
    """The scenario of the best mean, and then those that no other beats by more than luck."""
    import numpy

    plan = record.plan
    # Rows of a design that repeat each other are one option.
    scenarios = sorted({repr(plan.columns_of(each, False)): each for each in among[::-1]}.values())
    values = [record.values(metric, each) for each in scenarios]
    # After Ctrl-C, some scenarios have had a replication more than others.
    shared = [k for k in values[0] if all(k in each for each in values)]
    sign = -1.0 if maximise else 1.0
    costs = sign * numpy.array([[each.get(k, nan) for k in shared] for each in values], float)
    with numpy.errstate(all="ignore"):
        means = costs.sum(axis=1) / len(shared)
        # A mean that leaves out missing runs may be biased, so it proves nothing either way.
        unranked = numpy.isnan(means)
        order = numpy.argsort(means, kind="stable")
        if unranked.all():
            raise ValueError(
                f"no scenario has {metric!r} in every replication, so their means cannot be "
                "ranked. Mend the runs that fail, and give a number where it is absent or NaN."
            )
        # Bonferroni: the true best must survive a one-sided test against each of the others.
        risk = (1 - plan.confidence) / max(len(scenarios) - 1, 1)

        def is_beaten(rank: int) -> bool:
            at, better = order[rank], order[:rank]
            if unranked[at] or numpy.isinf(means[at]):
                return bool(means[at] > means[order[0]])
            # Speed trick: of all those with a better mean, test the one with the strongest case.
            gaps = costs[at] - costs[better]
            evidence = numpy.nan_to_num(gaps.mean(axis=1) / gaps.std(axis=1))
            other = scenarios[better[evidence.argmax()]]
            change = record.difference(metric, scenarios[at], other, max(1 - 2 * risk, 0))
            return is_clear(change, plan.confidence) and sign * change.mean > 0

        return [scenarios[at] for rank, at in enumerate(order) if not (rank and is_beaten(rank))]
