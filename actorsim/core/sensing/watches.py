"""Watches as users have them: a queue of entries and exits, and waits for any match or for none."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any, Generic, NamedTuple, Self, TypeVar

from msgspec import UNSET

from actorsim.core.actors.state import ActorState, state_of
from actorsim.core.base import waiting
from actorsim.core.log import records, values
from actorsim.core.query import expressions as ex
from actorsim.core.query import selection
from actorsim.core.query.expressions import Expression
from actorsim.core.query.patterns import Query, condition_of
from actorsim.core.query.terms import Area, IsA, Within
from actorsim.core.query.views import Cone, Visible
from actorsim.core.sensing import solving
from actorsim.core.sensing.readers import Reader
from actorsim.core.sensing.tracking import tracker_of
from actorsim.core.sensing.watchers import Watcher
from actorsim.core.space import motion, spaces
from actorsim.core.space.geometry import Place, Placed
from actorsim_clock import RehearsalLeak, kernel

A = TypeVar("A", covariant=True)

# With more unread changes than this, a watch warns that nobody seems to read it.
MANY_UNREAD = 10_000


class Change(NamedTuple, Generic[A]):
    """An actor's entry to a watched pattern, or its exit.

    Attributes:
        actor: The actor.
        entered: True if it came to match, and False if it ceased to.
        time: The time at which it did.
    """

    actor: A
    entered: bool
    time: float


class Subject(NamedTuple):
    """What is watched: the actors of a `kind`, or just `actor`, that meet a `condition`."""

    label: Any
    kind: Any
    condition: Expression
    actor: Any = None


def subject_of(pattern: Query, caller: str) -> Subject:
    subject = Subject(pattern, pattern._kind, condition_of(pattern))
    # The conditions in a complement are those of its own classes.
    kinds = [node.kind for node in subject.condition.walk() if isinstance(node, IsA)]
    check_subject(subject, tuple(dict.fromkeys(kinds)), caller)
    return subject


def check_subject(subject: Subject, kinds: tuple[Any, ...], caller: str) -> None:
    """Refuse a condition whose changes could not all be noticed, for actors of `kinds`."""
    clock = kernel.running(caller)
    for node in subject.condition.walk():
        if isinstance(node, ex.Function):
            raise TypeError(
                f"{caller} cannot tell when the function {node!r} changes its answer. Write the "
                "condition with sim.it, as in where(it.fuel < 10), or watch without it and test "
                "each change.actor."
            )
        if isinstance(node, Cone) and spaces.space_of(clock).curvature:
            raise TypeError(
                f"on the Earth, {caller} cannot solve for {node!r}, as a bearing changes at no "
                "steady rate. Watch it without angle=, and test each change.actor against the cone."
            )
        if isinstance(node, Area):
            node.circle(clock)
            if node.actor is not None:
                motion.own_position(state_of(node.actor))
    names = dict.fromkeys(ex.names_in(subject.condition))
    for kind in kinds:
        for name in names:
            if name not in kind._fields and hasattr(kind, name):
                raise solving.not_declared(kind, name)
    fields = {name: field for kind in kinds for name, field in kind._fields.items()}
    solving.check_solvable(subject.condition, fields, caller)
    if spaces.space_of(clock).curvature:
        solving.check_only_altitude(subject.condition, caller)


class LoggedWatcher(Watcher):
    """A watcher that writes its start, its entries and exits, and its end to the log."""

    def __init__(self, clock: kernel.Clock, subject: Subject) -> None:
        Watcher.__init__(self, clock, subject.kind, subject.condition, subject.actor)
        self.watched = subject
        self.failure: Exception | None = None
        self.owner: str | None = None
        # The number of the last `enter` or `exit` record, which is the cause of a wake-up.
        self.latest = -1

    def describe(self) -> str:
        return f"the watch of {self.watched.label}"

    def start(self, until: Any = UNSET, known: list[Any] | None = None) -> None:
        clock, cause = self.clock, self.clock.cause
        if clock.observer is not None:
            self.owner = getattr(kernel.acting(clock), "name", None)
        self.log_start(until)
        if self.unaimed() is not None:
            AimCheck(self)
        tracker_of(clock).open(self, known)
        clock.set_cause(cause)

    def log_start(self, until: Any) -> None:
        clock = self.clock
        if clock.observer is not None:
            areas = [area.description() for area in self.areas if type(area) is not Visible]
            # Walls may be many, so a rehearsal leaves them out.
            views = [area for area in self.areas if type(area) is Visible and clock.parent is None]
            sight = [view.logged(clock, clock.observer) for view in views]
            fields = (values.text(str(self.watched.label)), areas, until, sight or UNSET)
            self.record = clock.observer.add(records.Watch, self.owner, fields)
            clock.set_cause(self.record)

    def end(self, outcome: str) -> None:
        tracker_of(self.clock).close(self)
        self.log_end(outcome)

    def log_end(self, outcome: str) -> None:
        if self.clock.observer is not None and self.record >= 0:
            self.clock.observer.add(records.WatchEnd, self.owner, (self.record, outcome))
        self.record = -1

    def report(self, state: ActorState, entered: bool, reason: str) -> None:
        if self.clock.observer is not None:
            kind = records.Enter if entered else records.Exit
            self.latest = self.clock.observer.add(kind, state.name, (self.record, reason))

    def fail(self, error: Exception) -> None:
        self.failure = error
        self.end("failed")
        self.settle()

    def wake(self, wait: kernel.Wait) -> None:
        cause = self.clock.cause
        self.clock.set_cause(max(cause, self.latest))
        wait.wake()
        self.clock.set_cause(cause)

    def expects_change(self) -> bool:
        """Whether motion or a rate may yet bring a change, so that a wait is not blocked."""
        is_timed = self.circles or any(pair.entry for pair in self.pairs.values())
        return bool(self.pending or (is_timed and tracker_of(self.clock).is_needed()))


class AimCheck(Reader):
    """A cone may be watched just before its actor sets out, but only in that same instant."""

    def __init__(self, watcher: Watcher) -> None:
        super().__init__(watcher.clock)
        self.watcher = watcher

    def look(self) -> None:
        self.close()
        if self.watcher.is_open and (cone := self.watcher.unaimed()) is not None:
            tracker_of(self.clock).fail(self.watcher, cone.unaimed())
        else:
            self.watcher.settle()


class Queue(LoggedWatcher):
    """The state of a `Watch`."""

    def __init__(self, clock: kernel.Clock, subject: Subject) -> None:
        super().__init__(clock, subject)
        self.unread: list[tuple[float, int, int, Change[Any]]] = []
        self.reported = 0
        self.has_warned = False
        self.readers: dict[Get, None] = {}
        self.woken: dict[Get, None] = {}

    def claim(self) -> None:
        """It belongs to the actor that made it, and from then on to the last that read it."""
        kernel.disown(self.clock, self)
        if self.is_open:
            kernel.own(self.clock, self, kernel.acting(self.clock))

    def take_back(self) -> None:
        kernel.disown(self.clock, self)
        if self.is_open:
            tracker_of(self.clock).update()
            self.end("done")
            self.settle()

    def fork(self, clock: kernel.Clock) -> Queue:
        twin = Queue(clock, self.watched)
        twin.handle, twin.unread, twin.reported = self.handle, list(self.unread), self.reported
        twin.has_warned, twin.failure = self.has_warned, self.failure
        return twin

    def catch_up(self, original: Queue) -> None:
        """Start tracking in a rehearsal, from the matches that the real watch has reported."""
        if not original.is_open:
            return
        if self.clock.now > original.clock.now:
            raise RehearsalLeak(
                f"a rehearsal first used {self.describe()} after it had begun, so it has missed "
                "the changes until then. Pass the watch to rehearse() as an argument, "
                "or keep it in an attribute of the actor."
            )
        self.start(known=[pair.state.actor for pair in original.pairs.values() if pair.holds])

    def frozen(self, freezing: kernel.Freezing) -> Queue:
        return self.fork(self.clock)

    def report(self, state: ActorState, entered: bool, reason: str) -> None:
        super().report(state, entered, reason)
        now, self.reported = self.clock.now, self.reported + 1
        heappush(self.unread, (now, state.number, self.reported, Change(state.actor, entered, now)))

    def settle(self) -> None:
        while self.readers and (len(self.woken) < len(self.unread) or not self.is_open):
            reader = next(iter(self.readers))
            self.woken[reader] = self.readers.pop(reader)
            self.wake(reader)
        is_piling_up = len(self.unread) > MANY_UNREAD + self.matches and not self.readers
        if is_piling_up and not self.has_warned and self.unread[0][0] < self.clock.now:
            self.has_warned = True
            kernel.warn(
                f"{self.describe()} has {len(self.unread):,} unread changes, and keeps them all. "
                "Read them, or end the watch: leave its `with` block, or call close()."
            )


class Get(kernel.Wait):
    """A wait for the next change. `at_end` is raised if the watch is closed and empty."""

    def __init__(self, queue: Queue, at_end: Exception) -> None:
        self.prepare(queue.clock)
        self.queue = queue
        self.at_end = at_end

    def begin(self) -> None:
        queue = self.queue
        tracker_of(self.clock).update()
        queue.claim()
        queue.readers[self] = None
        queue.settle()
        if self in queue.readers and self.clock.observer is not None:
            reader = getattr(kernel.acting(self.clock), "name", None)
            self.clock.observer.add(records.WatchWait, reader, (queue.record,))

    def commit(self) -> Change[Any]:
        queue = self.queue
        # An older actor may also have changed in this instant, and is reported first.
        tracker_of(self.clock).update()
        del queue.woken[self]
        if not queue.unread:
            raise queue.failure or self.at_end
        return heappop(queue.unread)[-1]

    def withdraw(self) -> None:
        self.queue.readers.pop(self, None)
        self.queue.woken.pop(self, None)
        if self.clock.active:
            self.queue.settle()

    def is_blocked(self, known: Any) -> bool:
        return kernel.Wait.is_blocked(self, known) and not self.queue.expects_change()

    def describe(self) -> str:
        return f"a change in {self.queue.watched.label}"


class Watch(kernel.Handle, Generic[A]):
    """The changes of a pattern, from `Pattern.watch`. Read them with `async for` or `get`.

    It lasts until its `with` block ends or it is closed. It begins with an entry for each present
    match. Then come all changes, in order of time and then of the actors' creation, whether from
    motion, a rate, an assignment, creation or stopping. A crashed actor is still seen.

    - Each actor's entries and exits alternate. An edge counts as inside, so a pass that only
      touches an area is an entry and an exit.
    - Changes queue until they are read. It warns once if 10,000 more are unread than it has
      matches.
    - It keeps a run going only while a change is still to come, so waiting for one that cannot come
      is a `Deadlock`. Motion round a torus is followed for 10,000 laps before that is concluded.
    - If the pattern raises, the watch ends and its reader gets the exception.
    - A rehearsal that is given an open watch reads its own copy.
    """

    __slots__ = ()

    def __init__(self, subject: Subject) -> None:
        queue = Queue(kernel.running("watch()"), subject)
        kernel.Handle.__init__(self, queue)
        queue.start()
        queue.claim()
        if queue.failure is not None:
            raise queue.failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        # A coroutine that is closed by the collector may have outlived its run.
        if kernel.latest(self._state).clock.active:
            self.close()

    def __aiter__(self) -> Self:
        return self

    def __anext__(self) -> kernel.Waiting[Change[A]]:
        return Get(self._state.for_write(), StopAsyncIteration()).wait()

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if not isinstance(memo, kernel.Freezing):
            # A rehearsal that is given the watch must track its changes from the start.
            self._state.for_read()
        return kernel.Handle.__deepcopy__(self, memo)  # type: ignore[attr-defined,no-any-return]

    def __repr__(self) -> str:
        return f"<Watch of {self._state.watched.label}>"

    def get(self, *, timeout: float | None = None) -> kernel.Waiting[Change[A]]:
        """Take the oldest unread `Change`, waiting if there is none.

        Args:
            timeout: The longest wait, after which it raises `TimeoutError`.

        Raises:
            RuntimeError: The watch is closed, and all its changes have been read.
        """
        at_end = RuntimeError(
            "this watch is closed, and all its changes have been read. Read it inside its `with` "
            "block, or with `async for`, which ends here."
        )
        return waiting.waiting(Get(self._state.for_write(), at_end), timeout, None, None)

    def close(self) -> None:
        """Report nothing more. What is unread can still be read."""
        self._state.for_write().take_back()


class MatchWatcher(LoggedWatcher):
    """Watches until there is a match if `wanted` is true, or else until there is none."""

    def __init__(self, clock: kernel.Clock, subject: Subject, wanted: bool) -> None:
        super().__init__(clock, subject)
        self.wanted = wanted
        self.first: ActorState | None = None

    def report(self, state: ActorState, entered: bool, reason: str) -> None:
        super().report(state, entered, reason)
        if entered and (self.first is None or state.number < self.first.number):
            self.first = state
        # Another actor may enter in the same batch, so an exit usually decides nothing. A lone
        # subject's exit ends the wait at once, even if the subject comes straight back.
        if not entered and self.subject is not None:
            self.first, self.wanted = state, True

    def settle(self) -> None:
        is_met = self.first is not None if self.wanted else not self.matches
        is_met = is_met and self.unaimed() is None
        if self.failure is not None or (self.is_open and is_met):
            self.end("done")
            self.conclude()

    def conclude(self) -> None:
        raise NotImplementedError


class WakingWatcher(MatchWatcher):
    """Wakes `wait` at its end."""

    wait: kernel.Wait

    def conclude(self) -> None:
        self.wake(self.wait)


class UntilMatch(kernel.Wait):
    """The wait of `until_none`, `until_within` and `until_beyond`."""

    watcher_class = WakingWatcher

    def __init__(self, subject: Subject, wanted: bool, goal: str) -> None:
        self.prepare(kernel.running("waiting for a pattern"))
        self.watcher: Any = self.watcher_class(self.clock, subject, wanted)
        self.watcher.wait = self
        self.goal = goal

    def begin(self) -> None:
        self.watcher.start("any" if self.watcher.wanted else "none")

    def commit(self) -> Any:
        if self.watcher.failure is not None:
            raise self.watcher.failure

    def withdraw(self) -> None:
        if self.watcher.is_open:
            self.watcher.end("withdrawn")

    def is_blocked(self, known: Any) -> bool:
        return kernel.Wait.is_blocked(self, known) and not self.watcher.expects_change()

    def describe(self) -> str:
        return self.goal.format(self.watcher.watched.label)


class AnyWatcher(WakingWatcher):
    """Once its task has lost a match to another, it stays open, so as not to search afresh."""

    def __init__(self, clock: kernel.Clock, subject: Subject, wanted: bool) -> None:
        super().__init__(clock, subject, wanted)
        self.is_met = self.stays_open = self.is_touch = self.was_crossing = False

    def report(self, state: ActorState, entered: bool, reason: str) -> None:
        if not self.is_met:
            super().report(state, entered, reason)
            if state is self.first:
                self.was_crossing = reason == "crossing"

    def settle(self) -> None:
        if self.failure is not None or (self.first is not None and not self.is_met):
            # An actor that only touches an edge matches for that instant, and at no float.
            self.is_met, self.is_touch = True, self.was_crossing and not self.first_matches()
            if not self.stays_open:
                tracker_of(self.clock).close(self)
            self.log_end("done")
            self.conclude()

    def first_matches(self) -> bool:
        first = self.first
        try:
            return bool(first and not first.stopped and self.condition.evaluate(first))
        except Exception:
            # The watch goes on, and meets the error itself.
            return False

    def resume(self) -> None:
        """Watch again, as the match that was found is gone."""
        clock, cause = self.clock, self.clock.cause
        self.first, self.is_met, self.stays_open = None, False, True
        self.log_start("any")
        if not self.is_open:
            self.matches = 0
            self.centres.clear()
            tracker_of(clock).open(self)
        elif matches := [number for number, pair in self.pairs.items() if pair.holds]:
            self.report(self.pairs[min(matches)].state, True, "present")
            self.settle()
        clock.set_cause(cause)


class UntilAny(UntilMatch):
    watcher_class = AnyWatcher

    def begin(self) -> None:
        if not self.finds_match():
            super().begin()

    def finds_match(self) -> bool:
        """With a match at hand, the others need be neither tracked nor logged."""
        watcher, cause = self.watcher, self.clock.cause
        try:
            state = selection.oldest(watcher.watched.label._kind, watcher.watched.label._terms)
            if state is None:
                return False
            solving.check_watchable(state, watcher.names)
        except Exception:
            # The watch meets the same error, and logs it.
            return False
        watcher.owner = watcher.owner or getattr(kernel.acting(self.clock), "name", None)
        watcher.first, watcher.is_met = None, False
        watcher.log_start("any")
        tracker_of(self.clock).update()
        watcher.report(state, True, "present")
        watcher.settle()
        self.clock.set_cause(cause)
        return True

    def fire(self) -> None:
        watcher = self.watcher
        if watcher.failure is not None or watcher.is_touch or watcher.first_matches():
            super().fire()
            return
        self.unwake()
        if watcher.is_open or not self.finds_match():
            watcher.resume()

    def commit(self) -> Any:
        tracker_of(self.clock).close(self.watcher)
        super().commit()
        return self.watcher.first.actor


def until_any(pattern: Query, timeout: Any) -> kernel.Waiting[Any]:
    wait = UntilAny(subject_of(pattern, "until_any()"), True, "any of {}")
    return waiting.waiting(wait, timeout, None, None)


def until_match(subject: Subject, wanted: bool, goal: str, timeout: Any) -> kernel.Waiting[Any]:
    """`goal` says what is waited for, with `{}` for the subject's label."""
    return waiting.waiting(UntilMatch(subject, wanted, goal), timeout, None, None)


def nearness(actor: Any, radius: float, of: Place, caller: str) -> Subject:
    motion.check_actor(actor, f"the first argument of {caller}")
    state, within = motion.living(actor), Within(radius, of, caller)
    motion.own_position(state)
    if within.actor is not None and state_of(of).actor is state.actor:
        raise ValueError(f"{caller} measures from {state.name} to itself: give of= another actor")
    subject = Subject(f"{state.name} {within!r}", type(state.actor), within, state.actor)
    check_subject(subject, (subject.kind,), caller)
    return subject


def until_within(
    actor: Placed, radius: float, of: Place, *, timeout: float | None = None
) -> kernel.Waiting[None]:
    """Wait until an actor is at most a distance from a place. Both may be moving.

    Args:
        actor: The actor.
        radius: The distance.
        of: A point or another actor.
        timeout: The longest wait, after which it raises `TimeoutError`.
    """
    return until_match(nearness(actor, radius, of, "until_within()"), True, "{}", timeout)


def until_beyond(
    actor: Placed, radius: float, of: Place, *, timeout: float | None = None
) -> kernel.Waiting[None]:
    """Wait until an actor is more than a distance from a place, or has been stopped.

    Args:
        actor: The actor.
        radius: The distance.
        of: A point or another actor.
        timeout: The longest wait, after which it raises `TimeoutError`.
    """
    subject = nearness(actor, radius, of, "until_beyond()")
    return until_match(subject, False, "the end of {}", timeout)
