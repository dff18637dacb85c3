"""Copying a rehearsal's result, before its leftover tasks clean up."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

from actorsim_clock.engine.clock import Clock
from actorsim_clock.isolation import attributes
from actorsim_clock.isolation.copying import Memo
from actorsim_clock.isolation.likeness import is_alike

T = TypeVar("T")


class Returning(Memo):
    """A copy on its way out of a rehearsal.

    What the rehearsal reached by name and left unchanged becomes the real object again, so that the
    caller can compare a result with a constant, or act on the object that the rehearsal chose.
    """

    __slots__ = ("clock", "has_real", "named", "rehearsed", "verdicts")

    def __init__(self, clock: Clock, rehearsed: Memo, named: dict[int, object]) -> None:
        Memo.__init__(self, rehearsed.shared)
        self.clock = clock
        self.rehearsed = rehearsed
        self.named = named
        self.has_real = False
        self.verdicts: dict[int, bool] = {}
        self[id(clock)] = clock

    def get(self, key: Any, default: Any = None) -> Any:
        if key in self.named and key not in self:
            original = self.named[key]
            if is_alike(original, self.rehearsed[id(original)], self.verdicts):
                self.has_real = True
                return original
        return Memo.get(self, key, default)


class Freezing(Returning):
    """Values are copied from a list and not by recursion, as actors may form long chains."""

    __slots__ = ("objects", "pending")

    def __init__(self, clock: Clock, rehearsed: Memo, named: dict[int, object]) -> None:
        Returning.__init__(self, clock, rehearsed, named)
        self.pending: list[tuple[dict[Any, Any], Any]] = []
        self.objects: list[tuple[object, dict[str, Any]]] = []

    def as_rehearsed(self, value: T) -> T:
        """The rehearsal's copy of `value` if it made one, and otherwise `value`."""
        return self.rehearsed.get(id(value), value)  # type: ignore[no-any-return]

    def copy_later(self, values: dict[Any, Any], names: Iterable[Any]) -> None:
        for name in names:
            self.pending.append((values, name))

    def copy_attributes(self, original: object, frozen: object) -> None:
        values = attributes.get_attributes(original)
        if descriptors := attributes.descriptors_of(type(original)):
            readings = values[attributes.FROZEN_READINGS] = {}
            for name in descriptors:
                with suppress(Exception):
                    readings[name] = getattr(original, name)
        if values:
            self.copy_later(values, values)
            self.objects.append((frozen, values))

    def complete(self, handle: Any) -> Any:
        frozen = handle.__deepcopy__(self)
        while self.pending:
            values, name = self.pending.pop()
            # The rehearsal made this value or has copied it, so keeping it as it is leaks nothing.
            with suppress(Exception):
                values[name] = self.copy_of(values[name])
        for thing, values in self.objects:
            attributes.set_attributes(thing, values)
        return frozen
