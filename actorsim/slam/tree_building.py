"""Converting lark's parse tree into the abstract syntax tree."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lark import Token, Tree

from actorsim.slam import syntax
from actorsim.slam.errors import Location

LONG_FORMS = {"&": "&&", "|": "||"}


def word_of(opening: Token) -> str:
    return opening[:-1].rstrip()


def instances_of(kind: type, nodes: tuple[Any, ...]) -> list[Any]:
    return [node for node in nodes if isinstance(node, kind)]


def shares_an_end(whole: Any, part: Any) -> bool:
    """Whether `part` starts or ends where `whole` does, which shows that it is not in brackets."""
    outer, inner = whole.meta, part.meta
    return bool(outer.start_pos == inner.start_pos or outer.end_pos == inner.end_pos)


class Builder:
    """Each rule of the grammar has a method. `lines_before` is the text's offset in its file."""

    def __init__(self, lines_before: int) -> None:
        self.lines_before = lines_before

    def location(self, place: Any) -> Location:
        return Location(place.line + self.lines_before, place.column)

    def build(self, tree: Tree[Token]) -> Any:
        """Call the method for the tree's rule, with the tree's location and its built children."""
        children = [self.build(each) if isinstance(each, Tree) else each for each in tree.children]
        at = None if tree.meta.empty else self.location(tree.meta)
        node = getattr(self, tree.data)(at, *children)
        if isinstance(node, syntax.Operator):
            for child, written in zip(children, tree.children, strict=True):
                if isinstance(child, syntax.Operator):
                    child.is_bare = shares_an_end(tree, written)
        return node

    def start(self, at: Location, *items: Any) -> list[Any]:
        return list(items)

    arguments = parameters = binders = commands = attributes = behaviour = action = start

    def name(self, at: Location, token: Token) -> Any:
        return syntax.Name(self.location(token), str(token))

    def constant(self, at: Location, keyword: Token, name: Any, value: Any) -> Any:
        return syntax.Constant(at, name, value, keyword == "param")

    def message(self, at: Location, name: Any, *types: Any) -> Any:
        return syntax.Message(at, name, list(types))

    def measure(self, at: Location, keyword: Token, name: Any, value: Any) -> Any:
        return syntax.Measure(at, name, value, keyword == "predicate")

    def system(self, at: Location, name: Any, parameters: Any, *groups: Any) -> Any:
        return syntax.System(at, name, parameters, instances_of(syntax.Group, groups))

    def group(self, at: Location, *parts: Any) -> Any:
        return syntax.Group(at, *parts)

    def agent(self, at: Location, name: Any, parameters: Any, *sections: Any) -> Any:
        items = tuple(item for section in instances_of(list, sections) for item in section)
        variables, states = instances_of(syntax.Variable, items), instances_of(syntax.State, items)
        return syntax.Agent(
            at, name, parameters, variables, states, instances_of(syntax.Dynamics, sections)
        )

    def parameter(self, at: Location, type: Token, name: Any) -> Any:
        return syntax.Parameter(at, self.name(at, type), name)

    def variable(self, at: Location, type: Token, name: Any, value: Any) -> Any:
        return syntax.Variable(at, self.name(at, type), name, value)

    def views(self, at: Location, *variables: Any) -> Any:
        return [replace(variable, is_view=True) for variable in variables]

    def dynamics(self, at: Location, *assignments: Any) -> Any:
        return syntax.Dynamics(at, list(assignments))

    def state(self, at: Location, init: Token | None, name: Any, *items: Any) -> Any:
        parts = [
            instances_of(kind, items) for kind in (syntax.Handler, syntax.Timeout, syntax.Dynamics)
        ]
        return syntax.State(at, name, init is not None, *parts)

    def handler(self, at: Location, *parts: Any) -> Any:
        return syntax.Handler(at, *parts)

    def binder(self, at: Location, name: Any = None) -> Any:
        return name

    def timeout(self, at: Location, *parts: Any) -> Any:
        return syntax.Timeout(at, *parts)

    def case(self, at: Location, weight: Any, guard: Any, transition: Any) -> Any:
        return replace(transition, weight=weight, guard=guard)

    def transition(self, at: Location, target: Any, commands: Any = ()) -> Any:
        return syntax.Case(at, target, list(commands))

    def commands_first(self, at: Location, commands: Any, target: Any) -> Any:
        return syntax.Case(at, target, commands)

    def assignment(self, at: Location, *parts: Any) -> Any:
        return syntax.Assignment(at, *parts)

    def conditional(self, at: Location, *parts: Any) -> Any:
        return syntax.Conditional(at, list(parts[:-1]), parts[-1] or [])

    def branch(self, at: Location, condition: Any, commands: Any) -> Any:
        return condition, commands

    def let(self, at: Location, *parts: Any) -> Any:
        return syntax.Let(at, *parts)

    def send(self, at: Location, *parts: Any) -> Any:
        return syntax.Send(at, *parts)

    def filter(self, at: Location, agent: Any, condition: Any) -> Any:
        return syntax.Filter(at, None if agent.text in ("any", "_") else agent, condition)

    def open_filter(self, at: Location, condition: Any) -> Any:
        return syntax.Filter(at, None, condition)

    def combination(self, at: Location, left: Any, symbol: str, right: Any) -> Any:
        return syntax.Combination(at, LONG_FORMS.get(symbol, str(symbol)), [left, right])

    def complement(self, at: Location, _symbol: Token, pattern: Any) -> Any:
        return syntax.Combination(at, "!", [pattern])

    def choice(self, at: Location, *operands: Any) -> Any:
        return syntax.Operation(at, "?", list(operands))

    def binary(self, at: Location, left: Any, symbol: str, right: Any) -> Any:
        spelt = LONG_FORMS.get(symbol, str(symbol))
        return syntax.Operation(self.location(symbol), spelt, [left, right])

    def unary(self, at: Location, symbol: Token, operand: Any) -> Any:
        return syntax.Operation(at, str(symbol), [operand])

    def number(self, at: Location, token: Token) -> Any:
        return syntax.Number(at, str(token))

    def member(self, at: Location, *parts: Any) -> Any:
        return syntax.Member(at, *parts)

    def call(self, at: Location, name: Any, *operands: Any) -> Any:
        return syntax.Call(at, name, list(operands))

    def draw(self, at: Location, opening: Token, *operands: Any) -> Any:
        return syntax.Draw(at, syntax.Name(at, word_of(opening)), list(operands))

    def quantifier(self, at: Location, opening: Token, pattern: Any) -> Any:
        return syntax.Aggregate(at, word_of(opening), None, pattern)

    def statistic(self, at: Location, opening: Token, value: Any, pattern: Any) -> Any:
        return syntax.Aggregate(at, word_of(opening), value, pattern)
