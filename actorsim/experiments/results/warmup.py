"""Where a series has settled, by the marginal standard error rule on batches of five (MSER-5)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from math import fsum, inf, isfinite, nan
from statistics import fmean

from actorsim.experiments.results.estimates import difference_of, is_clear
from actorsim.experiments.results.record import Record

BATCH = 5
# The last few batches can agree by chance, so a cut leaves at least this many.
LEAST_KEPT = 5
LEAST_SAMPLES = 2 * LEAST_KEPT * BATCH
DRIFT_CONFIDENCE = 0.99
LATE_CONFIDENCE = 0.95
# A straight line explains three fifths of a random walk's variance, and almost none of noise's.
MOST_EXPLAINED = 0.2

Runs = Sequence[Sequence[float]]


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
    cut = best_cut(batches, (len(batches) - 1) // 2)
    kept = times[first + cut * BATCH : first + len(batches) * BATCH]
    runs = []
    for outcome in record.by_scenario[scenario]:
        samples = dict(zip(*outcome.series.get(name, ((), ())), strict=True))
        if all(isfinite(samples.get(time, nan)) for time in kept):
            runs.append([samples[time] for time in kept])
    # MSER may prefer a cut in the second half, but often only by luck.
    late = (best_cut(batches) - cut) * BATCH
    if drifts(runs) or wanders(runs) or (late and not is_level(runs, late)):
        raise ValueError(
            f"the run is too short: {name!r} has not settled in the first half of it. Raise until. "
            "A queue that is overloaded never settles. If it has a cycle, make every a whole one."
        )
    return kept[0]


def drifts(runs: Runs) -> bool:
    """Whether the runs agree that the series still rises or falls, which MSER takes for noise."""
    half = len(runs[0]) // BATCH // 2 * BATCH if runs else 0
    pairs = [(fsum(run[:half]), fsum(run[-half:])) for run in runs]
    return is_clear(difference_of(pairs, DRIFT_CONFIDENCE), DRIFT_CONFIDENCE)


def wanders(runs: Runs) -> bool:
    """Whether each run has a trend of its own, and so is too short to forget how it began.

    MSER cuts where the mean of the runs happens to look level, which hides such trends from
    `drifts`. Their squares cannot cancel.
    """
    explained = total = 0.0
    for run in runs:
        mean, middle = fsum(run) / len(run), (len(run) - 1) / 2
        moment = fsum((at - middle) * (value - mean) for at, value in enumerate(run))
        explained += moment * moment / fsum((at - middle) ** 2 for at in range(len(run)))
        total += fsum((value - mean) * (value - mean) for value in run)
    return explained > MOST_EXPLAINED * total


def is_level(runs: Runs, split: int) -> bool:
    """Whether luck explains the change at `split`. With one run there is no telling."""
    pairs = [(fmean(run[:split]), fmean(run[split:])) for run in runs]
    change = difference_of(pairs, LATE_CONFIDENCE)
    return change.low <= 0 <= change.high


def best_cut(batches: Sequence[float], most: float = inf) -> int:
    """How many to drop, for the least sum of squares of the rest over the square of their count."""
    best, least = 0, inf
    mean = squares = 0.0
    for kept, value in enumerate(reversed(batches), 1):
        step = value - mean
        mean += step / kept
        squares += step * (value - mean)
        if kept >= max(LEAST_KEPT, len(batches) - most) and squares / kept**2 <= least:
            best, least = len(batches) - kept, squares / kept**2
    return best
