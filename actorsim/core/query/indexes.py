"""Hash and sorted indexes on one attribute of a class of actors.

An index may offer too many candidates, never too few: a query tries all its terms on each.
A change only marks an actor `stale`; it is refiled when the index is next used.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from actorsim.core.actors.state import ActorState
from actorsim.core.query import bounds

# Some actors: a list, a dict of them by number, a grid's `Cell` or a `SortedRange`.
Group: TypeAlias = Any
NUMBER = attrgetter("number")


class Index:
    def __init__(self, name: str, members: dict[int, ActorState]) -> None:
        self.name = name
        self.stale = dict(members)
        # Actors whose values this kind of index cannot file. Every query must try them.
        self.others: dict[int, ActorState] = {}

    def file(self, state: ActorState, value: Any) -> None:
        """File the actor under `value`, and remove any earlier entry."""
        raise NotImplementedError

    def unfile(self, number: int) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.stale:
            for number, state in self.stale.items():
                if self.others:
                    self.others.pop(number, None)
                self.file(state, bounds.stored(state, self.name))
            self.stale = {}

    def remove(self, number: int) -> None:
        self.stale.pop(number, None)
        self.others.pop(number, None)
        self.unfile(number)


class Buckets:
    """Actors by key."""

    def __init__(self) -> None:
        self.by_key: dict[Any, dict[int, ActorState]] = {}
        self.keys: dict[int, Any] = {}

    def add(self, key: Any, state: ActorState) -> None:
        """File the actor under `key`, and under no other."""
        old = self.keys.get(state.number, self)
        self.keys[state.number] = key
        if old is not key and old is not self:
            self.leave(old, state.number)
        bucket = self.by_key.get(key)
        if bucket is None:
            bucket = self.by_key[key] = {}
        bucket[state.number] = state

    def discard(self, number: int) -> None:
        key = self.keys.pop(number, self)
        if key is not self:
            self.leave(key, number)

    def leave(self, key: Any, number: int) -> None:
        bucket = self.by_key[key]
        del bucket[number]
        if not bucket:
            del self.by_key[key]

    def holding(self, keys: Iterable[Any]) -> list[Group]:
        groups = []
        for key in keys:
            bucket = self.by_key.get(key)
            if bucket is not None:
                groups.append(bucket)
        return groups


class HashIndex(Index):
    def __init__(self, name: str, members: dict[int, ActorState]) -> None:
        Index.__init__(self, name, members)
        self.buckets = Buckets()

    def file(self, state: ActorState, value: Any) -> None:
        if bounds.is_key(value):
            self.buckets.add(value, state)
        else:
            self.unfile(state.number)
            self.others[state.number] = state

    def unfile(self, number: int) -> None:
        self.buckets.discard(number)

    def equal_to(self, keys: Iterable[Any]) -> list[Group]:
        self.refresh()
        groups = self.buckets.holding(keys)
        if self.others:
            groups.append(self.others)
        return groups


class SortedIndex(Index):
    """Files the values that are of one `kind`, as `ordered_kind` gives it."""

    def __init__(self, name: str, members: dict[int, ActorState], kind: type) -> None:
        from sortedcontainers import SortedList

        Index.__init__(self, name, members)
        self.kind = kind
        self.sorted: Any = SortedList()
        self.entries: dict[int, tuple[Any, int, ActorState]] = {}

    def file(self, state: ActorState, value: Any) -> None:
        self.unfile(state.number)
        if bounds.ordered_kind(value) is self.kind:
            entry = self.entries[state.number] = (value, state.number, state)
            self.sorted.add(entry)
        elif value is not None:
            self.others[state.number] = state

    def unfile(self, number: int) -> None:
        if number in self.entries:
            self.sorted.remove(self.entries.pop(number))

    def between(self, low: tuple[Any, float] | None, high: tuple[Any, float] | None) -> list[Any]:
        """Each bound is a value, and -inf or inf for just before or just after it."""
        self.refresh()
        start = 0 if low is None else self.sorted.bisect_left(low)
        stop = len(self.sorted) if high is None else self.sorted.bisect_left(high)
        return [SortedRange(self.sorted, start, max(start, stop)), self.others]


class SortedRange:
    """Part of a sorted index, whose size is known without walking it."""

    def __init__(self, entries: Any, start: int, stop: int) -> None:
        self.entries = entries
        self.start = start
        self.stop = stop

    def __len__(self) -> int:
        return self.stop - self.start

    def values(self) -> Iterator[ActorState]:
        return map(itemgetter(2), self.entries.islice(self.start, self.stop))


def members_of(group: Group) -> Iterable[ActorState]:
    return group if type(group) is list else group.values()


def in_order(states: list[ActorState]) -> list[ActorState]:
    """The actors in creation order, and each once. The list that is given may be reordered."""
    last = 0
    for place, state in enumerate(states):
        number = state.number
        if number > last:
            last = number
            continue
        if len(states) > 16:
            break
        # Speed trick: once compiled, an insertion sort of a few costs less than calling `sorted`.
        before = 0
        while place:
            other = states[place - 1]
            before = other.number
            if before <= number:
                break
            states[place] = other
            place -= 1
        states[place] = state
        if before == number:
            break
    else:
        return states
    ordered: list[ActorState] = []
    last = 0
    for state in sorted(states, key=NUMBER):
        number = state.number
        if number != last:
            ordered.append(state)
            last = number
    return ordered
