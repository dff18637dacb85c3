"""`Simulation`: one run of a model, driven from outside, from its settings to its result."""

from __future__ import annotations

import os
from asyncio import CancelledError
from collections.abc import Awaitable, Callable, Mapping
from contextvars import copy_context
from copy import copy
from inspect import isawaitable
from math import inf
from typing import Any, Generic, ParamSpec, Self, TypeVar, overload

from actorsim.core.actors.paused import OPEN
from actorsim.core.base.checks import finite
from actorsim.core.log.reading import Log
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.series import sample_times
from actorsim.core.measures.tables import Tables
from actorsim.core.messaging.sending import count_messages
from actorsim.core.resources.gridlocks import find_gridlocks
from actorsim.core.running.ending import Ending
from actorsim.core.running.logs import RunLog
from actorsim.core.running.models import Model, check_model, check_parameters, name_of
from actorsim.core.running.pacing import Pacer, check_pace
from actorsim.core.running.result import Run
from actorsim.core.running.settings import check_livelock_limit, check_samples, check_settings
from actorsim_clock import Deadlock, Gridlock, kernel
from actorsim_clock.kernel import Stop

T = TypeVar("T", covariant=True)
R = TypeVar("R")
P = ParamSpec("P")


class Simulation(Generic[T]):
    """A run that advances only when it is told to. It takes the arguments of `run`.

    A run in steps gives the same log and metrics as a run in one, and several may be open at once.
    Leaving a `with` block finishes it. A failure of the model, or Ctrl-C, ends it with no results.

    Between steps, its actors, resources and log file can be read. Changing something or using a
    pattern needs `call`. So does a distance or a route between two bare points, if the run has its
    own space or closed lanes.
    """

    _run_class: type[Run[Any]] = Run
    _is_open = False

    def __init__(
        self,
        model: Model[T],
        /,
        *,
        params: Mapping[str, Any] | None = None,
        seed: int | None = None,
        until: float | None = None,
        log: bool | str | os.PathLike[str] | None = None,
        warmup: float = 0,
        every: float | None = None,
        shuffle: bool = False,
        livelock_limit: int | None = None,
        pace: float | None = None,
    ) -> None:
        params = dict(params or {})
        check_model(model)
        check_parameters(model, params)
        check_settings(0 if seed is None else seed, until, warmup, every)
        check_pace(pace)
        check_livelock_limit(livelock_limit)
        self._seed = 0 if seed is None else int(seed)
        self._until = None if until is None else float(until)
        self._every = None if every is None else float(every)
        self._sample_times = iter([inf]) if every is None else sample_times(float(every))
        self._next_sample = next(self._sample_times)
        self._pacer = None if pace is None else Pacer(float(pace))
        # How the run ended, as its log will say. None while it can still take calls.
        self._outcome: str | None = None
        self._run: Run[T] | None = None
        self._context = copy_context()
        self._loop = kernel.VirtualLoop(
            seed=None if seed is None else self._seed,
            shuffle=shuffle,
            livelock_limit=livelock_limit,
        )
        header = {"model": name_of(model), "seed": self._seed, "params": params}
        header |= {"until": self._until, "warmup": float(warmup), "shuffle": bool(shuffle)}
        with self._loop.loan.waived(), self._loop as clock:
            self._clock = clock
            self._readings = kernel.part(clock, Readings)
            self._readings.warmup, self._readings.every = float(warmup), self._every
            self._log = None if log is None or log is False else RunLog(clock, log, header)
            try:
                self._main = kernel.launch(clock, model(**params), None, name_of(model))
            except BaseException as error:
                self._close(error)
                raise
            self._ending = kernel.part(clock, Ending)
            self._ending.until = inf if until is None else float(until)
            if until is None:
                self._ending.task = self._main
        self._is_open = True
        OPEN[clock] = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._is_open and error is None:
            self.finish()
        elif self._is_open:
            with self._loop:
                self._close(error)

    def __del__(self) -> None:
        # Left to the collector, its tasks would run their `finally` blocks inside some other run.
        if self._is_open:
            with self._loop:
                self._close(None)

    def __repr__(self) -> str:
        return f"<Simulation of {self._main.get_name()} at t={self.now:.10g}>"

    @property
    def now(self) -> float:
        """The simulated time."""
        return self._clock.now

    @property
    def next_time(self) -> float:
        """The time of the next event. It is infinite if there is none, or the run has ended."""
        return self._clock.next_time() if self._clock.has_work() and not self.ended else inf

    @property
    def ended(self) -> bool:
        """Whether the run is over: it has come to its end, stopped, failed or finished."""
        is_at_until = self.now == self._until and self._clock.next_time() > self.now
        return self._outcome is not None or is_at_until

    @property
    def value(self) -> T:
        """What the model returned, or None until it has."""
        return self._main.value if self._run is None else self._run.value

    @property
    def metrics(self) -> dict[str, float]:
        """The metrics so far."""
        if self._run is not None:
            return self._run.metrics
        with self._inside("give its metrics"):
            return self._readings.metrics()

    def advance(self, time: float | None = None) -> None:
        """Run to a time, its events included, whether or not the model returns on the way.

        Args:
            time: The time to reach. With None, it goes to the end, as `run` does.

        Raises:
            ValueError: The time is in the past, or after `until`.
            RuntimeError: The simulation has ended.
        """
        end = self._until if time is None else self._checked_time(time)
        with self._inside("advance", even_if_ended=False):
            if end is not None:
                self._ending.is_steered |= self._until is None
                self._drive(end, None)
                return
            stop = self._drive(inf, self._main)
            if self._main.done():
                self._outcome = "returned"
            elif stop is Stop.IDLE:
                error = Deadlock(self.now, kernel.blocked_tasks(self._clock))
                self._close(error)
                raise error

    @overload
    def call(self, fn: Callable[P, Awaitable[R]], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    @overload
    def call(self, fn: Callable[P, R], /, *args: P.args, **keywords: P.kwargs) -> R: ...
    def call(self, fn: Any, /, *args: Any, **keywords: Any) -> Any:
        """Call `fn(*args, **keywords)` inside the run, at the present time, and return its result.

        What is already due runs before the call, and what the call wakes runs after it. If the
        result is awaitable, time advances until it is done. A task is awaitable, so to leave one
        running, start it in a function that returns nothing.

        An exception of `fn`, or a timeout or deadlock of what it awaits, reaches the caller and
        does not end the run.
        """
        if not callable(fn):
            raise TypeError(
                f"call() takes a function and its arguments, not {fn!r}: "
                "write call(store.put, item), not call(store.put(item))"
            )
        with self._inside("take a call", even_if_ended=False):
            self._drive(self.now, None)
            self._check_not_ended("take a call")
            self._ending.is_steered = True
            # An event, so that milestones and recordings look at what the call has changed.
            self._loop.call_soon(lambda: None)
            try:
                result = self._context.run(fn, *args, **keywords)
                return self._await(result) if isawaitable(result) else result
            finally:
                if self._outcome is None:
                    self._drive(self.now, None)

    def finish(self) -> Run[T]:
        """End the run at the present time, and return its `Run`. A second call returns the same."""
        if self._run is not None:
            return self._run
        with self._inside("be finished"):
            if self._outcome is None:
                self._drive(self.now, None)
            self._ending.is_steered |= not self.ended
            self._ending.is_over = True
            self._outcome = self._outcome or "until"
            try:
                results = self._results()
            except BaseException as error:
                self._close(error)
                raise
            log = self._close(None, results["gridlocks"])
        kernel.raise_failures(self._clock, run_is_over=True)
        self._run = self._run_class(log=log, **results)
        return self._run

    def _run_to_end(self) -> Run[T]:
        # Otherwise the garbage collector would walk the whole model between the two calls.
        with self._loop.collector, self._loop.loan, self:
            self.advance()
            return self.finish()

    def _checked_time(self, time: float) -> float:
        if time == inf:
            raise ValueError("advance() needs a finite time. To run to the end, give it none.")
        if finite(time, "the time of advance()") < self.now:
            raise ValueError(
                f"advance({time!r}) would go backwards from t={self.now:.10g}. It takes a time, "
                f"not a duration: to go on by that much, write advance(simulation.now + {time!r})."
            )
        if self._until is not None and time > self._until:
            raise ValueError(
                f"advance({time!r}) would go past until={self._until:.10g}. "
                "Advance no further than that, or make the simulation without until=."
            )
        return float(time)

    def _inside(self, action: str, even_if_ended: bool = True) -> kernel.VirtualLoop:
        if self._loop.is_running():
            raise RuntimeError(
                f"a simulation cannot {action} while it is advancing. From inside the model, "
                "use sim.sleep(), sim.stop() and the actors themselves."
            )
        if not (even_if_ended and self._is_open):
            self._check_not_ended(action)
        return self._loop

    def _check_not_ended(self, action: str) -> None:
        if self._outcome is not None:
            how = {"failed": "failed", "interrupted": "was interrupted", "stopped": "was stopped"}
            advice = " Test simulation.ended first." if self._is_open or self._run else ""
            raise RuntimeError(
                f"this simulation {how.get(self._outcome, 'ended')} at t={self.now:.10g}, so it "
                f"cannot {action}.{advice} To run again, make a new one."
            )

    def _await(self, awaitable: Awaitable[R]) -> R:
        task: Any = self._loop.create_task(
            outcome_of(awaitable), name="simulation.call()", context=self._context.copy()
        )
        self._ending.call = task
        stop = self._drive(inf if self._until is None else self._until, task)
        self._ending.call = None
        if task.done():
            value, error = task.result()
            if error is not None:
                raise error
            return value  # type: ignore[no-any-return]
        blocked = kernel.blocked_tasks(self._clock)
        task.cancel()
        if stop is Stop.IDLE:
            raise Deadlock(self.now, blocked)
        raise RuntimeError(
            f"the run ended at t={self.now:.10g}, before what call() waited for had happened. "
            "Give the wait a timeout, or the run a later end."
        )

    def _drive(self, end: float, goal: kernel.Task | None) -> Stop:
        """Advance to `end` or the goal, pausing for samples and the pace. An error ends the run."""
        clock = self._clock
        try:
            while True:
                pause = min(end, self._next_sample)
                if self._pacer is not None:
                    pause = min(pause, clock.next_time())
                    if min(end, clock.next_time()) < inf:
                        self._pacer.wait(clock.now, pause)
                stop = kernel.advance(clock, pause, goal, stop_if_idle=goal is not None)
                if stop is not Stop.TIME or pause == end:
                    break
                # Sample only as the instant is left, since a call could still change the values.
                self._sample_if_due()
            if self._log is not None:
                self._log.flush()
            if self._main.cancelled():
                raise RuntimeError(
                    "the model ended with CancelledError: it awaited a task that was cancelled, as "
                    "those of a stopped or crashed actor are. Catch asyncio.CancelledError around "
                    "that await, or write `await asyncio.wait([task])`."
                ).with_traceback(getattr(self._main.error, "__traceback__", None))
            if stop is Stop.IDLE and goal is self._main:
                # A failure that nobody retrieved is the likely cause.
                kernel.raise_failures(clock, run_is_over=True)
        except BaseException as error:
            self._close(error)
            raise
        if stop is Stop.HALTED:
            self._outcome = "stopped"
        return stop

    def _sample_if_due(self) -> None:
        if self._every is not None and self._next_sample == self.now:
            check_samples(self.now, self._every)
            self._readings.sample()
            self._next_sample = next(self._sample_times)

    def _results(self) -> dict[str, Any]:
        clock, readings = self._clock, self._readings
        self._sample_if_due()
        clock.run_checks()
        for finish_recording in readings.before_end:
            finish_recording()
        if self._outcome == "returned" and (unbegun := kernel.unbegun_tasks(clock)):
            kernel.warn(
                f"the model returned at t={self.now:.10g}, which ended the run before these began:"
                f"\n{kernel.listing(unbegun)}\n"
                "Await them, end the model with `await sim.idle()`, or pass until=."
            )
        metrics = readings.metrics()
        if self.now < readings.warmup:
            kernel.warn(
                f"the run ended at t={self.now:.10g}, before its warm-up of {readings.warmup:.10g},"
                " so nothing was measured. Lower warmup, or make the run longer."
            )
        if gridlocks := find_gridlocks(clock):
            count = "a gridlock" if len(gridlocks) == 1 else f"{len(gridlocks)} gridlocks"
            kernel.warn(
                f"the run ended with {count}, so its results leave out work that never finished. "
                f"Since t={gridlocks[0].since:.10g}:\n{kernel.listing(gridlocks[0].blocked)}\n"
                "Take holds in one order, leave room to pass, or give a wait a timeout."
            )
        # What the clean-up records goes to new series, which nobody reads.
        series, readings.series = readings.series, {}
        return {
            # Behaviours may hold the value too, and go on changing it as they clean up.
            "value": copy(self.value) if type(self.value) in (dict, list) else self.value,
            "now": self.now,
            "seed": self._seed,
            "metrics": metrics,
            "blocked": kernel.blocked_tasks(clock),
            "gridlocks": gridlocks,
            "messages": count_messages(clock),
            "_tables": kernel.part(clock, Tables).take(),
            "_shares": readings.shares,
            "_skewed": readings.skewed,
            "_series": series,
            "_every": self._every,
        }

    def _close(
        self, error: BaseException | None, gridlocks: list[Gridlock] | None = None
    ) -> Log | None:
        """From inside the loop, end the log and then the tasks."""
        self._is_open = False
        OPEN.pop(self._clock, None)
        if error is not None:
            self._outcome = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
        try:
            if self._log is None:
                return None
            return self._log.close(self._outcome or "until", error, gridlocks)
        finally:
            self._loop.shut_down()


async def outcome_of(awaitable: Awaitable[R]) -> tuple[R | None, Exception | None]:
    """The value and the error of `awaitable`. The error is the caller's, and fails no run."""
    try:
        return await awaitable, None
    except CancelledError:
        return None, RuntimeError(
            "what call() waited for was cancelled, as a stopped or crashed actor's tasks are"
        )
    except Exception as error:
        return None, error
