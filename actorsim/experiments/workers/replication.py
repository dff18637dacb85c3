"""What a worker does: run replications, and keep their numbers."""

from __future__ import annotations

import decimal
import math
import time
import traceback
import warnings
from array import array
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from numbers import Real
from typing import Any

from actorsim.core import (
    UNFAIR_TO_OMIT,
    BadMeasure,
    Run,
    Simulation,
    leaves,
    reseed_all,
    shares_in,
    skewed_in,
)
from actorsim.experiments.outcomes import NOTE, REACHED, Outcome, Samples, warning_key
from actorsim.experiments.plan import Job
from actorsim.experiments.workers.inputs import data_files, files_opened
from actorsim.experiments.workers.packed import PROCESS_LOCK, PackedModel
from actorsim.experiments.workers.parameters import restored
from actorsim.experiments.workers.user_modules import LIBRARIES

HIDDEN = {*LIBRARIES, "anyio", "asyncio"}


def run_batch(
    packed: PackedModel, jobs: Mapping[Job, dict[str, Any]]
) -> list[tuple[Outcome, float]]:
    """Run each job with its own parameters, and give its outcome and the seconds that it took."""
    timed = []
    with PROCESS_LOCK, packed.configuration.applied() as unapplied:
        for job, own in jobs.items():
            began = time.perf_counter()
            outcome = copy_context().run(replicate, packed, job, own, unapplied)
            timed.append((outcome, time.perf_counter() - began))
    # A worker is killed at the end, which would lose what it has buffered.
    print(end="", flush=True)
    return timed


def replicate(packed: PackedModel, job: Job, own: dict[str, Any], unapplied: list[str]) -> Outcome:
    caught: list[warnings.WarningMessage] = []
    with ExitStack() as stack:
        try:
            stack.enter_context(decimal.localcontext())
            copy = packed.open(stack)
            caught = stack.enter_context(packed.configuration.catching_warnings())
            # The experiment counts these, and says so once.
            warnings.filterwarnings("ignore", r"the run ended with \w+ gridlock")
            model, params, objects, settings = copy.contents
            params = params | restored(own, objects)
            # Or else every replication would draw the same from a generator made outside the model.
            reseed_all(copy.generators, f"replication/{job.seed}")
            opened = stack.enter_context(files_opened()) if packed.lists_inputs else {}
            result = Simulation(model, params=params, seed=job.seed, **settings)._run_to_end()
            outputs, left_out = outputs_of(result)
            milestones = milestones_of(result)
            notes = [(RuntimeWarning.__name__, text) for text in unapplied]
            notes += [(NOTE, text) for text in left_out]
            return Outcome(
                job,
                outputs | {name: bool(outputs[name]) for name in milestones},
                {} if settings["every"] is None else series_of(result),
                milestones,
                result.now,
                tables={name: result.columns(name) for name in result.table_names},
                shares=shares_in(result),
                warnings=(*distinct(caught), *notes),
                skewed=skewed_in(result),
                inputs=data_files(opened, packed.sources) if opened else (),
                gridlocked=bool(result.gridlocks),
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return replace(failed(job, error), warnings=distinct(caught))


def distinct(caught: list[warnings.WarningMessage]) -> tuple[tuple[str, str], ...]:
    """The first warning of each sort, as the name of its built-in category and its text."""
    found: dict[str, tuple[str, str]] = {}
    for each in caught:
        kind = next(kind for kind in each.category.__mro__ if kind.__module__ == "builtins")
        found.setdefault(warning_key(str(each.message)), (kind.__name__, str(each.message)))
    return tuple(found.values())


def failed(job: Job, error: BaseException) -> Outcome:
    """The outcome of a job that raised. A task group's error is shown as the errors inside it."""
    causes = list(leaves(error))
    reports = list(map(traceback.TracebackException.from_exception, causes))
    for report, cause in zip(reports, causes, strict=True):
        hide_library_frames(report, cause)
    text = "\nThis failed too:\n".join("".join(report.format()) for report in reports)
    if causes[0] is not error:
        # The group's notes say when the run failed.
        text += "\n".join(getattr(error, "__notes__", ()))
    is_fatal = isinstance(causes[0], BadMeasure) or any(
        UNFAIR_TO_OMIT in getattr(cause, "__notes__", ()) for cause in causes
    )
    headline = f"{type(causes[0]).__name__}: {reports[0]}".partition("\n")[0].removesuffix(": ")
    return Outcome(job, error=headline, traceback=text.rstrip(), is_fatal=is_fatal)


def hide_library_frames(report: traceback.TracebackException, error: BaseException) -> None:
    """Drop the frames of actorsim and asyncio from `report`, and from those chained to it."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = [frame.f_globals.get("__name__", "") for frame, _ in frames]
    lines = zip(report.stack, modules, strict=False)
    report.stack[:] = [line for line, module in lines if module.partition(".")[0] not in HIDDEN]
    inner_reports = [report.__cause__, report.__context__, *(report.exceptions or ())]
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    inner_errors = [error.__cause__, error.__context__, *members]
    for inner_report, inner_error in zip(inner_reports, inner_errors, strict=False):
        if inner_report is not None and inner_error is not None:
            hide_library_frames(inner_report, inner_error)


def outputs_of(result: Run[Any]) -> tuple[dict[str, float], list[str]]:
    """The numbers, and a note on each thing that was returned and is not one."""
    outputs: dict[str, float] = {}
    left_out = []
    for name, item in () if result.value is None else items_in(result.value, ""):
        if (number := as_number(math.nan if item is None else item)) is None:
            left_out.append(
                f"{name!r} is left out, since the model returns a {type(item).__name__} for it and "
                "not a number. Return numbers in a dict, or keep rows in a sim.Table."
            )
        elif name in outputs:
            raise ValueError(f"the model returns {name!r} twice: rename one")
        else:
            outputs[name] = number
    for name, value in result.metrics.items():
        if name in outputs and outputs[name] != value and not math.isnan(value):
            raise ValueError(f"the model both returns and measures {name!r}: rename one")
        outputs[name] = value
    return outputs, left_out


def milestones_of(result: Run[Any]) -> tuple[str, ...]:
    metrics = result.metrics
    return tuple(name for name in metrics if name.endswith(REACHED) and metrics[name] in (0, 1))


def items_in(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from items_in(item, f"{name}.{key}" if name else str(key))
    else:
        yield name or "value", value


def as_number(value: Any) -> float | None:
    if getattr(value, "shape", None) == ():
        value = value.item()
    # These keep their type, since a yes or no gets another kind of interval.
    if type(value) in (bool, int) and value in (0, 1):
        return value  # type: ignore[no-any-return]
    return float(value) if isinstance(value, Real | decimal.Decimal) else None


def series_of(result: Run[Any]) -> dict[str, Samples]:
    """The series that hold only numbers. A recorded attribute can hold anything."""
    series = {}
    for name in result.series_names:
        times, values = result.series(name)
        numbers: list[Any] = [math.nan if value is None else as_number(value) for value in values]
        if numbers and None not in numbers:
            are_flags = all(isinstance(number, bool) for number in numbers)
            series[name] = Samples(array("d", times), numbers if are_flags else array("d", numbers))
    return series
