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
    """The living actors that meet some conditions. Each use looks afresh.

    Make one with `SomeActor.where(...)`. Join patterns with `&` and `|`; `~pattern` is every
    other actor, of any class.
    """

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return new_pattern, (self._kind, self._terms, self._kinds)

    def where(self, *conditions: Formula[A]) -> Pattern[A]:
        """The matches that also meet every one of `conditions`, tried in order."""
        return narrowed(self._kind, self._terms, self._kinds, conditions)

    def within(
        self,
        radius: float,
        of: Place,
        *,
        angle: float | None = None,
        facing: Sequence[float] | None = None,
    ) -> Pattern[A]:
        """The matches at most `radius` from a point or an actor, that actor itself left out.

        With `angle`, only those in a cone of that full width, in degrees. It points along the
        vector `facing`, or else along the actor's present or last motion.
        """
        if angle is None and facing is None:
            return with_term(self, Within(radius, of))
        return with_term(self, Cone(Within(radius, of), angle, facing))

    def visible(self, observer: Place, *, walls: Any) -> Pattern[A]:
        """The matches that no wall hides from a point or an actor, that actor itself left out.

        `walls` is a map, or shapely geometries or lines through points. Heights play no part.
        """
        return with_term(self, Visible(observer, walls))

    def inside(self, polygon: Any) -> Pattern[A]:
        """The matches in a polygon or on its edge, at any height.

        Give its corners, or a shapely geometry.
        """
        return with_term(self, Inside(polygon))

    def __and__(self, other: Pattern[Any]) -> Pattern[A]:
        check_pattern(other, "&")
        if issubclass(other._kind, self._kind):
            kinds = self._kinds if other._kinds == (self._kind,) else other._kinds
            return new_pattern(other._kind, self._terms + other._terms, kinds)
        return new_pattern(self._kind, (IsA(other._kind), *self._terms, *other._terms), self._kinds)

    def __or__(self, other: Pattern[B]) -> Pattern[A | B]:
        check_pattern(other, "|")
        either = patterns.Union(patterns.condition_of(self), patterns.condition_of(other))
        kinds = tuple(dict.fromkeys(self._kinds + other._kinds))
        return new_pattern(common_actor_class(self._kind, other._kind), (either,), kinds)

    def __invert__(self) -> Pattern[Any]:
        everyone = actor_classes(self._kind)[-1]
        return new_pattern(everyone, (ex.Not(patterns.condition_of(self)),), (everyone,))

    def __iter__(self) -> Iterator[A]:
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
        """How many actors match."""
        return patterns.count(self)

    def exists(self) -> bool:
        """Whether any actor matches."""
        return patterns.exists(self)

    def all(self, condition: Formula[A]) -> bool:
        """Whether every match meets `condition`; true if there is none."""
        formula = patterns.as_formula(condition, self._kinds)
        return all(formula.evaluate(state) for state in patterns.select(self) if not state.stopped)

    def sum(self, expression: Formula[A]) -> Any:
        """The total of `expression` over the matches."""
        return patterns.total(patterns.values_of(self, expression))

    def min(self, expression: Formula[A]) -> Any:
        """The least value of `expression` over the matches; NaN if there are none."""
        return min(patterns.values_of(self, expression), default=nan)

    def max(self, expression: Formula[A]) -> Any:
        """The greatest value of `expression` over the matches; NaN if there are none."""
        return max(patterns.values_of(self, expression), default=nan)

    def mean(self, expression: Formula[A]) -> float:
        """The mean of `expression` over the matches; NaN if there are none."""
        values = patterns.values_of(self, expression)
        return patterns.total(values) / len(values) if values else nan

    def values(self, expression: Formula[A]) -> NDArray[Any]:
        """The value of `expression` for each match, in creation order, as a numpy array."""
        import numpy  # It is slow to load.

        return numpy.array(patterns.values_of(self, expression))

    def nearest(self, to: Place) -> A | None:
        """The closest match, other than `to` itself; the oldest of equals; None if none."""
        return nearest.nearest(self._kind, self._terms, to)  # type: ignore[no-any-return]

    def watch(self) -> Watch[A]:
        """An entry for each present match, and then every entry and exit, at its exact time."""
        return Watch(watches.subject_of(self, "watch()"))

    def until_any(self, *, timeout: float | None = None) -> kernel.Waiting[A]:
        """Wait until there is a match, and give one that matches as the task resumes."""
        return watches.until_any(self, timeout)

    def until_none(self, *, timeout: float | None = None) -> kernel.Waiting[None]:
        """Wait until nothing matches."""
        return watches.until_match(
            watches.subject_of(self, "until_none()"), False, "none of {}", timeout
        )

    def explain(self) -> str:
        """Which index would serve this query now, and which terms are left to filter."""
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
