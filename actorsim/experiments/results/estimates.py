"""Means with confidence intervals."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass, replace
from math import floor, fsum, hypot, inf, isfinite, isnan, log10, nan, sqrt, ulp
from statistics import NormalDist, StatisticsError, correlation

from actorsim.experiments.plan import CONFIDENCE

# An interval that is narrower than this share of its mean comes of rounding.
ROUNDING = 1e-12
# Two results that are within this many floats of each other are the same.
SAME_ULPS = 16
# Figures below this are written with an exponent, as their zeros would be hard to count.
SMALL = 1e-4


@dataclass(frozen=True)
class Estimate:
    """A mean over replications, with its confidence interval.

    The interval is Student's t interval, with three exceptions. A metric that is always a bool, or
    the int 0 or 1, gets Wilson's interval, and a difference of two gets Tango's. The probability
    from `rare` gets one that allows for its skew. Any other value that never varied has both ends
    at its mean, which does not rule out a rarer outcome.

    Attributes:
        mean: The mean of the `n` values.
        low: The interval's lower end, or NaN if there is none, as for one replication.
        high: Its upper end, likewise.
        n: How many replications gave a value.
        missing: How many failed, or gave no value or NaN. The mean is biased if being missing
            depends on the value. A value that a measured attribute never had in a run is not
            missing: its share there is 0.
        confidence: The interval's level.
    """

    mean: float
    low: float
    high: float
    n: int
    missing: int
    confidence: InitVar[float] = CONFIDENCE

    def __post_init__(self, confidence: float) -> None:
        vars(self)["confidence"] = confidence

    def __str__(self) -> str:
        mean, low, high = figures(self)
        interval = f"{percent(vars(self)['confidence'])} interval {low} to {high}"
        if isnan(self.low) or has_no_spread(self):
            interval = "no interval" if isnan(self.low) else "did not vary"
        return f"{mean} ({interval}; n={self.n}, missing={self.missing})"


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def estimate_of(values: Sequence[float], confidence: float) -> Estimate:
    """Wilson's interval if the values say yes or no, and otherwise Student's."""
    present = [value for value in values if not isnan(value)]
    n = len(present)
    mean, low, high = nan, nan, nan
    if not all(map(isfinite, present)):
        mean = sum(present)
    elif present:
        # The sum of equal values is rounded, and they must have no spread.
        mean = float(present[0]) if min(present) == max(present) else fsum(present) / n
        if n > 1 and are_flags(present):
            low, high = wilson(mean, n, normal_quantile(confidence))
        elif n > 1:
            low, high = student(mean, present, confidence)
    return Estimate(mean, low, high, n, len(values) - n, confidence)


def difference_of(pairs: Sequence[tuple[float, float]], confidence: float) -> Estimate:
    """Tango's interval if both sides say yes or no, and otherwise Student's."""
    steps = [0.0 if abs(a - b) < SAME_ULPS * ulp(a) else float(a - b) for a, b in pairs]
    estimate = estimate_of(steps, confidence)
    sides = [side for pair in pairs if not isnan(pair[0] - pair[1]) for side in pair]
    if estimate.n < 2 or not are_flags(sides):
        return estimate
    counts = (steps.count(1), steps.count(-1), estimate.n)
    low, high = (tango(*counts, normal_quantile(confidence), end) for end in (-1.0, 1.0))
    return replace(estimate, low=low, high=high, confidence=confidence)


def skewed_estimate_of(values: Sequence[float], confidence: float) -> Estimate:
    """For weights between 0 and 1 that are mostly 0: Clopper and Pearson's interval, generalised.

    Each end supposes one more replication: of 0 for the low end, and above any seen for the high.
    """
    estimate = estimate_of([float(value) for value in values], confidence)
    if estimate.n < 2:
        return estimate
    present = [value for value in values if not isnan(value)]
    hits = [value for value in present if value]
    # With no hit, nothing shows how large a weight might be.
    largest = min(max(hits) + fsum(hits) / len(hits), 1) if hits else 1
    tail = (1 - confidence) / 2
    low, high = beta_quantile([*present, 0], tail), beta_quantile([*present, largest], 1 - tail)
    return replace(estimate, low=low, high=high, confidence=confidence)


def beta_quantile(values: Sequence[float], share: float) -> float:
    """Of the beta distribution that has the mean and variance of a Bayesian bootstrap's mean."""
    from scipy.special import betaincinv

    n = len(values)
    mean = fsum(values) / n
    variance = fsum((value - mean) ** 2 for value in values) / (n * (n + 1))
    if not variance:
        return mean
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, share))


def skewed_difference_of(pairs: Sequence[tuple[float, float]], confidence: float) -> Estimate:
    """The interval is put together from those of the two sides, as in Zou and Donner's MOVER."""
    estimate = difference_of(pairs, confidence)
    if estimate.n < 2:
        return estimate
    left, right = zip(*(pair for pair in pairs if not isnan(pair[0] - pair[1])), strict=True)
    a, b = skewed_estimate_of(left, confidence), skewed_estimate_of(right, confidence)
    r = 0.0
    with suppress(StatisticsError):
        r = correlation(left, right)

    def reach(x: float, y: float) -> float:
        return sqrt(max(x * x + y * y - 2 * r * x * y, 0))

    low = estimate.mean - reach(a.mean - a.low, b.high - b.mean)
    high = estimate.mean + reach(a.high - a.mean, b.mean - b.low)
    return replace(estimate, low=low, high=high, confidence=confidence)


def are_flags(values: Sequence[float]) -> bool:
    """A replication's outputs are ints only if they are bools, 0 or 1."""
    return all(isinstance(value, int) for value in values)


def normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def student(mean: float, values: Sequence[float], confidence: float) -> tuple[float, float]:
    from scipy.special import stdtrit

    n = len(values)
    error = hypot(*[value - mean for value in values]) / sqrt(n * (n - 1))
    half = float(stdtrit(n - 1, (1 + confidence) / 2)) * error
    return mean - half, mean + half


def wilson(share: float, n: int, z: float) -> tuple[float, float]:
    pull = z * z / n
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def tango(gains: int, losses: int, n: int, z: float, end: float) -> float:
    """The furthest difference towards `end` that a score test of paired shares does not reject."""
    inside, outside = (gains - losses) / n, end
    for _ in range(60):
        trial = (inside + outside) / 2
        linear = (2 * n - gains + losses) * trial - gains - losses
        root = sqrt(max(linear * linear + 8 * n * losses * trial * (1 - trial), 0))
        likeliest_loss = (root - linear) / (4 * n)
        variance = n * (2 * likeliest_loss + trial * (1 - trial))
        if (gains - losses - n * trial) ** 2 <= z * z * variance:
            inside = trial
        else:
            outside = trial
    return inside


def margin(estimate: Estimate) -> float:
    """How far the interval reaches from the mean, on its longer side."""
    return max(estimate.high - estimate.mean, estimate.mean - estimate.low)


def has_no_spread(estimate: Estimate) -> bool:
    """Whether all replications agreed, which says nothing of the size of a rarer outcome."""
    return margin(estimate) <= ROUNDING * abs(estimate.mean)


def is_clear(change: Estimate, confidence: float) -> bool:
    """Whether a difference is more than luck. With no spread, only the sign test can tell."""
    if has_no_spread(change) and 0.5 ** (change.n - 1) > 1 - confidence:
        return False
    return change.low > 0 or change.high < 0


def relative_width(estimate: Estimate) -> float:
    """The margin as a share of the mean; infinite if there is no telling."""
    if has_no_spread(estimate) or not estimate.mean or not isfinite(margin(estimate)):
        return inf
    return margin(estimate) / abs(estimate.mean)


def figures(estimate: Estimate) -> list[str]:
    """The mean and the bounds, down to the third digit of the interval's width."""
    numbers = (estimate.mean, estimate.low, estimate.high)
    width = estimate.high - estimate.low
    style = ".0f" if 1e6 <= abs(estimate.mean) < 1e15 else ".6g"
    if 0 < width < SMALL and abs(estimate.mean) < SMALL:
        style = ".3g" if width > abs(estimate.mean) / 10 else style
    elif 1e-6 <= width < 1e15:
        style = f".{max(2 - floor(log10(width)), 0)}f"
    return ["-" if isnan(number) else f"{number:z{style}}" for number in numbers]
