"""The costs of options: their means, and the `foresight` record that shows them."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from contextlib import suppress
from math import inf, isfinite, isnan
from numbers import Real
from typing import Any, SupportsFloat

from msgspec import UNSET

from actorsim.core import plain, records, text
from actorsim.foresight.question import Question
from actorsim_clock import kernel


def as_cost(value: object) -> float:
    if value is None:
        return inf
    if not isinstance(value, SupportsFloat):
        raise TypeError(f"the cost of choose() must give a number or None, not {value!r}")
    if isnan(number := float(value)):
        raise ValueError(
            "the cost of choose() gave NaN, which cannot be ranked. The mean of an empty tally is "
            "NaN, for one: give a number in that case, or None for infinite."
        )
    return number


def mean(costs: Sequence[float]) -> float:
    """The exact mean, rounded only once, so that equal totals tie."""
    return inf if inf in costs else statistics.mean(costs)


def summary(costs: Sequence[float]) -> dict[str, object]:
    centre = mean(costs)
    has_spread = len(costs) > 1 and isfinite(centre)
    return {"mean": centre, "spread": statistics.stdev(costs) if has_spread else None}


def record(
    question: Question,
    options: Sequence[object] | None,
    values: list[list[Any]],
    default: int | None,
    chosen: int | None,
) -> None:
    """`values` has a row for each option, or one row if there are no options."""
    clock = question.clock
    if clock.observer is None:
        return
    rows = []
    if options is not None:
        rows = [{"option": each, **summary(row)} for each, row in zip(options, values, strict=True)]
    elif all(value is None or isinstance(value, Real) for value in values[0]):
        with suppress(ValueError, OverflowError):
            rows = [summary([as_cost(value) for value in values[0]])]
    actor = kernel.acting(clock)
    settings = (text(question.name), plain(question.horizon), question.samples)
    picks = (UNSET if n is None else n for n in (default, chosen))
    fields = (*settings, question.clairvoyant, plain(rows), *picks)
    clock.observer.aside(records.Foresight, None if actor is None else plain(actor), fields)
