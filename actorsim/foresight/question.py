"""One call of `foresee` or `choose`, with its arguments checked."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import threading
from collections.abc import Callable, Coroutine
from functools import cache, partial
from inspect import iscoroutinefunction
from numbers import Integral, Real
from typing import Any

from actorsim_clock import kernel

MAX_SECONDS = 60
MAX_SAMPLES = 10_000_000


class Question:
    """`caller` is "foresee" or "choose", and `measure` is the measure or the cost."""

    def __init__(
        self,
        caller: str,
        measure: Callable[..., Any],
        args: tuple[Any, ...],
        horizon: float,
        samples: int,
        clairvoyant: bool,
        workers: int | None,
        max_seconds: Any,
    ) -> None:
        self.clock = kernel.running(f"{caller}()")
        check_place(self.clock, caller)
        if not callable(measure):
            if isinstance(measure, Coroutine):
                measure.close()
            raise TypeError(
                f"{caller}() needs a function to call in each future, not {measure!r}: "
                "write backlog, not backlog()"
            )
        self.caller = caller
        self.task = asyncio.current_task()
        # `partial` also unwraps a measure that is itself a `partial`.
        self.measure = partial(measure, *args)
        function = self.measure.func
        self.name = str(getattr(function, "__name__", type(function).__name__))
        self.is_async = any(map(iscoroutinefunction, (function, type(function).__call__)))
        self.horizon = kernel.duration(horizon, "horizon")
        self.samples = count_of(samples, "samples")
        if self.samples > MAX_SAMPLES:
            raise ValueError(f"samples can be {MAX_SAMPLES:,} at most, not {samples:,}")
        self.clairvoyant = bool(clairvoyant)
        self.workers = None if workers is None else count_of(workers, "workers")
        self.max_seconds = seconds_of(max_seconds)

    def width(self) -> int:
        """How many futures may run at once."""
        # The pool to which a worker belongs has the other cores busy.
        return self.workers or (1 if is_worker() else cores())


def is_worker() -> bool:
    """Whether the caller seems to work for a pool, ours or any other."""
    is_main = threading.current_thread() is threading.main_thread()
    return multiprocessing.parent_process() is not None or not is_main


def check_fork(caller: str) -> None:
    if not hasattr(os, "fork"):
        raise NotImplementedError(
            f"{caller}() needs os.fork, which this platform lacks: a future is a fork of the "
            "process. On Windows, run under WSL. actor.rehearse() works everywhere."
        )


def check_place(clock: kernel.Clock, caller: str) -> None:
    check_fork(caller)
    if clock.parent is not None:
        raise RuntimeError(
            f"{caller}() cannot be used inside a rehearsal, where the other tasks do not run. "
            "When sim.rehearsing() is true, use a plain rule instead."
        )


def seconds_of(value: object) -> float:
    if not isinstance(value, Real) or not float(value) > 0:
        raise ValueError(f"max_seconds must be a number above 0, not {value!r}")
    return float(value)


def count_of(value: object, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{what} must be a whole number, not {value!r}")
    if int(value) < 1:
        raise ValueError(f"{what} must be 1 or more, not {value!r}")
    return int(value)


@cache
def cores() -> int:
    # Unlike `os.cpu_count`, loky's knows a container's quota.
    from loky import cpu_count

    return int(cpu_count())
