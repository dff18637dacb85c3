"""The data of a pattern, and the questions that it answers about the present instant.

`Pattern`, in `core/pattern.py`, gives these functions to users as methods.
"""

from __future__ import annotations

from collections.abc import Callable
from math import fsum
from typing import Any, TypeAlias, TypeVar

from actorsim.core.actors import state as states
from actorsim.core.actors.state import ActorState
from actorsim.core.base.checks import not_async
from actorsim.core.base.curves import Unsolvable, dismiss
from actorsim.core.query import expressions as ex
from actorsim.core.query import planner, selection
from actorsim.core.query.expressions import Expression
from actorsim.core.query.population import Population
from actorsim.core.query.terms import IsA
from actorsim_clock import kernel

B = TypeVar("B")
Formula: TypeAlias = Expression | Callable[[B], Any]


class Union(ex.Either):
    """The `|` of two patterns. Each side tests the actor's class for itself."""


class Query:
    """The data of a `Pattern`: the actors of `_kind` that meet all `_terms`."""

    __slots__ = ("_kind", "_kinds", "_terms")

    _kind: type
    _terms: tuple[Expression, ...]
    # Every match is one of these, so an attribute is valid if they all have it.
    _kinds: tuple[type, ...]


def as_formula(given: Any, kinds: tuple[type, ...]) -> Expression:
    """A user's expression or function, as an expression that is valid for all of `kinds`."""
    if isinstance(given, Expression):
        ex.check_names(given, kinds)
        return given
    if callable(given) and not isinstance(given, type):
        return ex.Function(not_async(given, "a condition"))
    fix = ". In place of `it.x is None`, write `it.x == None`." if isinstance(given, bool) else ""
    raise TypeError(
        f"expected an expression of sim.it, such as it.battery > 20, or a function of an "
        f"actor, not {given!r}{fix}"
    )


def total(values: list[Any]) -> Any:
    """The built-in `sum` rounds floats differently from one Python to the next."""
    if any(issubclass(kind, float) for kind in set(map(type, values))):
        try:
            return fsum(values)
        except (OverflowError, ValueError, Unsolvable) as error:
            dismiss(error)
    return sum(values)


class LivingActors:
    """An iterator over matches, which skips any that the body of the loop has stopped."""

    __slots__ = ("found", "place")

    def __init__(self, found: list[ActorState]) -> None:
        self.found = found
        self.place = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return LivingActors, (self.found[self.place :],)

    def __iter__(self) -> LivingActors:
        return self

    def __next__(self) -> Any:
        while self.place < len(self.found):
            actor = self.take()
            if actor is not None:
                return actor
        raise StopIteration

    def take(self) -> Any:
        state = self.found[self.place]
        self.place += 1
        is_there = not state.stopped if state.clock.active else is_alive(state.actor)
        return state.actor if is_there else None


def is_alive(actor: Any) -> bool:
    return not states.state_of(actor).stopped


def matches(pattern: Query, state: ActorState) -> bool:
    if not isinstance(state.actor, pattern._kind):
        return False
    for term in pattern._terms:  # noqa: SIM110 (a generator would be slower)
        if not ex.value_for(term, state):
            return False
    return True


def select(pattern: Query) -> list[ActorState]:
    return selection.select(pattern._kind, pattern._terms)


def count(pattern: Query) -> int:
    return selection.count(pattern._kind, pattern._terms)


def exists(pattern: Query) -> bool:
    return selection.exists(pattern._kind, pattern._terms)


def condition_of(pattern: Query) -> Expression:
    """The whole pattern as one expression, which also tests the actor's class."""
    if len(pattern._terms) == 1 and type(pattern._terms[0]) is Union:
        return pattern._terms[0]
    return ex.Both(IsA(pattern._kind), *pattern._terms)


def values_of(pattern: Query, given: Any) -> list[Any]:
    formula = as_formula(given, pattern._kinds)
    return [ex.value_for(formula, state) for state in select(pattern) if not state.stopped]


def explain(pattern: Query) -> str:
    population: Population = kernel.part(kernel.running("explain()"), Population)
    plan = planner.best_plan(population, pattern._kind, pattern._terms)
    left = [term for term in pattern._terms if not any(term is used for used in plan.terms)]
    return (
        f"{plan.size} of {len(population.family(pattern._kind).members)} candidates from {plan}\n"
        f"left to filter: {', '.join(map(repr, left)) or 'nothing'}"
    )
