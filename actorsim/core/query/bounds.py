"""Indexable terms, such as `it.fuel < 10`, and how to test one without running users' code."""

from __future__ import annotations

import operator
from enum import Enum
from math import inf
from numbers import Integral
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim_clock import kernel

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Stands for a value that an actor does not store. No index can file a list.
ABSENT: list[Any] = []
ATOMS = kernel.ATOMS
# Python hashes a tuple by recursion, with no check on the depth.
DEEPEST_KEY = 20


class Bound:
    """`it.name symbol value`, for values of one ordered `kind`; or `it.name in value`.

    Made by `new_bound`.
    """

    __slots__ = ("compare", "kind", "name", "symbol", "value")

    name: str
    symbol: str
    value: Any
    kind: type | None
    compare: Any

    def __reduce__(self) -> tuple[Any, ...]:
        # An experiment sends a module's expressions to its workers.
        return new_bound, (self.name, self.symbol, self.value, self.kind)

    def verdict(self, state: ActorState) -> bool | None:
        """Whether the actor meets the bound; None for a value that no index can file."""
        value = stored(state, self.name)
        if self.kind is None:
            return value in self.value if is_key(value) else None
        if ordered_kind(value) is self.kind:
            return bool(self.compare(value, self.value))
        return False if value is None else None


def new_bound(name: str, symbol: str, value: Any, kind: type | None) -> Bound:
    """Speed trick: once compiled, this costs less than a call of the class."""
    bound = Bound.__new__(Bound)
    bound.name, bound.symbol, bound.value, bound.kind = name, symbol, value, kind
    bound.compare = None if kind is None else ORDERINGS[symbol]
    return bound


def comparing(name: str, symbol: str, constant: Any) -> Bound | None:
    """The bound for `it.name symbol constant`; None if no index can serve that."""
    if symbol == "==":
        # A lookup would find NaN, though it equals nothing.
        return new_bound(name, "in", (constant,) if constant == constant else (), None)
    kind = ordered_kind(constant)
    return None if kind is None or symbol == "!=" else new_bound(name, symbol, constant, kind)


def stored(state: ActorState, name: str) -> Any:
    """The value to file the actor under. A key is immutable, so a rehearsal needs no copy."""
    value = state.values.get(name, ABSENT)
    return value.value if type(value) is kernel.Kept else value


def is_key(value: Any) -> bool:
    """Whether `value` keeps its hash for ever, and equals only values with the same hash."""
    return type(value) is int or type(value) in ATOMS or is_key_within(value, DEEPEST_KEY)


def is_key_within(value: Any, depth: int) -> bool:
    if isinstance(value, (tuple, frozenset)):
        for item in value:
            if type(item) is int or type(item) in ATOMS:
                continue
            if not (depth and is_key_within(item, depth - 1)):
                return False
        return True
    is_simple = isinstance(value, (str, float, kernel.Handle, Enum, Integral))
    return is_simple and type(value).__hash__ is not None


def ordered_kind(value: Any) -> type | None:
    """`float` for a number and `str` for text: the values that have one total order."""
    if type(value) is float:
        return float if value == value else None
    if type(value) is int:
        return float
    if isinstance(value, (float, int, Integral)):
        return float if -inf <= value <= inf else None  # type: ignore[operator]
    return str if isinstance(value, str) else None
