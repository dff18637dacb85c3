"""Running a behaviour on a clone, in a child loop."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, TypeVar

from actorsim.core.actors.state import ActorState
from actorsim.core.bus.network import Network
from actorsim.core.bus.sending import Sent
from actorsim.core.log import records
from actorsim.core.log.reading import Log
from actorsim.core.log.recorder import Recorder
from actorsim.core.varying import Varying
from actorsim.core.world import Cast, part
from actorsim_clock.core import Clock
from actorsim_clock.ending import raise_failures
from actorsim_clock.errors import Blocked, EndlessRehearsal, listing
from actorsim_clock.reports import blocked_tasks
from actorsim_clock.sleeping import duration

A = TypeVar("A", covariant=True)
T = TypeVar("T", covariant=True)

MAX_STEPS = 100_000
MAX_DEPTH = 50


class Rehearsal(Generic[A, T]):
    """What a behaviour would do.

    `actor` is the clone as it ended. If the `outcome` is "blocked", `blocked` says on what, and
    `now` and `elapsed` are infinite, so that a plan that cannot finish never looks fast.
    """

    actor: A
    outcome: Literal["done", "horizon", "blocked"]
    now: float
    elapsed: float
    blocked: list[Blocked]
    sent: list[Sent]
    log: Log
    _value: T

    @property
    def value(self) -> T:
        """What the behaviour returned. It raises unless the outcome is "done"."""
        if self.outcome == "done":
            return self._value
        why = f"was blocked:\n{listing(self.blocked)}" if self.blocked else "reached its horizon."
        raise RuntimeError(f"the rehearsal has no value, as it {why}\nCheck .outcome first.")

    def __repr__(self) -> str:
        return f"<Rehearsal of {self.actor!r}: {self.outcome} after {self.elapsed:.10g}>"


def rehearse(
    real: ActorState,
    fn: Callable[..., Any],
    args: tuple[Any, ...],
    knowledge: Mapping[Any, Any] | None,
    horizon: float | None,
    seed: int | None,
    max_steps: int | None,
) -> Rehearsal[Any, Any]:
    parent = real.clock
    end = math.inf if horizon is None else parent.now + duration(horizon, "horizon")
    if max_steps is not None and not (isinstance(max_steps, int) and max_steps > 0):
        raise ValueError(f"max_steps must be a whole number above zero, not {max_steps!r}")
    if not isinstance(seed, int | None):
        raise TypeError(f"seed must be a whole number, not {seed!r}")
    check_depth(parent)
    loop = parent.loop.child(f"{real.name}/{parent.now!r}/{seed}", max_steps or MAX_STEPS)
    try:
        with loop as clock:
            try:
                task = begin(clock, real, fn, args, knowledge)
                clock.advance(end)
                raise_failures(clock, run_is_over=False)
                rehearsal = conclude(clock, real, task, end)
            finally:
                clock.observer = None
                loop.wind_down()
        raise_failures(clock, run_is_over=True)
    except Exception as error:
        behaviour = getattr(fn, "__name__", "a behaviour")
        note = f"while {real.name} rehearsed {behaviour} from t={parent.now:.10g}"
        if note not in getattr(error, "__notes__", ()):
            error.add_note(note)
        raise
    if parent.observer is not None:
        report(parent, real.name, task.get_name(), rehearsal, clock.now)
    return rehearsal


def check_depth(clock: Clock | None) -> None:
    for _ in range(MAX_DEPTH):
        assert clock is not None
        clock = clock.parent
        if clock is None:
            return
    raise EndlessRehearsal(
        f"rehearsals are nested more than {MAX_DEPTH} deep. A behaviour that rehearses itself "
        "needs a way out: pass it a depth, or test sim.rehearsing()."
    )


def begin(clock: Clock, real: ActorState, fn: Any, args: tuple[Any, ...], knowledge: Any) -> Any:
    part(clock, Cast).actor = real.actor
    clock.observer = Recorder(clock, {"rehearsal": real.name}, None)
    clone: ActorState = real.seen()
    clone.own_all()
    clone.rates = None
    for name, value in list(clone.values.items()):
        if isinstance(value, Varying):
            clone.change(name, value.at(clock.now))
    copy = clock.copies.of_value
    if knowledge is not None:
        real.actor.knowledge.update(copy(dict(knowledge), "the knowledge given to rehearse()"))
    copied = [copy(arg, f"argument {n} of rehearse()") for n, arg in enumerate(args, 1)]
    task = real.actor.start(copy(fn, "the behaviour") if callable(fn) else fn, *copied)
    task.watcher = lambda _: setattr(clock, "halted", True)
    return task


def conclude(clock: Clock, real: ActorState, task: Any, end: float) -> Rehearsal[Any, Any]:
    rehearsal: Rehearsal[Any, Any] = Rehearsal()
    rehearsal.blocked = []
    if task.done() and not task.cancelled():
        rehearsal.outcome, rehearsal._value = "done", task.result()
    elif clock.halted:
        why = "nothing: it was cancelled" if task.done() else "nothing: sim.stop() was called"
        rehearsal.outcome = "blocked"
        rehearsal.blocked = [Blocked(task.get_name(), real.name, why, clock.now, None)]
    else:
        if not clock.has_work():
            rehearsal.blocked = blocked_tasks(clock)
        rehearsal.outcome = "blocked" if rehearsal.blocked else "horizon"
        if end < math.inf:
            clock.now = end
    rehearsal.now = math.inf if rehearsal.blocked else clock.now
    rehearsal.elapsed = rehearsal.now - real.clock.now
    rehearsal.actor = clock.copies.freeze(real.actor)
    rehearsal.sent = list(part(clock, Network).sent)
    rehearsal.log = Log(bytes(clock.observer.buffer))
    return rehearsal


def report(
    parent: Clock, name: str, behaviour: str, rehearsal: Rehearsal[Any, Any], ended: float
) -> None:
    motion = [
        {key: record[key] for key in ("t", "position", "velocity", "path") if key in record}
        for record in rehearsal.log.where(actor=name, event="motion")
    ]
    parent.observer.aside(records.Rehearsed, name, (behaviour, rehearsal.outcome, ended, motion))
