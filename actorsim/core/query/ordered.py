"""A hash index whose buckets are in creation order, to find the oldest of many matches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.query import bounds
from actorsim.core.query.indexes import Index

# The buckets for all values that are true, and for those that are no keys.
TRUTHY, UNKNOWN = object(), object()


class OrderedIndex(Index):
    def __init__(self, name: str, members: dict[int, ActorState]) -> None:
        from sortedcontainers import SortedList

        Index.__init__(self, name, members)
        self.new_bucket = SortedList
        self.buckets: dict[Any, Any] = {}
        self.keys: dict[int, list[Any]] = {}

    def file(self, state: ActorState, value: Any) -> None:
        self.unfile(state.number)
        keys = [UNKNOWN] if not bounds.is_key(value) else [value, TRUTHY] if value else [value]
        self.keys[state.number] = keys
        for key in keys:
            if key not in self.buckets:
                self.buckets[key] = self.new_bucket()
            self.buckets[key].add(state.number)

    def unfile(self, number: int) -> None:
        for key in self.keys.pop(number, ()):
            self.buckets[key].remove(number)
            if not self.buckets[key]:
                del self.buckets[key]

    def holding(self, keys: Iterable[Any]) -> list[Any]:
        """Sorted lists of the numbers of the actors that may have one of `keys`."""
        self.refresh()
        return [self.buckets[key] for key in (*keys, UNKNOWN) if key in self.buckets]


def size_of(buckets: list[Any]) -> int:
    return sum(map(len, buckets))
