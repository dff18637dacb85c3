"""The one waiting mechanism under events, stores, containers and resources.

A request is granted by reserving what it wants. It takes that only as its task resumes, and if
it is withdrawn before then, the reservation is restored and offered to the others.

In a rehearsal, each request of another's has a copy that keeps its place, and belongs to a stand-in
for its task: see stand_ins.py.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, Self

from msgspec import UNSET

from actorsim.core.base.handles import CheckedHandle
from actorsim.core.base.names import Names
from actorsim.core.log import records, values
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.statistics import Observations, Occupancy, checked_quantiles
from actorsim.core.resources.forking import Forks
from actorsim.core.resources.line import Line, Link
from actorsim_clock import kernel

# Only the order of these numbers matters, so all runs can share them.
ARRIVALS = count(1)


class FacilityState(kernel.State):
    """Subclasses give `reserve`, `take`, `restore`, `amount` and `copy_from`."""

    announces_changes = True

    def __init__(self, clock: kernel.Clock, name: str) -> None:
        kernel.State.__init__(self, clock)
        self.name = name
        self.takers = Line(self.taking())
        self.givers = Line("put")
        self.capacity: Any = 0
        self.granted: dict[Request, None] = {}
        self.level: Occupancy | None = None
        self.timeouts = 0
        self.queued_stand_ins = 0

    def __repr__(self) -> str:
        return self.name

    def taking(self) -> str:
        """The name of the method by which a task takes from this."""
        return "get"

    def reserve(self, request: Request) -> bool:
        """Set aside what `request` wants, if that can be done now."""
        raise NotImplementedError

    def take(self, request: Request) -> Any:
        """Hand over what was reserved, and give the result of the wait."""

    def restore(self, request: Request) -> None:
        """Undo `reserve`."""

    def amount(self) -> Any:
        """How much is here, or in use."""
        raise NotImplementedError

    def copy_from(self, source: Any, copy: Any) -> None:
        """Take on the contents of `source`. `copy` is as for `copy_queues`."""

    def start_timers(self, source: Any) -> None:
        """In a fork, set going whatever `source` would do by itself."""

    def held_by(self) -> Any:
        """The requests that hold it, if only their release can end a wait for it."""
        return None

    def shortfall(self, request: Request) -> int:
        """How much those holders must release. It is zero if only the queue is in the way."""
        return 1

    def describe(self) -> str:
        return self.name

    def will_serve(self, request: Request) -> bool:
        """Whether a time is set at which the queue will move by itself."""
        return False

    def describe_request(self, request: Request) -> str:
        return f"{self.name}.{request.line.action}()"

    def admit(self, request: Request) -> None:
        if not request.line.size and self.reserve(request):
            self.grant(request)
        else:
            request.enqueue(False)

    def grant(self, request: Request) -> None:
        if request.link is not None:
            request.dequeue()
        self.granted[request] = None
        if request.is_stand_in:
            request.group.winner = request
            request.group.wake()
        else:
            request.wake()

    def serve_line(self, line: Line) -> None:
        while line.size:
            request = line.head()
            if not self.reserve(request):
                break
            self.grant(request)

    def serve(self) -> None:
        self.serve_line(self.takers)
        if self.givers.size:
            self.serve_line(self.givers)

    def settle(self) -> None:
        """After any change: grant whatever can be granted, and measure."""
        if self.takers.size or self.givers.size:
            self.serve()
        if self.level is not None:
            self.measure()
        if self.clock.sources:
            self.clock.announce(self)

    def resize(self, capacity: Any) -> None:
        self.capacity = capacity
        self.settle()
        if self.clock.observer is not None:
            self.log(records.Capacity, kernel.acting(self.clock), (values.plain(capacity),))

    def fork(self, clock: kernel.Clock) -> Self:
        twin = type(self)(clock, self.name)
        twin.handle, twin.capacity = self.handle, self.capacity
        return twin

    def catch_up(self, original: Any) -> None:
        kernel.part(self.clock, Forks).take_over(self, original)

    def frozen(self, freezing: kernel.Freezing) -> Self:
        twin = self.fork(self.clock)
        twin.copy_queues(self, lambda request, facility: request.stand_in(facility))
        return twin

    def requests(self) -> list[Request]:
        """All that are held, granted or queued."""
        queued = [*self.takers.members(), *self.givers.members()]
        return [*(self.held_by() or ()), *self.granted, *queued]

    def copy_queues(self, source: FacilityState, copy: Any) -> None:
        """`copy(request, facility)` gives a stand-in, or None to leave the request out."""
        self.copy_from(source, copy)
        for request in source.granted:
            if (stand_in := copy(request, self)) is not None:
                self.granted[stand_in] = None
        for request in [*source.takers.members(), *source.givers.members()]:
            if (stand_in := copy(request, self)) is not None:
                stand_in.enqueue(False)

    def at(
        self,
        time: float,
        action: Callable[[], object],
        is_needed: Any = None,
        like: kernel.Timer | None = None,
        goes_first: bool = False,
    ) -> kernel.Timer:
        """Call `action` then. By default, that keeps the run going only while a task waits here.

        In a fork, `like` is the timer that the new one stands for, which decides ties.
        """
        timer = kernel.Timer(self.clock, action, is_needed or self.is_awaited)
        timer.goes_first = goes_first
        if self.clock.keeps_turns():
            kernel.part(self.clock, Forks).catching_up.start(timer, time, like)
        else:
            timer.start(time)
        return timer

    def is_awaited(self) -> bool:
        has_queue = self.takers.size + self.givers.size > self.queued_stand_ins
        return has_queue or self.clock.is_waited_on(self)

    def start_measuring(self, level: str, quantiles: tuple[float, ...], record: bool) -> None:
        clock, name = self.clock, self.name
        kernel.part(clock, Readings).register(name, self.report)
        self.level = Occupancy(clock, f"{name}.{level}", quantiles).start(self.amount(), record)
        for line, prefix in self.measured_lines():
            line.length = Occupancy(clock, f"{name}.{prefix}queue", quantiles).start(0, record)
            line.waits = Observations(clock, f"{name}.{prefix}wait", quantiles)

    def measured_lines(self) -> list[tuple[Line, str]]:
        return [(self.takers, ""), (self.givers, "put_")]

    def measure(self) -> None:
        assert self.level is not None and self.takers.length is not None
        self.level.set(self.amount())
        self.takers.length.set(self.takers.size)
        if self.givers.length is not None:
            self.givers.length.set(self.givers.size)

    def report(self) -> dict[str, float]:
        takers, givers = self.takers, self.givers
        measures = [takers.waits, takers.length, self.level]
        if givers.length is not None and (self.capacity < float("inf") or givers.length.count):
            measures += [givers.waits, givers.length]
        metrics = {f"{self.name}.timeouts": float(self.timeouts)}
        metrics[f"{self.name}.unserved"] = takers.size + givers.size
        for measure in measures:
            assert measure is not None
            metrics.update(measure.report())
        return metrics

    def log(self, kind: Any, actor: Any, fields: tuple[Any, ...]) -> int:
        shown = (self.name, self.takers.size + self.givers.size, values.plain(self.amount()))
        name = None if actor is None else actor.name
        assert self.clock.observer is not None
        return self.clock.observer.add(kind, name, shown + fields)


class Request(kernel.Wait):
    """Made by `new_request`."""

    __slots__ = (
        "facility",
        "group",
        "is_stand_in",
        "line",
        "link",
        "number",
        "outer",
        "owner",
        "priority",
        "record",
        "reserved",
        "since",
        "wanted",
        "work",
    )

    facility: FacilityState
    line: Line
    wanted: Any
    priority: Any
    reserved: Any
    owner: Any
    since: float
    record: int
    work: Any  # for `Resource.use`
    link: Link | None  # while it is queued
    number: int  # its place among equals, once it has been queued
    is_stand_in: bool
    group: Any  # for a stand-in, the `StandIn` for its task; for a bid, its `FirstFree`
    outer: Request | None  # while it is held: the hold of the same task that it lies within

    @property
    def requests(self) -> list[Request]:
        """The requests of the wait that this is."""
        return [self]

    def whole_wait(self) -> kernel.Wait:
        return self

    def is_granted(self) -> bool:
        return self in self.facility.granted

    def is_seated(self) -> bool:
        """Whether it counts among the holders of a resource."""
        return self in (self.facility.held_by() or ())

    def stand_in(self, facility: FacilityState) -> Request:
        line = facility.takers if self.line is self.facility.takers else facility.givers
        kind = type(self)
        stand_in = kind.__new__(kind)
        set_up_request(stand_in, facility, line, self.wanted, self.priority)
        stand_in.reserved, stand_in.owner, stand_in.is_stand_in = self.reserved, self.owner, True
        stand_in.since, stand_in.work, stand_in.number = self.since, self.work, self.number
        return stand_in

    def is_eligible(self) -> bool:
        """False while it must not be granted, though it stays in the queue."""
        return True

    def gives_way(self) -> bool:
        """Though there is room for it, whether another request of its wait has been granted."""
        return False

    def enqueue(self, at_front: bool) -> None:
        if at_front or not self.number:
            self.number = -next(ARRIVALS) if at_front else next(ARRIVALS)
        self.link = self.line.join(self, self.priority, at_front)
        self.facility.queued_stand_ins += self.is_stand_in

    def dequeue(self) -> None:
        assert self.link is not None
        self.line.leave(self.link)
        self.link = None
        self.facility.queued_stand_ins -= self.is_stand_in

    def begin(self) -> None:
        self.since = self.clock.now
        self.owner = kernel.acting(self.clock)
        self.facility.admit(self)
        self.facility.settle()
        if self.link is not None and self.clock.observer is not None:
            self.record = self.facility.log(records.Wait, self.owner, (self.line.action,))

    def commit(self) -> Any:
        facility = self.facility
        del facility.granted[self]
        try:
            result = facility.take(self)
        finally:
            facility.settle()
        if self.line.waits is not None:
            self.line.waits.add(self.clock.now - self.since)
        if self.clock.observer is not None:
            waited = self.record >= 0
            self.record = self.log(records.Grant)
            if waited:
                self.clock.set_cause(self.record)
        return result

    def withdraw(self) -> None:
        self.leave()
        if self.clock.observer is not None:
            self.log(records.Withdraw)

    def leave(self) -> None:
        if self.link is not None:
            self.dequeue()
        elif self in self.facility.granted:
            del self.facility.granted[self]
            self.facility.restore(self)
        self.facility.settle()

    def take_back(self) -> None:
        """Its owner has crashed while it holds a resource."""
        resource: Any = self.facility
        resource.release(self, "crashed")

    def time_out(self) -> BaseException:
        if self.line.waits is not None and self.clock.now >= self.line.waits.warmup:
            self.facility.timeouts += 1
        if self.clock.observer is not None:
            self.clock.set_cause(self.log(records.Timeout))
        return kernel.Wait.time_out(self)

    def log(self, kind: Any) -> int:
        wait = self.record if self.record >= 0 else UNSET
        return self.facility.log(kind, self.owner, (self.line.action, wait))

    def held_by(self) -> Any:
        return self.facility.held_by()

    def shortfall(self) -> int:
        return self.facility.shortfall(self)

    def describe(self) -> str:
        return self.facility.describe_request(self)

    def is_blocked(self, known: Any) -> bool:
        return kernel.Wait.is_blocked(self, known) and not self.facility.will_serve(self)


def new_request(facility: FacilityState, line: Line, wanted: Any, priority: Any) -> Request:
    """Speed trick: once compiled, this costs less than a call of the class."""
    request = Request.__new__(Request)
    set_up_request(request, facility, line, wanted, priority)
    return request


def set_up_request(
    request: Request, facility: FacilityState, line: Line, wanted: Any, priority: Any
) -> None:
    request.prepare(facility.clock)
    request.facility, request.line = facility, line
    request.wanted, request.priority = wanted, priority
    request.reserved = request.owner = request.work = None
    request.record, request.number = -1, 0
    request.link, request.is_stand_in = None, False


class FacilityHandle(CheckedHandle):
    """What the public classes share."""

    __slots__ = ()

    def _open(self, kind: type[FacilityState], clock: kernel.Clock, name: str | None) -> Any:
        if name is not None and not (isinstance(name, str) and name):
            raise TypeError(f"name= takes some text, not {name!r}")
        label = kernel.part(clock, Names).generate(type(self).__name__) if name is None else name
        clock.expect_forks()
        kernel.Handle.__init__(self, kind(clock, values.text(label)))
        return self._state

    def _measure(self, level: str, name: str | None, quantiles: Any, record: bool) -> None:
        shares = checked_quantiles(quantiles)
        if name is not None:
            self._state.start_measuring(level, shares, record)
        elif shares or record:
            raise TypeError("quantiles= and record= need a name to report under: add name=...")
        state = self._state
        if state.clock.observer is not None:
            start = (state.name, 0, values.plain(state.amount()), values.plain(state.capacity))
            state.clock.observer.aside(records.Resource, None, start)

    @property
    def name(self) -> str:
        """The name that it was given, or else a generated one."""
        return str(self._state.name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
