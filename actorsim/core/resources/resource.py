"""`Resource`: a number of like servers."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, isnan, nan
from typing import Any, NamedTuple, NoReturn

from actorsim.core import waiting
from actorsim.core.checks import check_priority, whole
from actorsim.core.log import records
from actorsim.core.measures.statistics import Occupancy
from actorsim.core.resources import facility
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request
from actorsim.core.resources.line import Line, Link
from actorsim_clock import PLANNING, Interrupted, kernel, rehearsing


class Preempted(NamedTuple):
    """The `cause` of the interrupt that a holder gets: who took which resource, held since when."""

    by: Any
    resource: Resource
    since: float


class ResourceState(FacilityState):
    """A request holds from when it is reserved. Its `reserved` is that time, until an eviction
    puts there the interrupt that was sent."""

    def __init__(self, clock: kernel.Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.holders: dict[Request, Link | None] = {}
        # With preemption: the holders, least urgent and latest first.
        self.victims: Line | None = None
        self.room: Occupancy | None = None

    def taking(self) -> str:
        return "hold"

    def reserve(self, request: Request) -> bool:
        # Over capacity, one eviction would free nothing.
        if self.victims is not None and self.holders and len(self.holders) == self.capacity:
            victim: Request = self.victims.head()
            if request.priority < victim.priority:
                self.evict(victim, request)
        if len(self.holders) >= self.capacity:
            return False
        request.reserved = self.clock.now
        self.seat(request)
        return True

    def seat(self, request: Request) -> None:
        victims = self.victims
        link = None if victims is None else victims.join(request, -request.priority, True)
        self.holders[request] = link

    def restore(self, request: Request) -> None:
        link = self.holders.pop(request, None)
        if link is not None and self.victims is not None:
            self.victims.leave(link)

    def evict(self, victim: Request, by: Request) -> None:
        self.restore(victim)
        if victim in self.granted:
            # It does not know of its grant yet, so it just waits on.
            del self.granted[victim]
            victim.unwake()
            victim.enqueue(True)
        elif not victim.is_stand_in:
            victim.reserved = Interrupted(Preempted(by.owner, self.handle, victim.reserved))
            if self.clock.observer is not None:
                self.log(records.Release, victim.owner, (victim.record, "preempted"))
            task: Any = victim.task
            task.inject(victim.reserved)

    def release(self, request: Request) -> None:
        if isinstance(request.reserved, Interrupted):
            # The block ended before the interrupt was raised, so it must not strike later.
            task: Any = request.task
            task.retract(request.reserved)
            return
        self.restore(request)
        clock = self.clock
        if clock.observer is None:
            self.settle()
            return
        cause = clock.cause
        clock.set_cause(self.log(records.Release, request.owner, (request.record, "done")))
        self.settle()
        clock.set_cause(cause)

    def amount(self) -> Any:
        return len(self.holders)

    def copy_from(self, source: Any, left_out: Any) -> None:
        self.victims = None if source.victims is None else Line("hold")
        for request in source.holders:
            if not request.is_from(left_out):
                self.seat(request.stand_in(self))

    def describe_request(self, request: Request) -> str:
        names = [holder.owner.name for holder in self.holders if holder.owner is not None][:5]
        held_by = f", held by {', '.join(names)}" if names else ""
        return f"{self.name}.hold() ({len(self.holders)} of {self.capacity} in use{held_by})"

    def measured_lines(self) -> list[tuple[Line, str]]:
        return [(self.takers, "")]

    def start_measuring(self, level: str, quantiles: tuple[float, ...], record: bool) -> None:
        FacilityState.start_measuring(self, level, quantiles, record)
        self.room = Occupancy(self.clock, self.name, ()).start(self.capacity, False)

    def measure(self) -> None:
        FacilityState.measure(self)
        assert self.room is not None
        self.room.set(max(self.capacity, len(self.holders)))

    def report(self) -> dict[str, float]:
        assert self.level is not None and self.room is not None
        room = self.room.area()
        if isnan(room):  # The capacity was infinite for a while.
            room = inf
        utilisation = self.level.area() / room if room else nan
        return {f"{self.name}.utilisation": utilisation, **FacilityState.report(self)}


class Finished:
    """An awaitable that is over at once."""

    __await__ = ().__iter__


FINISHED: Any = Finished()
NOT_A_BLOCK = "write `async with resource.hold():`, which waits for it and always releases it"


class Hold:
    """What `Resource.hold` returns, for `async with`. Made by `new_hold`."""

    __slots__ = ("planning_time", "planning_value", "priority", "request", "resource", "timeout")

    resource: ResourceState
    priority: Any
    timeout: Any
    planning_time: Any
    planning_value: Any
    request: Request | None

    def __aenter__(self) -> kernel.Waiting[Any]:
        if self.planning_time is not None and rehearsing():
            return kernel.planned(kernel.running("hold()"), self.planning_time, self.planning_value)  # type: ignore[return-value]
        state: ResourceState = self.resource.for_write()
        if self.request is not None and (self.request.link or self.request in state.holders):
            raise RuntimeError("this hold is in use: call resource.hold() again for each block")
        if state.victims is not None and state.clock.current is None:
            raise RuntimeError(
                f"{state.name} is preemptive, and a bare asyncio.Task cannot be interrupted: "
                "start this task with sim.spawn() or asyncio.create_task()"
            )
        self.request = facility.new_request(state, state.takers, None, self.priority)
        return self.request.wait(self.timeout)

    def __aexit__(self, kind: object, error: object, traceback: object) -> kernel.Waiting[None]:
        request, self.request = self.request, None
        if request is not None and request.clock.active:
            state: ResourceState = request.facility  # type: ignore[assignment]
            state.release(request)
        return FINISHED  # type: ignore[no-any-return]

    def __deepcopy__(self, memo: Any) -> Hold:
        return new_hold(
            self.resource, self.priority, self.timeout, self.planning_time, self.planning_value
        )

    def __await__(self) -> NoReturn:
        raise TypeError(NOT_A_BLOCK)

    def __enter__(self) -> NoReturn:
        raise TypeError(NOT_A_BLOCK)

    def __exit__(self, *failure: object) -> None:
        """Python looks for this before it calls `__enter__`."""


def new_hold(
    resource: ResourceState, priority: Any, timeout: Any, planning_time: Any, planning_value: Any
) -> Hold:
    """Speed trick: once compiled, this costs less than a call of the class."""
    hold = Hold.__new__(Hold)
    hold.resource, hold.priority, hold.timeout, hold.request = resource, priority, timeout, None
    hold.planning_time, hold.planning_value = planning_time, planning_value
    return hold


class Resource(FacilityHandle):
    """Lower priority numbers go first, and equals in order of arrival."""

    __slots__ = ()

    def __init__(
        self,
        capacity: float = 1,
        preemptive: bool = False,
        *,
        name: str | None = None,
        quantiles: Iterable[float] = (),
        record: bool = False,
    ) -> None:
        capacity = whole(capacity, "capacity")
        state = self._open(ResourceState, kernel.running("Resource()"), name)
        state.capacity = capacity
        if preemptive:
            state.victims = Line("hold")
        self._measure("holders", name, quantiles, record)

    @property
    def holders(self) -> int:
        """How many hold it."""
        return len(self._state.for_read().holders)

    @property
    def waiting(self) -> int:
        """How many wait for it."""
        return int(self._state.for_read().takers.size)

    @property
    def capacity(self) -> float:
        """It can be set. Lowering it evicts nobody."""
        return self._state.for_read().capacity  # type: ignore[no-any-return]

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        self._state.for_write().resize(whole(capacity, "capacity"))

    def hold(
        self,
        priority: float = 0,
        timeout: float | None = None,
        *,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Hold:
        """Hold it for an `async with` block. `timeout` covers only the wait."""
        waiting.state_for(self._state, planning_time)
        if type(priority) is not int:
            check_priority(priority)
        if timeout is not None:
            timeout = kernel.duration(timeout, "timeout")
        if planning_time is not None:
            kernel.duration(planning_time, "planning_time")
        return new_hold(self._state, priority, timeout, planning_time, planning_value)
