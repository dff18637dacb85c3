"""Checks on what users pass. `what` names the argument in the error."""

from __future__ import annotations

from collections.abc import Mapping, Set
from inspect import CO_COROUTINE, iscoroutinefunction
from math import inf, isfinite
from numbers import Number
from types import FunctionType
from typing import Any


def finite(value: Any, what: str) -> float:
    try:
        if isfinite(value):
            return float(value)
    except TypeError:
        raise TypeError(f"{what} must be a number, not {value!r}") from None
    raise ValueError(f"{what} must be finite, not {value!r}. Check how it was worked out.")


def is_plainly_finite(value: Any) -> bool:
    """Speed trick: ask this first, where wording `what` for `finite` costs more than the check."""
    if type(value) is not float and type(value) is not int:
        return False
    number: float = value
    return number - number == 0


def not_negative(value: Any, what: str) -> Any:
    try:
        if value >= 0:
            return value
    except TypeError:
        raise TypeError(f"{what} must be a number, not {value!r}") from None
    raise ValueError(f"{what} must be zero or more, not {value!r}. Check how it was worked out.")


def whole(value: Any, what: str) -> Any:
    """A count, or infinity."""
    if not_negative(value, what) == inf:
        return inf
    if value != int(value):
        raise ValueError(f"{what} must be a whole number, not {value!r}: round it")
    return int(value)


def in_order(values: Any, what: str) -> list[Any]:
    """The items of a list, an array or a column, of which there must be some."""
    if isinstance(values, str | bytes | Mapping | Set) or hasattr(values, "columns"):
        raise TypeError(
            f"{what} must be a list, an array or one column of a table, not a "
            f"{type(values).__name__}"
        )
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    if not items:
        raise ValueError(f"{what} are empty: give at least one")
    return items


def not_async(fn: Any, what: str) -> Any:
    """A coroutine is always true, so an async condition would match everything."""
    is_plain = type(fn) is FunctionType and not fn.__code__.co_flags & CO_COROUTINE
    if not is_plain and iscoroutinefunction(fn):
        raise TypeError(f"{what} cannot wait, so it must be a plain function: remove its `async`")
    return fn


def check_priority(priority: Any) -> None:
    try:
        is_nan = not -priority <= -priority
    except TypeError:
        raise TypeError(f"a priority must be a number, not {priority!r}") from None
    if is_nan:
        raise ValueError("a priority cannot be NaN. Check how it was worked out.")


def is_missing(value: Any) -> bool:
    """Whether `value` is a NaN of any type, or one of numpy's and pandas' marks for a gap."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return (isinstance(value, Number) or kind == "datetime64") and bool(value != value)
