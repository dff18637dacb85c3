"""Checks on the settings of a run."""

from __future__ import annotations

import math
from typing import Any

from actorsim.core.base.checks import finite, not_negative

MAX_SAMPLES = 10_000_000


def check_settings(seed: Any, until: Any, warmup: Any, every: Any) -> None:
    if not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be a whole number, not {seed!r}")
    finite(not_negative(warmup, "warmup"), "warmup")
    if until == math.inf:
        raise ValueError(
            "until must be finite. To run until nothing is scheduled, leave it out and end the "
            "model with `await sim.idle()`."
        )
    if until is not None and not_negative(until, "until") < warmup:
        raise ValueError(
            f"nothing would be measured: warmup={warmup:.10g} is after until={until:.10g}"
        )
    if every is not None:
        if finite(every, "every") <= 0:
            raise ValueError(f"every is the time between samples: it must be above 0, not {every}")
        check_samples(until or 0.0, every)


def check_livelock_limit(limit: Any) -> None:
    if limit is not None and not (isinstance(limit, int) and limit > 0):
        raise ValueError(f"livelock_limit must be a whole number above 0, not {limit!r}")


def check_samples(time: float, every: float) -> None:
    if time / every > MAX_SAMPLES:
        raise ValueError(
            f"every={every:g} makes more than {MAX_SAMPLES:,} samples by t={time:.10g}: raise it"
        )
