"""`Pattern`: a live query over the actors of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import fsum, nan
from typing import Any, Generic, TypeAlias, TypeVar

from actorsim.core.actors import state as states
from actorsim.core.actors.state import ActorState
from actorsim.core.base.checks import not_async
from actorsim.core.query import expressions as ex
from actorsim.core.query import planner, selection, watches
from actorsim.core.query.expressions import Expression
from actorsim.core.query.population import Population
from actorsim.core.query.terms import Inside, IsA, Within
from actorsim.core.query.watches import Watch
from actorsim.core.space import motion, spaces
from actorsim.core.space.geometry import Place
from actorsim_clock import kernel

A = TypeVar("A", covariant=True)
B = TypeVar("B")
Formula: TypeAlias = Expression | Callable[[B], Any]


class Union(ex.Either):
    """Of patterns: each side tests the class for itself."""


class Query:
    """The compiled part of `Pattern`: a compiled class cannot be generic."""

    __slots__ = ("_kind", "_kinds", "_terms")

    _kind: type
    _terms: tuple[Expression, ...]
    # Every match is one of these, so an attribute is valid if they all have it.
    _kinds: tuple[type, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return new_pattern, (self._kind, self._terms, self._kinds)


class Pattern(Query, Generic[A]):
    """The living actors that meet some conditions. Each use looks afresh.

    Make one with `SomeActor.where(...)`. Join patterns with `&` and `|`; `~pattern` is every
    other actor, of any class.
    """

    __slots__ = ()

    def _condition(self) -> Expression:
        if len(self._terms) == 1 and type(self._terms[0]) is Union:
            return self._terms[0]
        return ex.Both(IsA(self._kind), *self._terms)

    def where(self, *conditions: Formula[A]) -> Pattern[A]:
        """Those of these that also meet every one of `conditions`, tried in order."""
        return narrowed(self._kind, self._terms, self._kinds, conditions)

    def within(self, radius: float, of: Place) -> Pattern[A]:
        """Those at most `radius` from a point or an actor, that actor itself left out."""
        return with_term(self, Within(radius, of))

    def inside(self, polygon: Any) -> Pattern[A]:
        """Those in a polygon or on its edge, at any height. Give corners, or a shapely geometry."""
        return with_term(self, Inside(polygon))

    def __and__(self, other: Pattern[Any]) -> Pattern[A]:
        check_pattern(other, "&")
        if issubclass(other._kind, self._kind):
            kinds = self._kinds if other._kinds == (self._kind,) else other._kinds
            return new_pattern(other._kind, self._terms + other._terms, kinds)
        return new_pattern(self._kind, (IsA(other._kind), *self._terms, *other._terms), self._kinds)

    def __or__(self, other: Pattern[B]) -> Pattern[A | B]:
        check_pattern(other, "|")
        either = Union(self._condition(), other._condition())
        kinds = tuple(dict.fromkeys(self._kinds + other._kinds))
        return new_pattern(common_actor_class(self._kind, other._kind), (either,), kinds)

    def __invert__(self) -> Pattern[Any]:
        everyone = actor_classes(self._kind)[-1]
        return new_pattern(everyone, (ex.Not(self._condition()),), (everyone,))

    def __iter__(self) -> Iterator[A]:
        return Living(select(self))

    def __contains__(self, actor: object) -> bool:
        return states.is_actor(actor) and is_alive(actor) and matches(self, states.state_of(actor))

    def __bool__(self) -> bool:
        raise TypeError(
            "a pattern is neither true nor false: use pattern.exists(), or join patterns with "
            "&, | and ~ in place of and, or and not"
        )

    def __repr__(self) -> str:
        return f"{self._kind.__name__}.where({', '.join(map(repr, self._terms))})"

    def count(self) -> int:
        return selection.count(self._kind, self._terms)

    def exists(self) -> bool:
        return selection.exists(self._kind, self._terms)

    def all(self, condition: Formula[A]) -> bool:
        """Whether every match meets `condition`; true if there is none."""
        formula = as_formula(condition, self._kinds)
        return all(formula.evaluate(state) for state in select(self) if not state.stopped)

    def _values(self, given: Any) -> list[Any]:
        formula = as_formula(given, self._kinds)
        return [ex.value_for(formula, state) for state in select(self) if not state.stopped]

    def sum(self, expression: Formula[A]) -> Any:
        values = self._values(expression)
        # The built-in sum rounds differently from one Python to the next.
        return total(values)

    def min(self, expression: Formula[A]) -> Any:
        """NaN if nothing matches, as with `max` and `mean`."""
        return min(self._values(expression), default=nan)

    def max(self, expression: Formula[A]) -> Any:
        return max(self._values(expression), default=nan)

    def mean(self, expression: Formula[A]) -> float:
        values = self._values(expression)
        return total(values) / len(values) if values else nan

    def nearest(self, to: Place) -> A | None:
        """The closest match, other than `to` itself; the oldest of equals; None if none."""
        around = Within(float("inf"), to)
        clock = kernel.running("a pattern")
        centre, separation = around.circle(clock)[0], spaces.space_of(clock).separation
        closest = min(
            around.select(select(self)),
            key=lambda state: separation(motion.whereabouts(state), centre),
            default=None,
        )
        return None if closest is None else closest.actor

    def watch(self) -> Watch[A]:
        """An entry for each present match, and then every entry and exit, at its exact time."""
        return Watch(subject_of(self, "watch()"))

    def until_any(self, *, timeout: float | None = None) -> kernel.Waiting[A]:
        """Wait until there is a match, and give it: the oldest, if there are several."""
        return watches.until_match(subject_of(self, "until_any()"), True, "any of {}", timeout)

    def until_none(self, *, timeout: float | None = None) -> kernel.Waiting[None]:
        """Wait until nothing matches."""
        return watches.until_match(subject_of(self, "until_none()"), False, "none of {}", timeout)

    def explain(self) -> str:
        """Which index would serve this query now, and which terms are left to filter."""
        population: Population = kernel.part(kernel.running("explain()"), Population)
        plan = planner.best_plan(population, self._kind, self._terms)
        left = [term for term in self._terms if not any(term is used for used in plan.terms)]
        return (
            f"{plan.size} of {len(population.family(self._kind).members)} candidates from {plan}\n"
            f"left to filter: {', '.join(map(repr, left)) or 'nothing'}"
        )


def new_pattern(kind: type, terms: tuple[Expression, ...], kinds: tuple[type, ...]) -> Pattern[Any]:
    """Speed trick: once compiled, this costs less than a call of the class."""
    made: Any = Pattern
    pattern = made.__new__(made)
    pattern._kind, pattern._terms, pattern._kinds = kind, terms, kinds
    return pattern  # type: ignore[no-any-return]


def with_term(query: Query, term: Expression) -> Pattern[Any]:
    return new_pattern(query._kind, query._terms + (term,), query._kinds)  # noqa: RUF005


def narrowed(
    kind: type, terms: tuple[Expression, ...], kinds: tuple[type, ...], conditions: tuple[Any, ...]
) -> Pattern[Any]:
    for condition in conditions:
        terms += ex.conjuncts(as_formula(condition, kinds))
    return new_pattern(kind, terms, kinds)


def as_formula(given: Any, kinds: tuple[type, ...]) -> Expression:
    if isinstance(given, Expression):
        ex.check_names(given, kinds)
        return given
    if callable(given) and not isinstance(given, type):
        return ex.Function(not_async(given, "a condition"))
    raise TypeError(
        f"expected an expression of sim.it, such as it.battery > 20, or a function of an "
        f"actor, not {given!r}"
    )


def subject_of(pattern: Pattern[Any], caller: str) -> watches.Subject:
    subject = watches.Subject(pattern, pattern._kind, pattern._condition())
    # The conditions in a complement are those of its own classes.
    kinds = [node.kind for node in subject.condition.walk() if isinstance(node, IsA)]
    watches.check_subject(subject, tuple(dict.fromkeys(kinds)), caller)
    return subject


def total(values: list[Any]) -> Any:
    if any(isinstance(value, float) for value in values):
        try:
            return fsum(values)
        except (OverflowError, ValueError):
            pass
    return sum(values)


def check_pattern(other: object, symbol: str) -> None:
    if not isinstance(other, Pattern):
        raise TypeError(
            f"{symbol} joins a pattern to another pattern, such as Robot.where(), not to "
            f"{other!r}. To add a condition, write pattern.where(condition)."
        )


def actor_classes(kind: type) -> list[type]:
    return [base for base in kind.__mro__ if "_fields" in vars(base)]


def common_actor_class(one: type, other: type) -> type:
    return next(base for base in actor_classes(one) if issubclass(other, base))


class Living:
    """Goes through some actors. The body of a loop may stop one that is yet to come."""

    __slots__ = ("found", "place")

    def __init__(self, found: list[ActorState]) -> None:
        self.found = found
        self.place = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Living, (self.found[self.place :],)

    def __iter__(self) -> Living:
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
        if not term.evaluate(state):
            return False
    return True


def select(pattern: Query) -> list[ActorState]:
    return selection.select(pattern._kind, pattern._terms)
