"""The one mechanism for a condition that is a function: when does it next come to hold?

The function is evaluated through a `Probe`, which notes what it reads. If that changes with time,
`curves.changes` finds the next time at which it holds. It is evaluated again at that time, and at
the end of each instant that changed something that it read.
"""

from __future__ import annotations

import linecache
import random
import sys
import traceback
from collections.abc import Callable, Collection
from fractions import Fraction
from inspect import iscoroutinefunction
from math import floor, inf, nextafter
from typing import Any

from actorsim.core.base import curves
from actorsim.core.base.checks import finite
from actorsim.core.base.curves import Moment, Unsolvable
from actorsim.core.query import selection
from actorsim.core.query.patterns import Query
from actorsim.core.sensing.probes import Probe
from actorsim.core.sensing.reach import Reach
from actorsim.core.sensing.readers import FEW, Reader
from actorsim.core.sensing.tracking import MAX_LAPS
from actorsim_clock import kernel

# How many steps of `curves.changes` to take at once. The rest would often be wasted by an event.
STEPS = 8
# After so many steps with nothing else to do, a wait is given up with an error.
MOST_STEPS = 1_000_000
NO_CHANGE = (inf, False)
# Rounding can blur the time at which a curve touches a value by this share of that time.
NEAR = 1e-7
# How the names of the standard library's files begin.
STANDARD = (random.__file__.removesuffix("random.py"), "<frozen ")


class Condition(Reader):
    """Subclasses give `test`, and `conclude` and `fail`, one of which ends the condition.

    `roots` are the user's functions that `test` calls. `label` names the condition in errors.
    """

    # Whether to track what it reads even if there are few conditions, and time plays no part.
    is_costly = False

    def __init__(
        self,
        clock: kernel.Clock,
        label: str,
        roots: list[Any],
        every: float | None,
        held: Collection[int] = (),
    ) -> None:
        Reader.__init__(self, clock)
        self.label, self.roots, self.every, self.held = label, roots, every, held
        self.probe = Probe(self)
        # With more sources than this, most are likely to be of no concern any more.
        self.most_sources = 0
        # The time of the next change that has been solved for, and the answer from then on.
        self.change = NO_CHANGE
        # A time to which the run must go on for it, infinite if it never holds; None if not known.
        self.known_change: float | None = None
        # How many steps `expects_change` has taken in vain since anything changed.
        self.vain_steps = 0
        self.is_sampled = False

    def test(self) -> bool:
        raise NotImplementedError

    def conclude(self) -> None:
        """Called when `test` is true."""
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        raise NotImplementedError

    def mark(self) -> None:
        self.run.marked[self] = self.known_change = None
        self.vain_steps = 0

    def at(self, moment: Moment) -> bool:
        clock, probe = self.clock, self.probe
        outer, clock.probe, probe.moment = clock.probe, probe, moment
        try:
            answer = self.test()
        except Exception as error:
            if moment.refusal is None or isinstance(error, Unsolvable):
                raise
        finally:
            clock.probe = outer
        if moment.refusal is not None:
            raise moment.refusal
        return answer

    def holds_now(self) -> bool:
        now = self.clock.now
        truth = self.at(Moment(now))
        if self.change is NO_CHANGE:
            return truth
        time, holds = self.change
        if holds is not truth and abs(time - now) <= NEAR * now:
            # Two sides may touch between two floats, so count a tie as equality.
            try:
                if time == now or self.at(Moment(now, now, True)) is truth:
                    return self.at(Moment(now, now))
            except Unsolvable:
                pass
        return truth

    def vet(self) -> bool:
        """`holds_now`, refusing any random draw. That is too slow to do often."""
        self.run.vetted.add(self.label)
        before, refused = global_draws(), kernel.refuse_draws(True)
        try:
            holds = self.holds_now()
        finally:
            kernel.refuse_draws(refused)
        if global_draws() != before:
            raise kernel.RefusedDrawError
        return bool(holds)

    def renew(self) -> None:
        """Forget what was read, and work out afresh what the functions can reach."""
        self.forget()
        self.is_outdated, self.most_sources = False, 0
        self.probe.reach = Reach(self, self.held)
        if not self.roots or not (self.is_costly or len(self.run.open) > FEW):
            self.poll()
        self.probe.reach.note_all(self.roots)

    def look(self) -> None:
        if self.is_outdated or (
            not self.is_polled
            and len(self.sources) + len(self.probe.reach.noted) > self.most_sources
        ):
            self.renew()
        probe = self.probe
        probe.is_changing = False
        try:
            holds = self.holds_now() if self.label in self.run.vetted else self.vet()
            if not holds and probe.is_changing:
                if not self.is_costly:
                    self.is_costly = self.is_outdated = True
                    return self.look()
                self.look_ahead(False)
            elif not holds:
                self.change, self.entry, self.is_sampled = NO_CHANGE, None, False
        except Exception as error:
            return self.fail(error)
        if holds:
            self.conclude()
        elif not self.most_sources:
            self.most_sources = 2 * (len(self.sources) + len(probe.reach.noted)) + 64

    def look_ahead(self, truth: bool) -> None:
        """Schedule the next change from `truth`, or an earlier time at which to look again."""
        now = self.clock.now
        if self.vain_steps >= MOST_STEPS:
            raise RuntimeError(
                f"{self.label} was given up at t={now:.10g}: it has not held in {MOST_STEPS:,} "
                "turns, laps or steps of a value, and nothing else is happening. If it can hold, "
                "write it without round, int, // and %. If it may not, give the wait a timeout=."
            )
        if self.is_polled and self.known_change == inf:
            # Nothing marks a polled condition when what it reads has changed.
            self.known_change = None
        self.change, self.is_sampled = NO_CHANGE, False
        refused = kernel.refuse_draws(True)
        try:
            due = self.search(truth)
        except Exception as error:
            due = self.when_failing(error)
        finally:
            kernel.refuse_draws(refused)
        if due < inf:
            self.run.schedule(self, max(due, nextafter(now, inf)))
        else:
            self.entry = None

    def search(self, truth: bool) -> float:
        last = self.clock.now
        # A polled condition is solved again at the next event.
        horizon = self.clock.next_time() * (1 + NEAR) if self.is_polled else inf
        step = self.next_step()
        for steps, (time, holds) in enumerate(curves.changes(self.at, last, truth), 1):
            if holds is not truth:
                self.change = (time, holds)
                return time
            if time - step > 10 * NEAR * time:
                return (max(last, step) + time) / 2
            # Well short of `time`, as a touch at the very start of a search is not found.
            if (last > horizon or steps >= STEPS) and time - last > 10 * NEAR * time:
                return last + (time - last) / 2
            if steps >= MAX_LAPS:
                return time
            last = time
        return inf

    def next_step(self) -> float:
        """When a layer that it has read next steps, which has it solved again."""
        step = inf
        for source in self.sources:
            if getattr(source.key, "has_timer", False):
                step = min(step, source.key.due)
        return step

    def when_failing(self, error: Exception) -> float:
        """When to look again, as the search met `error`. An error to come waits for its time."""
        now, moment = self.clock.now, self.probe.moment
        if moment.time > now:
            return moment.time
        if isinstance(error, kernel.RefusedDrawError):
            raise error
        if not isinstance(error, TypeError):
            time = curves.earliest(self.raises_at, now, min(moment.next, now + 1e-6 * (now + 1)))
            if time < inf:
                return time
        if self.every is None:
            raise self.refusal(error) from None
        self.is_sampled = True
        # In decimal, as the run's samples are.
        step = Fraction(repr(self.every))
        times = [float((floor(now / step) + more) * step) for more in range(3)]
        return min(time for time in times if time > now)

    def raises_at(self, time: float) -> bool:
        try:
            self.at(Moment(time))
        except Exception:
            return True
        return False

    def refusal(self, error: Exception) -> Exception:
        return Unsolvable(
            f"{self.label} cannot be solved for at t={self.clock.now:.10g}, as {reason_of(error)}"
            f"{culprit_of(error)}. Write it with arithmetic, comparisons, abs, min, max, ** 0.5 "
            "and sim.distance, or give every=, a step at which to look."
        )

    def at_end(self) -> None:
        if self.is_sampled and not self.is_awaited:
            self.look()

    def is_stuck(self) -> bool:
        """Whether it is known never to hold if nobody does anything. This makes no search."""
        if self.next_step() < inf:
            return False
        return self.entry is None or (self.known_change == inf and self.change is NO_CHANGE)

    def expects_change(self) -> bool:
        """Whether it may come to hold if nobody does anything."""
        if self.entry is None or self.is_sampled or self.change is not NO_CHANGE:
            return self.entry is not None
        if self.next_step() < inf:
            return True
        if self.known_change is None or self.known_change < self.clock.now:
            try:
                self.known_change = self.search_far()
            except Exception:
                # The run goes on to the time of the error.
                self.known_change = self.probe.moment.time
        return self.known_change < inf

    def search_far(self) -> float:
        """When it will hold, or else how far a long search came. Infinite only if it never will."""
        for steps, (time, holds) in enumerate(curves.changes(self.at, self.clock.now, False), 1):
            if holds:
                return time
            if steps >= MAX_LAPS:
                self.vain_steps += steps
                return time
        return inf


class Forecast(Condition):
    """A condition whose owner calls `update` after each change, and is told of those by time."""

    def __init__(self, test: Callable[[], object], on_change: Callable[[], object]) -> None:
        super().__init__(kernel.running("a forecast"), "a forecast", [], None)
        self.function, self.on_change = test, on_change
        # It follows nothing, and is not looked at.
        self.is_polled = True

    def test(self) -> bool:
        return bool(self.function())

    def look(self) -> None:
        pass

    def on_time(self) -> None:
        self.on_change()

    def update(self) -> bool:
        """Whether it holds now. Raises `Unsolvable` if its next change cannot be found."""
        holds = self.holds_now()
        self.look_ahead(holds)
        return holds


def global_draws() -> tuple[Any, Any]:
    """What changes with a draw from `random` or `numpy.random`."""
    numpy = sys.modules.get("numpy.random")
    return random.getstate(), numpy and numpy.get_state(legacy=False)["state"].get("pos")


def reason_of(error: Exception) -> str:
    return str(error) if isinstance(error, Unsolvable) else "it needs a changing value as a float"


def culprit_of(error: Exception) -> str:
    """The expression of the user's in which `error` arose, as a clause."""
    clause = ""
    places = traceback.extract_tb(error.__traceback__)
    for (frame, _), place in zip(traceback.walk_tb(error.__traceback__), places, strict=True):
        module = str(frame.f_globals.get("__name__"))
        is_library = "site-packages" in place.filename or place.filename.startswith(STANDARD)
        if module.startswith("actorsim") or (clause and is_library):
            continue
        line = linecache.getline(place.filename, place.lineno or 0).encode()
        end = place.end_colno if place.end_lineno == place.lineno else None
        text = line[place.colno : end].decode(errors="replace").strip()
        clause = f", in `{text}`" if text else f", among {', '.join(frame.f_code.co_names)}"
    return clause


def function_of(given: Any, caller: str) -> Callable[[], object]:
    """A condition as a function of no arguments. A pattern holds while it has a match."""
    if isinstance(given, Query):
        return lambda: selection.exists(given._kind, given._terms)
    if callable(given) and not (isinstance(given, type) or iscoroutinefunction(given)):
        return given  # type: ignore[no-any-return]
    raise TypeError(
        f"{caller} takes a pattern, such as Drone.where(it.fuel < 50), or a function that is not "
        f"async, such as lambda: a.fuel < b.fuel, not {given!r}"
    )


def checked_step(every: float | None) -> float | None:
    if every is not None and finite(every, "every") <= 0:
        raise ValueError(f"every= is a step at which to look, so must be above zero, not {every!r}")
    return None if every is None else float(every)
