"""The one waiting mechanism under events, stores, containers and resources.

A request is granted by reserving what it wants. It takes that only as its task resumes, and if
it is withdrawn before then, the reservation is restored and offered to the others.
"""

from __future__ import annotations

from typing import Any, Self

from msgspec import UNSET

from actorsim.core.actors.state import Rehearser
from actorsim.core.log import records, values
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.statistics import Observations, Occupancy, checked_quantiles
from actorsim.core.names import Names
from actorsim.core.resources.line import Line, Link
from actorsim_clock import kernel


class FacilityState(kernel.State):
    """Subclasses give `reserve`, `take`, `restore`, `amount` and `copy_from`."""

    def __init__(self, clock: kernel.Clock, name: str) -> None:
        kernel.State.__init__(self, clock)
        self.name = name
        self.takers = Line(self.taking())
        self.givers = Line("put")
        self.capacity: Any = 0
        self.granted: dict[Request, None] = {}
        self.level: Occupancy | None = None
        self.timeouts = 0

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

    def copy_from(self, source: Any, left_out: Any) -> None:
        """Take on the contents of `source`, less what the actor `left_out` holds."""

    def describe(self) -> str:
        return self.name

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
        if request.is_stand_in:
            self.take(request)
        else:
            self.granted[request] = None
            request.wake()

    def serve_line(self, line: Line) -> bool:
        served = False
        while line.size:
            request = line.head()
            if not self.reserve(request):
                break
            self.grant(request)
            served = True
        return served

    def serve(self) -> None:
        # A stand-in takes at once, which may let the other line move.
        self.serve_line(self.takers)
        while self.givers.size and self.serve_line(self.givers) and self.serve_line(self.takers):
            pass

    def settle(self) -> None:
        """After any change: grant whatever can be granted, and measure."""
        if self.takers.size or self.givers.size:
            self.serve()
        if self.level is not None:
            self.measure()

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
        self.take_over(original, kernel.part(self.clock, Rehearser).actor)

    def frozen(self, freezing: kernel.Freezing) -> Self:
        twin = self.fork(self.clock)
        twin.take_over(self, None)
        return twin

    def take_over(self, source: FacilityState, left_out: Any) -> None:
        """Requests go on as stand-ins, which keep their places and never leave."""
        self.copy_from(source, left_out)
        for line in (source.takers, source.givers):
            for request in line.members():
                if not request.is_from(left_out):
                    request.stand_in(self).enqueue(False)
        for request in source.granted:
            if request.is_from(left_out):
                self.restore(request.stand_in(self))
            else:
                self.take(request.stand_in(self))
        self.serve()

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
    """Made by `new_request`. A stand-in stands, in a rehearsal, for a request of the real run."""

    __slots__ = (
        "facility",
        "is_stand_in",
        "line",
        "link",
        "owner",
        "priority",
        "record",
        "reserved",
        "since",
        "wanted",
    )

    facility: FacilityState
    line: Line
    wanted: Any
    priority: Any
    reserved: Any
    owner: Any
    since: float
    record: int
    link: Link | None  # while it is queued
    is_stand_in: bool

    def is_from(self, actor: Any) -> bool:
        return actor is not None and self.owner is actor

    def stand_in(self, facility: FacilityState) -> Request:
        line = facility.takers if self.line is self.facility.takers else facility.givers
        stand_in = new_request(facility, line, self.wanted, self.priority)
        stand_in.reserved, stand_in.owner, stand_in.is_stand_in = self.reserved, self.owner, True
        return stand_in

    def enqueue(self, at_front: bool) -> None:
        self.link = self.line.join(self, self.priority, at_front)

    def dequeue(self) -> None:
        assert self.link is not None
        self.line.leave(self.link)
        self.link = None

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
        if self.link is not None:
            self.dequeue()
        elif self in self.facility.granted:
            del self.facility.granted[self]
            self.facility.restore(self)
        self.facility.settle()
        if self.clock.observer is not None:
            self.log(records.Withdraw)

    def time_out(self) -> BaseException:
        if self.line.waits is not None and self.clock.now >= self.line.waits.warmup:
            self.facility.timeouts += 1
        if self.clock.observer is not None:
            self.clock.set_cause(self.log(records.Timeout))
        return kernel.Wait.time_out(self)

    def log(self, kind: Any) -> int:
        wait = self.record if self.record >= 0 else UNSET
        return self.facility.log(kind, self.owner, (self.line.action, wait))

    def describe(self) -> str:
        return self.facility.describe_request(self)


def new_request(facility: FacilityState, line: Line, wanted: Any, priority: Any) -> Request:
    """Speed trick: once compiled, this costs less than a call of the class."""
    request = Request.__new__(Request)
    request.prepare(facility.clock)
    request.facility, request.line = facility, line
    request.wanted, request.priority = wanted, priority
    request.reserved = request.owner = None
    request.record = -1
    request.link, request.is_stand_in = None, False
    return request


class FacilityHandle(kernel.Handle):
    """What the public classes share."""

    __slots__ = ()

    def _open(self, kind: type[FacilityState], clock: kernel.Clock, name: str | None) -> Any:
        if name is not None and not (isinstance(name, str) and name):
            raise TypeError(f"name= takes some text, not {name!r}")
        label = kernel.part(clock, Names).generate(type(self).__name__) if name is None else name
        kernel.Handle.__init__(self, kind(clock, values.text(label)))
        return self._state

    def _measure(self, level: str, name: str | None, quantiles: Any, record: bool) -> None:
        shares = checked_quantiles(quantiles)
        if name is not None:
            self._state.start_measuring(level, shares, record)
        elif shares or record:
            raise TypeError("quantiles= and record= need a name to report under: add name=...")

    @property
    def name(self) -> str:
        return str(self._state.name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
