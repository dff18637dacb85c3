"""The typed intermediate form of a model: names resolved, and patterns split by agent type."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from actorsim.slam.errors import Location

INT, REAL, BOOL = "int", "real", "bool"
# The type of an expression whose error has been reported. It fits everywhere, so that one mistake
# makes one fault.
UNKNOWN = "unknown"


@dataclass(eq=False)
class Variable:
    """A named value. Generated code knows it only by its `number`.

    `role` is "constant", "parameter", "attribute", "view", "measure" or "predicate"; or "bound",
    for a `let`, a message's value, or a parameter of an agent or a system.
    """

    name: str
    at: Location
    type: str
    role: str
    number: int
    value: Term | None = None

    def views_read(self) -> list[Variable]:
        used = self.value.variables() if self.value else []
        return [variable for variable in used if variable.role == "view"]


@dataclass(frozen=True, eq=False)
class Term:
    """An expression. `form` is an operator's symbol, or one of these, with its `subject`:

    literal (the value); variable, or other for `it.x` (the `Variable`); call or draw (the
    function's name); aggregate (its name and its `Match` list); now; dt; widen (int to real).
    """

    form: str
    type: str
    at: Location
    operands: tuple[Term, ...] = ()
    subject: Any = None

    def walk(self, into_aggregates: bool = True) -> Iterator[Term]:
        yield self
        parts = list(self.operands)
        if self.form == "aggregate" and into_aggregates:
            parts = [t for match in self.subject[1] for t in (match.condition, match.value) if t]
        for part in parts:
            yield from part.walk(into_aggregates)

    def has(self, form: str) -> bool:
        return any(term.form == form for term in self.walk())

    def variables(self) -> list[Variable]:
        return [term.subject for term in self.walk() if term.form in ("variable", "other")]


@dataclass
class Match:
    """The agents of one type that a pattern selects, and what an aggregate takes from each."""

    agent: Agent
    condition: Term | None
    value: Term | None = None


@dataclass(eq=False)
class Message:
    name: str
    number: int
    types: list[str]


@dataclass
class Assignment:
    """An assignment to an attribute, or to the variable of a `let`."""

    variable: Variable
    value: Term


@dataclass
class Conditional:
    branches: list[tuple[Term, list[Command]]]
    otherwise: list[Command]


@dataclass
class Send:
    at: Location
    message: Message
    values: list[Term]
    to: list[Match] | None
    delay: Term | None


Command: TypeAlias = Assignment | Conditional | Send


@dataclass
class Case:
    target: State
    commands: list[Command]
    weight: Term | None
    guard: Term | None


@dataclass
class Handler:
    message: Message
    binders: list[Variable | None]
    sender: list[Match] | None
    guard: Term | None
    cases: list[Case]


@dataclass(eq=False)
class State:
    """A state of an agent. An agent that declares no states has a single one, with no name."""

    name: str
    number: int
    handlers: list[Handler] = field(default_factory=list)
    delay: Term | None = None
    on_timeout: list[Case] = field(default_factory=list)
    dynamics: list[Assignment] = field(default_factory=list)


@dataclass(eq=False)
class Agent:
    name: str
    number: int
    parameters: list[Variable]
    members: dict[str, Variable]
    states: dict[str, State]
    initial: State
    dynamics: list[Assignment] = field(default_factory=list)

    def having(self, role: str) -> list[Variable]:
        return [member for member in self.members.values() if member.role == role]


@dataclass
class Group:
    at: Location
    agent: Agent
    state: State
    arguments: list[Term]
    count: Term


@dataclass
class System:
    name: str
    number: int
    parameters: list[Variable]
    groups: list[Group]


@dataclass
class Program:
    """`constants` includes the parameters, and has each entry after the entries that it uses."""

    constants: dict[str, Variable] = field(default_factory=dict)
    messages: dict[str, Message] = field(default_factory=dict)
    agents: dict[str, Agent] = field(default_factory=dict)
    measures: dict[str, Variable] = field(default_factory=dict)
    systems: dict[str, System] = field(default_factory=dict)


def literal(value: float, at: Location) -> Term:
    return Term("literal", {bool: BOOL, int: INT, float: REAL}[type(value)], at, subject=value)


def invalid(at: Location) -> Term:
    """A placeholder for an expression whose error has been reported."""
    return Term("fault", UNKNOWN, at)


def negation(condition: Term) -> Term:
    if condition.form == "!":
        return condition.operands[0]
    return Term("!", BOOL, condition.at, (condition,))
