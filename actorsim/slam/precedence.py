"""The warning for operators that Sibilla's precedence would group differently.

An expression is flattened, parsed again by Sibilla's rules, and compared with the original.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from textwrap import shorten
from typing import Any, NamedTuple

from actorsim.slam import syntax
from actorsim.slam.program import BOOL, INT, REAL, UNKNOWN


def levels(*tightest_first: str) -> dict[str, int]:
    return {each: -place for place, row in enumerate(tightest_first) for each in row.split()}


# Sibilla's precedence levels. Every operator is left-associative. A dot marks a prefix operator.
IN_EXPRESSIONS = levels("&&", "||", "^", "* /", "+ - %", "< <= == != >= >", "!.", "?", "-. +.")
IN_PATTERNS = levels("||", "&&", "!.")
# Prefix and binary operators whose grouping does not matter, as `(-a) * b` is `-(a * b)`.
COMMUTING = {("-.", "*"), ("-.", "/"), ("-.", "%"), ("!.", "=="), ("!.", "!=")}


class Operand(NamedTuple):
    text: str
    type: str


class Group(NamedTuple):
    symbol: str
    parts: list[Group | Operand]


def grouping_warning(
    node: syntax.Operation | syntax.Combination, type_of: Callable[[Any], str]
) -> str | None:
    """A warning, unless Sibilla's reading of `node` means the same, or is a type error."""
    ours = as_written(node, type_of)
    table = IN_PATTERNS if isinstance(node, syntax.Combination) else IN_EXPRESSIONS
    try:
        theirs = regrouped(deque(flattened(ours)), table, min(table.values()))
        if normalised(theirs) == normalised(ours) or type_in(theirs) == UNKNOWN:
            return None
        here, there = (shorten(shown(each), 200, placeholder=" ...") for each in (ours, theirs))
    except RecursionError:
        return "Sibilla groups this long chain of operators otherwise. Add brackets."
    if table is IN_PATTERNS:
        here, there = (each.replace("&&", "&").replace("||", "|") for each in (here, there))
    return f"this means {here}, but in Sibilla it means {there}. Add brackets to say which."


def as_written(node: syntax.Operation | syntax.Combination, type_of: Callable[[Any], str]) -> Group:
    parts = [
        as_written(each, type_of)
        if isinstance(each, syntax.Operator) and each.is_bare
        else Operand(outline(each), type_of(each))
        for each in node.operands
    ]
    return Group(node.symbol + "." * (len(parts) == 1), parts)


def outline(node: syntax.Node) -> str:
    match node:
        case syntax.Name() | syntax.Number():
            return node.text
        case syntax.Member():
            return f"{node.owner.text}.{node.name.text}"
        case syntax.Call():
            return node.name.text + ("[...]" if isinstance(node, syntax.Draw) else "(...)")
        case syntax.Aggregate():
            return node.name + "{...}"
        case syntax.Filter():
            name = node.agent.text if node.agent else ""
            return f"{name}[...]" if node.condition else name or "any"
    return "(...)"


def flattened(tree: Group | Operand) -> Iterator[str | Operand]:
    if isinstance(tree, Operand):
        yield tree
        return
    if len(tree.parts) > 1:
        yield from flattened(tree.parts[0])
    yield tree.symbol
    for part in tree.parts[1:] or tree.parts:
        yield from flattened(part)


def regrouped(row: deque[Any], table: Mapping[str, int], loosest: int) -> Group | Operand:
    """Precedence climbing: parse the start of `row`, up to an operator looser than `loosest`."""
    first = row.popleft()
    tree = (
        first if isinstance(first, Operand) else Group(first, [regrouped(row, table, table[first])])
    )
    while row and table[row[0]] >= loosest:
        symbol = row.popleft()
        middle = [row.popleft()] if symbol == "?" else []
        tree = Group(symbol, [tree, *middle, regrouped(row, table, table[symbol] + 1)])
    return tree


def normalised(tree: Group | Operand) -> Group | Operand:
    """`tree`, with each prefix operator moved as far out as leaves the value the same."""
    if isinstance(tree, Operand):
        return tree
    first, *rest = map(normalised, tree.parts)
    return first if tree.symbol == "+." else joined(tree.symbol, first, rest)


def joined(symbol: str, first: Group | Operand, rest: list[Group | Operand]) -> Group:
    if isinstance(first, Group) and (first.symbol, symbol) in COMMUTING:
        return Group(first.symbol, [joined(symbol, first.parts[0], rest)])
    return Group(symbol, [first, *rest])


def type_in(tree: Group | Operand) -> str:
    """`BOOL`, `REAL` for any number, or `UNKNOWN` for a type error."""
    if isinstance(tree, Operand):
        return REAL if tree.type == INT else tree.type
    types = [type_in(part) for part in tree.parts]
    if tree.symbol == "?" and types.pop(0) != BOOL:
        return UNKNOWN
    wanted = BOOL if tree.symbol in ("&&", "||", "!.") else REAL
    if tree.symbol in ("?", "==", "!="):
        wanted = types[0]
    if wanted == UNKNOWN or set(types) != {wanted}:
        return UNKNOWN
    return BOOL if tree.symbol in ("<", "<=", "==", "!=", ">=", ">") else wanted


def shown(tree: Group | Operand) -> str:
    if isinstance(tree, Operand):
        return tree.text
    parts = [part.text if isinstance(part, Operand) else f"({shown(part)})" for part in tree.parts]
    if tree.symbol == "?":
        return "{} ? {} : {}".format(*parts)
    return f" {tree.symbol} ".join(parts) if len(parts) > 1 else tree.symbol[0] + parts[0]
