"""Checks on the numbers and points that a map is given."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from actorsim.core import as_point, finite, not_negative


def positive(value: Any, what: str) -> float:
    if finite(value, what) <= 0:
        raise ValueError(f"{what} must be above zero, not {value!r}")
    return float(value)


def zero_or_more(value: Any, what: str) -> float:
    return finite(not_negative(value, what), what)


def flag(value: Any, what: str) -> bool:
    """Refuse all but a truth value: the text "False", from a CSV file, would count as true."""
    if value not in (True, False):
        raise TypeError(f"{what} must be True or False, not {value!r}")
    return bool(value)


def listed(value: Any, what: str) -> tuple[Any, ...]:
    """Refuse text, which would be taken letter by letter, and a set, which has no fixed order."""
    if isinstance(value, str | set | frozenset) or not isinstance(value, Iterable):
        raise TypeError(f"{what} must be a list, not {value!r}")
    return tuple(value)


def flat_point(value: Any, what: str) -> tuple[float, ...]:
    point = as_point(value, what)
    if len(point) != 2:
        raise ValueError(
            f"a map is flat unless its nodes are (x, y, z), so {what} must be (x, y), not {value!r}"
        )
    return point
