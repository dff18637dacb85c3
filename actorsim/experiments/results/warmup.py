"""Where a series has settled, by the marginal standard error rule on batches of five (MSER-5)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from math import fsum, inf, isfinite, nan

from actorsim.experiments.results.estimates import difference_of, is_clear
from actorsim.experiments.results.record import Record

BATCH = 5
# The last few batches can agree by chance, so a cut leaves at least this many.
LEAST_KEPT = 5
LEAST_SAMPLES = 2 * LEAST_KEPT * BATCH
DRIFT_CONFIDENCE = 0.99


def suggested_warmup(record: Record, name: str, scenario: int) -> float:
    times, estimates = record.series(name, scenario)
    # A mean over fewer runs, before all have begun or after some have ended, is of another thing.
    most = max((each.n for each in estimates), default=0)
    first = next((at for at, each in enumerate(estimates) if each.n == most), 0)
    complete = takewhile(lambda each: each.n == most and isfinite(each.mean), estimates[first:])
    means = [each.mean for each in complete]
    if len(means) < LEAST_SAMPLES:
        raise ValueError(
            f"the run is too short to tell: {name!r} has {len(means)} samples, and it takes "
            f"{LEAST_SAMPLES}. Raise until, or lower every."
        )
    ends = range(BATCH, len(means) + 1, BATCH)
    batches = [fsum(means[end - BATCH : end]) / BATCH for end in ends]
    cut = best_cut(batches)
    kept = times[first + cut * BATCH : first + len(batches) * BATCH]
    if 2 * cut >= len(batches) or drifts(record, name, scenario, kept):
        raise ValueError(
            f"the run is too short: {name!r} has not settled in the first half of it. Raise until. "
            "A queue that is overloaded never settles. If it has a cycle, make every a whole one."
        )
    return kept[0]


def drifts(record: Record, name: str, scenario: int, times: Sequence[float]) -> bool:
    """Whether the runs agree that the series still rises or falls, which MSER takes for noise."""
    half = len(times) // BATCH // 2 * BATCH
    pairs = []
    for outcome in record.by_scenario[scenario]:
        samples = dict(zip(*outcome.series.get(name, ((), ())), strict=True))
        values = [samples.get(time, nan) for time in times]
        pairs.append((fsum(values[:half]), fsum(values[-half:])))
    return is_clear(difference_of(pairs, DRIFT_CONFIDENCE), DRIFT_CONFIDENCE)


def best_cut(batches: Sequence[float]) -> int:
    """How many to drop, for the least sum of squares of the rest over the square of their count."""
    best, least = 0, inf
    mean = squares = 0.0
    for kept, value in enumerate(reversed(batches), 1):
        step = value - mean
        mean += step / kept
        squares += step * (value - mean)
        if kept >= LEAST_KEPT and squares / kept**2 <= least:
            best, least = len(batches) - kept, squares / kept**2
    return best
