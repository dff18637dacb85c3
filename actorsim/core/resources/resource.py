"""`Resource`: a number of like servers."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, isnan, nan, ulp
from operator import attrgetter
from typing import Any, NamedTuple, NoReturn

from actorsim.core.base import waiting
from actorsim.core.base.checks import check_priority, whole
from actorsim.core.log import records
from actorsim.core.measures.statistics import Occupancy
from actorsim.core.resources import facility
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request
from actorsim.core.resources.gridlocks import Preemptible
from actorsim.core.resources.line import Line, Link
from actorsim.core.resources.queues import QueuedRequest
from actorsim.core.resources.shifts import Shifts
from actorsim_clock import PLANNING, Interrupted, kernel, rehearsing, sleep

PRIORITY = attrgetter("priority")
# The `reserved` of a new request for work that was preempted.
RESUMED = "resumed"
NOBODY_TO_EVICT = (
    "{} was preempted, but the task that entered the hold has ended, so whoever works in it cannot "
    "be interrupted. Enter the hold in the task that does the work, and not in first() or a helper."
)


class Preempted(NamedTuple):
    """The `cause` of the `Interrupted` that an evicted holder gets.

    Attributes:
        by: The actor that took its place. It is None for a task with no actor, or a shift's end.
        resource: The resource that it lost.
        since: The time from which it had held the resource.
    """

    by: Any
    resource: Resource
    since: float


class Work(NamedTuple):
    """Where a `use` stands as it asks for the resource."""

    left: float
    done: float
    timeout: float | None


class ResourceState(FacilityState):
    """A request wants an amount, and holds it from when it is reserved. Its `reserved` is that
    time, until an eviction puts there the interrupt that was sent."""

    def __init__(self, clock: kernel.Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.holders: dict[Request, Link | None] = {}
        self.in_use = 0
        # The holds that were taken away, until their tasks have left them.
        self.evicted: dict[Request, None] = {}
        # With preemption: the holders, least urgent and latest first.
        self.victims: Line | None = None
        # The evicted uses that will queue again in this instant, and whether any was waited for.
        self.returning: dict[Request, None] = {}
        self.has_kept_place = False
        self.room: Occupancy | None = None
        self.planning_hold: float | None = None
        self.largest_capacity: Any = 0
        self.shifts: Shifts | None = None
        self.next_shift = 0
        self.next_shift_time = inf
        self.shift_timer: kernel.Timer | None = None

    def taking(self) -> str:
        return "hold"

    def admit(self, request: Request) -> None:
        if request.line.size or not self.reserve(request):
            # Work that was cut short goes on before other work of its priority.
            request.enqueue(request.reserved is RESUMED)
        else:
            self.grant(request)

    def serve(self) -> None:
        if self.in_use < self.capacity or self.victims is not None:
            self.serve_line(self.takers)

    def reserve(self, request: Request) -> bool:
        if type(request) is not Request:
            has_room = self.in_use + request.wanted <= self.capacity
            if not request.is_eligible() or (has_room and request.gives_way()):
                return False
        if self.returning and self.keeps_place_before(request.priority):
            self.has_kept_place = True
            return False
        if self.in_use + request.wanted > self.capacity and not self.make_room(request):
            return False
        request.reserved = self.clock.now
        self.seat(request)
        return True

    def try_early(self, bid: Request) -> None:
        """Grant `bid` now, if this instant would grant it anyway."""
        if self.next_shift_time <= self.clock.now:
            self.change_shift()
        if bid.is_eligible() and self.in_use + bid.wanted <= self.capacity:
            # Those ahead of it may have been granted elsewhere, and be about to leave.
            first = next(one for one in self.takers.members() if one.is_eligible())
            if first is bid and self.reserve(bid):
                self.grant(bid)

    def keep_place(self, request: Request) -> None:
        """Until an evicted `use` has queued again, grant nothing that it would be ahead of."""
        if not is_finished(request.reserved + request.work.left, self.clock.now):
            self.returning[request] = None
            if not request.is_stand_in:
                kernel.own(self.clock, request, request.owner)

    def keeps_place_before(self, priority: Any) -> bool:
        return any(request.priority <= priority for request in self.returning)

    def forget_eviction(self, request: Request) -> None:
        """If the evicted `use` queues again, it does so in this step, before the timer fires."""
        self.evicted.pop(request, None)
        self.returning.pop(request, None)
        kernel.disown(self.clock, request)
        if self.has_kept_place and not self.returning:
            self.has_kept_place = False
            # Cython cannot pass on the compiled method itself.
            self.at(self.clock.now, lambda: self.settle())

    def make_room(self, request: Request) -> bool:
        """Evict less urgent holders, if that frees enough."""
        victims = self.victims
        if victims is None or not victims.size or victims.head().priority <= request.priority:
            return False
        chosen = self.first_to_go(victims.members(), self.capacity - request.wanted)
        if request.wanted > self.capacity or chosen[-1].priority <= request.priority:
            return False
        for victim in chosen:
            self.evict(victim, request.owner)
        return True

    def first_to_go(self, holders: Iterable[Request], room: Any) -> list[Request]:
        """The first of `holders` that must leave for the rest to fit in `room`."""
        chosen, staying = [], self.in_use
        for holder in holders:
            if staying <= room:
                break
            chosen.append(holder)
            staying -= holder.wanted
        return chosen

    def seat(self, request: Request) -> None:
        victims = self.victims
        link = None if victims is None else victims.join(request, -request.priority, True)
        self.holders[request] = link
        self.in_use += request.wanted
        if victims is not None or self.shifts is not None:
            self.clock.part(Preemptible).holders[request] = None

    def take(self, request: Request) -> Any:
        task = request.task
        if task is not None:
            request.outer, task.held = task.held, request
        if request.owner is not None and not request.is_stand_in:
            kernel.own(self.clock, request, request.owner)

    def time_to_let_go(self, stand_in: Request) -> float:
        work: Work | None = stand_in.work
        since: float = stand_in.reserved
        if self.planning_hold is not None:
            return since + (self.planning_hold - (0 if work is None else work.done))
        return inf if work is None else since + work.left

    def has_work_left(self, stand_in: Request) -> bool:
        """Whether its `use` was evicted before its end."""
        is_evicted = stand_in in self.evicted
        return is_evicted and not is_finished(self.time_to_let_go(stand_in), self.clock.now)

    def let_go(self, stand_in: Request) -> None:
        self.forget_eviction(stand_in)
        if stand_in in self.holders:
            self.restore(stand_in)
            self.settle()

    def queue_again(self, stand_in: Request) -> None:
        """As `use` does, after an eviction."""
        self.forget_eviction(stand_in)
        now, since, work = self.clock.now, stand_in.reserved, stand_in.work
        stand_in.work = Work(since + work.left - now, work.done + (now - since), work.timeout)
        stand_in.reserved = RESUMED
        self.admit(stand_in)
        self.settle()

    def restore(self, request: Request) -> None:
        if request in self.holders:
            link = self.holders.pop(request)
            self.in_use -= request.wanted
            if request.owner is not None:
                kernel.disown(self.clock, request)
            if link is not None or self.shifts is not None:
                self.clock.part(Preemptible).holders.pop(request, None)
            if link is not None and self.victims is not None:
                self.victims.leave(link)

    def evict(self, victim: Request, by: Any) -> None:
        self.restore(victim)
        if victim.work is not None and victim not in self.granted:
            self.keep_place(victim)
        if victim in self.granted:
            # It does not know of its grant yet, so it just waits on.
            del self.granted[victim]
            if victim.is_stand_in:
                victim.group.winner = None
            victim.unwake()
            victim.enqueue(True)
            return
        self.evicted[victim] = None
        if victim.is_stand_in:
            victim.group.evict(victim)
        else:
            victim.reserved = Interrupted(Preempted(by, self.handle, victim.reserved))
            if self.clock.observer is not None:
                self.log(records.Release, victim.owner, (victim.record, "preempted"))
            task: Any = victim.task
            task.inject(victim.reserved)
            if task.done():
                self.clock.fail(RuntimeError(NOBODY_TO_EVICT.format(self.name)))

    def release(self, request: Request, reason: str) -> None:
        task = request.task
        if task is not None:
            if task.held is request:
                task.held = request.outer
            else:
                unlink(request, task.held)
        if type(request.reserved) is Interrupted:
            self.forget_eviction(request)
            # The block ended before the interrupt was raised, so it must not strike later.
            holder: Any = task
            holder.retract(request.reserved)
            return
        clock = self.clock
        if clock.observer is None:
            self.restore(request)
            self.settle()
            return
        # A crash may have taken it back already.
        if request in self.holders:
            self.restore(request)
            cause = clock.cause
            clock.set_cause(self.log(records.Release, request.owner, (request.record, reason)))
            self.settle()
            clock.set_cause(cause)

    def held_by(self) -> Any:
        return self.holders

    def shortfall(self, request: Request) -> int:
        to_come = 0 if self.shifts is None else self.shifts.most_from(self.next_shift)
        return int(max(0, self.in_use + request.wanted - max(self.capacity, to_come)))

    def amount(self) -> Any:
        return self.in_use

    def is_free_for(self, amount: int) -> bool:
        return bool(not self.takers.size and self.in_use + amount <= self.capacity)

    def largest_amount(self) -> Any:
        """One that has never been open may yet be given any capacity."""
        return max(self.largest_capacity, self.capacity) or inf

    def check_amount(self, amount: int) -> None:
        if amount > self.largest_amount():
            raise ValueError(
                f"an amount of {amount} would hold up the queue of {self.name} for ever, as its "
                f"capacity has never been above {self.largest_amount()}. Ask for less, or raise it."
            )

    def may_evict(self) -> bool:
        """Whether a request or a shift that is still to come could evict a holder."""
        if self.victims is not None:
            return True
        if self.shifts is None or not self.shifts.preempt or self.next_shift_time == inf:
            return False
        return bool(self.shifts.least_from(self.next_shift) < self.in_use)

    def check_task(self) -> None:
        preempts = self.victims is not None or (self.shifts is not None and self.shifts.preempt)
        if preempts and self.clock.current is None:
            raise RuntimeError(
                f"{self.name} is preemptive, and a bare asyncio.Task cannot be interrupted: "
                "start this task with sim.spawn() or asyncio.create_task()"
            )

    def resize(self, capacity: Any) -> None:
        self.largest_capacity = max(self.largest_capacity, self.capacity)
        FacilityState.resize(self, capacity)

    def follow(self, shifts: Shifts) -> None:
        self.shifts = shifts
        self.clock.part(Preemptible).holders.update(dict.fromkeys(self.holders))
        self.largest_capacity = max(self.largest_capacity, *shifts.capacities)
        change = shifts.next_after(self.clock.now)
        self.plan_shift(change)
        if change or shifts.period is not None:
            self.begin_shift(shifts, change - 1)

    def plan_shift(self, change: int, like: kernel.Timer | None = None) -> None:
        assert self.shifts is not None
        if self.shift_timer is not None:
            self.shift_timer.cancel()
        self.next_shift, self.next_shift_time = change, self.shifts.time_of(change)
        # A shift begins before anything else in its instant.
        self.shift_timer = self.at(
            self.next_shift_time, self.change_shift, self.needs_shifts, like, goes_first=True
        )

    def change_shift(self) -> None:
        assert self.shifts is not None
        self.plan_shift(self.next_shift + 1)
        self.begin_shift(self.shifts, self.next_shift - 1)

    def begin_shift(self, shifts: Shifts, change: int) -> None:
        capacity = shifts.capacity_of(change)
        if shifts.preempt and self.in_use > capacity:
            holders = [holder for holder in self.holders if holder.task or holder.is_stand_in]
            holders.sort(key=PRIORITY)
            for victim in self.first_to_go(reversed(holders), capacity):
                self.evict(victim, None)
        self.resize(capacity)

    def needs_shifts(self) -> bool:
        """Whether a shift to come could serve or evict a task."""
        assert self.shifts is not None
        if self.clock.is_waited_on(self):
            return True
        if self.shifts.preempt and self.shifts.least_from(self.next_shift) < self.in_use:
            return True
        most = self.shifts.most_from(self.next_shift)
        return self.is_awaited() and self.in_use + self.takers.head().wanted <= most

    def copy_from(self, source: Any, copy: Any) -> None:
        self.victims = None if source.victims is None else Line("hold")
        self.largest_capacity = source.largest_capacity
        for request in source.holders:
            if (stand_in := copy(request, self)) is not None:
                self.seat(stand_in)
        for request in source.evicted:
            if (stand_in := copy(request, self)) is not None:
                if not request.is_stand_in:
                    stand_in.reserved = request.reserved.cause.since
                self.evicted[stand_in] = None
                if request in source.returning:
                    self.returning[stand_in] = None
                    self.has_kept_place = True
        self.planning_hold = source.planning_hold

    def start_timers(self, source: Any) -> None:
        if source.shifts is not None:
            self.shifts = source.shifts
            self.plan_shift(source.next_shift, source.shift_timer)

    def requests(self) -> list[Request]:
        return [*FacilityState.requests(self), *self.evicted]

    def describe_request(self, request: Request) -> str:
        names = [holder.owner.name for holder in self.holders if holder.owner is not None][:5]
        held_by = f", held by {', '.join(names)}" if names else ""
        amount = "" if request.wanted == 1 else f"amount={request.wanted}"
        return f"{self.name}.hold({amount}) ({self.in_use} of {self.capacity} in use{held_by})"

    def will_serve(self, request: Request) -> bool:
        return self.next_shift_time < inf and self.needs_shifts()

    def measured_lines(self) -> list[tuple[Line, str]]:
        return [(self.takers, "")]

    def start_measuring(self, level: str, quantiles: tuple[float, ...], record: bool) -> None:
        FacilityState.start_measuring(self, level, quantiles, record)
        self.room = Occupancy(self.clock, self.name, ()).start(self.capacity, False)

    def measure(self) -> None:
        FacilityState.measure(self)
        assert self.room is not None
        self.room.set(max(self.capacity, self.in_use))

    def report(self) -> dict[str, float]:
        assert self.level is not None and self.room is not None
        room = self.room.area()
        if isnan(room):  # The capacity was infinite for a while.
            room = inf
        utilisation = self.level.area() / room if room else nan
        return {f"{self.name}.utilisation": utilisation, **FacilityState.report(self)}


def unlink(request: Request, inner: Request | None) -> None:
    """Take a hold that is not the innermost out of its task's chain, if it is there."""
    while inner is not None:
        if inner.outer is request:
            inner.outer = request.outer
        inner = inner.outer


class Finished:
    """An awaitable that is over at once."""

    def __await__(self) -> Any:
        return NOTHING


NOTHING = iter(())
FINISHED: Any = Finished()
NOT_A_BLOCK = (
    "write `async with resource.hold():`, which waits for it and always releases it. "
    "To give up after a time, pass timeout=."
)


class Hold:
    """What `Resource.hold` returns, for `async with`. Made by `new_hold`."""

    __slots__ = (
        "amount", "is_resumed", "planning_time", "planning_value", "priority", "request",
        "resource", "timeout", "work",
    )  # fmt: skip

    resource: ResourceState
    priority: Any
    amount: int
    is_resumed: bool
    work: Work | None
    timeout: Any
    planning_time: Any
    planning_value: Any
    request: Request | None

    def __aenter__(self) -> kernel.Waiting[Any]:
        if self.planning_time is not None and rehearsing():
            clock = kernel.running("hold()")
            return kernel.planned(clock, self.planning_time, self.planning_value, self.timeout)  # type: ignore[return-value]
        return self.new_request().wait(self.timeout)

    def new_request(self) -> Request:
        state: ResourceState = self.resource.for_write()
        last = self.request
        if last is not None and (last.link or last in last.facility.holders):  # type: ignore[attr-defined]
            raise RuntimeError("this hold is in use: call resource.hold() again for each block")
        if state.clock.current is None:
            state.check_task()
        if self.amount != 1:
            state.check_amount(self.amount)
        self.request = facility.new_request(state, state.takers, self.amount, self.priority)
        self.request.work = self.work
        if self.is_resumed:
            self.request.reserved = RESUMED
        return self.request

    def __aexit__(self, kind: object, error: object, traceback: object) -> kernel.Waiting[None]:
        self.release()
        return FINISHED  # type: ignore[no-any-return]

    def release(self) -> None:
        request = self.request
        if request is not None and request.clock.active:
            self.request = None
            state: ResourceState = request.facility  # type: ignore[assignment]
            state.release(request, "done")

    def __deepcopy__(self, memo: Any) -> Hold:
        return self.__copy__()

    def __copy__(self) -> Hold:
        return new_hold(
            self.resource,
            self.priority,
            self.amount,
            self.timeout,
            self.planning_time,
            self.planning_value,
        )

    def __await__(self) -> NoReturn:
        raise TypeError(NOT_A_BLOCK)

    def __enter__(self) -> NoReturn:
        raise TypeError(NOT_A_BLOCK)

    def __exit__(self, *failure: object) -> None:
        """Python looks for this before it calls `__enter__`."""


def new_hold(
    resource: ResourceState,
    priority: Any,
    amount: int,
    timeout: Any,
    planning_time: Any,
    planning_value: Any,
) -> Hold:
    """Speed trick: once compiled, this costs less than a call of the class."""
    hold = Hold.__new__(Hold)
    hold.resource, hold.priority, hold.timeout, hold.request = resource, priority, timeout, None
    hold.amount, hold.is_resumed, hold.work = amount, False, None
    hold.planning_time, hold.planning_value = planning_time, planning_value
    return hold


class Resource(FacilityHandle):
    """A number of units that tasks queue for and hold. Create it inside the model.

    Lower priority numbers go first, and equals in order of arrival. An amount is granted whole, so
    a small request waits behind a large one.

    For every kind of resource, a wait that can be granted at once returns without letting other
    tasks run. A wait that does not return takes nothing, even if it ends in the instant of its
    grant.

    With a name, it gives these metrics, each after `"<name>."`.

    - `wait.*` is a `Tally` of the waits that were granted, and `queue.*` a `Level` of those
      waiting.
    - `timeouts` counts the waits that their own `timeout` ended, and `unserved` those that still
      wait at the end. Neither is in `wait.*`.
    - `holders.*` is a `Level` of the units in use.
    - `utilisation` is the busy time over the integral of the greater of capacity and holders.

    Args:
        capacity: The number of units.
        preemptive: Whether a request evicts less urgent holders, if that makes room for it. The
            least urgent go first, and the latest among equals. Each gets `Interrupted`, with a
            `Preempted` as its cause.
        name: Its name in reports and metrics. Without one, it is not measured.
        quantiles: The quantiles to report, such as `[0.5, 0.9]`.
        record: Whether to keep the series of its levels, such as `"<name>.queue"`.
        planning_hold: In a rehearsal, how long after its grant another task leaves a `hold` block.
            Without it, that task is taken never to leave.
    """

    __slots__ = ()

    def __init__(
        self,
        capacity: float = 1,
        preemptive: bool = False,
        *,
        name: str | None = None,
        quantiles: Iterable[float] = (),
        record: bool = False,
        planning_hold: float | None = None,
    ) -> None:
        capacity = whole(capacity, "capacity")
        if planning_hold is not None:
            planning_hold = kernel.duration(planning_hold, "planning_hold")
        state = self._open(ResourceState, kernel.running("Resource()"), name)
        state.capacity, state.planning_hold = capacity, planning_hold
        if preemptive:
            state.victims = Line("hold")
        self._measure("holders", name, quantiles, record)

    @property
    def holders(self) -> int:
        """The number of units in use."""
        return int(self._state.for_read().in_use)

    @property
    def waiting(self) -> int:
        """The number of requests in the queue."""
        return int(self._state.for_read().takers.size)

    @property
    def queue(self) -> tuple[QueuedRequest, ...]:
        """The requests that wait now, in order of service.

        Each has its `actor`, which may be None, and its `amount`, `since` and `priority`. Setting
        `priority` moves the request at once, and may preempt. Among its new equals it keeps its
        order of arrival. That has no effect on a request that no longer waits.
        """
        return tuple([QueuedRequest(self, it) for it in self._state.for_read().takers.members()])

    @property
    def capacity(self) -> float:
        """The number of units. Setting it evicts nobody, and lasts until the next shift."""
        return self._state.for_read().capacity  # type: ignore[no-any-return]

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        self._state.for_write().resize(whole(capacity, "capacity"))

    def hold(
        self,
        priority: float = 0,
        timeout: float | None = None,
        *,
        amount: int = 1,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Hold:
        """Queue for the resource, and hold it while an `async with` block lasts.

        Args:
            priority: Its place in the queue. Lower numbers go first.
            timeout: The longest wait in the queue, after which it raises `TimeoutError`.
            amount: The number of units, which are granted together.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.

        Raises:
            ValueError: The amount is above any capacity that the resource has had.
        """
        state = self._state
        waiting.state_for(state, planning_time)
        is_plain = type(priority) is int and type(amount) is int and amount == 1
        if not is_plain or timeout is not None or planning_time is not None:
            amount, timeout = check_hold(priority, amount, timeout, planning_time)
        return new_hold(state, priority, amount, timeout, planning_time, planning_value)

    def use(
        self,
        duration: float,
        *,
        priority: float = 0,
        amount: int = 1,
        timeout: float | None = None,
        planning_time: float | None = None,
    ) -> kernel.Waiting[None]:
        """Queue for the resource, and hold it for a length of time in all.

        After a preemption it queues for the rest, ahead of others of its priority. Each spell in
        the queue is measured as a wait.

        Args:
            duration: How long to hold it.
            priority: Its place in the queue. Lower numbers go first.
            amount: The number of units, which are granted together.
            timeout: The longest of each wait in the queue, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
        """
        hold = Resource.hold(self, priority, timeout, amount=amount, planning_time=planning_time)
        work = use(hold, kernel.duration(duration, "the duration of use()"))
        return waiting.called("Resource.use", work)

    def schedule(
        self,
        shifts: Iterable[tuple[float, float]],
        *,
        period: float | None = None,
        preempt: bool = False,
    ) -> None:
        """Have the capacity follow shifts.

        A shift begins before anything else in its instant. Shifts keep a run going only while they
        could serve or evict someone, so they hide no deadlock.

        Args:
            shifts: Pairs of a time, counted from t=0, and the capacity from then on.
            period: The time after which the shifts repeat.
            preempt: Whether a fall in capacity evicts the least urgent holders. Otherwise they
                finish.
        """
        self._state.for_write().follow(Shifts(shifts, period, bool(preempt)))


async def use(hold: Any, duration: float) -> None:
    """Reports call a task that runs this by its name."""
    clock, left = kernel.running("use()"), duration
    while True:
        request: Request | None = None
        hold.work = Work(left, duration - left, hold.timeout)
        try:
            async with hold:
                request, end = hold.request, clock.now + left
                await sleep(left)
            return
        except Interrupted as interrupt:
            if request is None or request.reserved is not interrupt:
                raise
        if is_finished(end, clock.now):
            return
        left, hold.is_resumed, hold.priority = end - clock.now, True, request.priority


def is_finished(end: float, now: float) -> bool:
    """What only rounding has left of the work must not wait for the next shift."""
    return end - now <= 64 * ulp(now)


def check_hold(
    priority: Any, amount: Any, timeout: Any, planning_time: Any
) -> tuple[int, float | None]:
    check_priority(priority)
    if not 1 <= whole(amount, "amount") < inf:
        raise ValueError(f"amount must be a whole number from 1 up, not {amount!r}")
    if planning_time is not None:
        kernel.duration(planning_time, "planning_time")
    return int(amount), None if timeout is None else kernel.duration(timeout, "timeout")
