"""`Pattern`, a live query. Its methods look up actors in `query/`, and watch them in `sensing/`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import nan
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from actorsim.core.actors import state as states
from actorsim.core.query import expressions as ex
from actorsim.core.query import nearest, patterns
from actorsim.core.query.expressions import Expression
from actorsim.core.query.patterns import Formula, LivingActors, Query
from actorsim.core.query.terms import Inside, IsA, Within
from actorsim.core.query.views import Cone, Visible
from actorsim.core.sensing import watches
from actorsim.core.sensing.watches import Watch
from actorsim.core.space.geometry import Place
from actorsim_clock import kernel

if TYPE_CHECKING:
    from numpy.typing import NDArray

A = TypeVar("A", covariant=True)
B = TypeVar("B")


class Pattern(Query, Generic[A]):
    """A live query: the living actors that meet some conditions. Make one with `Actor.where`.

    Each use looks afresh, and `actor in pattern` tests one actor. A method that takes an expression
    also takes a function of the actor.

    Indexes are built on first use, and a query's cost follows its most selective indexed term.
    Equality and `is_in` use a hash index, for numbers, text, None, enums, actors and tuples of
    those. Orderings use a sorted index, for numbers and text. `within` and `inside` use a grid.

    Properties, functions, arithmetic and attributes that have a rate are filters. They are tried
    last, in the order written, on the actors that pass every indexed term. So a function that draws
    random numbers sees the same actors whichever index serves.
    """

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return new_pattern, (self._kind, self._terms, self._kinds)

    def where(self, *conditions: Formula[A]) -> Pattern[A]:
        """Return the pattern of the matches that also meet every one of `conditions`."""
        return narrowed(self._kind, self._terms, self._kinds, conditions)

    def within(
        self,
        radius: float,
        of: Place,
        *,
        angle: float | None = None,
        facing: Sequence[float] | None = None,
    ) -> Pattern[A]:
        """Return the pattern of the matches at most `radius` from a place, or in a cone from it.

        Args:
            radius: The greatest distance. Actors with no position never match.
            of: A point, or an actor, which is itself left out.
            angle: The full width of a cone in degrees, its edge included. With heights, it is a
                cone in three dimensions. On the `Earth` a cone cannot be watched.
            facing: The vector along which the cone points. By default that is the actor's present
                or last motion, which a jump does not turn. One that has never moved needs `facing`.
        """
        if angle is None and facing is None:
            return with_term(self, Within(radius, of))
        return with_term(self, Cone(Within(radius, of), angle, facing))

    def visible(self, observer: Place, *, walls: Any) -> Pattern[A]:
        """Return the pattern of the matches whose line of sight from `observer` touches no wall.

        Heights play no part, except that on a map with floors, whoever is on another floor is
        hidden. An actor in a lift or on a ramp is on the floor below. It is refused on the `Earth`.

        Args:
            observer: A point, or an actor, which is itself left out.
            walls: A `Map`, shapely geometries, or lines through points. Any but a map's are indexed
                at each call, so keep the pattern.
        """
        return with_term(self, Visible(observer, walls))

    def inside(self, polygon: Any) -> Pattern[A]:
        """Return the pattern of the matches in a polygon or on its edge, at any height.

        Args:
            polygon: Three or more corners, or a shapely `Polygon` or `MultiPolygon`, which may have
                holes.

        Raises:
            ValueError: The polygon crosses itself, or has no area.
        """
        return with_term(self, Inside(polygon))

    def __and__(self, other: Pattern[Any]) -> Pattern[A]:
        """Return the pattern of the actors that match both."""
        check_pattern(other, "&")
        if issubclass(other._kind, self._kind):
            kinds = self._kinds if other._kinds == (self._kind,) else other._kinds
            return new_pattern(other._kind, self._terms + other._terms, kinds)
        return new_pattern(self._kind, (IsA(other._kind), *self._terms, *other._terms), self._kinds)

    def __or__(self, other: Pattern[B]) -> Pattern[A | B]:
        """Return the pattern of the actors that match either."""
        check_pattern(other, "|")
        either = patterns.Union(patterns.condition_of(self), patterns.condition_of(other))
        kinds = tuple(dict.fromkeys(self._kinds + other._kinds))
        return new_pattern(common_actor_class(self._kind, other._kind), (either,), kinds)

    def __invert__(self) -> Pattern[Any]:
        """Return the pattern of every other actor, of any class."""
        everyone = actor_classes(self._kind)[-1]
        return new_pattern(everyone, (ex.Not(patterns.condition_of(self)),), (everyone,))

    def __iter__(self) -> Iterator[A]:
        """Iterate over the matches in creation order, skipping any that stop before their turn."""
        return LivingActors(patterns.select(self))

    def __contains__(self, actor: object) -> bool:
        if (clock := kernel.innermost()) is not None and clock.probe is not None:
            clock.probe.note_query(self._kind, self._terms)
        return (
            states.is_actor(actor)
            and patterns.is_alive(actor)
            and patterns.matches(self, states.state_of(actor))
        )

    def __bool__(self) -> bool:
        raise TypeError(
            "a pattern is neither true nor false: use pattern.exists(), or join patterns with "
            "&, | and ~ in place of and, or and not"
        )

    def __repr__(self) -> str:
        return f"{self._kind.__name__}.where({', '.join(map(repr, self._terms))})"

    def count(self) -> int:
        """Return the number of matches."""
        return patterns.count(self)

    def exists(self) -> bool:
        """Return whether any actor matches."""
        return patterns.exists(self)

    def all(self, condition: Formula[A]) -> bool:
        """Return whether every match meets `condition`, which is true if there are none."""
        formula = patterns.as_formula(condition, self._kinds)
        return all(formula.evaluate(state) for state in patterns.select(self) if not state.stopped)

    def sum(self, expression: Formula[A]) -> Any:
        """Return the total of `expression` over the matches, or 0 if there are none."""
        return patterns.total(patterns.values_of(self, expression))

    def min(self, expression: Formula[A]) -> Any:
        """Return the least value of `expression` over the matches, or NaN if there are none."""
        return min(patterns.values_of(self, expression), default=nan)

    def max(self, expression: Formula[A]) -> Any:
        """Return the greatest value of `expression` over the matches, or NaN if there are none."""
        return max(patterns.values_of(self, expression), default=nan)

    def mean(self, expression: Formula[A]) -> float:
        """Return the mean of `expression` over the matches, or NaN if there are none."""
        values = patterns.values_of(self, expression)
        return patterns.total(values) / len(values) if values else nan

    def values(self, expression: Formula[A]) -> NDArray[Any]:
        """Return a numpy array of the value of `expression` for each match, in creation order."""
        import numpy  # It is slow to load.

        return numpy.array(patterns.values_of(self, expression))

    def nearest(self, to: Place) -> A | None:
        """Return the match closest to the point or actor `to`, or None if there is none.

        That actor itself is left out, and the oldest wins a tie.
        """
        return nearest.nearest(self._kind, self._terms, to)  # type: ignore[no-any-return]

    def watch(self) -> Watch[A]:
        """Return a `Watch`, which reports each entry and each exit at its exact time.

        It can follow `within`, `inside`, `visible`, declared attributes and `it.position[0]`; on
        the `Earth`, the only such coordinate is the altitude. Linear attributes may be added,
        multiplied, compared or put in `abs`, so write `a / b > 2` as `a > 2 * b`. A change inside a
        value, such as `cargo.append(x)`, is seen as its instant ends.

        Raises:
            TypeError: The pattern has a function or a property. Use the function `until` for those.
        """
        return Watch(watches.subject_of(self, "watch()"))

    def until_any(self, *, timeout: float | None = None) -> kernel.Waiting[A]:
        """Wait for a match, and return the oldest actor that matches as the task resumes.

        The pattern must be one that `watch` can follow.

        Args:
            timeout: The longest wait, after which it raises `TimeoutError`.
        """
        return watches.until_any(self, timeout)

    def until_none(self, *, timeout: float | None = None) -> kernel.Waiting[None]:
        """Wait until nothing matches. The pattern must be one that `watch` can follow.

        Args:
            timeout: The longest wait, after which it raises `TimeoutError`.
        """
        return watches.until_match(
            watches.subject_of(self, "until_none()"), False, "none of {}", timeout
        )

    def explain(self) -> str:
        """Describe the index that would serve this query, and the terms left to filter."""
        return patterns.explain(self)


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
        terms += ex.conjuncts(patterns.as_formula(condition, kinds))
    return new_pattern(kind, terms, kinds)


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
