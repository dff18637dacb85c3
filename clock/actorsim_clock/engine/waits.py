"""The one way to wait: begin, be woken, then commit or withdraw."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeAlias, TypeVar

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.timeline import Entry

T = TypeVar("T")
Waiting: TypeAlias = Coroutine[Any, Any, T]

BEGINNING = 0
PARKED = 1
WOKEN = 2
OVER = 3

PARKED_SIGNAL = object()
ONE_SIGNAL = (PARKED_SIGNAL,)


class Park:
    """Awaiting it hands `PARKED_SIGNAL` to the task."""

    # Speed trick: a tuple's iterator costs less than a generator, and needs no Python call.
    __await__ = ONE_SIGNAL.__iter__


PARK: Any = Park()


class Waiter(Entry):
    """What a wait needs of the task that it suspends."""

    __slots__ = ("disturbed", "held", "sleeping", "wait")

    def __init__(self) -> None:
        self.wait: Wait | None = None
        # It is in a plain sleep, for which it is its own entry in the clock.
        self.sleeping = False
        # A cancellation or an interrupt is yet to be raised.
        self.disturbed = False
        # The innermost of its holds, for the upper layers.
        self.held: Any = None

    def resume(self, error: BaseException | None) -> None:
        raise NotImplementedError


class Wait(Entry):
    """One wait by one task. Subclasses give `begin`, `commit`, `withdraw` and `describe`.

    `wake` only reserves. Whatever is waited for changes hands in `commit`, in the very step in
    which the task resumes; a wait that ends any other way gets `withdraw` instead, at once.
    """

    __slots__ = ("clock", "expiry", "future", "state", "task")

    def __init__(self, clock: Clock) -> None:
        self.prepare(clock)

    def prepare(self, clock: Clock) -> None:
        """The initialiser, under a name that compiled subclasses can call cheaply."""
        self.clock = clock
        self.live = False
        self.ticket = 0
        self.state = BEGINNING
        self.task: Waiter | None = None
        self.future: asyncio.Future[None] | None = None
        self.expiry: Expiry | None = None

    def begin(self) -> None:
        """Join the queue. Call `wake` here or later, when the wait can end."""

    def commit(self) -> Any:
        """Take what was reserved, and return the result."""

    def withdraw(self) -> None:
        """Leave the queue, and free anything reserved."""

    def describe(self) -> str:
        """What is waited for, to follow the words "waits for"."""
        raise NotImplementedError

    def time_out(self) -> BaseException:
        """Called after `withdraw` when the timeout has passed; gives the error to raise."""
        return TimeoutError(f"timed out waiting for {self.describe()}")

    def awaited_tasks(self) -> list[Any]:
        """The tasks that `is_blocked` looks up in `known`."""
        return []

    def held_by(self) -> Any:
        """If it waits for something that others hold: the holders."""
        return None

    def shortfall(self) -> int:
        """How much they must let go."""
        return 1

    def held_up_since(self) -> float:
        """When it came to wait for those holders, if that was after it began."""
        return 0.0

    def has_way_round(self, can_go_on: Callable[[Any], bool]) -> bool:
        """Whether it could end without them, given which other holders can still let go."""
        return False

    def is_blocked(self, known: Any) -> bool:
        """Whether no time is set at which it will end."""
        is_due = self.live or self.ticket or self.state == WOKEN
        return not (is_due or (self.expiry and (self.expiry.live or self.expiry.ticket)))

    def wake(self) -> None:
        if self.state == PARKED:
            # In this order, so that a rehearsal's attempt is refused before it does harm.
            self.clock.schedule(self)
            self.state = WOKEN
        elif self.state == BEGINNING:
            self.state = WOKEN

    def is_parked(self) -> bool:
        return self.state == PARKED

    def unwake(self) -> None:
        """Take back a `wake` whose task has not resumed yet."""
        self.state = PARKED
        self.live = False

    async def wait(self, timeout: float | None = None) -> Any:
        if not self.open(timeout):
            try:
                await (PARK if self.future is None else self.future)
            except BaseException:
                self.abandon()
                raise
            if self.state == OVER:
                # It lost a race, which drops it with no exception.
                return None
            if self.expiry is not None:
                self.clock.discard(self.expiry)
                self.expiry = None
        self.state = OVER
        return self.commit()

    def open(self, timeout: float | None) -> bool:
        """Begin, and say whether the wait is over already."""
        clock = self.clock
        if clock.child is not None:
            clock.refuse_leak("await something")
        task = self.task = clock.current
        # A task that is about to be interrupted must take nothing.
        if task is None or not task.disturbed:
            self.begin()
        else:
            self.state = OVER
            task.wait = self
            return False
        if self.state == WOKEN:
            if clock.spend():
                return True
            # A loop of waits that all end at once must reach the clock, to be called a livelock.
            clock.schedule(self)
        else:
            self.state = PARKED
        if task is None:
            self.future = ForeignWait(self)
        else:
            task.wait = self
        if timeout is not None:
            self.expiry = Expiry(self)
            clock.schedule_at(clock.now + timeout, self.expiry)
        return False

    def abandon(self) -> None:
        if self.state != OVER:
            self.state = OVER
            self.clock.discard(self)
            if self.expiry is not None:
                self.clock.discard(self.expiry)
                self.expiry = None
            self.withdraw()

    def fire(self) -> None:
        self.live = False
        self.state = WOKEN
        if self.task is not None:
            self.task.resume(None)
        elif self.future is not None:
            self.future.set_result(None)

    def resumes(self) -> Any:
        return self.task


class Expiry(Entry):
    """The timeout of a wait."""

    __slots__ = ("wait",)

    def __init__(self, wait: Wait) -> None:
        self.live = False
        self.ticket = 0
        self.wait = wait

    def fire(self) -> None:
        wait = self.wait
        if wait.state == WOKEN:
            # The grant came first and stands, unless it is taken back before the task resumes.
            wait.clock.schedule(self)
            return
        wait.abandon()
        if wait.task is not None:
            wait.task.resume(wait.time_out())
        elif wait.future is not None:
            wait.future.set_exception(wait.time_out())

    def resumes(self) -> Any:
        return self.wait.task


class ForeignWait(asyncio.Future):  # type: ignore[type-arg]
    """Stands for a wait in a stock `asyncio.Task`, which understands only futures."""

    def __init__(self, wait: Wait) -> None:
        super().__init__(loop=wait.clock.loop)
        self.wait = wait

    def cancel(self, msg: Any = None) -> bool:
        self.wait.abandon()
        return super().cancel(msg)
