"""`deepcopy` for rehearsals, with two of its gaps closed; and for their results.

It takes a built-in method such as `items.append` for a constant, so calling it would change the
real list. And it copies a random generator exactly, so the copy would foresee the real draws.
"""

from __future__ import annotations

import gc
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from random import Random
from types import BuiltinMethodType, FunctionType, GeneratorType, ModuleType
from typing import Any, TypeVar

from actorsim_clock import attributes
from actorsim_clock.core import Clock

T = TypeVar("T")

NEVER_COPIED = (type, FunctionType, GeneratorType, ModuleType)

# What `shared` was given outside any run, by id; the values keep the ids in use.
ALWAYS_SHARED: dict[int, object] = {}


class Memo(dict[Any, Any]):
    """deepcopy's memo, in which a shared value is its own copy."""

    def __init__(self, shared: dict[int, object]) -> None:
        self.shared = shared

    def get(self, key: Any, default: Any = None) -> Any:
        for known in (self, self.shared, ALWAYS_SHARED):
            if key in known:
                return known[key]
        return default

    def is_shared(self, value: object) -> bool:
        return id(value) in self.shared or id(value) in ALWAYS_SHARED


class Freezing(Memo):
    """The memo that copies a rehearsal's result, before its leftover tasks clean up.

    Values are copied from a list and not by recursion, as actors may form long chains.
    """

    def __init__(self, clock: Clock, rehearsed: Memo) -> None:
        super().__init__(rehearsed.shared)
        self.clock = clock
        self.rehearsed = rehearsed
        self[id(clock)], self[id(clock.loop)] = clock, clock.loop
        self.pending: list[tuple[dict[Any, Any], Any]] = []
        self.objects: list[tuple[object, dict[str, Any]]] = []

    def as_rehearsed(self, value: T) -> T:
        """The rehearsal's copy of `value` if it made one, and otherwise `value`."""
        return self.rehearsed.get(id(value), value)  # type: ignore[no-any-return]

    def copy_later(self, values: dict[Any, Any], names: Iterable[Any]) -> None:
        self.pending += [(values, name) for name in names]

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

    def complete(self, value: T) -> T:
        frozen = deepcopy(value, self)
        while self.pending:
            values, name = self.pending.pop()
            # The rehearsal made this value or has copied it, so keeping it as it is leaks nothing.
            with suppress(Exception):
                values[name] = deepcopy(values[name], self)
        for thing, values in self.objects:
            attributes.set_attributes(thing, values)
        return frozen


def private_copy(value: T, memo: Memo, seed: str) -> T:
    parts = uncopied_parts(value, memo)
    for part in parts:
        if type(part) is BuiltinMethodType and not isinstance(part.__self__, NEVER_COPIED):
            # If its owner cannot be copied, it is an effect on the world, as `file.write` is.
            with suppress(Exception):
                memo[id(part)] = getattr(deepcopy(part.__self__, memo), part.__name__)
    copy = deepcopy(value, memo)
    for part in parts:
        if id(part) in memo:
            reseed(memo[id(part)], seed)
    return copy


def uncopied_parts(value: object, memo: Memo) -> list[Any]:
    parts: dict[int, object] = {}
    pending = [value]
    while pending:
        part = pending.pop()
        if id(part) in parts or isinstance(part, NEVER_COPIED) or memo.get(id(part)) is not None:
            continue
        parts[id(part)] = part
        if not hasattr(type(part), "__deepcopy__"):
            pending += filter(gc.is_tracked, gc.get_referents(part))
    return list(parts.values())


def reseed(copy: Any, seed: str) -> None:
    """From its own next draw, so that the order in which generators are touched does not matter."""
    if isinstance(copy, Random):
        copy.seed(f"{seed}/{copy.random()}")
    elif hasattr(type(copy), "random_raw"):  # one of numpy's bit generators
        copy.state = type(copy)(Random(f"{seed}/{copy.random_raw()}").getrandbits(128)).state
