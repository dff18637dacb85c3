"""The query planner: it picks the index that offers the fewest candidates."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import merge
from math import inf
from typing import Any

from actorsim.core.query import expressions as ex
from actorsim.core.query import indexes, ordered
from actorsim.core.query.bounds import Bound
from actorsim.core.query.expressions import Either, Expression
from actorsim.core.query.grid import Grid, cell_size
from actorsim.core.query.indexes import Group, HashIndex, SortedIndex
from actorsim.core.query.population import Family, Population
from actorsim.core.query.terms import Area, IsA, Within
from actorsim.core.space import spaces
from actorsim.core.space.courses import Point

# With so few candidates, keeping another index fresh would cost more than it could save.
FEW = 24
INFINITY = inf


class Plan:
    """Groups of actors that hold every match, and which `terms` chose them. Made by `new_plan`."""

    __slots__ = ("groups", "how", "is_exact", "parts", "size", "terms")

    how: str
    terms: tuple[Expression, ...]
    groups: list[Group]
    size: int
    parts: list[Plan] | None
    is_exact: bool  # Whether every actor in the groups meets `terms`, and none comes twice.

    def __str__(self) -> str:
        if self.parts:
            return " and ".join(map(str, self.parts))
        return self.how + (f" for {', '.join(map(repr, self.terms))}" if self.terms else "")


def new_plan(how: str, terms: tuple[Expression, ...], groups: list[Group], is_exact: bool) -> Plan:
    """Speed trick: once compiled, this costs less than a call of the class."""
    plan = Plan.__new__(Plan)
    plan.how, plan.terms, plan.groups, plan.is_exact = how, terms, groups, is_exact
    plan.parts, plan.size = None, 0
    for group in groups:
        plan.size += len(group)
    return plan


def best_plan(population: Population, kind: type, terms: tuple[Expression, ...]) -> Plan:
    """The smallest plan, or the first with few candidates. Cheaper indexes are asked first."""
    for term in terms:
        if type(term) is IsA and issubclass(term.kind, kind):
            kind = term.kind
    family = population.family(kind)
    best, has_range = None, False
    for term in terms:
        bound = None if isinstance(term, Area) else ex.bound_of(term)
        if bound is None or bound.name not in family.fields:
            continue
        if bound.kind is not None:
            has_range = True
            continue
        best = smaller(best, by_equality(family, term, bound))
        if best.size <= FEW:
            return best
    for term in terms:
        if isinstance(term, Area):
            plan = by_nearness(population, family, term)
        elif isinstance(term, Either) and term.nesting <= ex.SHALLOW:
            plan = by_union(population, family, term)
        else:
            continue
        if plan is not None:
            best = smaller(best, plan)
            if best.size <= FEW:
                return best
    for plan in by_ranges(family, terms) if has_range else ():
        best = smaller(best, plan)
        if best.size <= FEW:
            return best
    if best is None:
        return new_plan(f"a scan of every {kind.__name__}", (), [family.members], False)
    return best


def smaller(best: Plan | None, plan: Plan) -> Plan:
    return plan if best is None or plan.size < best.size else best


def hash_index(family: Family, name: str) -> HashIndex:
    index: HashIndex | None = family.indexes.get(name)
    if index is None:
        index = family.keep(name, HashIndex(name, family.members))
    return index


def by_equality(family: Family, term: Expression, bound: Bound) -> Plan:
    index = hash_index(family, bound.name)
    groups = index.equal_to(bound.value)
    return new_plan("the hash index", (term,), groups, not index.others)


def by_truth(family: Family, terms: tuple[Expression, ...], best: Plan) -> Plan:
    """`best`, or a smaller plan from a stored flag, such as `it.is_free`."""
    for term in terms:
        if type(term) is ex.Attribute:
            index = hash_index(family, term.attribute)
            index.refresh()
            if len(index.buckets.by_key) <= FEW:
                groups = index.equal_to([key for key in index.buckets.by_key if key])
                best = smaller(best, new_plan("the hash index", (term,), groups, False))
    return best


def in_creation_order(family: Family, terms: tuple[Expression, ...]) -> Iterator[int]:
    """The numbers of actors, in order, among which is every match."""
    options = []
    for term in terms:
        bound = ex.bound_of(term)
        if type(term) is ex.Attribute:
            name, keys = term.attribute, [ordered.TRUTHY]
        elif bound is not None and bound.kind is None:
            name, keys = bound.name, bound.value
        else:
            continue
        if name in family.fields:
            key = (name, "in order")
            index = family.indexes.get(key) or family.keep(
                key, ordered.OrderedIndex(name, family.members)
            )
            options.append(index.holding(keys))
    if not options:
        return iter(family.members)
    return merge(*min(options, key=ordered.size_of))


def by_nearness(population: Population, family: Family, term: Area) -> Plan | None:
    centre, radius = term.circle(population.clock)
    if radius == INFINITY:
        return None
    grid = family.grid if radius == family.radius else family.indexes.get(cell_size(radius))
    if grid is None or grid.space is not spaces.space_of(population.clock):
        size = cell_size(radius)
        grid = family.keep(size, Grid(family.members, population.indexed.clock, size))
    family.radius, family.grid = radius, grid
    return by_grid(population, grid, term, centre, radius)


def by_grid(
    population: Population, grid: Grid, term: Area, centre: Point, radius: float
) -> Plan | None:
    if type(term) is Within and population.parent is None:
        within: Within = term
        if (found := grid.within(centre, radius, within.left_out())) is not None:
            return new_plan("the grid", (term,), [indexes.in_order(found)], True)
    groups = grid.around(centre, radius, population.clock.now, term.has_height)
    return None if groups is None else new_plan("the grid", (term,), groups, False)


def by_union(population: Population, family: Family, term: Either) -> Plan:
    parts = [best_plan(population, family.kind, ex.conjuncts(side)) for side in term.operands]
    plan = new_plan("a union", (), [group for part in parts for group in part.groups], False)
    plan.parts = parts
    return plan


def by_ranges(family: Family, terms: tuple[Expression, ...]) -> Iterator[Plan]:
    ranges: dict[tuple[str, type], list[tuple[Expression, str, Any]]] = {}
    for term in terms:
        bound = term.as_bound
        if bound is not None and bound.kind is not None and bound.name in family.fields:
            key = (bound.name, bound.kind)
            ranges.setdefault(key, []).append((term, bound.symbol, bound.value))
    for key, bounds in ranges.items():
        lows = [(v, inf if symbol == ">" else -inf) for _, symbol, v in bounds if ">" in symbol]
        highs = [(v, -inf if symbol == "<" else inf) for _, symbol, v in bounds if "<" in symbol]
        index = family.indexes.get(key) or family.keep(
            key, SortedIndex(key[0], family.members, key[1])
        )
        groups = index.between(max(lows, default=None), min(highs, default=None))
        served = tuple([each[0] for each in bounds])
        yield new_plan("the sorted index", served, groups, not index.others)
