"""The clock: what runs next, and when time moves."""

from __future__ import annotations

import threading
from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, Any

from actorsim_clock.diagnosis.reports import describe_step
from actorsim_clock.engine.progress import Progress
from actorsim_clock.engine.timeline import COMPILED, Entry, PackedTimeline, Timeline
from actorsim_clock.errors import OutsideRun, RehearsalLeak

if TYPE_CHECKING:
    from actorsim_clock.engine.observing import Observer
    from actorsim_clock.engine.sleeping import Idle
    from actorsim_clock.engine.tasks import Task
    from actorsim_clock.engine.timers import Timer
    from actorsim_clock.foreign.stock_tasks import StockTasks
    from actorsim_clock.isolation.copies import Copies
    from actorsim_clock.loop.crashes import Crashes
    from actorsim_clock.loop.threads import Threads
    from actorsim_clock.loop.virtual_loop import VirtualLoop

NEVER = float("inf")
THREAD = threading.local()
# Speed trick: the clock that any thread last made innermost, which is quicker to reach.
recent: Clock | None = None

# Not a plain assignment, as the .pxd binds this name to the C function behind `get_ident`.
this_thread: Callable[[], int]
globals()["this_thread"] = threading.get_ident


class Clock:
    """The state of one run or one rehearsal. kernel.pyi says what the upper layers may use of it.

    Entries due now are in `ready`, from `head` on; later ones are in `timeline`.
    """

    __slots__ = (
        "__weakref__", "active", "actor", "allowance", "budget", "cancel_later", "cancel_path",
        "cancellations", "cause", "checks", "child", "copies", "crashes", "created", "current",
        "dead", "ending", "entered", "era", "errors", "finished", "halted", "head", "idlers",
        "just_failed", "loop", "nested_steps", "now", "observer", "parent", "parts", "progress",
        "ready", "refills", "seed", "shared", "shuffled", "shuffler", "skipped_to", "stock",
        "stop_was_called", "streak", "tasks", "thread", "threads", "timeline", "timers",
        "unclaimed", "waking",
    )  # fmt: skip

    copies: Copies  # A real run has none.

    def __init__(
        self, loop: VirtualLoop, seed: str, parent: Clock | None, progress: Progress
    ) -> None:
        self.loop = loop
        self.seed = seed
        self.parent = parent
        self.child: Clock | None = None
        self.now: float = 0.0 if parent is None else parent.now
        # The time that `skip_to` last moved to: an instant whose checks are done, or not due.
        self.skipped_to = -NEVER
        # Speed trick: the packed one costs more to set up than a short rehearsal would gain.
        self.timeline = PackedTimeline() if COMPILED and parent is None else Timeline()
        # How many entries of the timeline do not keep the run going: the discarded, and `timers`.
        self.dead = 0
        self.timers: dict[Timer, None] = {}
        self.ready: list[Any] = []
        self.head = 0
        self.shuffler: Random | None = None
        self.shuffled = 0
        self.cancellations: Cancellations | None = None

        # `active` holds while this is the innermost clock running in its thread.
        self.active = False
        self.thread = 0
        self.halted = self.stop_was_called = False
        self.ending = self.finished = False
        self.progress = progress
        self.allowance = progress.allowance
        self.budget = progress.allowance
        self.refills = progress.per_instant

        self.current: Task | None = None
        # The task of ours that asyncio takes for the current one. It stays so after its step.
        self.entered: Task | None = None
        # For whom the running callback works, and its `Callback.streak`.
        self.actor: Any = None
        self.streak = 0
        self.stock: StockTasks | None = None
        self.crashes: Crashes | None = None
        self.era = 0
        self.created = 0
        # Chains of tasks can be longer than any stack. See `Task.spread_cancellation`,
        # `Wait.wake_now` and `Race.step`, which use these to follow them without deep recursion.
        self.cancel_path: list[Task] = []
        self.cancel_later: list[tuple[Task | None, list[Any]]] = []
        self.waking: list[Any] | None = None
        self.nested_steps = 0
        self.tasks: dict[int, Task] = {}
        self.idlers: dict[Idle, None] = {}
        self.threads: Threads | None = None
        self.checks: list[Callable[[], object]] = []
        # Failed tasks: those to report when the instant ends, and all that nobody has looked at.
        self.just_failed: list[Task] = []
        self.unclaimed: dict[int, Task] = {}
        self.errors: list[BaseException] = []

        self.parts: dict[type, Any] = {}
        self.shared: dict[int, object] = {}
        self.observer: Observer | None = None
        self.cause = -1

    def runs_here(self) -> bool:
        return self.active and self.thread == this_thread()

    def observe(self, observer: Observer | None) -> None:
        self.observer = observer

    def set_cause(self, record: int) -> None:
        self.cause = record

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
        self.ready.append(entry)

    def schedule_at(self, when: float, entry: Entry) -> None:
        if when <= self.now or self.child is not None:
            self.schedule(entry)
            return
        entry.cause = self.cause
        if when != NEVER:
            self.timeline.add(when, entry)

    def schedule_cancelled(self, number: int, entry: Entry) -> None:
        """Schedule the wake-up of task `number`, which has just been cancelled."""
        batch = self.cancellations
        if batch is None or batch.head != self.head:
            batch = self.cancellations = Cancellations(self.head)
        entry.live = True
        batch.entries.append((number, len(batch.entries), entry))
        self.schedule(batch)

    def discard(self, entry: Entry) -> None:
        entry.live = False
        if entry.ticket:
            entry.ticket = 0
            self.dead += 1
            if self.dead > 64 and 2 * (self.dead - len(self.timers)) > self.timeline.size:
                size = self.timeline.size
                self.timeline.drop_dead()
                self.dead -= size - self.timeline.size

    def count_dead(self, change: int) -> None:
        self.dead += change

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
        self.errors.append(error)
        self.halted = True

    def halt(self, ended: object = None) -> None:
        self.halted = True

    def is_ghost(self, actor: object) -> bool:
        return self.crashes is not None and self.crashes.is_ghost(actor)

    def spend(self) -> bool:
        """Count a step. False once the steps allowed are used up."""
        self.budget -= 1
        if self.budget < 0:
            self.budget += self.progress.extension(self.now, len(self.tasks))
        return self.budget >= 0

    def fire_until(self, until: float, stop_if_idle: bool) -> None:
        """Run until halted, or until nothing is scheduled at or before `until`.

        With `stop_if_idle`, timers that nothing needs do not count as scheduled.
        """
        ready = self.ready
        timeline = self.timeline
        entry: Entry | None
        if self.is_due():
            self.skipped_to = -NEVER
        # Python 3.11 specialises the code of a loop only if that ends in a plain jump.
        while True:
            if self.halted:
                return
            if ready and self.head < len(ready):
                entry = self.take_ready()
            elif (self.just_failed or self.checks or self.threads) and self.end_instant():
                continue
            elif timeline.size == self.dead and not (self.timers and self.goes_on(stop_if_idle)):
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
                    self.dead -= 1
                    continue
                self.now = when
                if self.refills:
                    self.budget = self.allowance
                if timeline.next_time == when:
                    self.gather_ties(entry)
                    continue
            if entry.live:
                if self.budget > 0:
                    self.budget -= 1
                elif not self.spend():
                    self.overrun(entry)
                self.cause = entry.cause
                entry.fire()

    def goes_on(self, stop_if_idle: bool) -> bool:
        """Whether time moves, when only timers are left."""
        return not (stop_if_idle or self.idlers) or self.needs_timers()

    def needs_timers(self) -> bool:
        for timer in self.timers:  # noqa: SIM110 (for Cython)
            if timer.is_needed():
                return True
        return False

    def skip_to(self, time: float) -> None:
        """Move to a `time` at or before which nothing is left to fire."""
        self.now = self.skipped_to = time
        if self.refills:
            self.budget = self.allowance

    def call_as_of(self, time: float, action: Callable[[], object]) -> None:
        now, self.now = self.now, time
        try:
            action()
        finally:
            self.now = now

    def next_time(self) -> float:
        """When the next entry is due; infinite if there is none."""
        if self.is_due():
            return self.now
        while self.timeline.size and self.timeline.first_is_dead():
            self.timeline.pop()
            self.dead -= 1
        return self.timeline.next_time

    def later_entries(self) -> list[Entry]:
        return self.timeline.entries()

    def overrun(self, entry: Entry) -> None:
        try:
            self.progress.overrun(self.now, entry)
        except BaseException:
            # Whoever cleans up needs the entry, and steps of their own.
            self.ready.insert(self.head, entry)
            self.budget = self.allowance
            raise

    def gather_ties(self, entry: Entry) -> None:
        self.ready.append(entry)
        while self.timeline.next_time == self.now:
            tied = self.timeline.pop()
            if tied is None:
                self.dead -= 1
            else:
                self.ready.append(tied)
        if self.timers:
            for timer in self.ready[self.head :]:
                if timer in self.timers and timer.set_at == -NEVER:
                    self.cause = timer.cause
                    timer.fire()

    def take_ready(self) -> Entry:
        ready = self.ready
        if self.shuffler is not None and self.head >= self.shuffled:
            self.shuffle_ready(self.shuffler)
        entry: Entry = ready[self.head]
        ready[self.head] = None
        self.head += 1
        # Speed trick: emptying a list frees its memory, so it is not done every time.
        if self.head == len(ready) and self.head > 64:
            del ready[:]
            self.head = self.shuffled = 0
            self.cancellations = None
        return entry

    def shuffle_ready(self, shuffler: Random) -> None:
        """Callbacks keep their order, as asyncio promises, and so does what is in one lane."""
        entries = self.ready[self.head :]
        callbacks = iter([entry for entry in entries if entry.resumes() is None])
        shuffler.shuffle(entries)
        lanes = iter([lane for entry in entries if (lane := entry.lane()) is not None])
        entries = [next(callbacks) if entry.resumes() is None else entry for entry in entries]
        by_lane: dict[int | None, list[Entry]] = {}
        for entry in reversed(entries):
            by_lane.setdefault(entry.lane(), []).append(entry)
        self.ready[self.head :] = [
            entry if entry.lane() is None else by_lane[next(lanes)].pop() for entry in entries
        ]
        self.shuffled = len(self.ready)

    def end_instant(self) -> bool:
        """Do what is due before time moves. True if the instant goes on, or the run ends."""
        if self.threads is not None and self.threads.deliver():
            return True
        self.report_failures()
        if not self.halted:
            self.run_checks()
        return self.halted or self.is_due()

    def report_failures(self) -> None:
        for task in self.just_failed:
            if task.number in self.unclaimed and (error := task.exception()) is not None:
                self.fail(error)
        del self.just_failed[:]

    def has_work(self) -> bool:
        return self.is_due() or self.timeline.size > self.dead or self.needs_timers()

    def is_due(self) -> bool:
        """Whether anything is yet to run in this instant."""
        return len(self.ready) > self.head

    def drop_wake_ups(self) -> None:
        """Of what is due now, keep only the callbacks."""
        due = [entry for entry in self.ready[self.head :] if entry is not None]
        self.ready[:] = [entry for entry in due if entry.resumes() is None]
        self.head = self.shuffled = 0
        self.cancellations = None


class Cancellations(Entry):
    """The tasks that one step cancelled, woken in creation order.

    anyio and asyncio cancel by walking sets of objects that hash by address. This entry is
    scheduled once for each task, and each firing takes the oldest task left.
    """

    __slots__ = ("entries", "head")

    def __init__(self, head: int) -> None:
        Entry.__init__(self)
        self.head = head
        self.entries: list[tuple[int, int, Entry]] = []

    def __repr__(self) -> str:
        return describe_step(self.entries[0][2])

    def fire(self) -> None:
        if self.head >= 0:
            # None can join now, as the clock has moved past `head`.
            self.entries.sort(reverse=True)
            self.head = -1
        entry = self.entries.pop()[2]
        if entry.live:
            entry.fire()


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
    """The simulated time."""
    return running("now()").now


def stop() -> None:
    """End the run, or the rehearsal, as soon as the caller waits or returns."""
    clock = running("stop()")
    clock.halted = clock.stop_was_called = True


def rehearsing() -> bool:
    """Whether the caller runs inside a rehearsal."""
    clock = innermost()
    return clock is not None and clock.parent is not None
