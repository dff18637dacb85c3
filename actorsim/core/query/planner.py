"""Choosing where a query's candidates come from: its most selective indexed term."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Any

from actorsim.core.query import expressions as ex
from actorsim.core.query.bounds import Bound
from actorsim.core.query.expressions import Expression
from actorsim.core.query.grid import Grid, cell_size
from actorsim.core.query.indexes import HashIndex, SortedIndex
from actorsim.core.query.population import Family, Population
from actorsim.core.query.terms import Area, IsA
from actorsim.core.space import spaces

# With so few candidates, keeping another index fresh would cost more than it could save.
FEW = 24


class Plan:
    """Groups of actors that hold every match, and which `terms` chose them."""

    def __init__(self, how: str, terms: list[Expression], groups: list[Any]) -> None:
        self.how = how
        self.terms = terms
        self.groups = groups
        self.size = sum(map(len, groups))
        self.parts: list[Plan] = []
        # Whether all in the groups meet its terms, and none comes twice.
        self.is_exact = False

    def __str__(self) -> str:
        if self.parts:
            return " and ".join(map(str, self.parts))
        return self.how + (f" for {', '.join(map(repr, self.terms))}" if self.terms else "")


def best_plan(population: Population, kind: type, terms: tuple[Expression, ...]) -> Plan:
    for term in terms:
        if isinstance(term, IsA) and issubclass(term.kind, kind):
            kind = term.kind
    family = population.family(kind)
    best = None
    for plan in indexed_plans(population, family, terms):
        if best is None or plan.size < best.size:
            best = plan
        if best.size <= FEW:
            break
    return best or Plan(f"a scan of every {kind.__name__}", [], [family.members.values()])


def indexed_plans(
    population: Population, family: Family, terms: tuple[Expression, ...]
) -> Iterator[Plan]:
    """Lazily, and the indexes that are cheapest to keep come first."""
    for term in terms:
        if plan := by_equality(family, term):
            yield plan
    for term in terms:
        if isinstance(term, Area) and (plan := by_nearness(population, family, term)):
            yield plan
        elif isinstance(term, ex.Either) and term.nesting <= ex.SHALLOW:
            yield by_union(population, family, term)
    yield from by_ranges(family, terms)


def is_stored(family: Family, name: str) -> bool:
    return name in family.kind._fields  # type: ignore[attr-defined]


def by_equality(family: Family, term: Expression) -> Plan | None:
    bound: Bound | None = term.as_bound
    if bound is None or bound.kind is not None or not is_stored(family, bound.name):
        return None
    name = bound.name
    index = family.indexes.get(name) or family.keep(name, HashIndex(name, family.members))
    plan = Plan("the hash index", [term], index.equal_to(bound.value))
    plan.is_exact = not index.others
    return plan


def by_nearness(population: Population, family: Family, term: Area) -> Plan | None:
    centre, radius = term.circle(population.clock)
    if radius == inf:
        return None
    size = cell_size(radius)
    grid = family.indexes.get(size)
    if grid is None or grid.space is not spaces.space_of(population.clock):
        grid = family.keep(size, Grid(family.members, population.indexed.clock, size))
    groups = grid.around(centre, radius, population.clock.now, term.has_height)
    return None if groups is None else Plan("the grid", [term], groups)


def by_union(population: Population, family: Family, term: ex.Either) -> Plan:
    parts = [best_plan(population, family.kind, ex.conjuncts(side)) for side in term.operands]
    plan = Plan("a union", [], [group for part in parts for group in part.groups])
    plan.parts = parts
    return plan


def by_ranges(family: Family, terms: tuple[Expression, ...]) -> Iterator[Plan]:
    ranges: dict[tuple[str, type], list[tuple[Expression, str, Any]]] = {}
    for term in terms:
        bound = term.as_bound
        if bound is not None and bound.kind is not None and is_stored(family, bound.name):
            key = (bound.name, bound.kind)
            ranges.setdefault(key, []).append((term, bound.symbol, bound.value))
    for key, bounds in ranges.items():
        lows = [(v, inf if symbol == ">" else -inf) for _, symbol, v in bounds if ">" in symbol]
        highs = [(v, -inf if symbol == "<" else inf) for _, symbol, v in bounds if "<" in symbol]
        index = family.indexes.get(key) or family.keep(
            key, SortedIndex(key[0], family.members, key[1])
        )
        groups = index.between(max(lows, default=None), min(highs, default=None))
        plan = Plan("the sorted index", [each[0] for each in bounds], groups)
        plan.is_exact = not index.others
        yield plan
