"""A predicate index: given an actor, it finds the conditions that the actor might meet.

It is the inverse of the indexes in `query/`, as in publish-subscribe systems. Each condition is
filed under its guards: simple terms, such as `it.team == 2`, of which one must hold if it does.
"""

from __future__ import annotations

from itertools import count
from math import inf
from typing import Any, Generic, TypeVar

from actorsim.core.actors.state import ActorState
from actorsim.core.query import bounds
from actorsim.core.query import expressions as ex
from actorsim.core.query.bounds import Bound
from actorsim.core.query.expressions import Expression
from actorsim.core.query.terms import Area, Within
from actorsim.core.query.views import View

T = TypeVar("T")


def guards_of(condition: Expression, state: ActorState | None = None) -> list[Expression] | None:
    """Simple terms of which one holds whenever `condition` does; None if there are none.

    Of the sides of an `&`, small areas are preferred, then terms that `state` fails, and then
    equalities.
    """
    if condition.as_bound is not None or type(condition) is ex.Attribute:
        return [condition]
    if isinstance(condition, Area):
        return None if radius_of(condition) == inf else [condition]
    if not isinstance(condition, ex.Junction) or condition.nesting > ex.SHALLOW:
        return None
    sides = [guards_of(side, state) for side in condition.operands]
    known = [side for side in sides if side is not None]
    if isinstance(condition, ex.Either):
        return [guard for side in known for guard in side] if len(known) == len(sides) else None

    def looseness(guards: list[Expression]) -> tuple[float, ...]:
        exact = [guard.as_bound for guard in guards if guard.as_bound is not None]
        passes_now = state is not None and any(each.verdict(state) is not False for each in exact)
        return (
            not all(isinstance(guard, Area) for guard in guards),
            max(map(radius_of, guards)),
            len(exact) < len(guards),
            passes_now,
            any(each.kind is not None for each in exact),
        )

    return min(known, key=looseness, default=None)


def radius_of(term: Expression) -> float:
    return term.radius if isinstance(term, Within | View) else 0


class GuardGroup(Generic[T]):
    """The items whose guards are of one form: one attribute, one symbol and one kind of value."""

    def __init__(self, guard: Bound) -> None:
        self.name, self.symbol, self.kind = guard.name, guard.symbol, guard.kind
        self.items: dict[int, T] = {}
        self.by_key: dict[Any, dict[int, T]] = {}
        if guard.kind is not None:
            from sortedcontainers import SortedList

            self.sorted: Any = SortedList()

    def add(self, guard: Bound, serial: int, item: T) -> None:
        self.items[serial] = item
        if self.kind is not None:
            self.sorted.add((guard.value, serial))
        elif self.symbol == "in":
            for key in guard.value:
                self.by_key.setdefault(key, {})[serial] = item

    def remove(self, guard: Bound, serial: int) -> None:
        del self.items[serial]
        if self.kind is not None:
            self.sorted.remove((guard.value, serial))
        elif self.symbol == "in":
            for key in guard.value:
                del self.by_key[key][serial]
                if not self.by_key[key]:
                    del self.by_key[key]

    def candidates(self, state: ActorState) -> Any:
        value = bounds.stored(state, self.name)
        if self.kind is None and bounds.is_key(value):
            if self.symbol == "in":
                return self.by_key.get(value, {}).values()
            return self.items.values() if value else ()
        if self.kind is None or bounds.ordered_kind(value) is not self.kind:
            return () if value is None else self.items.values()
        edge = (value, inf if self.symbol in (">=", "<") else -inf)
        passed = self.sorted.irange(*((None, edge) if ">" in self.symbol else (edge, None)))
        return [self.items[serial] for _, serial in passed]


class GuardIndex(Generic[T]):
    """Watchers or waits, by their guards. One with no guards is a candidate for every actor."""

    def __init__(self) -> None:
        self.serials = count()
        self.groups: dict[tuple[Any, ...], GuardGroup[T]] = {}
        self.unguarded: dict[T, None] = {}
        self.filed: dict[T, list[tuple[GuardGroup[T], Bound, int]]] = {}

    def add(self, item: T, guards: list[Any] | None) -> None:
        places = self.filed[item] = []
        if guards is None:
            self.unguarded[item] = None
        for term in guards or ():
            guard = term.as_bound or bounds.new_bound(term.attribute, "true", None, None)
            form, serial = (guard.name, guard.symbol, guard.kind), next(self.serials)
            if form not in self.groups:
                self.groups[form] = GuardGroup(guard)
            self.groups[form].add(guard, serial, item)
            places.append((self.groups[form], guard, serial))

    def remove(self, item: T) -> None:
        self.unguarded.pop(item, None)
        for group, guard, serial in self.filed.pop(item, ()):
            group.remove(guard, serial)

    def candidates(self, state: ActorState) -> dict[T, None]:
        """The items whose conditions `state` may meet, now or as its rates carry it on."""
        found = dict(self.unguarded)
        for group in self.groups.values():
            found.update(dict.fromkeys(group.candidates(state)))
        return found
