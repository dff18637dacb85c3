"""The checker's scopes, and the report in which it collects faults."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from actorsim.slam import syntax
from actorsim.slam.errors import Fault, Location, Source
from actorsim.slam.program import Agent, Variable
from actorsim_clock.kernel import suggestion

T = TypeVar("T")

BUILT_IN = ("true", "false", "now", "dt", "PI", "rnd")
RESERVED = (*BUILT_IN, "it", "any", "_")
# A spelling suggestion compares a name with all the others, so their total cost is limited.
MAX_COMPARISONS = 50_000


@dataclass(frozen=True)
class Context:
    """A context in which an expression can stand, and what the expression may use there."""

    name: str
    chance: bool = False
    aggregates: bool = False
    now: bool = True
    dt: bool = False


CONSTANT = Context("a constant or a parameter", now=False)
INITIAL = Context("an attribute's initial value", chance=True)
SYSTEM = Context("a system", chance=True)
VIEW = Context("a view", aggregates=True)
MEASURE = Context("a measure or a predicate", aggregates=True)
DYNAMICS = Context("'on time'", dt=True)
BEHAVIOUR = Context("a behaviour", chance=True, aggregates=True)


@dataclass(frozen=True)
class Scope:
    """The names in reach. `agent` evaluates the expression, and `it` stands for `other`."""

    context: Context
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

    def error(self, at: Location, message: str) -> None:
        self.faults.append(self.source.fault(at, message))

    def warn(self, at: Location, message: str) -> None:
        self.faults.append(self.source.fault(at, message, "warning"))

    def unknown(self, name: syntax.Name, what: str, known: Iterable[str], fix: str = "") -> None:
        """Report a name that is not `known`, with the likeliest spelling, or else with `fix`."""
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
