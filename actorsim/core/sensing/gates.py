"""An index of conditions: given an actor, it finds those that the actor might meet."""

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

T = TypeVar("T")


def gates_of(condition: Expression, state: ActorState | None = None) -> list[Expression] | None:
    """Simple terms of which one holds whenever `condition` does; None if there are none such.

    Given a choice, it takes areas, then those that `state` fails, and then equalities.
    """
    if condition.as_bound is not None or type(condition) is ex.Attribute:
        return [condition]
    if isinstance(condition, Area):
        return None if isinstance(condition, Within) and condition.radius == inf else [condition]
    if not isinstance(condition, ex.Junction) or condition.nesting > ex.SHALLOW:
        return None
    sides = [gates_of(side, state) for side in condition.operands]
    known = [side for side in sides if side is not None]
    if isinstance(condition, ex.Either):
        return [gate for side in known for gate in side] if len(known) == len(sides) else None

    def looseness(gates: list[Expression]) -> tuple[float, ...]:
        exact = [gate.as_bound for gate in gates if gate.as_bound is not None]
        is_open = state is not None and any(each.verdict(state) is not False for each in exact)
        return (
            not all(isinstance(gate, Area) for gate in gates),
            max(gate.radius if isinstance(gate, Within) else 0 for gate in gates),
            len(exact) < len(gates),
            is_open,
            any(each.kind is not None for each in exact),
        )

    return min(known, key=looseness, default=None)


class Shelf(Generic[T]):
    """The items whose gates are of one form: one attribute, one symbol and one kind of value."""

    def __init__(self, gate: Bound) -> None:
        self.name, self.symbol, self.kind = gate.name, gate.symbol, gate.kind
        self.items: dict[int, T] = {}
        self.by_key: dict[Any, dict[int, T]] = {}
        if gate.kind is not None:
            from sortedcontainers import SortedList

            self.sorted: Any = SortedList()

    def add(self, gate: Bound, ticket: int, item: T) -> None:
        self.items[ticket] = item
        if self.kind is not None:
            self.sorted.add((gate.value, ticket))
        elif self.symbol == "in":
            for key in gate.value:
                self.by_key.setdefault(key, {})[ticket] = item

    def remove(self, gate: Bound, ticket: int) -> None:
        del self.items[ticket]
        if self.kind is not None:
            self.sorted.remove((gate.value, ticket))
        elif self.symbol == "in":
            for key in gate.value:
                del self.by_key[key][ticket]
                if not self.by_key[key]:
                    del self.by_key[key]

    def open_to(self, state: ActorState) -> Any:
        value = bounds.stored(state, self.name)
        if self.kind is None and bounds.is_key(value):
            if self.symbol == "in":
                return self.by_key.get(value, {}).values()
            return self.items.values() if value else ()
        if self.kind is None or bounds.ordered_kind(value) is not self.kind:
            return () if value is None else self.items.values()
        edge = (value, inf if self.symbol in (">=", "<") else -inf)
        passed = self.sorted.irange(*((None, edge) if ">" in self.symbol else (edge, None)))
        return [self.items[ticket] for _, ticket in passed]


class Gates(Generic[T]):
    """Items, each behind the gates of its condition."""

    def __init__(self) -> None:
        self.tickets = count()
        self.shelves: dict[tuple[Any, ...], Shelf[T]] = {}
        self.ungated: dict[T, None] = {}
        self.filed: dict[T, list[tuple[Shelf[T], Bound, int]]] = {}

    def add(self, item: T, gates: list[Any] | None) -> None:
        places = self.filed[item] = []
        if gates is None:
            self.ungated[item] = None
        for term in gates or ():
            gate = term.as_bound or bounds.new_bound(term.attribute, "true", None, None)
            form, ticket = (gate.name, gate.symbol, gate.kind), next(self.tickets)
            if form not in self.shelves:
                self.shelves[form] = Shelf(gate)
            self.shelves[form].add(gate, ticket, item)
            places.append((self.shelves[form], gate, ticket))

    def remove(self, item: T) -> None:
        self.ungated.pop(item, None)
        for shelf, gate, ticket in self.filed.pop(item, ()):
            shelf.remove(gate, ticket)

    def open_to(self, state: ActorState) -> dict[T, None]:
        """The items whose conditions `state` may meet, now or as its rates carry it on."""
        found = dict(self.ungated)
        for shelf in self.shelves.values():
            found.update(dict.fromkeys(shelf.open_to(state)))
        return found
