"""The clock: what runs next, and when time moves."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from actorsim_clock.engine.failures import Failures
from actorsim_clock.engine.progress import Progress
from actorsim_clock.engine.ready import ReadyQueue
from actorsim_clock.engine.timeline import COMPILED, Entry, PackedTimeline, Timeline
from actorsim_clock.engine.turns import TurnTimeline
from actorsim_clock.errors import OutsideRun, RehearsalLeak

if TYPE_CHECKING:
    from actorsim_clock.engine.hooks import Loop, Observer, Probe, Source, Threads
    from actorsim_clock.engine.tasks import Task

T = TypeVar("T")

NEVER = float("inf")
THREAD = threading.local()
# Speed trick: the clock that any thread last made innermost, which is quicker to reach.
recent: Clock | None = None

# Not a plain assignment, as the .pxd binds this name to the C function behind `get_ident`.
this_thread: Callable[[], int]
globals()["this_thread"] = threading.get_ident


class Clock:
    """The state of one run or one rehearsal. kernel.pyi says what the upper layers may use of it.

    A feature adds no field here. It keeps its state in a `part`, and is called through `checks`
    or through one of the protocols in hooks.py.
    """

    __slots__ = (
        "__weakref__", "active", "actor", "cause", "checks", "child", "copies", "created",
        "current", "ending", "entered", "failures", "finished", "halted", "idlers", "loop", "now",
        "observer", "owned", "parent", "parts", "probe", "progress", "ready", "seed", "skipped_to",
        "sources", "stop_was_called", "task_class", "tasks", "thread", "threads", "timeline",
    )  # fmt: skip

    # A rehearsal's table of copies. A real run has none.
    copies: Any

    def __init__(
        self, loop: Loop, task_class: Any, seed: str, parent: Clock | None, progress: Progress
    ) -> None:
        self.seed = seed
        self.parent = parent
        self.child: Clock | None = None

        self.now: float = 0.0 if parent is None else parent.now
        # The time that `skip_to` last moved to: an instant whose checks are done, or not due.
        self.skipped_to = -NEVER
        self.ready = ReadyQueue()
        self.timeline: Timeline
        if parent is not None and parent.timeline.expects_forks:
            self.timeline = TurnTimeline(self.now, self.ready.entries, parent.timeline)
        else:
            # Speed trick: the packed one costs more to set up than a short rehearsal would gain.
            self.timeline = PackedTimeline() if COMPILED and parent is None else Timeline()
        # The waits that end when nothing else is scheduled.
        self.idlers: dict[Any, None] = {}

        # `active` holds while this is the innermost clock running in its thread.
        self.active = False
        self.thread = 0
        self.halted = self.stop_was_called = False
        self.ending = self.finished = False
        self.progress = progress
        self.failures = Failures()

        # The unfinished tasks, by their numbers. Futures take numbers too.
        self.tasks: dict[int, Task] = {}
        self.created = 0
        self.current: Task | None = None
        # The task that asyncio takes for the current one. It stays so after its step.
        self.entered: Task | None = None
        # For whom the running callback works, and who owns what: see ownership.py.
        self.actor: Any = None
        self.owned: dict[Any, Any] = {}

        self.loop: Any = loop
        self.task_class = task_class
        self.threads: Threads | None = None
        self.checks: list[Callable[[], object]] = []
        self.parts: dict[type, Any] = {}
        self.observer: Observer | None = None
        self.cause = -1
        # While a condition is evaluated, what is read goes through its `Probe`.
        self.probe: Probe | None = None
        # By state, whom to tell of a change, as conditions have read that state.
        self.sources: dict[Any, Source] = {}

    def part(self, kind: type[T]) -> T:
        """This clock's one `kind()`, made on first use. A rehearsal's clock makes its own."""
        found: T | None = self.parts.get(kind)
        if found is None:
            found = self.parts[kind] = kind()
        return found

    def expect_forks(self) -> None:
        self.timeline.expects_forks = True

    def keeps_turns(self) -> bool:
        return isinstance(self.timeline, TurnTimeline)

    def runs_here(self) -> bool:
        return self.active and self.thread == this_thread()

    def observe(self, observer: Observer | None) -> None:
        self.observer = observer

    def set_cause(self, record: int) -> None:
        self.cause = record

    def announce(self, state: object) -> None:
        if self.sources and state in self.sources:
            self.sources[state].changed()

    def is_waited_on(self, state: object) -> bool:
        return state in self.sources and self.sources[state].is_awaited()

    def check_after_instants(self, check: Callable[[], object]) -> None:
        self.checks.append(check)

    def run_checks(self) -> None:
        if self.now != self.skipped_to:
            for check in self.checks:
                check()

    def schedule(self, entry: Entry) -> None:
        """Fire `entry` in this instant, after everything that is already due."""
        if self.child is not None:
            self.refuse_leak("wake a task or schedule a callback")
        entry.live = True
        entry.cause = self.cause
        self.ready.entries.append(entry)

    def schedule_at(self, when: float, entry: Entry) -> None:
        if when <= self.now or self.child is not None:
            self.schedule(entry)
            return
        entry.cause = self.cause
        if when != NEVER:
            self.timeline.add(when, entry)

    def schedule_cancelled(self, number: int, entry: Entry) -> None:
        """Schedule the wake-up of task `number`, which has just been cancelled."""
        self.schedule(self.ready.batch_cancelled(number, entry))

    def discard(self, entry: Entry) -> None:
        entry.live = False
        if entry.ticket:
            self.timeline.remove(entry)

    def refuse_leak(self, attempt: str) -> None:
        leak = RehearsalLeak(
            f"a rehearsal tried to {attempt} of the real run. Tasks and asyncio's queues, locks "
            "and futures cannot be rehearsed: use sim.Store, sim.Resource or sim.Event, or skip "
            "this part when sim.rehearsing() is true."
        )
        # The behaviour may catch the error, but the harm is done.
        if self.child is not None:
            self.child.fail(leak)
        raise leak

    def fail(self, error: BaseException) -> None:
        self.failures.errors.append(error)
        self.halted = True

    def halt(self, ended: object = None) -> None:
        self.halted = True

    def spend(self) -> bool:
        """Count a step. False once the steps allowed are used up."""
        progress = self.progress
        progress.budget -= 1
        return progress.budget >= 0 or progress.extend(self.now, len(self.tasks))

    def fire_until(self, until: float, stop_if_idle: bool) -> None:
        """Run until halted, or until nothing is scheduled at or before `until`.

        With `stop_if_idle`, timers that nothing needs do not count as scheduled.
        """
        ready, timeline, progress = self.ready, self.timeline, self.progress
        due, just_failed = ready.entries, self.failures.just_failed
        turns = timeline if isinstance(timeline, TurnTimeline) else None
        if turns is not None:
            turns.note_due()
        entry: Entry | None
        if self.is_due():
            self.skipped_to = -NEVER
        # Python 3.11 specialises the code of a loop only if that ends in a plain jump.
        while True:
            if self.halted:
                return
            if due and ready.head < len(due):
                entry = ready.take()
            elif (just_failed or self.checks or self.threads) and self.end_instant():
                continue
            elif timeline.size == timeline.dead and not self.goes_on(stop_if_idle):
                if not self.idlers:
                    return
                for idler in list(self.idlers):
                    idler.wake()
                continue
            else:
                when = timeline.next_time
                if when > until:
                    return
                entry = timeline.pop()
                if entry is None:
                    continue
                self.now = when
                if progress.per_instant:
                    progress.budget = progress.allowance
                if timeline.next_time == when:
                    self.gather_ties(entry, turns)
                    continue
            if entry.live:
                if progress.budget > 0:
                    progress.budget -= 1
                elif not self.spend():
                    self.overrun(entry)
                self.cause = entry.cause
                if turns is None:
                    entry.fire()
                else:
                    turns.fire(entry, self.now)

    def goes_on(self, stop_if_idle: bool) -> bool:
        """Whether time moves, when at most timers are left."""
        if not self.timeline.timers:
            return False
        return not (stop_if_idle or self.idlers) or self.needs_timers()

    def needs_timers(self) -> bool:
        for timer in self.timeline.timers:  # noqa: SIM110 (for Cython)
            if timer.is_needed():
                return True
        return False

    def skip_to(self, time: float) -> None:
        """Move to a `time` at or before which nothing is left to fire."""
        self.now = self.skipped_to = time
        if self.progress.per_instant:
            self.progress.budget = self.progress.allowance

    def next_time(self) -> float:
        """When the next entry is due; infinite if there is none."""
        if self.is_due():
            return self.now
        while self.timeline.size and self.timeline.first_is_dead():
            self.timeline.pop()
        return self.timeline.next_time

    def overrun(self, entry: Entry) -> None:
        try:
            self.progress.overrun(self.now, entry)
        except BaseException:
            # Whoever cleans up needs the entry, and steps of their own.
            self.ready.put_first(entry)
            self.progress.budget = self.progress.allowance
            raise

    def gather_ties(self, entry: Entry, turns: TurnTimeline | None) -> None:
        """Make ready all else that is due with `entry`, and fire the timers that go first."""
        due, timeline = self.ready.entries, self.timeline
        due.append(entry)
        while timeline.next_time == self.now:
            tied = timeline.pop()
            if tied is not None:
                due.append(tied)
        if timeline.timers:
            for timer in due[self.ready.head :]:
                if timer in timeline.timers and timer.goes_first:
                    self.cause = timer.cause
                    if turns is None:
                        timer.fire()
                    else:
                        turns.fire(timer, self.now)

    def end_instant(self) -> bool:
        """Do what is due before time moves. True if the instant goes on, or the run ends."""
        if self.threads is not None and self.threads.deliver():
            return True
        self.report_failures()
        if not self.halted:
            self.run_checks()
        return self.halted or self.is_due()

    def report_failures(self) -> None:
        if self.failures.just_failed:
            for error in self.failures.take_just_failed():
                self.fail(error)

    def has_work(self) -> bool:
        return self.is_due() or self.timeline.size > self.timeline.dead or self.needs_timers()

    def is_due(self) -> bool:
        """Whether anything is yet to run in this instant."""
        return len(self.ready.entries) > self.ready.head


def innermost() -> Clock | None:
    """The clock that is running in this thread, if any."""
    clock = recent
    if clock is not None and clock.thread == this_thread():
        return clock
    return getattr(THREAD, "clock", None)


def make_innermost(clock: Clock | None) -> None:
    global recent
    if clock is not None:
        clock.thread = this_thread()
    THREAD.clock = recent = clock


def running(what: str) -> Clock:
    """The clock of the run or rehearsal in progress; `what` names the caller in the error."""
    clock = recent
    if clock is not None and clock.thread == this_thread():
        return clock
    clock = innermost()
    if clock is None:
        raise OutsideRun(
            f"{what} works only inside a run. Put it in an async function, `async def main(): "
            "...`, and call sim.run(main); in a test, add @pytest.mark.actorsim; between the "
            "steps of a Simulation, go through simulation.call(function); for a thread, call it "
            "beforehand and pass the value, or use asyncio.run_coroutine_threadsafe."
        )
    return clock


def now() -> float:
    """Return the simulated time, a float that starts at 0.

    Times are compared exactly, so `0.1 + 0.2` is later than `0.3`. Where ties matter, choose a unit
    that makes the times whole numbers.
    """
    clock = running("now()")
    return clock.now if clock.probe is None else clock.probe.now()


def stop() -> None:
    """End the run, or the rehearsal, as soon as the caller waits or returns."""
    clock = running("stop()")
    clock.halted = clock.stop_was_called = True


def rehearsing() -> bool:
    """Return whether the caller runs inside a rehearsal. That is false in a future of `foresee`."""
    clock = innermost()
    return clock is not None and clock.parent is not None
