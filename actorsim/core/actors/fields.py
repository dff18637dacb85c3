"""The kinds of attribute: plain and linear. Each is a descriptor on the class."""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, inf, isfinite
from typing import Any, TypeVar, overload

from msgspec import NODEFAULT, UNSET

from actorsim.core.actors import state as states
from actorsim.core.actors.state import ActorState
from actorsim.core.checks import finite
from actorsim.core.log import records
from actorsim.core.log.values import plain
from actorsim.core.measures.readings import Readings
from actorsim.core.varying import Ramp
from actorsim_clock import kernel

T = TypeVar("T")

REQUIRED: Any = NODEFAULT


class Field:
    def __init__(self, default: Any, factory: Any, record: bool, shared: bool) -> None:
        self.name = ""
        self.default_value = default
        self.factory = factory
        self.record = record
        self.shared = shared

    def options(self) -> tuple[Any, ...]:
        return (self.default_value, self.factory, self.record, self.shared)

    def renamed(self, name: str) -> Field:
        return named_field(type(self), self.options(), name)

    def __reduce__(self) -> Any:
        # An experiment sends actor classes to its workers by value.
        return named_field, (type(self), self.options(), self.name)

    def __get__(self, actor: Any, owner: Any) -> Any:
        if actor is None:
            return self
        return states.state_of(actor).read(self.name)

    def __set__(self, actor: Any, value: Any) -> None:
        self.assign(states.live_state(actor), value)

    def initial(self, value: Any, actor: str) -> Any:
        """What to store when `actor` is created with `value`."""
        return value

    def assign(self, state: ActorState, value: Any) -> None:
        self.store(state, value)

    def store(self, state: ActorState, value: Any) -> None:
        state.change(self.name, value)
        self.report(state, value)

    def report(self, state: ActorState, value: Any) -> None:
        if not self.record:
            return
        clock = state.clock
        kernel.part(clock, Readings).series_of(f"{state.name}.{self.name}").add(clock.now, value)
        if clock.observer is None:
            return
        rate: Any = UNSET
        limit: Any = UNSET
        if isinstance(value, Ramp):
            limit = (value.ends, value.bound) if isfinite(value.ends) else UNSET
            value, rate = value.start, value.rate
        clock.observer.add(records.Attribute, state.name, (self.name, plain(value), rate, limit))


class NameField(Field):
    def assign(self, state: ActorState, value: Any) -> None:
        raise AttributeError(f"{state.name} cannot be renamed: pass name= when you create it")


class LinearField(Field):
    def __init__(self, default: Any, record: bool, minimum: float, maximum: float) -> None:
        Field.__init__(self, default, None, record, False)
        self.minimum = minimum
        self.maximum = maximum

    def options(self) -> tuple[Any, ...]:
        return (self.default_value, self.record, self.minimum, self.maximum)

    def initial(self, value: Any, actor: str) -> Any:
        number = finite(value, f"{actor}.{self.name}")
        if not self.minimum <= number <= self.maximum:
            raise ValueError(
                f"{actor}.{self.name} must start from {self.minimum:g} to {self.maximum:g}, "
                f"not at {value!r}. Change the value, or the bounds given to linear()."
            )
        return number

    def assign(self, state: ActorState, value: Any) -> None:
        number = min(max(finite(value, f"{state.name}.{self.name}"), self.minimum), self.maximum)
        rate = fsum(rates_of(state, self.name))
        bound = self.maximum if rate > 0 else self.minimum
        if rate and number != bound:
            self.store(state, Ramp(state.clock.now, number, rate, bound))
        else:
            self.store(state, number)


def named_field(kind: Any, options: tuple[Any, ...], name: str) -> Field:
    field: Field = kind(*options)
    field.name = name
    return field


def rates_of(state: ActorState, name: str) -> list[Any]:
    return [rates[name] for rates in state.rates.values() if name in rates] if state.rates else []


@overload
def attribute(*, default: T, record: bool = False, shared: bool = False) -> T: ...
@overload
def attribute(*, factory: Callable[[], T], record: bool = False, shared: bool = False) -> T: ...
@overload
def attribute(*, record: bool = False, shared: bool = False) -> Any: ...
def attribute(
    *, default: Any = REQUIRED, factory: Any = None, record: bool = False, shared: bool = False
) -> Any:
    """Declare an attribute with options.

    `record` logs each change, and keeps the series "<actor>.<attribute>". With `shared`,
    rehearsals use the value itself and not a copy: it is for large values that nobody changes.
    """
    if default is not REQUIRED and factory is not None:
        raise TypeError("give attribute() a default or a factory, not both")
    return Field(default, factory, record, shared)


def linear(
    *,
    default: float = REQUIRED,
    minimum: float | None = None,
    maximum: float | None = None,
    record: bool = False,
) -> Any:
    """Declare a float that `actor.changing()` can give a rate. It is held within its bounds."""
    low = -inf if minimum is None else float(minimum)
    high = inf if maximum is None else float(maximum)
    if not low <= high:
        raise ValueError(f"linear() needs minimum <= maximum, not {minimum!r} and {maximum!r}")
    return LinearField(default, record, low, high)
