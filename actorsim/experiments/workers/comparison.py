"""Comparing the copy of a model with its original, so that no pickler has to be trusted."""

from __future__ import annotations

import operator
import sys
from collections import defaultdict
from types import FunctionType, ModuleType
from typing import Any

from actorsim.experiments.workers.object_graph import ObjectGraph, Parts
from actorsim_clock.kernel import lost_attribute

LOST = "pickle loses it, or its class's way of being pickled does. Set it inside the model"
LOST_ALIAS = (
    "the memory that it shares with {} would become two. Make both inside the model, or make one "
    "a copy of the other"
)
# Comparing every pair of a long list of rows would take too long.
OVERLAPS_TRIED = 32


class Comparison(ObjectGraph):
    def contents_of(self, value: Any) -> list[Any]:
        # Members cannot be paired off, so count those that a lookup finds.
        is_set = isinstance(value, set | frozenset)
        return [len(value), sum(map(value.__contains__, value))] if is_set else []

    def difference(self, originals: Parts, copies: list[Any]) -> tuple[str, str] | None:
        """The name of the first thing that differs, and why."""
        pending = [(a, b, name) for (name, a), b in zip(originals, copies, strict=True)][::-1]
        # Holding the objects keeps their ids from being used again.
        seen: dict[tuple[int, int], object] = {}
        aliases = Aliases()
        while pending:
            a, b, place = pending.pop()
            if a is b or (id(a), id(b)) in seen:
                continue
            seen[id(a), id(b)] = a, b
            pairs = [(a, b)]
            if self.is_own(type(a)) and not isinstance(a, type) and type(a).__dictoffset__:
                pairs.append((vars(a), getattr(b, "__dict__", None)))
            for pair in pairs:
                if alias := aliases.lost_by(*pair, place):
                    whom = "another part of itself" if alias == place else repr(alias)
                    return place, LOST_ALIAS.format(whom)
            (text, parts), (other_text, other_parts) = self.describe(a), self.describe(b)
            names, other_names = [name for name, _ in parts], [name for name, _ in other_parts]
            if (text, names) != (other_text, other_names):
                odd = sorted(set(names) ^ set(other_names))
                return (odd and odd[0]) or place, LOST
            is_code = isinstance(a, type | FunctionType | ModuleType)
            if type(a).__dictoffset__ and not is_code and (lost := lost_attribute(a, b)):
                return f"{type(a).__name__}.{lost}", LOST
            for (name, part), (_, other) in zip(parts, other_parts, strict=True):
                pending.append((part, other, name or place))
        return None


class Aliases:
    """Finds the sharing that pickle loses: overlapping arrays, and a `__dict__` held twice."""

    def __init__(self) -> None:
        self.array = getattr(sys.modules.get("numpy"), "ndarray", ())
        self.by_owner: defaultdict[int, list[tuple[Any, Any, str]]] = defaultdict(list)

    def lost_by(self, original: Any, copy: Any, name: str) -> str | None:
        """The name of an earlier object that shares memory with `original`, but not with `copy`."""
        if isinstance(original, dict):
            owner, shares = original, operator.is_
        elif isinstance(original, self.array) and original.flags.writeable:
            owner = original if original.base is None else original.base
            shares = sys.modules["numpy"].shares_memory
        else:
            return None
        earlier = self.by_owner[id(owner)]
        for other, other_copy, other_name in earlier:
            if shares(original, other) and not shares(copy, other_copy):
                return other_name
        if len(earlier) < OVERLAPS_TRIED:
            earlier.append((original, copy, name))
        return None
