"""Running a behaviour on a clone, in a child loop."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial
from types import FunctionType
from typing import Any, Generic, Literal, TypeVar

from msgspec import UNSET
from msgspec.json import encode

from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState, Rehearser
from actorsim.core.base.varying import Varying
from actorsim.core.layers import stepping
from actorsim.core.log import records
from actorsim.core.log.reading import Log
from actorsim.core.log.recorder import Recorder
from actorsim.core.log.rehearsed import RecentRehearsals, script_text
from actorsim.core.log.values import plain, text
from actorsim.core.messaging.network import Network
from actorsim.core.messaging.sending import Sent
from actorsim.core.query.population import Population
from actorsim.core.resources.custom import fork_alarmed
from actorsim.core.space import attachment, motion
from actorsim_clock import Blocked, EndlessRehearsal, kernel

A = TypeVar("A", covariant=True)
T = TypeVar("T", covariant=True)

MAX_STEPS = 100_000
MAX_DEPTH = 50
MAX_LOGGED_BYTES = 1000


class Rehearsal(Generic[A, T]):
    """The result of `Actor.rehearse`: what a behaviour would do.

    Attributes:
        outcome: `"done"` if the behaviour returned, and `"horizon"` if the horizon came first. It
            is `"blocked"` if it waits for what nothing will bring, or was cancelled or stopped.
        actor: The clone as it ended, frozen in time. It equals the real actor. A store or another
            actor in its attributes is the real one, if the rehearsal never touched it.
        now: The time at which it ended, which is infinite if it is blocked.
        elapsed: How long it took. That is infinite if it is blocked, so that a plan that cannot
            finish never looks fast.
        blocked: A `Blocked` for each of its tasks, if it is blocked.
        sent: Each message that it would have sent, with its `message`, `sender`, `recipients` and
            `sent_at`.
        log: A `Log` of its own records.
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
        """What the behaviour returned. It raises `RuntimeError` unless the outcome is `"done"`.

        An actor, store, container or layer in it is the real one and shows its real state, so
        return `layer.values` and not the layer. An object of your own class is the real one if the
        rehearsal reached it by name and left it unchanged, and otherwise a copy.
        """
        if self.outcome == "done":
            return self._value
        why = (
            f"was blocked:\n{kernel.listing(self.blocked)}"
            if self.blocked
            else "reached its horizon."
        )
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
    end = math.inf if horizon is None else parent.now + kernel.duration(horizon, "horizon")
    if max_steps is not None and not (isinstance(max_steps, int) and max_steps > 0):
        raise ValueError(f"max_steps must be a whole number above zero, not {max_steps!r}")
    if seed is not None and not isinstance(seed, int):
        raise TypeError(f"seed must be a whole number, not {seed!r}")
    if parent.parent is not None:
        check_depth(parent)
    loop = parent.loop.child(f"{real.name}/{parent.now!r}/{seed}", max_steps or MAX_STEPS)
    try:
        with loop as clock:
            try:
                recorder = Recorder(clock, {"rehearsal": real.name}, None)
                clock.observe(recorder)
                task = begin(clock, real, fn, args, knowledge)
                rehearsal = conclude(clock, real, task, kernel.advance(clock, end, goal=task))
                rehearsal.log = Log(bytes(recorder.buffer))
                is_reported = rehearsal.blocked and parent.observer is not None
                blocked = blockage(clock, rehearsal) if is_reported else UNSET
                kernel.mention_cost(clock)
            finally:
                clock.observe(None)
                loop.shut_down()
        kernel.raise_failures(clock, run_is_over=True)
    except Exception as error:
        behaviour = getattr(fn, "__name__", "a behaviour")
        note = f"while {real.name} rehearsed {behaviour} from t={parent.now:.10g}"
        if note not in getattr(error, "__notes__", ()):
            kernel.add_note(error, note)
        raise
    if parent.observer is not None:
        report(real, task.get_name(), fn, args, knowledge, rehearsal, clock.now, blocked)
    return rehearsal


def check_depth(clock: kernel.Clock | None) -> None:
    for _ in range(MAX_DEPTH):
        assert clock is not None
        clock = clock.parent
        if clock is None:
            return
    raise EndlessRehearsal(
        f"rehearsals are nested more than {MAX_DEPTH} deep. A behaviour that rehearses itself "
        "needs a way out: pass it a depth, or test sim.rehearsing()."
    )


def begin(
    clock: kernel.Clock, real: ActorState, fn: Any, args: tuple[Any, ...], knowledge: Any
) -> kernel.Task:
    clock.part(Rehearser).actor = real.actor
    # A query or a letter can give the behaviour an actor of any class in the run.
    kernel.expect(clock, fn, kernel.part(real.clock, Population).memberships_by_class)
    clone: ActorState = real.for_read()
    if callable(fn) and type(fn) is not FunctionType:
        fn = kernel.copy_for(clock, fn, "the behaviour")
    clone.read_all()
    motion.keep_heading(clone)
    drop_rates(clone)
    attachment.set_free(clone)
    stepping.carry_on(real.clock, clock)
    fork_alarmed(real.clock)
    if knowledge is not None:
        given = kernel.copy_for(clock, dict(knowledge), "the knowledge given to rehearse()")
        real.actor.knowledge.update(given)
    copied = list(args)
    for place, arg in enumerate(args):
        if not kernel.is_atom(arg):
            copied[place] = kernel.copy_for(clock, arg, f"argument {place + 1} of rehearse()")
    task: kernel.Task = real.actor.start(fn, *copied)
    return task


def drop_rates(clone: ActorState) -> None:
    """The clone runs none of the real behaviours, so of its rates only the standing ones go on."""
    given, clone.rates, clone.imposed = clone.rates or {}, None, None
    for name, value in list(clone.values.items()):
        if type(value) in kernel.ATOMS and name not in given:
            continue
        field = clone.fields.get(name)
        if isinstance(field, LinearField) and field.rate:
            if name in given and given[name].blocks:
                field.assign(clone, clone.read(name))
        elif isinstance(value, Varying):
            clone.change(name, value.at(clone.clock.now))


def conclude(
    clock: kernel.Clock, real: ActorState, task: kernel.Task, stop: kernel.Stop
) -> Rehearsal[Any, Any]:
    rehearsal: Rehearsal[Any, Any] = Rehearsal()
    rehearsal.blocked = []
    if task.done() and not task.cancelled():
        rehearsal.outcome, rehearsal._value = "done", kernel.hand_back(clock, task.result())
    elif stop in (kernel.Stop.GOAL, kernel.Stop.HALTED):
        why = "nothing: it was cancelled" if task.done() else "nothing: sim.stop() was called"
        rehearsal.outcome = "blocked"
        rehearsal.blocked = [Blocked(task.get_name(), real.name, why, clock.now, None)]
    else:
        kernel.refuse_real_waits(clock)
        if not clock.has_work():
            rehearsal.blocked = kernel.blocked_tasks(clock)
        rehearsal.outcome = "blocked" if rehearsal.blocked else "horizon"
    rehearsal.now = math.inf if rehearsal.blocked else clock.now
    rehearsal.elapsed = rehearsal.now - real.clock.now
    rehearsal.actor = kernel.freeze(clock, real.actor)
    # Speed trick: a rehearsal that has sent nothing need not fork the network.
    network: Network = kernel.latest(kernel.part(real.clock, Network))
    rehearsal.sent = (
        kernel.hand_back(clock, list(network.sent or ())) if network.clock is clock else []
    )
    return rehearsal


def blockage(clock: kernel.Clock, rehearsal: Rehearsal[Any, Any]) -> dict[str, list[str]]:
    """What a blocked rehearsal waits for, and the actors that hold it or are in the way."""
    waits = [task.wait for task in clock.tasks.values() if task.wait is not None]
    owners = [holder.owner for wait in waits for holder in wait.held_by() or ()]
    return {
        "waiting_for": [plain(one.waiting_for) for one in rehearsal.blocked],
        "by": list(dict.fromkeys([plain(owner) for owner in owners if owner is not None])),
    }


def report(
    real: ActorState,
    behaviour: str,
    fn: Any,
    args: tuple[Any, ...],
    knowledge: Any,
    rehearsal: Rehearsal[Any, Any],
    ended: float,
    blocked: Any,
) -> None:
    motions = [
        {key: record[key] for key in ("t", "position", "velocity", "path") if key in record}
        for record in rehearsal.log.where(actor=real.name, event="motion")
    ]
    value = abridged(rehearsal.value) if rehearsal.outcome == "done" else UNSET
    attributes = {
        name: abridged(getattr(rehearsal.actor, name))
        for name, field in real.fields.items()
        if field.record and name != "position" and hasattr(rehearsal.actor, name)
    }
    log: Any = real.clock.observer
    number: Any = UNSET
    # A rehearsal always has a log, so one within another would pay for this in an unlogged run.
    if real.clock.parent is None:
        log.rehearsals = log.rehearsals or RecentRehearsals()
        number = log.rehearsals.add(real.name, real.clock.now, ended, fn, args, knowledge)
    found = (rehearsal.outcome, ended, motions, [abridged(arg) for arg in args], value, attributes)
    log.aside(
        records.Rehearsed, real.name, (behaviour, *found, blocked, number, *givens(fn, knowledge))
    )


def givens(fn: Any, knowledge: Any) -> tuple[Any, Any, Any]:
    """What tells options apart besides their arguments: keywords, knowledge and a script."""
    keywords = fn.keywords if isinstance(fn, partial) else {}
    script = script_text(fn)
    return (
        {text(name): abridged(value) for name, value in keywords.items()} or UNSET,
        abridged(dict(knowledge)) if knowledge else UNSET,
        UNSET if script is None else text(script[:MAX_LOGGED_BYTES]),
    )


def abridged(value: object) -> Any:
    """A model may pass its whole world to each of a million rehearsals."""
    data = plain(value)
    return data if len(encode(data)) <= MAX_LOGGED_BYTES else f"<{type(value).__name__}>"
