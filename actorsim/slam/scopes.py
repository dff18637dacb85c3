"""What the checker knows at one place in a model, and the faults that it has found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from actorsim.slam import syntax
from actorsim.slam.errors import Fault, Source, Spot
from actorsim.slam.program import Agent, Variable
from actorsim_clock.kernel import suggestion

T = TypeVar("T")

BUILT_IN = ("true", "false", "now", "dt", "PI", "rnd")
RESERVED = (*BUILT_IN, "it", "any", "_")
# A suggestion compares a name with all the others: a huge file of mistakes gets only so many.
MAX_COMPARISONS = 50_000


@dataclass(frozen=True)
class Place:
    """A kind of place for an expression, and what it may use."""

    name: str
    chance: bool = False
    aggregates: bool = False
    now: bool = True
    dt: bool = False


CONSTANT = Place("a constant or a parameter", now=False)
INITIAL = Place("an attribute's initial value", chance=True)
SYSTEM = Place("a system", chance=True)
VIEW = Place("a view", aggregates=True)
MEASURE = Place("a measure or a predicate", aggregates=True)
DYNAMICS = Place("'on time'", dt=True)
BEHAVIOUR = Place("a behaviour", chance=True, aggregates=True)


@dataclass(frozen=True)
class Scope:
    """`agent` evaluates the expression, and `other` is what `it` stands for."""

    place: Place
    names: Mapping[str, Variable]
    agent: Agent | None = None
    other: Agent | None = None
    other_is_sender: bool = False
    bound: Mapping[str, Variable] = field(default_factory=dict)

    def binding(self, variables: Iterable[Variable]) -> Scope:
        return replace(self, bound={**self.bound, **{each.name: each for each in variables}})

    def find(self, name: str) -> Variable | None:
        return self.bound.get(name) or self.names.get(name)


class Report:
    """Collects faults, and numbers what is declared."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.faults: list[Fault] = []
        self.numbers = count()
        self.comparisons = 0

    def error(self, at: Spot, message: str) -> None:
        self.faults.append(self.source.fault(at, message))

    def warn(self, at: Spot, message: str) -> None:
        self.faults.append(self.source.fault(at, message, "warning"))

    def unknown(self, name: syntax.Name, what: str, known: Iterable[str], fix: str = "") -> None:
        """Report a name that is none of `known`. `fix` is for when none of them is like it."""
        hint = ""
        if self.comparisons < MAX_COMPARISONS:
            choices = list(known)
            self.comparisons += len(choices)
            hint = suggestion(name.text, choices)
        if fix and not hint.startswith("Did you mean"):
            hint = fix
        self.error(name.at, f"{what} {name.text!r}. {hint}".rstrip())

    def look_up(
        self, name: syntax.Name, what: str, known: Mapping[str, T], fix: str = ""
    ) -> T | None:
        if name.text not in known:
            self.unknown(name, what, known, fix)
        return known.get(name.text)

    def check_distinct(self, names: Iterable[syntax.Name]) -> None:
        first: dict[str, syntax.Name] = {}
        for name in names:
            if name.text in RESERVED:
                self.error(name.at, f"{name.text!r} has a meaning in SLAM: choose another name")
            elif (earlier := first.setdefault(name.text, name)) is not name:
                message = f"{name.text!r} is declared already, on line {earlier.at.line}"
                self.error(name.at, f"{message}: rename or remove one of the two")

    def variable(self, name: syntax.Name, type: str, role: str) -> Variable:
        return Variable(name.text, name.at, type, role, next(self.numbers))
