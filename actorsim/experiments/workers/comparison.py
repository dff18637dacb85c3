"""Comparing the copy of a model with its original, so that no pickler has to be trusted."""

from __future__ import annotations

import operator
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from actorsim.experiments.workers.object_graph import ObjectGraph

PICKLING_METHODS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
CUSTOM_PICKLING = "because of its class's own way of being pickled"
LOST_ALIAS = (
    "as the memory that it shares with {} becomes two. If the model changes either, make both "
    "inside it; if not, make one a copy"
)
# Comparing every pair of a long list of rows would take too long.
OVERLAPS_TRIED = 32


class Difference(NamedTuple):
    """One with a `reason` may be harmless, so it gives a warning. Any other refuses the model."""

    name: str
    reason: str = ""


class Comparison(ObjectGraph):
    def contents_of(self, value: Any) -> list[Any]:
        # Members cannot be paired off, so count those that a lookup finds.
        is_set = isinstance(value, set | frozenset)
        return [len(value), sum(map(value.__contains__, value))] if is_set else []

    def differences(self, original: Any, copy: Any) -> Iterator[Difference]:
        # Each pair comes with what to report if it differs.
        pending = [(original, copy, Difference("a parameter"))]
        # Holding the objects keeps their ids from being used again.
        seen: dict[tuple[int, int], object] = {}
        aliases = Aliases()
        while pending:
            a, b, place = pending.pop()
            if a is b or (id(a), id(b)) in seen:
                continue
            seen[id(a), id(b)] = a, b
            if any(
                self.is_own(kind) and not vars(kind).keys().isdisjoint(PICKLING_METHODS)
                for kind in type(a).__mro__
            ):
                place = place._replace(reason=CUSTOM_PICKLING)
            pairs = [(a, b)]
            if self.is_own(type(a)) and not isinstance(a, type) and type(a).__dictoffset__:
                pairs.append((vars(a), getattr(b, "__dict__", None)))
            for pair in pairs:
                if alias := aliases.lost_by(*pair, place.name):
                    whom = "another part of itself" if alias == place.name else repr(alias)
                    yield place._replace(reason=LOST_ALIAS.format(whom))
            (text, parts), (other_text, other_parts) = self.describe(a), self.describe(b)
            names, other_names = [name for name, _ in parts], [name for name, _ in other_parts]
            if (text, names) != (other_text, other_names):
                odd = sorted(set(names) ^ set(other_names))
                yield place._replace(name=odd[0]) if odd and odd[0] else place
                continue
            for (name, part), (_, other) in zip(parts, other_parts, strict=True):
                pending.append((part, other, place._replace(name=name) if name else place))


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
