"""What a worker does: run replications, and keep their numbers."""

from __future__ import annotations

import math
import time
import traceback
import warnings
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

from actorsim.core import Run, Simulation, watching
from actorsim.experiments.neighbours import is_library
from actorsim.experiments.parcel import Parcel
from actorsim.experiments.plan import chosen

REACHED = ".reached"


class Job(NamedTuple):
    scenario: int
    replication: int
    seed: int
    choice: tuple[int, ...]


class Samples(NamedTuple):
    times: Sequence[float]
    values: Sequence[float]


@dataclass(frozen=True, slots=True)
class Outcome:
    """An output that says whether something happened is a bool. `error` is empty on success."""

    job: Job
    outputs: dict[str, float] = field(default_factory=dict)
    series: dict[str, Samples] = field(default_factory=dict)
    milestones: tuple[str, ...] = ()
    ended: float = 0.0
    error: str = ""
    traceback: str = ""
    opened: tuple[str, ...] = ()
    gridlocked: bool = False


def run_batch(parcel: Parcel, jobs: Sequence[Job]) -> list[tuple[Outcome, float]]:
    """Each outcome, with the seconds that it took."""
    timed = []
    for job in jobs:
        began = time.perf_counter()
        with watching(parcel.watched) as opened:
            outcome = replicate(parcel, job)
        if opened:
            outcome = replace(outcome, opened=tuple(sorted(opened)))
        timed.append((outcome, time.perf_counter() - began))
    # A worker is ended without warning, and its buffers with it.
    print(end="", flush=True)
    return timed


def replicate(parcel: Parcel, job: Job) -> Outcome:
    with ExitStack() as stack:
        try:
            model, params, sweep, settings = stack.enter_context(parcel.opened())
            params = params | chosen(sweep, job.choice)
            with Simulation(model, params=params, seed=job.seed, **settings) as simulation:
                simulation.advance()
                with warnings.catch_warnings():
                    # The experiment counts these, and says so once.
                    warnings.filterwarnings("ignore", r"the run ended with \w+ gridlock")
                    result = simulation.finish()
            series = {} if settings["every"] is None else series_of(result)
            outcome = Outcome(job, outputs_of(result), series, milestones_of(result), result.now)
            return replace(outcome, gridlocked=True) if result.gridlocks else outcome
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return failed(job, error)


def failed(job: Job, error: BaseException) -> Outcome:
    report = traceback.TracebackException.from_exception(error)
    frames = zip(traceback.walk_tb(error.__traceback__), report.stack, strict=False)
    report.stack = traceback.StackSummary.from_list(
        [line for (frame, _), line in frames if not is_library(frame.f_globals.get("__name__", ""))]
    )
    headline = f"{type(error).__name__}: {report}".partition("\n")[0].removesuffix(": ")
    return Outcome(job, error=headline, traceback="".join(report.format()).rstrip())


def outputs_of(result: Run[Any]) -> dict[str, float]:
    outputs = dict(numbers_in(result.value, ""))
    for name, value in result.metrics.items():
        if name in outputs and outputs[name] != value and not math.isnan(value):
            raise ValueError(f"the model both returns and measures {name!r}: rename one")
        outputs[name] = value
    return outputs | {name: bool(outputs[name]) for name in milestones_of(result)}


def milestones_of(result: Run[Any]) -> tuple[str, ...]:
    metrics = result.metrics
    return tuple(name for name in metrics if name.endswith(REACHED) and metrics[name] in (0, 1))


def numbers_in(value: Any, name: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            path = f"{name}.{key}" if name else str(key)
            yield from numbers_in(math.nan if item is None else item, path)
    elif (number := as_number(value)) is not None:
        yield name or "value", number


def as_number(value: Any) -> float | None:
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool):
        return value
    return float(value) if isinstance(value, Real | Decimal) else None


def series_of(result: Run[Any]) -> dict[str, Samples]:
    """Those of numbers. A recorded attribute can hold anything."""
    series = {}
    for name in result.series_names:
        times, values = result.series(name)
        numbers: list[Any] = [math.nan if value is None else as_number(value) for value in values]
        if numbers and None not in numbers:
            are_flags = all(isinstance(number, bool) for number in numbers)
            series[name] = Samples(array("d", times), numbers if are_flags else array("d", numbers))
    return series
