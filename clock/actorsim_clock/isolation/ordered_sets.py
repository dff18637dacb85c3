"""The copy of a set whose members hash by address. A plain set would put them in another order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any


class InOrder:
    """Gives the members that it was made with in their first order, and then any others."""

    first: dict[Any, None]

    def __iter__(self: Any) -> Iterator[Any]:
        first = getattr(self, "first", {})
        yield from (member for member in first if member in self)
        yield from (member for member in super().__iter__() if member not in first)  # type: ignore[misc]


class OrderedSet(InOrder, set[Any]):
    def pop(self) -> Any:
        for member in self:
            self.remove(member)
            getattr(self, "first", {}).pop(member, None)
            return member
        raise KeyError("pop from an empty set")


class OrderedFrozenset(InOrder, frozenset[Any]):
    pass


ORDERED: dict[type, Any] = {
    set: OrderedSet,
    frozenset: OrderedFrozenset,
    OrderedSet: OrderedSet,
    OrderedFrozenset: OrderedFrozenset,
}


def in_order(kind: type, members: Iterable[Any]) -> Any:
    first = dict.fromkeys(members)
    made = ORDERED[kind](first)
    made.first = first
    return made
