"""The done callbacks of a task that many wait for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import Context
from typing import Any, TypeAlias

# The function, its context, its owner, and the number of the task that added it.
DoneCallback: TypeAlias = tuple[Callable[[Any], object], Context, Any, int]


class ManyCallbacks:
    """Stands in for a long list, from which each removal would cost its whole length."""

    def __init__(self, entries: Iterable[DoneCallback]) -> None:
        self.entries: dict[int, DoneCallback] = {}
        self.numbers: dict[object, list[int]] = {}
        self.added = 0
        for entry in entries:
            self.append(entry)

    def __iter__(self) -> Iterator[DoneCallback]:
        return iter(self.entries.values())

    def __len__(self) -> int:
        return len(self.entries)

    def append(self, entry: DoneCallback) -> None:
        self.added += 1
        self.entries[self.added] = entry
        self.numbers.setdefault(key_of(entry[0]), []).append(self.added)

    def discard(self, callback: object) -> None:
        key, kept = key_of(callback), []
        for number in self.numbers.pop(key, ()):
            if self.entries[number][0] == callback:
                del self.entries[number]
            else:
                kept.append(number)
        if kept:
            self.numbers[key] = kept


def key_of(callback: object) -> int | None:
    try:
        return hash(callback)
    except TypeError:
        return None
