"""Advancing a clock, and saying why it stopped. Runs, rehearsals and tests all come here."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from math import inf

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import add_note, listing

# In a fork, who drives a clock in place of the caller of `advance`. See loop/branching.py.
SUCCESSORS: dict[Clock, Callable[[BaseException | None], object]] = {}


class Stop(Enum):
    GOAL = auto()
    """The task that was the goal has ended."""
    TIME = auto()
    """The time asked for has come, and its events have happened."""
    IDLE = auto()
    """Nothing is scheduled."""
    HALTED = auto()
    """`stop()` was called, or something failed."""


def advance(
    clock: Clock, until: float = inf, goal: Task | None = None, stop_if_idle: bool = False
) -> Stop:
    """Run to the time `until`, or to the step in which `goal` ends, and raise any failure.

    If nothing is left to do, time moves on to a finite `until` anyway, unless `stop_if_idle`.
    """
    stop = advance_without_raising(clock, until, goal, stop_if_idle)
    raise_failures(clock, run_is_over=False)
    return stop


def advance_without_raising(
    clock: Clock, until: float = inf, goal: Task | None = None, stop_if_idle: bool = False
) -> Stop:
    if goal is not None:
        clock.halted |= goal.done()
        goal.watcher = clock.halt
    try:
        clock.fire_until(until, stop_if_idle or until == inf)
    except BaseException as error:
        hand_over(clock, goal, error)
        raise
    else:
        hand_over(clock, goal, None)
    finally:
        halted, stop_was_called = clock.halted, clock.stop_was_called
        clock.halted = clock.stop_was_called = False
        if goal is not None:
            goal.watcher = None
    clock.report_failures()
    if halted:
        return (
            Stop.GOAL if goal is not None and goal.done() and not stop_was_called else Stop.HALTED
        )
    if until == inf or (stop_if_idle and not clock.has_work()):
        return Stop.IDLE
    clock.skip_to(until)
    return Stop.TIME


def hand_over(clock: Clock, goal: Task | None, error: BaseException | None) -> None:
    """If the clock has a successor, this never returns."""
    if successor := SUCCESSORS.pop(clock, None):
        clock.halted = clock.stop_was_called or bool(clock.failures.errors)
        if goal is not None:
            goal.watcher = None
        successor(error)


def raise_failures(clock: Clock, run_is_over: bool) -> None:
    """Raise the first failure that nobody dealt with, with the others in its notes."""
    clock.report_failures()
    errors = clock.failures.errors
    if run_is_over:
        errors += clock.failures.take_unretrieved() + clock.loop.unretrieved_errors()
    if not errors:
        return
    first, *others = {id(error): error for error in errors}.values()
    errors.clear()
    clock.halted = False
    note_origin(first)
    if others:
        also = [f"{error!r} {getattr(error, 'actorsim_origin', '')}" for error in others]
        add_note(first, f"These failed too:\n{listing(also)}")
    raise first


def note_origin(error: BaseException) -> None:
    """Add the note that says in which task, and when, `error` first ended a task."""
    origin = getattr(error, "actorsim_origin", None)
    if origin is not None and origin not in getattr(error, "__notes__", ()):
        add_note(error, origin)
