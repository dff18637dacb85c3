"""`run`: one run of a model, from its settings to its result."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

from actorsim.core.bus.network import MessageCounts, Network
from actorsim.core.bus.population import Population
from actorsim.core.checks import finite, not_negative
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.series import sample_times
from actorsim.core.running.logs import RunLog
from actorsim.core.running.models import Model, check_model, check_parameters, name_of
from actorsim.core.running.result import Run
from actorsim.core.world import part
from actorsim_clock.core import Clock
from actorsim_clock.ending import raise_failures
from actorsim_clock.errors import Deadlock, listing
from actorsim_clock.loop import VirtualLoop
from actorsim_clock.reports import blocked_tasks, title
from actorsim_clock.spawning import launch
from actorsim_clock.tasks import Task

T = TypeVar("T")

MAX_SAMPLES = 10_000_000


def run(
    model: Model[T],
    /,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    until: float | None = None,
    log: bool | str | os.PathLike[str] | None = None,
    warmup: float = 0,
    every: float | None = None,
    shuffle: bool = False,
    livelock_limit: int | None = None,
) -> Run[T]:
    """Run the async function `model(**params)` in simulated time.

    It ends when the model returns or, if `until` is given, at that time. `log` is True or a path.
    Measures begin at `warmup`, and `every` samples the series. `shuffle` breaks ties by the seed.
    """
    params = dict(params or {})
    check_model(model)
    check_parameters(model, params)
    check_settings(seed, until, warmup, every)
    if livelock_limit is not None and not (isinstance(livelock_limit, int) and livelock_limit > 0):
        raise ValueError(f"livelock_limit must be a whole number above 0, not {livelock_limit!r}")
    until = None if until is None else float(until)
    every = None if every is None else float(every)
    settings = {"model": name_of(model), "seed": int(seed), "params": params, "until": until}
    settings |= {"warmup": float(warmup), "shuffle": bool(shuffle)}

    loop = VirtualLoop(seed=int(seed), shuffle=shuffle, livelock_limit=livelock_limit)
    with loop as clock:
        part(clock, Readings).warmup = float(warmup)
        journal = None if log is None or log is False else RunLog(clock, log, settings)
        outcome, failure = "failed", None
        try:
            main = launch(clock, model(**params), None, name_of(model))
            outcome = play(clock, main, until, every)
            result = results(clock, main, int(seed), every)
        except BaseException as error:
            outcome = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            failure = error
            raise
        finally:
            try:
                written = None if journal is None else journal.close(outcome, failure)
            finally:
                failure = None
                loop.wind_down()
    raise_failures(clock, run_is_over=True)
    return replace(result, log=written)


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


def check_samples(time: float, every: float) -> None:
    if time / every > MAX_SAMPLES:
        raise ValueError(
            f"every={every:g} makes more than {MAX_SAMPLES:,} samples by t={time:.10g}: raise it"
        )


def play(clock: Clock, main: Task, until: float | None, every: float | None) -> str:
    """Advance to the end of the run, and say what ended it."""
    if until is None:
        main.watcher = lambda _: setattr(clock, "halted", True)
    end = math.inf if until is None else until
    if every is None:
        clock.advance(end)
    else:
        advance_sampling(clock, end, every)
    halted = clock.halted
    raise_failures(clock, run_is_over=False)
    if main.cancelled():
        raise RuntimeError(
            "the model ended with CancelledError: it awaited a task that was cancelled, as the "
            "behaviours of a stopped actor are. Catch asyncio.CancelledError around that await."
        ) from main.error
    if not halted:
        if until is None:
            # A failure that nobody retrieved is the likely cause.
            raise_failures(clock, run_is_over=True)
            raise Deadlock(clock.now, blocked_tasks(clock))
        clock.now = until
        return "until"
    for check in clock.after_instant:
        check()
    if until is None and main.done():
        warn_of_unbegun(clock)
        return "returned"
    return "stopped"


def advance_sampling(clock: Clock, end: float, every: float) -> None:
    readings: Readings = part(clock, Readings)
    for time in sample_times(every):
        clock.advance(min(time, end))
        is_over = clock.halted or (end == math.inf and not clock.has_work())
        if time > (clock.now if is_over else end):
            return
        check_samples(time, every)
        clock.now = time
        readings.sample()
        if is_over:
            readings.sampled_at = None
            return


def warn_of_unbegun(clock: Clock) -> None:
    if unbegun := [title(task) for task in clock.tasks.values() if not task.begun]:
        warnings.warn(
            f"the model returned at t={clock.now:.10g}, which ended the run before these began:\n"
            f"{listing(unbegun)}\n"
            "Await them, end the model with `await sim.idle()`, or pass until=.",
            RuntimeWarning,
            stacklevel=4,
        )


def results(clock: Clock, main: Task, seed: int, every: float | None) -> Run[Any]:
    readings: Readings = part(clock, Readings)
    network: Network = part(clock, Network)
    living = part(clock, Population).by_name.values() if network.addressed else ()
    unread = sum(state.mailbox.unread() for state in living if state.mailbox is not None)
    messages = MessageCounts(
        network.addressed, network.received, unread, network.in_flight, dict(network.dropped)
    )
    metrics = readings.metrics()
    if clock.now < readings.warmup:
        warnings.warn(
            f"the run ended at t={clock.now:.10g}, before its warm-up of {readings.warmup:.10g}, "
            "so nothing was measured. Lower warmup, or make the run longer.",
            RuntimeWarning,
            stacklevel=3,
        )
    # What the clean-up records goes to new series, which nobody reads.
    series, readings.series = readings.series, {}
    value = main.value if main.done() else None
    if type(value) in (dict, list):
        # Behaviours may hold it too, and go on changing it as they clean up.
        value = copy(value)
    return Run(value, clock.now, seed, metrics, blocked_tasks(clock), messages, None, series, every)
