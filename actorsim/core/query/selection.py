"""From a plan's candidates to a query's matches.

The candidates are first sifted by every term that an index could have served. Only then are the
other terms tried, in their order and in creation order. So the actors that a user's function sees,
and the errors that a query raises, do not depend on which index was used or on what it held.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from actorsim.core.actors.state import ActorState
from actorsim.core.query import expressions as ex
from actorsim.core.query import planner
from actorsim.core.query.bounds import Bound
from actorsim.core.query.expressions import Expression
from actorsim.core.query.planner import Plan
from actorsim.core.query.population import Population
from actorsim.core.query.terms import Area, IsA
from actorsim_clock import kernel

Terms: TypeAlias = tuple[Expression, ...]

# How many candidates `exists` takes at first. It takes twice as many each time after.
BATCH = 16


def current_population() -> Population:
    population: Population = kernel.part(kernel.running("a pattern"), Population)
    population.weigh_overhead()
    return population


def select(kind: type, terms: Terms) -> list[ActorState]:
    """The matches in creation order, as the running clock sees them."""
    population = current_population()
    plan = planner.best_plan(population, kind, terms)
    return matching(population, candidates(population, kind, plan), terms)


def count(kind: type, terms: Terms) -> int:
    population = current_population()
    if not terms:
        return population.count(kind)
    plan = planner.best_plan(population, kind, terms)
    if plan.is_exact and len(plan.terms) == len(terms) and population.indexed is population:
        return plan.size
    return len(matching(population, candidates(population, kind, plan), terms))


def exists(kind: type, terms: Terms) -> bool:
    population = current_population()
    if not terms:
        return population.count(kind) > 0
    plan = planner.best_plan(population, kind, terms)
    batches = [candidates(population, kind, plan)] if plan.size <= BATCH else None
    if all([is_plain(term, kind) for term in terms]):  # noqa: C419 (for Cython)
        # Nobody can tell in which order these are tried.
        return any_in_any_order(population, batches or in_batches(population, kind, plan), terms)
    for batch in batches or in_creation_order(population, kind, terms, plan.size):
        states, left = sift(population, batch, terms)
        for state in states:
            if not state.stopped and meets(state, left):
                return True
    return False


def any_in_any_order(population: Population, batches: Any, terms: Terms) -> bool:
    """An error counts only if there is no match, and then it is the oldest actor's."""
    failed: dict[int, ActorState] = {}
    for batch in batches:
        states, left = sift(population, batch, terms)
        for state in states:
            try:
                if meets(state, left):
                    return True
            except Exception:
                failed[state.number] = state
    return bool(failed) and meets(failed[min(failed)], terms)


def is_plain(term: Expression, kind: Any) -> bool:
    """Whether it reads declared attributes and calls nothing of the user's."""
    if term.as_bound is not None:
        return term.as_bound.name in kind._fields
    for node in term.walk():
        if type(node) is ex.Function:
            return False
        if type(node) is ex.Attribute and node.attribute not in kind._fields:
            return False
    return True


def in_batches(population: Population, kind: type, plan: Plan) -> Iterator[list[ActorState]]:
    states, size = chain(*plan.groups), BATCH
    while batch := list(islice(states, size)):
        yield batch
        size *= 2
    yield population.unindexed(kind)


def in_creation_order(
    population: Population, kind: type, terms: Terms, planned: int
) -> Iterator[list[ActorState]]:
    """The oldest of the class, while they are fewer than the plan has, and then the plan's rest.

    Between batches the user's code runs, so no iterator over an index is kept open.
    """
    newest, last, size = population.created, 0, BATCH
    while size < planned:
        oldest = list(islice(population.family(kind).members.values(), size))
        yield [state for state in oldest if last < state.number <= newest]
        last = max(last, oldest[-1].number if oldest else 0)
        size *= 2
    plan = planner.best_plan(population, kind, terms)
    yield [state for state in candidates(population, kind, plan) if last < state.number <= newest]


def candidates(population: Population, kind: type, plan: Plan) -> list[ActorState]:
    states: list[ActorState] = []
    for group in plan.groups:
        states += group
    if population.indexed is not population:
        states += population.unindexed(kind)
    return states


def matching(population: Population, states: list[ActorState], terms: Terms) -> list[ActorState]:
    states, left = sift(population, states, terms)
    for term in left:
        # A function may stop an actor, whether before its turn or after.
        states = [state for state in states if not state.stopped and term.evaluate(state)]
    return [state for state in states if not state.stopped] if left else states


def meets(state: ActorState, terms: Any) -> bool:
    for term in terms:  # noqa: SIM110 (a generator would be slower)
        if not term.evaluate(state):
            return False
    return True


def sift(
    population: Population, states: list[ActorState], terms: Terms
) -> tuple[list[ActorState], list[Expression]]:
    """Those that no index could rule out, in creation order; and the terms that are left to try."""
    offered = len(states)
    if population.parent is not None:
        states = [state.for_read() for state in states]
        states = [state for state in states if not state.stopped]
    left = []
    for term in terms:
        if isinstance(term, Area):
            continue
        bound: Bound | None = term.as_bound
        if bound is None and not isinstance(term, (IsA, ex.Either)):
            left.append(term)
            continue
        kept, is_settled = [], True
        for state in states:
            holds = verdict(term, state) if bound is None else bound.verdict(state)
            if holds is not False:
                kept.append(state)
                is_settled = is_settled and holds is True
        states = kept
        if not is_settled:
            left.append(term)
    for term in terms:
        if isinstance(term, Area):
            states = term.select(states)
    population.overhead += offered - len(states)
    by_number = {state.number: state for state in states}
    return [by_number[number] for number in sorted(by_number)], left


def verdict(term: Expression, state: ActorState) -> bool | None:
    """Whether `term` holds; None if only trying it can tell."""
    if term.as_bound is not None:
        return term.as_bound.verdict(state)
    if isinstance(term, (IsA, Area)):
        return bool(term.evaluate(state))
    if not isinstance(term, ex.Junction) or term.nesting > ex.SHALLOW:
        return None
    is_either = isinstance(term, ex.Either)
    is_settled = True
    for side in term.operands:
        holds = verdict(side, state)
        if holds is is_either:
            # An earlier side of `|` is still owed its try.
            return holds if is_settled or not is_either else None
        is_settled = is_settled and holds is not None
    return not is_either if is_settled else None
