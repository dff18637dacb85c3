"""The abstract syntax tree of a SLAM text, before any name or type is checked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from actorsim.slam.errors import Location

DECLARATION_KEYWORDS = ("const", "param", "message", "agent", "measure", "predicate", "system")


@dataclass
class Node:
    at: Location


@dataclass
class Name(Node):
    text: str


@dataclass
class Number(Node):
    text: str


@dataclass
class Member(Node):
    """`it.x`."""

    owner: Name
    name: Name


@dataclass
class Operator(Node):
    """An operator `is_bare` if it is another's first or last operand, with no brackets round it."""

    symbol: str
    is_bare: bool = field(default=False, kw_only=True)


@dataclass
class Operation(Operator):
    """An operator with one or two operands, or `?` with three."""

    operands: list[Expression]


@dataclass
class Call(Node):
    name: Name
    operands: list[Expression]


@dataclass
class Draw(Call):
    """`U[a, b]` and the like."""


@dataclass
class Aggregate(Node):
    name: str
    value: Expression | None
    pattern: Pattern


@dataclass
class Filter(Node):
    """`Name[condition]`, of which either half may be missing."""

    agent: Name | None
    condition: Expression | None


@dataclass
class Combination(Operator):
    """Patterns under `&&`, `||` or `!`."""

    operands: list[Pattern]


Expression: TypeAlias = Name | Number | Member | Operation | Call | Aggregate
Pattern: TypeAlias = Filter | Combination


@dataclass
class Assignment(Node):
    name: Name
    value: Expression


@dataclass
class Conditional(Node):
    branches: list[tuple[Expression, list[Command]]]
    otherwise: list[Command]


@dataclass
class Let(Node):
    name: Name
    value: Expression
    body: list[Command]


@dataclass
class Send(Node):
    tag: Name
    values: list[Expression]
    to: Pattern | None
    delay: Expression | None


Command: TypeAlias = Assignment | Conditional | Let | Send


@dataclass
class Case(Node):
    """A case of a `select`. A plain action is one case, with no weight and no guard."""

    target: Name
    commands: list[Command]
    weight: Expression | None = None
    guard: Expression | None = None


@dataclass
class Handler(Node):
    tag: Name
    binders: list[Name | None]
    sender: Pattern | None
    guard: Expression | None
    cases: list[Case]


@dataclass
class Timeout(Node):
    delay: Expression
    cases: list[Case]


@dataclass
class Dynamics(Node):
    """An `on time` block."""

    assignments: list[Assignment]


@dataclass
class State(Node):
    name: Name
    is_initial: bool
    handlers: list[Handler]
    timeouts: list[Timeout]
    dynamics: list[Dynamics]


@dataclass
class Parameter(Node):
    type: Name
    name: Name


@dataclass
class Variable(Parameter):
    value: Expression
    is_view: bool = False


@dataclass
class Declaration(Node):
    name: Name


@dataclass
class Agent(Declaration):
    parameters: list[Parameter]
    variables: list[Variable]
    states: list[State]
    dynamics: list[Dynamics]


@dataclass
class Constant(Declaration):
    value: Expression
    is_parameter: bool


@dataclass
class Message(Declaration):
    types: list[Name]


@dataclass
class Measure(Declaration):
    value: Expression
    is_predicate: bool


@dataclass
class Group(Node):
    """`Robot@STATE(arguments) # count`."""

    agent: Name
    state: Name | None
    arguments: list[Expression]
    count: Expression | None


@dataclass
class System(Declaration):
    parameters: list[Parameter]
    groups: list[Group]


def walk(expression: Expression) -> Iterator[Expression]:
    """`expression` and its parts, but not the inside of aggregates, where `it` is another agent."""
    yield expression
    if isinstance(expression, Operation | Call):
        for operand in expression.operands:
            yield from walk(operand)
