"""Keeping the order of a set, which depends on its history and on the hashes in each process."""

from __future__ import annotations

from typing import Any

from actorsim_clock.kernel import PLAIN_SETS


def plain_type(value: object) -> type:
    """The type of a value, but `set` or `frozenset` for the ordered copy of one."""
    return PLAIN_SETS.get(type(value), type(value))


def can_keep_order(members: set[Any] | frozenset[Any]) -> bool:
    """`in_order` needs the members first, so none of them may hold the set itself."""
    attributes = (vars(member) for member in members if type(member).__dictoffset__)
    return not any(value is members for each in attributes for value in each.values())
