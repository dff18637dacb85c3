"""`Container`: an amount of something, such as fuel."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

from actorsim.core.checks import finite, not_negative
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request, new_request
from actorsim.core.waiting import called, state_for, waiting
from actorsim_clock import PLANNING
from actorsim_clock.kernel import Clock, Waiting, running


class ContainerState(FacilityState):
    """Reservations are kept apart from `stock`, as (x - a) + a need not be x."""

    def __init__(self, clock: Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.stock: Any = 0
        self.outgoing: Any = 0
        self.incoming: Any = 0
        self.reservations = 0

    def reserve(self, request: Request) -> bool:
        if request.line is self.takers:
            if request.wanted > self.amount():
                return False
            self.outgoing += request.wanted
        else:
            if request.wanted > self.capacity - self.stock - self.incoming:
                return False
            self.incoming += request.wanted
        self.reservations += 1
        return True

    def restore(self, request: Request) -> None:
        self.reservations -= 1
        if not self.reservations:
            self.outgoing = self.incoming = 0
        elif request.line is self.takers:
            self.outgoing -= request.wanted
        else:
            self.incoming -= request.wanted

    def take(self, request: Request) -> None:
        self.restore(request)
        if request.line is self.takers:
            self.stock = max(self.stock - request.wanted, 0)
        elif request.wanted == self.capacity - self.stock:
            # stock + (capacity - stock) need not be the capacity.
            self.stock = self.capacity
        else:
            self.stock += request.wanted

    def amount(self) -> Any:
        return max(self.stock - self.outgoing, 0)

    def copy_from(self, source: Any, left_out: Any) -> None:
        self.stock, self.reservations = source.stock, source.reservations
        self.outgoing, self.incoming = source.outgoing, source.incoming

    def describe_request(self, request: Request) -> str:
        return f"{self.name}.{request.line.action}({request.wanted}) (level {self.amount()})"

    def request(self, taking: bool, amount: Any) -> Request:
        finite(not_negative(amount, "an amount"), "an amount")
        if amount > self.capacity:
            raise ValueError(
                f"{amount!r} could never fit in {self.name}, whose capacity is "
                f"{self.capacity!r}. Split the amount, or raise the capacity."
            )
        return new_request(self, self.takers if taking else self.givers, amount, 0)


class Container(FacilityHandle):
    """Gets are served strictly in order, so a large one is never starved; so are puts."""

    __slots__ = ()

    def __init__(
        self,
        level: float = 0,
        capacity: float = inf,
        *,
        name: str | None = None,
        quantiles: Iterable[float] = (),
        record: bool = False,
    ) -> None:
        finite(not_negative(level, "level"), "level")
        if level > not_negative(capacity, "capacity"):
            raise ValueError(
                f"a level of {level!r} does not fit in a capacity of {capacity!r}. "
                "The order is Container(level, capacity)."
            )
        state = self._open(ContainerState, running("Container()"), name)
        state.stock, state.capacity = level, capacity
        self._measure("level", name, quantiles, record)

    @property
    def level(self) -> float:
        """The amount that is here, and not yet granted to anyone."""
        return self._state.for_read().amount()  # type: ignore[no-any-return]

    @property
    def capacity(self) -> float:
        """It can be set. Lowering it spills nothing."""
        return self._state.for_read().capacity  # type: ignore[no-any-return]

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        self._state.for_write().resize(not_negative(capacity, "capacity"))

    def put(
        self,
        amount: float,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until `amount` fits, and add it."""
        request: Request = state_for(self._state, planning_time).request(False, amount)
        return called("Container.put", waiting(request, timeout, planning_time, planning_value))

    def get(
        self,
        amount: float,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until `amount` is here, and remove it."""
        request: Request = state_for(self._state, planning_time).request(True, amount)
        return called("Container.get", waiting(request, timeout, planning_time, planning_value))
