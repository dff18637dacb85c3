"""The futures of one question: how each begins, is driven and ends, and what the real run gets."""

from __future__ import annotations

import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from contextvars import copy_context
from inspect import isawaitable
from typing import Any, NoReturn

from actorsim.core import BadMeasure, Ending, end_warmup, plain, reseed_all
from actorsim.foresight import answers, files
from actorsim.foresight.costs import as_cost
from actorsim.foresight.guard import Guard
from actorsim.foresight.heap import Heap
from actorsim.foresight.processes import Child, fan_out
from actorsim.foresight.question import Question
from actorsim_clock import Deadlock, kernel

# In a fork, the future that it runs. In the real run, empty.
FUTURES: list[Fork] = []


def foreseeing() -> bool:
    """Return whether the caller runs inside a future of `foresee`, `choose` or `rare`."""
    return bool(FUTURES)


def is_looking_ahead(caller: str) -> bool:
    """Whether `caller` is inside a future of `foresee` or `choose`, where it has a set answer."""
    if FUTURES and not isinstance(FUTURES[0], Future):
        FUTURES[0].fail(
            BadMeasure(
                f"{caller}() cannot look ahead inside a future of rare(), which would then follow "
                "another model than the run does. Decide by a plain rule, or by actor.rehearse()."
            )
        )
    return bool(FUTURES)


def prepare_to_fork(clock: kernel.Clock, caller: str, max_seconds: float) -> None:
    if not kernel.finish_threads(clock, max_seconds):
        raise RuntimeError(
            f"{caller}() cannot copy the work that this run has in another thread: a job of "
            "anyio's, or one that reads the run's objects or waits for the run. Start such work "
            "with asyncio.to_thread(), pass it plain values, and have it return its results."
        )
    # The first call of this function writes a file by name, which a future may not.
    tempfile.gettempdir()


class CallCounter(kernel.State):
    """Seeds each call by its time, so that an extra call does not change later calls' draws."""

    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        self.time = clock.now
        self.counts: Counter[str] = Counter()

    def next_seed(self, caller: str) -> str:
        if self.time != self.clock.now:
            self.time = self.clock.now
            self.counts.clear()
        self.counts[caller] += 1
        return f"{self.clock.seed}/{caller}/{self.time!r}/{self.counts[caller]}"


class MeasureIsAsync(Exception):
    """A measure that looked plain gave something to await, as `store.get` or a lambda may."""


def explore(question: Question, options: Sequence[object] | None) -> list[list[Any]] | int:
    """In the real run, a row of values for each option. In a future, the position of its option."""
    prepare_to_fork(question.clock, question.caller, question.max_seconds)
    seed = kernel.part(question.clock, CallCounter).next_seed(question.caller)
    # Only calling a measure shows whether it gives an awaitable, and only a future may call it.
    with suppress(MeasureIsAsync):
        return run_futures(question, options, seed)
    question.is_async = True
    return run_futures(question, options, seed)


def run_futures(
    question: Question, options: Sequence[object] | None, seed: str
) -> list[list[Any]] | int:
    clock, samples = question.clock, question.samples
    heap = Heap()
    # A fork reseeds the `random` module from the operating system.
    state = random.getstate()
    count = samples * (1 if options is None else len(options))
    width = 1 if count == 1 else question.width()
    outcome = fan_out(count, width, question.max_seconds)
    if isinstance(outcome, Child):
        option, sample = divmod(outcome.number, samples)
        random.setstate(state)
        Future(question, outcome, heap).begin(None if question.clairvoyant else f"{seed}/{sample}")
        return option
    values = []
    for number, answer in enumerate(outcome):
        try:
            values.append(answers.unpack(answer, heap, question.max_seconds))
        except Exception as error:
            option, sample = divmod(number, samples)
            note = f"in future {sample + 1} of {question.caller}() from t={clock.now:.10g}"
            if options is None:
                hint = "There the caller carries on, with [] as the result: see sim.foreseeing()."
                error.add_note(f"{note}. {hint}")
            else:
                error.add_note(f"{note}, with the option {plain(options[option])}")
            raise
    return [values[start : start + samples] for start in range(0, count, samples)]


class Fork:
    """One future, inside its process. However it ends, it answers its parent and exits."""

    def __init__(self, clock: kernel.Clock, child: Child, heap: Heap) -> None:
        self.clock = clock
        self.child = child
        self.heap = heap
        self.guard = Guard(self.fail)

    def isolate(self, task: object, seed: str | None) -> None:
        """Cut the fork off from its parent, and have the clock call `drive` after this step."""
        self.clock.loop.awaited = None
        files.seal(self.child.pipe, self.heap.databases)
        # A future's own forks have its guard already.
        if not FUTURES:
            FUTURES.append(self)
            self.guard.install()
        kernel.branch(self.clock, task, self.drive, seed)
        if seed is not None:
            reseed_all(self.heap.generators, seed)

    def drive(self, escaped: BaseException | None) -> NoReturn:
        raise NotImplementedError

    def fail(self, error: BaseException) -> NoReturn:
        packed = b""
        try:
            packed = answers.pack_error(error, self.heap)
        finally:
            self.child.leave(packed, has_failed=True)


class Future(Fork):
    """A future of `foresee` or `choose`."""

    def __init__(self, question: Question, child: Child, heap: Heap) -> None:
        super().__init__(question.clock, child, heap)
        self.question = question
        self.end = question.clock.now + question.horizon
        self.context = copy_context()
        ending = kernel.part(question.clock, Ending)
        # The model's task, unless `until` outlasts it; or under pytest, the test's.
        main = ending.task or question.clock.loop.awaited
        self.main = main if isinstance(main, kernel.Task) and not main.done() else None
        self.can_deadlock = self.main is not None and ending.task is not None
        # Any other `Simulation.call` is ignored: how a run is driven must not change a choice.
        self.call = ending.call if ending.call is question.task else None
        # A what-if must come before the caller's next step, and a cost must see the option taken.
        self.measures_first = question.caller == "foresee"

    def begin(self, seed: str | None) -> None:
        clock = self.clock
        try:
            self.isolate(self.question.task, seed)
            if self.question.caller == "choose":
                # A cost that reads a tally would otherwise be the same for every option.
                end_warmup(clock)
            if self.question.is_async and self.measures_first:
                kernel.start_measure(clock, self.await_measure())
        except BaseException as error:
            self.fail(error)

    def drive(self, escaped: BaseException | None) -> NoReturn:
        question, clock = self.question, self.question.clock
        if escaped is not None:
            self.fail(escaped)
        try:
            if question.is_async and not self.measures_first:
                self.context.run(kernel.start_measure, clock, self.await_measure())
            stop = self.advance()
            self.raise_error_of_call()
            if stop is not kernel.Stop.TIME or not clock.has_work():
                kernel.raise_failures(clock, run_is_over=True)
                if question.is_async:
                    # What stopped the run may be the very thing that the measure waits for.
                    kernel.advance(clock, clock.now)
                elif stop is kernel.Stop.IDLE and self.can_deadlock:
                    raise Deadlock(clock.now, kernel.blocked_tasks(clock))
            self.answer(None if question.is_async else self.measure())
        except BaseException as error:
            self.fail(error)

    def advance(self) -> kernel.Stop:
        """Run to the horizon, even with no events left, since rates and motion go on.

        An option is judged where the run would end, so the model's return ends a future of
        `choose`. One of `foresee` goes on, as the model may return just what it foresaw.
        """
        clock, main = self.question.clock, self.main
        if main is not None:
            if (stop := kernel.advance(clock, self.end, main)) is not kernel.Stop.GOAL:
                return stop
            self.raise_error_of_call()
            kernel.raise_failures(clock, run_is_over=True)
            main.result()
            if self.question.caller == "choose":
                return stop
            self.can_deadlock = False
        return kernel.advance(clock, self.end)

    def measure(self) -> object:
        value = self.context.run(self.question.measure)
        if isawaitable(value) and not isinstance(value, kernel.Handle):
            raise MeasureIsAsync
        return value

    async def await_measure(self) -> None:
        try:
            value = await self.question.measure()
            # A task that failed earlier in this instant would be reported only at its end.
            kernel.raise_failures(self.question.clock, run_is_over=False)
            self.raise_error_of_call()
            self.answer(value)
        except BaseException as error:
            self.fail(error)

    def answer(self, value: object) -> NoReturn:
        if self.question.caller == "choose":
            value = as_cost(value)
        self.child.leave(answers.pack_value(value, self.heap), has_failed=False)

    def raise_error_of_call(self) -> None:
        """Raise the caller's error as `Simulation.call` would, which never resumes in a fork."""
        if self.call is not None and self.call.done():
            _, error = self.call.result()
            if error is not None:
                raise error
