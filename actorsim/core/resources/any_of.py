"""`hold_any`: holding whichever of several resources comes free first."""

from __future__ import annotations

from typing import Any, NoReturn

from actorsim.core.base.waiting import state_for
from actorsim.core.resources import facility
from actorsim.core.resources.facility import Request
from actorsim.core.resources.resource import NOT_A_BLOCK, Resource, check_hold
from actorsim_clock import PLANNING, kernel, rehearsing
from actorsim_clock.kernel import Clock, Wait, planned, running


class Bid(Request):
    """One of the requests of a `FirstFree`. At most one of them is granted at a time."""

    group: FirstFree

    def whole_wait(self) -> Wait:
        return self.group

    def is_eligible(self) -> bool:
        return self.group.winner is None

    def gives_way(self) -> bool:
        """To a resource further left that has room too, if only by a shift of this instant."""
        for bid in self.group.requests:
            if bid is self or self.group.winner is not None:
                break
            if bid.link is not None:
                resource: Any = bid.facility
                resource.try_early(bid)
        return self.group.winner is not None

    def wake(self) -> None:
        self.group.winner = self
        self.group.wake()

    def unwake(self) -> None:
        self.group.winner = None
        self.group.unwake()
        for bid in self.group.requests:
            if bid is not self:
                bid.facility.at(self.clock.now, bid.facility.settle)


class FirstFree(kernel.Wait):
    def __init__(self, clock: Clock, states: list[Any], priority: float, amount: int) -> None:
        self.prepare(clock)
        self.states = states
        self.priority = priority
        self.amount = amount
        self.requests: list[Bid] = []
        self.winner: Bid | None = None

    def begin(self) -> None:
        # One that is free goes before any whose holder could be evicted.
        free = [state for state in self.states if state.is_free_for(self.amount)]
        for state in free[:1] or self.states:
            if self.winner is None and self.amount <= state.largest_amount():
                bid = Bid.__new__(Bid)
                facility.set_up_request(bid, state, state.takers, self.amount, self.priority)
                bid.group, bid.task = self, self.task
                self.requests.append(bid)
                bid.begin()

    def commit(self) -> Bid:
        assert self.winner is not None
        for bid in self.requests:
            if bid is not self.winner:
                bid.withdraw()
        self.winner.commit()
        return self.winner

    def withdraw(self) -> None:
        for bid in self.requests:
            bid.withdraw()

    def time_out(self) -> BaseException:
        for bid in self.requests:
            bid.time_out()
        return kernel.Wait.time_out(self)

    def is_blocked(self, known: Any) -> bool:
        will_be_served = any(bid.facility.will_serve(bid) for bid in self.requests)
        return kernel.Wait.is_blocked(self, known) and not will_be_served

    def held_by(self) -> list[Any]:
        return [holder for bid in self.requests for holder in bid.held_by()]

    def shortfall(self) -> int:
        return min(bid.shortfall() for bid in self.requests)

    def describe(self) -> str:
        return " or ".join(bid.describe() for bid in self.requests)


class HoldAny:
    """What `hold_any` returns, for `async with`."""

    def __init__(self, resources: tuple[Resource, ...], options: dict[str, Any]) -> None:
        self._resources = resources
        self._options = options
        self._is_in_use = False
        self._bid: Any = None

    async def __aenter__(self) -> Resource:
        clock, options = running("hold_any()"), self._options
        if options["planning_time"] is not None and rehearsing():
            stand_in: Any = planned(
                clock, options["planning_time"], options["planning_value"], options["timeout"]
            )
            return await stand_in  # type: ignore[no-any-return]
        if self._is_in_use:
            raise RuntimeError("this hold is in use: call hold_any() again for each block")
        states = [resource._state.for_write() for resource in self._resources]
        for state in states:
            state.check_task()
        if options["amount"] != 1:
            max(states, key=lambda state: state.largest_amount()).check_amount(options["amount"])
        self._is_in_use = True
        try:
            wait = FirstFree(clock, states, options["priority"], options["amount"])
            self._bid = await wait.wait(options["timeout"])
        finally:
            self._is_in_use = self._bid is not None
        return self._bid.facility.handle  # type: ignore[no-any-return]

    async def __aexit__(self, kind: object, error: object, traceback: object) -> None:
        bid = self._bid
        if bid is not None and bid.clock.active:
            self._bid, self._is_in_use = None, False
            bid.facility.release(bid, "done")

    def __deepcopy__(self, memo: object) -> HoldAny:
        return HoldAny(self._resources, self._options)

    def __await__(self) -> NoReturn:
        raise TypeError(NOT_A_BLOCK.replace("resource.hold()", "sim.hold_any(a, b) as resource"))


def hold_any(
    *resources: Resource,
    priority: float = 0,
    amount: int = 1,
    timeout: float | None = None,
    planning_time: float | None = None,
    planning_value: Any = PLANNING,
) -> HoldAny:
    """Hold one of several resources while an `async with` block lasts, and give that resource.

    It takes the leftmost that is free. If none is, it waits in every queue, and is counted in each,
    until one grants it.

    Args:
        *resources: The resources, in order of preference.
        priority: Its place in each queue. Lower numbers go first.
        amount: The number of units, all from one resource.
        timeout: The longest wait, after which it raises `TimeoutError`.
        planning_time: How long the wait takes in a rehearsal.
        planning_value: What it then returns.
    """
    if not resources or not all(isinstance(resource, Resource) for resource in resources):
        raise TypeError(
            f"hold_any() takes resources, as in hold_any(a, b) or hold_any(*lifts), not {resources}"
        )
    for resource in resources:
        state_for(resource._state, planning_time)
    amount, timeout = check_hold(priority, amount, timeout, planning_time)
    options = {"priority": priority, "amount": amount, "timeout": timeout}
    options["planning_time"], options["planning_value"] = planning_time, planning_value
    return HoldAny(tuple({id(one): one for one in resources}.values()), options)
