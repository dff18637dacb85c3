"""Executing a query: from a plan's candidates to the matches.

The candidates are first filtered by every term that an index could have served. Only then are the
other terms tried, in their order and in creation order. So the actors that a user's function sees,
and the errors that a query raises, do not depend on which index was used or on what it held.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from actorsim.core.actors.state import ActorState
from actorsim.core.query import expressions as ex
from actorsim.core.query import indexes, planner
from actorsim.core.query.bounds import Bound
from actorsim.core.query.expressions import Attribute, Either, Expression
from actorsim.core.query.planner import Plan
from actorsim.core.query.population import Family, Population
from actorsim.core.query.terms import Area, IsA
from actorsim_clock import kernel

Terms: TypeAlias = tuple[Expression, ...]

# How many candidates `exists` takes at first. It takes twice as many each time after.
BATCH = 16


def current_population() -> Population:
    population: Population = kernel.part(kernel.running("a pattern"), Population)
    population.index_if_worthwhile()
    return population


def select(kind: type, terms: Terms) -> list[ActorState]:
    """The matches in creation order, as the running clock sees them."""
    population = current_population()
    if population.clock.probe and (found := probed(population, kind, terms)) is not None:
        return found
    return matches(population, kind, planner.best_plan(population, kind, terms), terms)


def matches(population: Population, kind: type, plan: Plan, terms: Terms) -> list[ActorState]:
    states, terms = candidates(population, kind, plan), unmet(population, plan, terms)
    if not terms and population.parent is None:
        return indexes.in_order(states)
    states, left = prefilter(population, states, terms)
    return matching(states, left)


def count(kind: type, terms: Terms) -> int:
    population = current_population()
    if population.clock.probe and (found := probed(population, kind, terms)) is not None:
        return len(found)
    if not terms:
        return population.count(kind)
    plan = planner.best_plan(population, kind, terms)
    terms = unmet(population, plan, terms)
    if not terms:
        return plan.size
    states, left = prefilter(population, candidates(population, kind, plan), terms)
    if left:
        return len(matching(states, left))
    return len(states if plan.is_exact and not population.parent else {s.number for s in states})


def exists(kind: type, terms: Terms) -> bool:
    population = current_population()
    if population.clock.probe:
        steady, others = population.clock.probe.note_query(kind, terms)
        if others:
            for state in select(kind, steady):  # noqa: SIM110 (for Cython)
                if not state.stopped and meets(state, others):
                    return True
            return False
    if not terms:
        return population.count(kind) > 0
    plan = planner.best_plan(population, kind, terms)
    rest = unmet(population, plan, terms)
    if not rest or not (plan.size or population.parent):
        return plan.size > 0
    batches = (candidates(population, kind, plan),) if plan.size <= BATCH else None
    if are_plain(rest, population.family(kind)):
        # No code of the user's runs, so the order of trying cannot be observed.
        return any_in_any_order(population, batches or in_batches(population, kind, plan), rest)
    for batch in batches or in_creation_order(population, kind, terms, plan.size):
        states, left = prefilter(population, batch, terms)
        for state in indexes.in_order(states):
            if not state.stopped and meets(state, left):
                return True
    return False


def probed(population: Population, kind: type, terms: Terms) -> list[ActorState] | None:
    """For a condition, the matches at its moment; None if the indexes can give them.

    The indexes know only the present, so they serve only the terms that time cannot change.
    """
    steady, others = population.clock.probe.note_query(kind, terms)
    return matching(select(kind, steady), others) if others else None


def oldest(kind: type, terms: Terms) -> ActorState | None:
    """The first match in creation order. The terms must be plain, as a watch's are."""
    population = current_population()
    plan = planner.best_plan(population, kind, terms)
    if plan.size <= BATCH or population.indexed is not population:
        for batch in in_creation_order(population, kind, terms, plan.size):
            states, left = prefilter(population, batch, terms)
            if found := matching(states, left):
                return found[0]
        return None
    family = population.family(kind)
    for number in islice(planner.in_creation_order(family, terms), plan.size):
        if meets(state := kernel.latest(family.members[number]), terms):
            return state
    return next(iter(select(kind, terms)), None)


def unmet(population: Population, plan: Plan, terms: Terms) -> Terms:
    """The terms that the plan's candidates are not sure to meet."""
    if not plan.is_exact or population.indexed is not population:
        return terms
    if len(plan.terms) == len(terms):
        return ()
    for served in plan.terms:
        place = 0
        while terms[place] is not served:
            place += 1
        terms = terms[:place] + terms[place + 1 :]
    return terms


def any_in_any_order(population: Population, batches: Any, terms: Terms) -> bool:
    """Whether any candidate matches. If none does, raise the oldest actor's error, if any."""
    failed: dict[int, ActorState] = {}
    for batch in batches:
        states, left = prefilter(population, batch, terms)
        for state in states:
            try:
                if meets(state, left):
                    return True
            except Exception:
                failed[state.number] = state
    return bool(failed) and meets(failed[min(failed)], terms)


def are_plain(terms: Terms, family: Family) -> bool:
    """Whether the terms read only declared attributes, and call nothing of the user's."""
    for term in terms:
        if isinstance(term, Area) or ex.only_name_in(term) in family.stored:
            continue
        for node in term.walk():
            if type(node) is ex.Function:
                return False
            if type(node) is Attribute and node.attribute not in family.stored:
                return False
    return True


def in_batches(population: Population, kind: type, plan: Plan) -> Iterator[list[ActorState]]:
    states, size = chain(*[indexes.members_of(group) for group in plan.groups]), BATCH
    while batch := list(islice(states, size)):
        yield batch
        size *= 2
    yield population.unindexed(kind)


def in_creation_order(
    population: Population, kind: type, terms: Terms, planned: int
) -> Iterator[list[ActorState]]:
    """Batches of the oldest actors, up to the `planned` number, and then the plan's others.

    Between batches the user's code runs, so no iterator over an index is kept open.
    """
    newest, last, size = population.created, 0, BATCH
    while size < planned:
        first = list(islice(population.family(kind).members.values(), size))
        yield [state for state in first if last < state.number <= newest]
        last = max(last, first[-1].number if first else 0)
        size *= 2
    plan = planner.best_plan(population, kind, terms)
    yield [state for state in candidates(population, kind, plan) if last < state.number <= newest]


def candidates(population: Population, kind: type, plan: Plan) -> list[ActorState]:
    states: list[ActorState] = []
    for group in plan.groups:
        if type(group) is list and not states:
            # A list was made for this plan alone.
            states = group
        elif type(group) is dict:
            # Speed trick: once compiled, this needs no view and no iterator.
            by_number: dict[int, ActorState] = group
            for state in by_number.values():
                states.append(state)
        else:
            states += indexes.members_of(group)
    if population.indexed is not population:
        states += population.unindexed(kind)
    return states


def matching(states: list[ActorState], left: list[Expression]) -> list[ActorState]:
    states = indexes.in_order(states)
    for term in left:
        # A function may stop an actor, whether before its turn or after.
        states = [state for state in states if not state.stopped and ex.value_for(term, state)]
    for state in states:
        if state.stopped and left:
            return [state for state in states if not state.stopped]
    return states


def meets(state: ActorState, terms: Any) -> bool:
    for term in terms:  # noqa: SIM110 (a generator would be slower)
        if not ex.value_for(term, state):
            return False
    return True


def prefilter(
    population: Population, states: list[ActorState], terms: Terms
) -> tuple[list[ActorState], list[Expression]]:
    """The actors that no indexable term rules out, and the terms that are left to try."""
    offered = len(states)
    if population.parent is not None:
        states = [state.for_read() for state in states]
        states = [state for state in states if not state.stopped]
    left = []
    for term in terms:
        if isinstance(term, Area):
            continue
        bound: Bound | None = ex.bound_of(term)
        if bound is None and (type(term) is Attribute or not isinstance(term, (IsA, Either))):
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
    return states, left


def verdict(term: Expression, state: ActorState) -> bool | None:
    """Whether `term` holds; None if only evaluating it can tell."""
    if term.as_bound is not None:
        return term.as_bound.verdict(state)
    if isinstance(term, (IsA, Area)):
        return bool(term.evaluate(state))
    if not isinstance(term, ex.Junction) or term.nesting > ex.SHALLOW:
        return None
    is_either = isinstance(term, Either)
    is_settled = True
    for side in term.operands:
        holds = verdict(side, state)
        if holds is is_either:
            # An unsettled earlier side of `|` must still be evaluated: it may raise an error.
            return holds if is_settled or not is_either else None
        is_settled = is_settled and holds is not None
    return not is_either if is_settled else None
