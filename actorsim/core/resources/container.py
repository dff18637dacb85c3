"""`Container`: an amount of something, such as fuel."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from math import inf, ulp
from typing import Any

from actorsim.core.base import checks, waiting
from actorsim.core.resources import facility
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request
from actorsim_clock import PLANNING
from actorsim_clock.kernel import Clock, Waiting, running

UNBOUNDED = inf


class ContainerState(FacilityState):
    """Reservations are kept apart from `stock`, as (x - a) + a need not be x.

    Floats round, and 0.1 is not a tenth, so three gets of 0.1 would not come out of 0.3. The stock
    that the user means is within `doubt` of `stock + lost`, and what fits that is granted.
    """

    def __init__(self, clock: Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.stock: Any = 0
        self.outgoing: Any = 0
        self.incoming: Any = 0
        self.reservations = 0
        self.lost = self.doubt = 0.0

    def set_stock(self, stock: Any) -> None:
        self.stock, self.lost, self.doubt = stock, 0.0, doubt_of(stock)

    def reserve(self, request: Request) -> bool:
        wanted = request.wanted
        if request.line is self.takers:
            if not self.fits(wanted, self.amount(), self.lost):
                return False
            self.outgoing += wanted
        else:
            if not self.fits(wanted, self.room(), doubt_of(self.capacity) - self.lost):
                return False
            self.incoming += wanted
        self.reservations += 1
        return True

    def room(self) -> Any:
        return inf if self.capacity == inf else self.capacity - self.stock - self.incoming

    def fits(self, wanted: Any, available: Any, more: float) -> bool:
        if wanted <= available:
            return True
        reserved = self.reservations * (doubt_of(self.outgoing) + doubt_of(self.incoming))
        excess = wanted - available
        return bool(available > 0 and excess <= more + self.doubt + doubt_of(wanted) + reserved)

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
        before, change = self.stock, request.wanted
        if request.line is self.takers:
            change = -change
        self.stock = before + change
        if isinstance(self.stock, float):
            self.lost += lost_in_sum(before, change)
            self.doubt += doubt_of(change)
        if change < 0 and (self.stock <= 0 or self.is_about(0)):
            self.set_stock(self.stock - self.stock)
        elif change > 0 and self.capacity < inf:
            is_filled = change == self.capacity - before or self.is_about(self.capacity)
            if is_filled:
                self.set_stock(self.capacity)

    def is_about(self, level: Any) -> bool:
        if not isinstance(self.stock, float):
            return False
        return bool(abs(self.stock - level + self.lost) <= self.doubt + doubt_of(level))

    def amount(self) -> Any:
        left = self.stock - self.outgoing
        return 0 if left < 0 else left

    def copy_from(self, source: Any, copy: Any) -> None:
        self.stock, self.reservations = source.stock, source.reservations
        self.outgoing, self.incoming = source.outgoing, source.incoming
        self.lost, self.doubt = source.lost, source.doubt

    def describe_request(self, request: Request) -> str:
        return f"{self.name}.{request.line.action}({request.wanted}) (level {self.amount()})"


def new_request(state: Any, taking: bool, amount: Any, planning_time: Any) -> Request:
    tank: ContainerState = waiting.state_for(state, planning_time)
    checks.finite(checks.not_negative(amount, "an amount"), "an amount")
    check_mixable((amount, tank.stock, tank.capacity))
    if amount > tank.capacity and amount - tank.capacity > 4 * doubt_of(amount):
        raise ValueError(
            f"{amount!r} could never fit in {tank.name}, whose capacity is "
            f"{tank.capacity!r}. Split the amount, or raise the capacity."
        )
    return facility.new_request(tank, tank.takers if taking else tank.givers, amount, 0)


def doubt_of(number: Any) -> float:
    """How far a float may be from what was meant, after a step or two of arithmetic."""
    value = number if isinstance(number, float) else 0.0
    return ulp(number) if value < UNBOUNDED and value % 1 else 0.0


def lost_in_sum(a: Any, b: Any) -> float:
    """What rounding takes from the sum of two numbers as floats, exactly, by Knuth's TwoSum."""
    x, y = float(a), float(b)
    part_of_y = (x + y) - x
    return (x - ((x + y) - part_of_y)) + (y - part_of_y)


def check_mixable(numbers: tuple[Any, ...]) -> None:
    for number in numbers:
        if not isinstance(number, (int, float)) and isinstance(number, Decimal):
            break
    else:
        return
    for number in numbers:
        if not isinstance(number, (int, Decimal)) and number != inf:
            raise TypeError(
                f"a container cannot mix Decimal with {number!r}: write Decimal('{number}')"
            )


class Container(FacilityHandle):
    """An amount of something, such as fuel. Create it inside the model.

    Gets are served strictly in order, and so are puts, so a small one waits behind a large one.
    Floats are allowed their rounding: three gets of 0.1 empty a level of 0.3. `Decimal` and
    `Fraction` amounts stay exact. With a name, it has the metrics of a `Store`.

    Args:
        level: The amount that it starts with.
        capacity: The most that it holds.
        name: Its name in reports and metrics. Without one, it is not measured.
        quantiles: The quantiles to report, such as `[0.5, 0.9]`.
        record: Whether to keep the series of its levels, such as `"<name>.level"`.
    """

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
        checks.finite(checks.not_negative(level, "level"), "level")
        check_mixable((level, capacity))
        if level > checks.not_negative(capacity, "capacity"):
            raise ValueError(
                f"a level of {level!r} does not fit in a capacity of {capacity!r}. "
                "The order is Container(level, capacity)."
            )
        state = self._open(ContainerState, running("Container()"), name)
        state.capacity = capacity
        state.set_stock(level)
        self._measure("level", name, quantiles, record)

    @property
    def level(self) -> float:
        """The amount that is here, and not yet granted to anyone."""
        return self._state.for_read().amount()  # type: ignore[no-any-return]

    @property
    def capacity(self) -> float:
        """The most that it holds. It can be set, and lowering it spills nothing."""
        return self._state.for_read().capacity  # type: ignore[no-any-return]

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        state = self._state.for_write()
        check_mixable((checks.not_negative(capacity, "capacity"), state.stock))
        state.resize(capacity)

    def put(
        self,
        amount: float,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until an amount fits, and add it.

        Args:
            amount: How much to add. More than the capacity is a `ValueError`.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        request = new_request(self._state, False, amount, planning_time)
        return waiting.called(
            "Container.put", waiting.waiting(request, timeout, planning_time, planning_value)
        )

    def get(
        self,
        amount: float,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until an amount is there, and remove it.

        Args:
            amount: How much to remove. More than the capacity is a `ValueError`.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        request = new_request(self._state, True, amount, planning_time)
        return waiting.called(
            "Container.get", waiting.waiting(request, timeout, planning_time, planning_value)
        )
