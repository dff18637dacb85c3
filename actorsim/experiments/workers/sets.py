"""Keeping the order of a set, which depends on its history and on the hashes in each process."""

from __future__ import annotations

import operator
from typing import Any

from actorsim_clock.kernel import in_order

PLAIN_TYPES = {type(in_order(kind, ())): kind for kind in (set, frozenset)}
SET_TYPES = {set, frozenset, *PLAIN_TYPES}


def plain_type(value: object) -> type:
    """The type of a value, but `set` or `frozenset` for the ordered copy of one."""
    return PLAIN_TYPES.get(type(value), type(value))


def can_keep_order(members: set[Any] | frozenset[Any]) -> bool:
    """`rebuild_set` needs the members first, so none of them may hold the set itself."""
    attributes = (vars(member) for member in members if type(member).__dictoffset__)
    return not any(value is members for each in attributes for value in each.values())


def rebuild_set(kind: type, members: tuple[Any, ...]) -> Any:
    """A set with `members` in this order. It is a plain one wherever that comes out right."""
    plain = kind(members)
    return plain if all(map(operator.is_, plain, members)) else in_order(kind, members)
