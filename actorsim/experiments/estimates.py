"""Means with 95% confidence intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, fsum, hypot, inf, isfinite, isnan, log10, nan, sqrt
from statistics import NormalDist

UPPER_TAIL = 0.975
Z = NormalDist().inv_cdf(UPPER_TAIL)


@dataclass(frozen=True)
class Estimate:
    """The mean of `n` replications, and its 95% interval: NaN where there is none.

    `missing` counts the replications that failed, or in which the value was absent or NaN.
    """

    mean: float
    low: float
    high: float
    n: int
    missing: int

    def __str__(self) -> str:
        mean, low, high = figures(self)
        interval = "no interval" if isnan(self.low) else f"95% interval {low} to {high}"
        return f"{mean} ({interval}; n={self.n}, missing={self.missing})"


def estimate_of(values: Sequence[float]) -> Estimate:
    """Wilson's interval if the values are bools, and otherwise Student's."""
    present = [value for value in values if not isnan(value)]
    n = len(present)
    mean, low, high = nan, nan, nan
    if not all(map(isfinite, present)):
        mean = sum(present)
    elif present:
        # The sum of equal values is rounded, and they must have no spread.
        mean = float(present[0]) if min(present) == max(present) else fsum(present) / n
        if n > 1:
            are_flags = all(isinstance(value, bool) for value in present)
            low, high = wilson(mean, n) if are_flags else student(mean, present)
    return Estimate(mean, low, high, n, len(values) - n)


def student(mean: float, values: Sequence[float]) -> tuple[float, float]:
    from scipy.special import stdtrit

    n = len(values)
    error = hypot(*[value - mean for value in values]) / sqrt(n * (n - 1))
    half = float(stdtrit(n - 1, UPPER_TAIL)) * error
    return mean - half, mean + half


def wilson(share: float, n: int) -> tuple[float, float]:
    pull = Z * Z / n
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def relative_width(estimate: Estimate) -> float:
    """Half the interval as a share of the mean; infinite if there is no telling."""
    half = (estimate.high - estimate.low) / 2
    if half == 0:
        return 0.0
    return half / abs(estimate.mean) if estimate.mean and isfinite(half) else inf


def figures(estimate: Estimate) -> list[str]:
    """The mean and the bounds, down to the third digit of the interval's width."""
    numbers = (estimate.mean, estimate.low, estimate.high)
    width = estimate.high - estimate.low
    style = ".0f" if 1e6 <= abs(estimate.mean) < 1e15 else ".6g"
    if 1e-6 <= width < 1e15:
        style = f".{max(2 - floor(log10(width)), 0)}f"
    return ["-" if isnan(number) else f"{number:z{style}}" for number in numbers]
