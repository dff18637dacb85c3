"""Sets that keep a given order, for copies that a plain set would put in another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import is_
from typing import Any


class InOrder:
    """Gives the members that it was made with in their first order, and then any others."""

    first: dict[Any, None]

    def __iter__(self: Any) -> Iterator[Any]:
        first = getattr(self, "first", {})
        yield from (member for member in first if member in self)
        yield from (member for member in super().__iter__() if member not in first)  # type: ignore[misc]

    def __repr__(self: Any) -> str:
        members = f"{{{', '.join(map(repr, self))}}}" if self else ""
        return f"frozenset({members})" if isinstance(self, frozenset) else members or "set()"


class OrderedSet(InOrder, set[Any]):
    def pop(self) -> Any:
        for member in self:
            self.remove(member)
            getattr(self, "first", {}).pop(member, None)
            return member
        raise KeyError("pop from an empty set")


class OrderedFrozenset(InOrder, frozenset[Any]):
    pass


PLAIN_SETS: dict[type, type] = {
    set: set,
    frozenset: frozenset,
    OrderedSet: set,
    OrderedFrozenset: frozenset,
}


def in_order(kind: type, members: Iterable[Any]) -> Any:
    """A set or frozenset that gives `members` in their order: a plain one, if that does."""
    first = dict.fromkeys(members)
    plain = PLAIN_SETS[kind](first)
    if all(map(is_, plain, first)):
        return plain
    ordered = OrderedSet(first) if isinstance(plain, set) else OrderedFrozenset(first)
    ordered.first = first
    return ordered
