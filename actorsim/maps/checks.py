"""Checks on the numbers and points that a map is given."""

from __future__ import annotations

from typing import Any

from actorsim.core import as_point, finite, not_negative
from actorsim.maps.graph import Point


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


def flat_point(value: Any, what: str) -> Point:
    point = as_point(value, what)
    if len(point) != 2:
        raise ValueError(f"a map is flat, so {what} must be (x, y), not {value!r}")
    return point
