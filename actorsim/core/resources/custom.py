"""`lowlevel.Facility`: the waiting mechanism of our own resources, for users to build on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import inf, nextafter
from typing import Any

from actorsim.core.base.checks import check_priority
from actorsim.core.base.waiting import called, state_for, waiting
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request, new_request
from actorsim.core.resources.line import Line
from actorsim_clock import PLANNING
from actorsim_clock.kernel import Clock, Kept, State, Timer, Waiting, duration, part, running


class CustomState(FacilityState):
    """Keeps the queue, and leaves every decision to the hooks of its handle.

    A request's `reserved` is what the hook `reserve` raised, if it did.
    """

    def __init__(self, clock: Clock, name: str) -> None:
        super().__init__(clock, name)
        self.overtaking = False
        self.alarm: Timer | None = None
        self.alarm_time = inf
        self.is_serving = self.must_serve_again = self.is_measuring = False

    def taking(self) -> str:
        return "wait"

    def wanted_by(self, request: Request) -> Any:
        return request.wanted.value_in(self.clock)

    def admit(self, request: Request) -> None:
        # So that `reserve` always finds the request among those waiting.
        request.enqueue(False)

    def serve(self) -> None:
        """A hook may call `settle`, and a grant may let through those whom it has overtaken."""
        self.must_serve_again = True
        if self.is_serving:
            return
        self.is_serving = True
        try:
            # A hook that settles each time it refuses would otherwise be asked for ever.
            refusals = 0
            while self.must_serve_again and refusals < 2:
                self.must_serve_again, waiting_before = False, self.takers.size
                self.serve_once()
                refusals = refusals + 1 if self.takers.size == waiting_before else 0
        finally:
            self.is_serving = False

    def serve_once(self) -> None:
        if not self.overtaking:
            self.serve_line(self.takers)
            return
        for request in list(self.takers.members()):
            if self.reserve(request):
                self.grant(request)
                self.must_serve_again = True

    def measure(self) -> None:
        """The hook `level` may call `settle` too."""
        if not self.is_measuring:
            self.is_measuring = True
            try:
                super().measure()
            finally:
                self.is_measuring = False

    def reserve(self, request: Request) -> bool:
        try:
            answer = self.handle.reserve(self.wanted_by(request))
            if answer not in (True, False):
                raise TypeError(
                    f"{type(self.handle).__name__}.reserve() must return True or False, not "
                    f"{answer!r}. It is a plain method, which cannot wait."
                )
            return bool(answer)
        except Exception as error:
            # It belongs to the task that asked, not to the one whose change led here.
            request.reserved = error
            return True

    def take(self, request: Request) -> Any:
        if request.reserved is None:
            return self.handle.take(self.wanted_by(request))
        if request.is_stand_in:
            return None
        raise request.reserved

    def restore(self, request: Request) -> None:
        if request.reserved is None:
            self.handle.restore(self.wanted_by(request))

    def amount(self) -> Any:
        return self.handle.level

    def describe_request(self, request: Request) -> str:
        return str(self.handle.describe(self.wanted_by(request)))

    def measured_lines(self) -> list[tuple[Line, str]]:
        return [(self.takers, "")]

    def set_alarm(self, time: float, like: Timer | None = None) -> None:
        if self.alarm is not None:
            self.alarm.cancel()
        self.alarm, self.alarm_time = self.at(time, self.ring, self.has_queue, like), time
        part(self.clock, Alarms).pending[self] = None

    def has_queue(self) -> bool:
        """Stand-ins count, as what the hooks do for them may wake a task elsewhere."""
        return self.takers.size > 0

    def ring(self) -> None:
        self.alarm_time = inf
        del part(self.clock, Alarms).pending[self]
        self.settle()

    def will_serve(self, request: Request) -> bool:
        return self.alarm_time < inf

    def copy_from(self, source: Any, copy: Any) -> None:
        self.overtaking = source.overtaking

    def start_timers(self, source: Any) -> None:
        if source.alarm_time < inf:
            self.set_alarm(source.alarm_time, source.alarm)


class Alarms(State):
    """The facilities that will settle by themselves."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.pending: dict[CustomState, None] = {}

    def fork(self, clock: Clock) -> Alarms:
        return Alarms(clock)


def fork_alarmed(parent: Clock) -> None:
    """As a rehearsal begins, and not on first touch, since their hooks may change anything."""
    for state in list(part(parent, Alarms).pending):
        if state.has_queue():
            state.for_read()


class Waiters(Sequence[Any]):
    """A live view of what each waiting request wants, in the order of service."""

    def __init__(self, facility: Facility) -> None:
        self._facility = facility

    def __len__(self) -> int:
        return int(self._facility._state.for_read().takers.size)

    def __iter__(self) -> Iterator[Any]:
        state = self._facility._state.for_read()
        return map(state.wanted_by, list(state.takers.members()))

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __repr__(self) -> str:
        return repr(list(self))


class Facility(FacilityHandle):
    """The base class for your own kind of resource: a queue of requests that a subclass grants.

    Define `reserve` and `restore`, and optionally `take`, `describe` and `level`. A request is
    granted by `reserve`, and exactly one of `take` and `restore` follows, so a wait that does not
    return takes nothing. Call `super().__init__()` after setting the attributes that `level` reads.

    Keep the data in ordinary attributes, of which a rehearsal gets copies. There, the requests of
    others are granted and taken through your methods. What the rehearsing actor already holds stays
    held, as it does after a crash, since only your class knows of it.

    Args:
        name: Its name in reports and metrics. With one, it is measured as a `Store` is.
        overtaking: Whether `reserve` is tried on every request, and not only the head of the queue.
        quantiles: The quantiles to report, such as `[0.5, 0.9]`.
        record: Whether to keep the series of its levels, such as `"<name>.queue"`.
    """

    __slots__ = ()

    def __init__(
        self,
        *,
        name: str | None = None,
        overtaking: bool = False,
        quantiles: Iterable[float] = (),
        record: bool = False,
    ) -> None:
        state = self._open(CustomState, running(f"{type(self).__name__}()"), name)
        state.overtaking = bool(overtaking)
        try:
            self._measure("level", name, quantiles, record)
        except AttributeError as error:
            error.add_note("Set what `level` reads before you call super().__init__().")
            raise

    def reserve(self, wanted: Any) -> bool:
        """Set aside what is `wanted` and return True, or change nothing and return False.

        It is called for the head of the queue after any change. An error goes to the task that
        asked.
        """
        raise NotImplementedError(f"{type(self).__name__} must define reserve(self, wanted)")

    def take(self, wanted: Any) -> Any:
        """Hand over what was `wanted`, as the task resumes, and return the result of its wait."""

    def restore(self, wanted: Any) -> None:
        """Put back what was `wanted`, if its task is interrupted or cancelled before it resumes."""
        raise NotImplementedError(f"{type(self).__name__} must define restore(self, wanted)")

    def describe(self, wanted: Any) -> str:
        """Return the words for `wanted` that follow "waits for" in a report or a timeout."""
        return self.name if wanted is None else f"{wanted!r} from {self.name}"

    @property
    def level(self) -> float:
        """How much is here, or in use: what is measured as `level.*`, and logged as `amount`."""
        return 0

    @property
    def waiting(self) -> Sequence[Any]:
        """What each waiting request wants, in order of service, including the one being tried."""
        return Waiters(self)

    def request(
        self,
        wanted: Any = None,
        *,
        priority: float = 0,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Queue until `reserve` grants the request, and return what `take` returns.

        Args:
            wanted: Any value that your methods understand.
            priority: Its place in the queue. Lower numbers go first.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        check_priority(priority)
        state = state_for(self._state, planning_time)
        kept = Kept(wanted, f"a request to {state.name}")
        request = new_request(state, state.takers, kept, priority)
        return called("Facility.request", waiting(request, timeout, planning_time, planning_value))

    def settle(self, after: float | None = None) -> None:
        """Grant what can now be granted, and measure. Call it after changing the attributes.

        The methods that you define need not call it. If they do, the queue is tried until two
        rounds grant nothing.

        Args:
            after: A delay after which to settle instead, for a grant that depends on time. It
                replaces any such call that is still pending.
        """
        state = self._state.for_write()
        if after is None:
            state.settle()
        else:
            now, delay = state.clock.now, duration(after, "after")
            # A delay that rounding would swallow still moves the clock, or it would be asked again.
            state.set_alarm(max(now + delay, nextafter(now, inf)) if delay else now)
