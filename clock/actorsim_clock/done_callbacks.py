"""The done callbacks of a task that many wait for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextvars import Context
from typing import Any, TypeAlias

DoneCallback: TypeAlias = tuple[Callable[[Any], object], Context]


class ManyCallbacks:
    """Stands in for a long list, from which each removal would cost its whole length."""

    def __init__(self, pairs: Iterable[DoneCallback]) -> None:
        self.pairs: dict[int, DoneCallback] = {}
        self.numbers: dict[object, list[int]] = {}
        self.added = 0
        for pair in pairs:
            self.append(pair)

    def __iter__(self) -> Iterator[DoneCallback]:
        return iter(self.pairs.values())

    def __len__(self) -> int:
        return len(self.pairs)

    def append(self, pair: DoneCallback) -> None:
        self.added += 1
        self.pairs[self.added] = pair
        self.numbers.setdefault(key_of(pair[0]), []).append(self.added)

    def discard(self, callback: object) -> None:
        key, kept = key_of(callback), []
        for number in self.numbers.pop(key, ()):
            if self.pairs[number][0] == callback:
                del self.pairs[number]
            else:
                kept.append(number)
        if kept:
            self.numbers[key] = kept


def key_of(callback: object) -> int | None:
    try:
        return hash(callback)
    except TypeError:
        return None
