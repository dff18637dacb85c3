"""From lark's tree to the syntax tree. Each method is the grammar's rule of the same name."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lark import Token, Tree

from actorsim.slam import syntax
from actorsim.slam.errors import Spot

LONG_FORMS = {"&": "&&", "|": "||"}


def word_of(opening: Token) -> str:
    return opening[:-1].rstrip()


def those(kind: type, nodes: tuple[Any, ...]) -> list[Any]:
    return [node for node in nodes if isinstance(node, kind)]


def share_an_end(whole: Any, part: Any) -> bool:
    """Brackets are not in the tree, but the whole takes in those of its parts."""
    outer, inner = whole.meta, part.meta
    return bool(outer.start_pos == inner.start_pos or outer.end_pos == inner.end_pos)


class Builder:
    """For a piece of text that has `lines_before` it in its file."""

    def __init__(self, lines_before: int) -> None:
        self.lines_before = lines_before

    def spot(self, place: Any) -> Spot:
        return Spot(place.line + self.lines_before, place.column)

    def build(self, tree: Tree[Token]) -> Any:
        """Call the tree's rule with the place where it starts, and then its children."""
        children = [self.build(each) if isinstance(each, Tree) else each for each in tree.children]
        at = None if tree.meta.empty else self.spot(tree.meta)
        node = getattr(self, tree.data)(at, *children)
        if isinstance(node, syntax.Operator):
            for child, written in zip(children, tree.children, strict=True):
                if isinstance(child, syntax.Operator):
                    child.is_bare = share_an_end(tree, written)
        return node

    def start(self, at: Spot, *items: Any) -> list[Any]:
        return list(items)

    arguments = parameters = binders = commands = attributes = behaviour = action = start

    def name(self, at: Spot, token: Token) -> Any:
        return syntax.Name(self.spot(token), str(token))

    def constant(self, at: Spot, keyword: Token, name: Any, value: Any) -> Any:
        return syntax.Constant(at, name, value, keyword == "param")

    def message(self, at: Spot, name: Any, *types: Any) -> Any:
        return syntax.Message(at, name, list(types))

    def measure(self, at: Spot, keyword: Token, name: Any, value: Any) -> Any:
        return syntax.Measure(at, name, value, keyword == "predicate")

    def system(self, at: Spot, name: Any, parameters: Any, *groups: Any) -> Any:
        return syntax.System(at, name, parameters, those(syntax.Group, groups))

    def group(self, at: Spot, *parts: Any) -> Any:
        return syntax.Group(at, *parts)

    def agent(self, at: Spot, name: Any, parameters: Any, *sections: Any) -> Any:
        items = tuple(item for section in those(list, sections) for item in section)
        variables, states = those(syntax.Variable, items), those(syntax.State, items)
        return syntax.Agent(
            at, name, parameters, variables, states, those(syntax.Dynamics, sections)
        )

    def parameter(self, at: Spot, type: Token, name: Any) -> Any:
        return syntax.Parameter(at, self.name(at, type), name)

    def variable(self, at: Spot, type: Token, name: Any, value: Any) -> Any:
        return syntax.Variable(at, self.name(at, type), name, value)

    def views(self, at: Spot, *variables: Any) -> Any:
        return [replace(variable, is_view=True) for variable in variables]

    def dynamics(self, at: Spot, *assignments: Any) -> Any:
        return syntax.Dynamics(at, list(assignments))

    def state(self, at: Spot, init: Token | None, name: Any, *items: Any) -> Any:
        parts = [those(kind, items) for kind in (syntax.Handler, syntax.Timeout, syntax.Dynamics)]
        return syntax.State(at, name, init is not None, *parts)

    def handler(self, at: Spot, *parts: Any) -> Any:
        return syntax.Handler(at, *parts)

    def binder(self, at: Spot, name: Any = None) -> Any:
        return name

    def timeout(self, at: Spot, *parts: Any) -> Any:
        return syntax.Timeout(at, *parts)

    def case(self, at: Spot, weight: Any, guard: Any, transition: Any) -> Any:
        return replace(transition, weight=weight, guard=guard)

    def transition(self, at: Spot, target: Any, commands: Any = ()) -> Any:
        return syntax.Case(at, target, list(commands))

    def commands_first(self, at: Spot, commands: Any, target: Any) -> Any:
        return syntax.Case(at, target, commands)

    def assignment(self, at: Spot, *parts: Any) -> Any:
        return syntax.Assignment(at, *parts)

    def conditional(self, at: Spot, *parts: Any) -> Any:
        return syntax.Conditional(at, list(parts[:-1]), parts[-1] or [])

    def branch(self, at: Spot, condition: Any, commands: Any) -> Any:
        return condition, commands

    def let(self, at: Spot, *parts: Any) -> Any:
        return syntax.Let(at, *parts)

    def send(self, at: Spot, *parts: Any) -> Any:
        return syntax.Send(at, *parts)

    def filter(self, at: Spot, agent: Any, condition: Any) -> Any:
        return syntax.Filter(at, None if agent.text in ("any", "_") else agent, condition)

    def open_filter(self, at: Spot, condition: Any) -> Any:
        return syntax.Filter(at, None, condition)

    def combination(self, at: Spot, left: Any, symbol: str, right: Any) -> Any:
        return syntax.Combination(at, LONG_FORMS.get(symbol, str(symbol)), [left, right])

    def complement(self, at: Spot, _symbol: Token, pattern: Any) -> Any:
        return syntax.Combination(at, "!", [pattern])

    def choice(self, at: Spot, *operands: Any) -> Any:
        return syntax.Operation(at, "?", list(operands))

    def binary(self, at: Spot, left: Any, symbol: str, right: Any) -> Any:
        spelt = LONG_FORMS.get(symbol, str(symbol))
        return syntax.Operation(self.spot(symbol), spelt, [left, right])

    def unary(self, at: Spot, symbol: Token, operand: Any) -> Any:
        return syntax.Operation(at, str(symbol), [operand])

    def number(self, at: Spot, token: Token) -> Any:
        return syntax.Number(at, str(token))

    def member(self, at: Spot, *parts: Any) -> Any:
        return syntax.Member(at, *parts)

    def call(self, at: Spot, name: Any, *operands: Any) -> Any:
        return syntax.Call(at, name, list(operands))

    def draw(self, at: Spot, opening: Token, *operands: Any) -> Any:
        return syntax.Draw(at, syntax.Name(at, word_of(opening)), list(operands))

    def quantifier(self, at: Spot, opening: Token, pattern: Any) -> Any:
        return syntax.Aggregate(at, word_of(opening), None, pattern)

    def statistic(self, at: Spot, opening: Token, value: Any, pattern: Any) -> Any:
        return syntax.Aggregate(at, word_of(opening), value, pattern)
