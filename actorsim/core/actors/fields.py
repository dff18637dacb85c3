"""The kinds of attribute: plain and linear. Each is a descriptor on the class."""

from __future__ import annotations

from collections.abc import Callable
from math import fsum, inf, isfinite
from numbers import Real
from typing import Any, TypeVar, overload

from msgspec import NODEFAULT, UNSET

from actorsim.core.actors import state as states
from actorsim.core.actors.in_place import InPlaceChanges
from actorsim.core.actors.measured import measure
from actorsim.core.actors.rates import NO_RATES, Rates
from actorsim.core.actors.state import ActorState
from actorsim.core.base import checks
from actorsim.core.base.checks import finite
from actorsim.core.base.varying import Ramp, Varying
from actorsim.core.log import records
from actorsim.core.log.values import plain
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.snapshots import snapshot
from actorsim_clock import kernel

T = TypeVar("T")

REQUIRED: Any = NODEFAULT


class Field:
    def __init__(
        self, default: Any, factory: Any, record: bool, shared: bool, measured: bool = False
    ) -> None:
        self.name = ""
        self.default_value = default
        self.factory = factory
        self.record = record
        self.shared = shared
        self.measured = measured

    @property
    def users_values(self) -> tuple[str, ...]:
        """The attributes that a rehearsal swaps for their copies, if it may create an actor."""
        return ("factory",) if self.shared else ("factory", "default_value")

    def options(self) -> tuple[Any, ...]:
        return (self.default_value, self.factory, self.record, self.shared, self.measured)

    def renamed(self, name: str) -> Field:
        return named_field(type(self), self.options(), name)

    def __reduce__(self) -> Any:
        # An experiment sends actor classes to its workers by value.
        return named_field, (type(self), self.options(), self.name)

    def __get__(self, actor: Any, owner: Any) -> Any:
        if actor is None:
            return self
        state = states.state_of(actor)
        value = state.read(self.name)
        if self.record and type(value) not in kernel.ATOMS and state.clock.active:
            kernel.part(state.clock, InPlaceChanges).note_use(state, self.name)
        return value

    def __set__(self, actor: Any, value: Any) -> None:
        self.assign(states.live_state(actor), value)

    def initial(self, value: Any, actor: str) -> Any:
        """What to store when `actor` is created with `value`."""
        return value

    def begin(self, state: ActorState) -> None:
        """The actor has been created."""
        if self.measured:
            measure(state, self.name, state.values[self.name])
        self.report(state, state.values[self.name])

    def end(self, state: ActorState) -> None:
        """The actor has stopped."""
        if self.measured:
            measure(state, self.name, None)
        if self.record:
            readings = kernel.part(state.clock, Readings)
            readings.series_of(f"{state.name}.{self.name}").stop(state.clock.now)

    def assign(self, state: ActorState, value: Any) -> None:
        if self.record and type(state.values[self.name]) not in kernel.ATOMS:
            changes = kernel.part(state.clock, InPlaceChanges)
            if value is not state.values[self.name]:
                changes.note_use(state, self.name)
                changes.forget(state, self.name)
        self.store(state, value)

    def store(self, state: ActorState, value: Any) -> None:
        if self.measured:
            measure(state, self.name, value)
        state.change(self.name, value)
        self.report(state, value)

    def report(self, state: ActorState, value: Any) -> None:
        if not self.record:
            return
        clock = state.clock
        kept = value
        if not (isinstance(value, Varying) or kernel.is_atom(value)):
            kept = snapshot(value)
            kernel.part(clock, InPlaceChanges).note_record(state, self.name, value)
        series = kernel.part(clock, Readings).series_of(f"{state.name}.{self.name}")
        series.add(clock.now, kept)
        if state.stopped:
            series.stop(clock.now)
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
    def __init__(
        self,
        default: Any,
        record: bool,
        measured: bool,
        minimum: float,
        maximum: float,
        rate: float,
    ) -> None:
        Field.__init__(self, default, None, record, False, measured)
        self.minimum = minimum
        self.maximum = maximum
        self.rate = rate

    def options(self) -> tuple[Any, ...]:
        bounds = (self.minimum, self.maximum)
        return (self.default_value, self.record, self.measured, *bounds, self.rate)

    def initial(self, value: Any, actor: str) -> Any:
        number = finite(value, f"{actor}.{self.name}")
        if not self.minimum <= number <= self.maximum:
            raise ValueError(
                f"{actor}.{self.name} must start from {self.minimum:g} to {self.maximum:g}, "
                f"not at {value!r}. Change the value, or the bounds given to linear()."
            )
        return number

    def begin(self, state: ActorState) -> None:
        if self.rate:
            self.assign(state, state.values[self.name])
        else:
            Field.begin(self, state)

    def end(self, state: ActorState) -> None:
        Field.end(self, state)
        if self.rate:
            self.assign(state, state.read(self.name))

    def assign(self, state: ActorState, value: Any) -> None:
        if not checks.is_plainly_finite(value):
            value = finite(value, f"{state.name}.{self.name}")
        number = float(value)
        number = min(max(number, self.minimum), self.maximum)
        rates = rates_of(state, self.name)
        if self.rate and not state.stopped:
            rates = [*rates, self.rate]
        rate = fsum(rates) if len(rates) > 1 else rates[0] if rates else 0.0
        bound = self.maximum if rate > 0 else self.minimum
        if rate and number != bound:
            self.store(state, Ramp(state.clock.now, number, rate, bound))
        else:
            self.store(state, number)


class OwnBoundsField(LinearField):
    """A linear attribute with a bound that is an expression, such as `it.capacity`."""

    def __init__(
        self, default: Any, record: bool, measured: bool, low: Any, high: Any, rate: float
    ) -> None:
        LinearField.__init__(self, default, record, measured, -inf, inf, rate)
        self.bounds = (low, high)
        nodes = [node for bound in self.bounds if is_expression(bound) for node in bound.walk()]
        self.reads = [node.attribute for node in nodes if hasattr(node, "attribute")]

    def options(self) -> tuple[Any, ...]:
        return (self.default_value, self.record, self.measured, *self.bounds, self.rate)

    def for_actor(self, state: ActorState) -> LinearField:
        """The same field, with the numbers that are the actor's bounds now."""
        low, high = [each.evaluate(state) if is_expression(each) else each for each in self.bounds]
        low, high = -inf if low is None else low, inf if high is None else high
        if not (isinstance(low, Real) and isinstance(high, Real) and low <= high):
            raise ValueError(
                f"the bounds of {state.name}.{self.name} must be numbers with minimum <= maximum, "
                f"not {low!r} and {high!r}. Check its {' and '.join(self.reads)}."
            )
        options = (self.default_value, self.record, self.measured, low, high, self.rate)
        return named_field(LinearField, options, self.name)  # type: ignore[return-value]

    def begin(self, state: ActorState) -> None:
        self.for_actor(state).initial(state.read(self.name), state.name)
        LinearField.begin(self, state)

    def assign(self, state: ActorState, value: Any) -> None:
        self.for_actor(state).assign(state, value)


class BoundingField(Field):
    """A plain attribute that a bound reads, so that assigning it moves the bound."""

    def assign(self, state: ActorState, value: Any) -> None:
        bounded = [
            field
            for field in state.fields.values()
            if isinstance(field, OwnBoundsField) and self.name in field.reads
        ]
        # The new bounds are checked first, so that a bad value changes nothing.
        old = state.values[self.name]
        state.put(self.name, value)
        try:
            renewed = [field.for_actor(state) for field in bounded]
        finally:
            state.put(self.name, old)
        Field.assign(self, state, value)
        for field in renewed:
            field.assign(state, state.read(field.name))


def is_expression(bound: Any) -> bool:
    # Expressions are in a layer above this one.
    return hasattr(bound, "evaluate")


def named_field(kind: Any, options: tuple[Any, ...], name: str) -> Field:
    field: Field = kind(*options)
    field.name = name
    return field


def rates_of(state: ActorState, name: str) -> list[Any]:
    """Terms whose exact sum is the rate that blocks have given. Do not change the list."""
    rates: Rates = NO_RATES if state.rates is None else state.rates.get(name, NO_RATES)
    return rates.terms


@overload
def attribute(
    *, default: T, record: bool = False, shared: bool = False, measured: bool = False
) -> T: ...
@overload
def attribute(
    *, factory: Callable[[], T], record: bool = False, shared: bool = False, measured: bool = False
) -> T: ...
@overload
def attribute(*, record: bool = False, shared: bool = False, measured: bool = False) -> Any: ...
def attribute(
    *,
    default: Any = REQUIRED,
    factory: Any = None,
    record: bool = False,
    shared: bool = False,
    measured: bool = False,
) -> Any:
    """Declare an attribute of an `Actor`, with options.

    Args:
        default: The value if none is given. One that could change, such as a list, is refused
            unless it is `shared`.
        factory: A function that makes the default for each actor.
        record: Whether to log each change, and keep the series `"<actor>.<attribute>"`. A list,
            array or dataclass is copied each time, and a change in place is recorded as its instant
            ends. Make such a change through the actor: one through a variable kept from an earlier
            instant fails the run. An object with no `__eq__` of its own is not copied.
        shared: Whether rehearsals use the value itself and not a copy, as with `shared`.
        measured: Whether to give the metrics `"<Class>.<attribute>.*"`, over the living actors of
            the class and its subclasses, weighted by time. Text, enums, bools and None give each
            value's share of the time. Numbers give the metrics of a `Level`, for one actor's value.
    """
    if default is not REQUIRED and factory is not None:
        raise TypeError("give attribute() a default or a factory, not both")
    return Field(default, factory, bool(record), bool(shared), bool(measured))


def linear(
    *,
    default: float = REQUIRED,
    minimum: Any = None,
    maximum: Any = None,
    record: bool = False,
    rate: float = 0,
    measured: bool = False,
) -> Any:
    """Declare a float attribute of an `Actor` that can have a rate, as from `Actor.changing`.

    A bound holds the value against rates and assignments alike, and stops no behaviour.

    Args:
        default: The value if none is given.
        minimum: The lower bound. It is a number, or an expression of the actor's plain attributes,
            such as `it.reserve`, which moves as they are assigned.
        maximum: The upper bound, in the same form.
        record: Whether to log each change and keep a series, as for `attribute`.
        rate: A standing rate, such as an idle drain, which adds to others until the actor stops.
        measured: Whether to give metrics over all actors of the class, as for `attribute`.
    """
    standing = finite(rate, "the rate of linear()")
    low, high = -inf if minimum is None else minimum, inf if maximum is None else maximum
    if is_expression(low) or is_expression(high):
        return OwnBoundsField(default, bool(record), bool(measured), low, high, standing)
    low, high = float(low), float(high)
    if not low <= high:
        raise ValueError(f"linear() needs minimum <= maximum, not {minimum!r} and {maximum!r}")
    return LinearField(default, bool(record), bool(measured), low, high, standing)
