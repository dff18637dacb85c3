"""`rare`: the chance of a rare event, by fixed multilevel splitting on forks.

The futures form a tree, which is walked depth first, so only one of them runs at a time. Each has
a weight, and the estimate is the total weight of those that reach the last level.
"""

from __future__ import annotations

import asyncio
import ctypes
import mmap
import random
import signal
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from inspect import iscoroutinefunction
from itertools import pairwise
from math import inf, isfinite, isnan, nan, prod
from numbers import Real
from typing import Any, NoReturn, SupportsFloat

from actorsim.core import UNFAIR_TO_OMIT, BadMeasure, Ending, Milestone, Readings, progress_bar
from actorsim.foresight import answers
from actorsim.foresight.futures import FUTURES, Fork, prepare_to_fork
from actorsim.foresight.heap import Heap
from actorsim.foresight.processes import Child, fan_out
from actorsim.foresight.question import MAX_SECONDS, check_fork, count_of, is_worker, seconds_of
from actorsim_clock import Deadlock, kernel

MAX_FUTURES = 5_000
# After a tenth of `max_futures`, a tree that has settled less weight than this is given up.
HOPELESS = 0.01


def rare(
    name: str,
    score: Callable[[], SupportsFloat],
    levels: Iterable[float],
    copies: int | Iterable[int] = 8,
    *,
    every: float | None = None,
    max_futures: int = MAX_FUTURES,
    max_seconds: float = MAX_SECONDS,
) -> None:
    """Measure "<name>.probability": the chance that a score reaches the last of some levels.

    The method is multilevel splitting. When the score first reaches an earlier level, several
    futures go on to the end of the run with fresh luck, and share the weight. The estimate is the
    weight that reaches the last level. It is unbiased but mostly 0, so repeat it with
    `experiment`. The real run and its log are unchanged.

    Aim for about one of each level's copies to reach the next. With fewer, most runs give 0, and
    with more, the futures multiply. A draw that was already made is shared by every copy, so draw
    whatever decides the event step by step. Each future costs a fork and the rest of the run, so
    splitting pays for small chances and short runs.

    The experiment's interval is Clopper and Pearson's, generalised to weights: it supposes one
    more run, of 0 for the low end and above any seen for the high end. If no future reached the
    last level, the high end is that of plain replications.

    The futures are isolated as those of `foresee` are, and need `os.fork`. In them `foreseeing()`
    is true, and `choose` and `foresee` are refused. An exception in one fails the run and ends an
    experiment, since an estimate without the runs that split would be too low.

    The metric is NaN until the run ends, which it must do by itself. A `Simulation` that takes a
    `call`, is finished early, or is advanced to a time with no `until`, is refused.

    Args:
        name: The start of the metric's name.
        score: Gives a number that rises as the event becomes more likely. It counts from this call
            on, whatever the warm-up. The last level is seen between events too, as a condition
            is, and the others after each instant with events.
        levels: Rising numbers. For something that falls, negate the score and the levels.
        copies: The futures at each level, or a list with a number for each level but the last.
        every: A step at which to look, for a score that changes with time and cannot be solved for.
        max_futures: The most futures for one run. It gives up after a tenth of these, if they have
            settled less than 1% of the weight.
        max_seconds: The real time that one future may take, not counting its own futures.

    Raises:
        ValueError: The levels do not rise. A run that needs too many futures also ends with this.
    """
    clock = kernel.running("rare()")
    check_fork("rare")
    if not callable(score) or iscoroutinefunction(score):
        raise TypeError(
            f"rare() takes a function that gives a number, such as lambda: desk.waiting, not "
            f"{score!r}"
        )
    steps = checked_levels(levels)
    counts = list(copies) if isinstance(copies, Iterable) else [copies] * (len(steps) - 1)
    if len(counts) != len(steps) - 1:
        raise BadMeasure(
            f"copies needs a number for each level but the last, which makes {len(steps) - 1}, and "
            f"not {len(counts)}. Or give one number for all."
        )
    counts = [count_of(count, "copies") for count in counts]
    limits = count_of(max_futures, "max_futures"), seconds_of(max_seconds)
    # A rehearsal and a future report no metrics.
    if clock.parent is None and not FUTURES:
        Splitting(clock, name, score, steps, counts, every, *limits)


def checked_levels(given: Any) -> list[float]:
    levels = list(given) if isinstance(given, Iterable) else []
    if not levels or not all(isinstance(each, Real) and isfinite(each) for each in levels):
        raise BadMeasure(f"levels takes a list of numbers, such as [3, 6, 9], not {given!r}")
    for low, high in pairwise(levels):
        if high <= low:
            raise BadMeasure(
                f"levels must rise, and {high} follows {low}. For something that falls, negate the "
                "score and the levels: lambda: -stock, with levels=[-20, -10, 0]."
            )
    return levels


class Totals(ctypes.Structure):
    """In memory that all the futures of a run share: their number, and two sums of weights."""

    _fields_ = (
        ("futures", ctypes.c_int64),
        ("settled", ctypes.c_double),
        ("reached", ctypes.c_double),
    )


class Splitting:
    """One `rare` measure. Each future has its own `passed` and `weight`."""

    def __init__(
        self,
        clock: kernel.Clock,
        name: str,
        score: Callable[[], Any],
        levels: list[float],
        copies: list[int],
        every: float | None,
        max_futures: int,
        max_seconds: float,
    ) -> None:
        self.clock, self.name, self.score = clock, name, score
        self.levels, self.copies = levels, copies
        self.max_futures, self.max_seconds = max_futures, max_seconds
        self.ending = kernel.part(clock, Ending)
        self.passed, self.weight = 0, 1.0
        self.totals = Totals.from_buffer(mmap.mmap(-1, ctypes.sizeof(Totals)))
        self.future: Branch | None = None
        self.inherited: list[ExitStack] = []
        self.metric = f"{name}.probability"
        self.check_ending()
        readings = kernel.part(clock, Readings)
        clock.check_after_instants(self.check)
        # A milestone also sees the score reach the last level between events. The other levels
        # need no such care, as splitting later than one might is still unbiased.
        self.goal = Milestone(name, lambda: self.score() >= levels[-1], every=every)
        readings.reporters[name] = self.metrics
        readings.skewed.append(self.metric)

    def metrics(self) -> dict[str, float]:
        if not self.ending.is_over:
            return {self.metric: nan}
        self.check_ending()
        self.check()
        return {self.metric: min(self.totals.reached, 1.0)}

    def check_ending(self) -> None:
        if self.ending.until is None or self.ending.is_steered:
            raise BadMeasure(
                f"rare({self.name!r}) needs a run that goes to its end by itself, as its futures "
                "cannot know what a test or a Simulation's caller will do. Use sim.run or "
                "sim.experiment, with until= for a set end."
            )

    def check(self) -> None:
        # Once the real run has split, its futures stand for it. Other futures do not split.
        if (FUTURES or self.passed) and self.future is None:
            return
        passed = bisect_right(self.levels, self.read())
        if passed == len(self.levels) or self.goal.time is not None:
            self.passed = len(self.levels)
            self.settle(has_reached=True)
        elif passed > self.passed and not self.ending.is_over:
            count, self.passed = prod(self.copies[self.passed : passed]), passed
            self.weight /= count
            try:
                self.split(count)
            except Exception as error:
                if not (FUTURES or isinstance(error, BadMeasure)):
                    kernel.add_note(error, UNFAIR_TO_OMIT)
                raise

    def read(self) -> float:
        try:
            value = self.score()
        except Exception as error:
            kernel.add_note(
                error, f"in the score of rare({self.name!r}) at t={self.clock.now:.10g}"
            )
            raise
        if not isinstance(value, SupportsFloat) or isnan(value):
            raise BadMeasure(f"the score of rare({self.name!r}) must be a number, not {value!r}")
        return float(value)

    def settle(self, has_reached: bool) -> None:
        """Count this path, which ends it if it is a future."""
        self.totals.settled += self.weight
        self.totals.reached += self.weight * has_reached
        if self.future is not None:
            self.future.child.leave(answers.pack_value(None, self.future.heap), has_failed=False)

    def split(self, count: int) -> None:
        """Run `count` futures from here. This returns in each of them too."""
        self.check_ending()
        clock, future, task = self.clock, self.future, asyncio.current_task()
        prepare_to_fork(clock, "rare", self.max_seconds)
        heap = Heap(None if future is None else future.heap)
        # A fork reseeds the `random` module, and the progress bar's import draws from it.
        state = random.getstate()
        with ExitStack() as stack:
            stack.callback(random.setstate, state)
            if future is not None:
                # Speed trick: a future carries on as the last of its own copies.
                count -= 1
                future.pause(stack)
            show = self.progress(stack) if future is None and not is_worker() else None
            for copy in range(count):
                self.count_future()
                random.setstate(state)
                outcome = fan_out(1, 1, self.max_seconds, show)
                if isinstance(outcome, Child):
                    # The clean-up belongs to the parent, and must not run even when collected.
                    self.inherited.append(stack.pop_all())
                    random.setstate(state)
                    self.future = future or Branch(self, outcome, heap)
                    seed = f"{clock.seed}/rare/{self.name}/{self.passed}/{copy}"
                    self.future.begin(outcome, heap, task, seed)
                    return
                try:
                    answers.unpack(outcome[0], heap, self.max_seconds)
                except Exception as error:
                    if future is None and not isinstance(error, BadMeasure):
                        note = f"in a future of rare({self.name!r}) from t={clock.now:.10g}"
                        kernel.add_note(error, note)
                    raise

    def count_future(self) -> None:
        totals, most = self.totals, self.max_futures
        totals.futures += 1
        is_hopeless = totals.futures > most / 10 and totals.settled < HOPELESS
        if totals.futures > most or is_hopeless:
            raise BadMeasure(
                f"the futures of rare({self.name!r}) multiply past max_futures={most:,}: the first "
                f"{totals.futures - 1:,} have settled {totals.settled:.2g} of a weight of 1. "
                "Use fewer copies, or levels further apart, so that about one of each level's "
                "copies reaches the next. Or raise max_futures=."
            )

    def progress(self, stack: ExitStack) -> Callable[[], None]:
        """A function that shows the settled weight. Its first call opens the bar."""
        bars: list[Callable[[int, int], None]] = []

        def show() -> None:
            if not bars:
                bars.append(stack.enter_context(progress_bar(f"of the weight of {self.metric}")))
            bars[0](int(100 * self.totals.settled), 100)

        return show


class Branch(Fork):
    """A future of `rare`, which goes on to where the real run would end."""

    def __init__(self, splitting: Splitting, child: Child, heap: Heap) -> None:
        super().__init__(splitting.clock, child, heap)
        self.splitting = splitting

    def begin(self, child: Child, heap: Heap, task: object, seed: str) -> None:
        self.child, self.heap, self.guard.allows_fork = child, heap, False
        try:
            self.isolate(task, seed)
        except BaseException as error:
            self.fail(error)

    def pause(self, stack: ExitStack) -> None:
        """Until `stack` closes, it may fork, and its own time limit stands still."""
        left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        stack.callback(signal.setitimer, signal.ITIMER_REAL, left)
        self.guard.allows_fork = True
        stack.callback(setattr, self.guard, "allows_fork", False)

    def drive(self, escaped: BaseException | None) -> NoReturn:
        clock, ending = self.clock, self.splitting.ending
        try:
            if escaped is not None:
                raise escaped
            stop = kernel.advance(clock, inf if ending.until is None else ending.until, ending.task)
            kernel.raise_failures(clock, run_is_over=True)
            if stop is kernel.Stop.IDLE:
                raise Deadlock(clock.now, kernel.blocked_tasks(clock))
            ending.is_over = True
            clock.run_checks()
            self.splitting.check()
            self.splitting.settle(has_reached=False)
        except BaseException as error:
            self.fail(error)
        raise AssertionError("a future leaves as it settles")
