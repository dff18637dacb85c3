"""Query planning: splitting a pattern's condition into index look-ups and a residual filter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from actorsim.slam.motion import Motion
from actorsim.slam.program import Term, Variable, literal

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}


class Bound(NamedTuple):
    """`it.attribute symbol value`."""

    attribute: Variable
    symbol: str
    value: Term


class Circle(NamedTuple):
    """`distance(it.x, it.y, x, y) < radius`, or `<=`."""

    x: Term
    y: Term
    radius: Term
    is_strict: bool


@dataclass
class Split:
    bounds: list[Bound] = field(default_factory=list)
    circle: Circle | None = None
    rest: list[Term] = field(default_factory=list)


def split(condition: Term | None, motion: Motion, is_forecast: bool) -> Split:
    """Split a condition on agents that have the given `motion`.

    Indexes know only the present, so if `is_forecast` they serve only bounds that are constant.
    """
    found = Split()
    for term in conjuncts(condition) if condition else ():
        # In `n != 0 && it.a == 1 / n`, the second part must not be evaluated before the first.
        may_be_guarded = bool(found.rest)
        for left, symbol, right in comparisons(term):
            if not is_loop_invariant(right, may_be_guarded) or (
                is_forecast and not is_constant(right)
            ):
                continue
            if left.form == "other" and is_indexable(left.subject, motion):
                found.bounds.append(Bound(left.subject, symbol, right))
                break
            may_be_circle = "<" in symbol and not (found.circle or is_forecast)
            centre = centre_of(left, motion) if may_be_circle else None
            if centre and all(is_loop_invariant(each, may_be_guarded) for each in centre):
                found.circle = Circle(centre[0], centre[1], right, symbol == "<")
                break
        else:
            found.rest.append(term)
    return found


def conjuncts(condition: Term) -> list[Term]:
    if condition.form != "&&":
        return [condition]
    return [term for operand in condition.operands for term in conjuncts(operand)]


def comparisons(term: Term) -> Iterator[tuple[Term, str, Term]]:
    """The ways to read `term` as a comparison."""
    if term.form in MIRRORED:
        left, right = term.operands
        yield left, term.form, right
        yield right, MIRRORED[term.form], left
    elif term.form == "!":
        yield term.operands[0], "==", literal(False, term.at)
    else:
        yield term, "==", literal(True, term.at)


def is_indexable(member: Variable, motion: Motion) -> bool:
    """Whether `member` is an attribute that changes only at events, and so can be indexed."""
    return member.role == "attribute" and member not in motion.changing


def is_constant(term: Term) -> bool:
    roles = {variable.role for variable in term.variables()}
    return roles <= {"constant", "parameter"} and not (term.has("now") or term.has("aggregate"))


def is_loop_invariant(term: Term, may_be_guarded: bool) -> bool:
    """Whether `term` can be evaluated once, before any candidate is seen."""
    if any(part.form == "other" for part in term.walk(into_aggregates=False)) or term.has("draw"):
        return False
    return not (may_be_guarded and any(map(can_fail, term.walk())))


def can_fail(term: Term) -> bool:
    if term.form in ("/", "%"):
        return not (term.operands[1].form == "literal" and term.operands[1].subject)
    is_view = term.form == "variable" and term.subject.role == "view"
    return is_view or term.form in ("^", "call", "aggregate")


def centre_of(term: Term, motion: Motion) -> tuple[Term, ...] | None:
    """If `term` is the distance from `it` to a point, the x and y of that point."""
    if term.form == "call" and term.subject == "distance":
        a, b = term.operands[:2], term.operands[2:]
        for (x, y), centre in ((a, b), (b, a)):
            if is_position(x, y, motion, "other"):
                return centre
    return None


def is_position(x: Term, y: Term, motion: Motion, form: str = "variable") -> bool:
    """Whether the terms `x` and `y` read the point that the core has as the actor's position."""
    terms = [term.operands[0] if term.form == "widen" else term for term in (x, y)]
    return motion.is_linear and [term.subject for term in terms if term.form == form] == motion.axes
