"""Parsing SLAM text with lark, with error recovery and readable syntax errors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from actorsim.slam.divisions import division_warnings
from actorsim.slam.errors import START, Fault, Location, SlamError, Source
from actorsim.slam.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_SYNTAX_ERRORS
from actorsim.slam.syntax import DECLARATION_KEYWORDS, Declaration
from actorsim.slam.tree_building import Builder

COMMENT = re.compile(r"//.*|/\*[\s\S]*?(\*/|\Z)")
DECLARATION = re.compile(rf"^[ \t]*(?:{'|'.join(DECLARATION_KEYWORDS)})[ \t]+\w", re.MULTILINE)
OPERATORS = {"OR", "AND", "EQUALITY", "ORDERING", "PLUS", "MINUS", "STAR", "DIVISION", "CARET"}
OPENS_EXPRESSION = {"NAME", "NUMBER", "DRAW", "QUANTIFIER", "STATISTIC", "LPAR", "NOT", *OPERATORS}
IN_WORDS = {"NAME": "a name", "OR": "'|'", "AND": "'&'", "$END": "the end of the file"}
# Advice for tokens that are not part of SLAM.
FOREIGN = {
    "and": "Write && for 'and'.",
    "or": "Write || for 'or'.",
    "#": "A comment starts with //.",
    "\ufffd": "The file is not in UTF-8: save it as UTF-8.",
    '"': "SLAM has no text values: use an int.",
}


class WholeWords(PostLex):
    """Lets the lexer see a name anywhere, so that `integer` is never read as `in` and `teger`."""

    always_accept = ("NAME",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def grammar() -> Lark:
    text = files("actorsim.slam").joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", postlex=WholeWords(), propagate_positions=True)


def parse(source: Source) -> tuple[list[Declaration], list[Fault]]:
    """The declarations, and the faults that the parser could pass. Others raise `SlamError`."""
    if len(source.text) > MAX_CHARACTERS:
        message = f"a model may have {MAX_CHARACTERS:,} characters, and this has more"
        raise SlamError([source.fault(START, message)])
    text = COMMENT.sub(lambda comment: blanked(comment, source), source.text)
    warnings = list(division_warnings(source, text, grammar()))
    with suppress(UnexpectedCharacters, UnexpectedToken):
        return build(grammar().parse(text), source, 0), warnings
    try:
        declarations, faults = Recovery(source).parse_apart(text)
    except SlamError as error:
        raise SlamError([*warnings, *error.faults]) from None
    return declarations, warnings + faults


def blanked(comment: re.Match[str], source: Source) -> str:
    if comment[1] == "":
        at = location_after(source.text[: comment.start()], 0)
        raise SlamError([source.fault(at, "this comment never ends: close it with */")])
    return re.sub(r".", " ", comment[0])


def location_after(text: str, lines_before: int) -> Location:
    return Location(lines_before + text.count("\n") + 1, len(text) - text.rfind("\n"))


def nested_in(tree: Tree[Token]) -> Iterator[Tree[Token]]:
    """The children of `tree`, skipping the rules that a reader would not count as a level."""
    for child in tree.children:
        if isinstance(child, Tree):
            yield from nested_in(child) if child.data in ("branch", "commands") else [child]


def build(tree: Tree[Token], source: Source, lines_before: int) -> list[Declaration]:
    builder = Builder(lines_before)
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in nested_in(node)]
    if too_deep := [node for node in level if not node.meta.empty]:
        message = (
            f"this is nested more than {MAX_DEPTH} deep, counting each operator of a chain. "
            "Give parts of it names of their own."
        )
        raise SlamError([source.fault(builder.location(too_deep[0].meta), message)])
    declarations: list[Declaration] = builder.build(tree)
    return declarations


class Recovery:
    """Parses each declaration separately, so that one syntax error hides none in the others."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.faults: list[Fault] = []
        self.is_whole = True

    def parse_apart(self, text: str) -> tuple[list[Declaration], list[Fault]]:
        starts = [0, *(found.start() for found in DECLARATION.finditer(text)), len(text)]
        declarations = []
        lines_before = 0
        for start, end in pairwise(starts):
            declarations += self.parse_piece(text[start:end], lines_before)
            lines_before += text.count("\n", start, end)
        if not self.is_whole:
            # The checker would report every name that the unparsed declarations define as unknown.
            raise SlamError(self.faults)
        return declarations, self.faults

    def parse_piece(self, text: str, lines_before: int) -> list[Declaration]:
        while len(self.faults) < MAX_SYNTAX_ERRORS:
            try:
                return build(grammar().parse(text), self.source, lines_before)
            except (UnexpectedCharacters, UnexpectedToken) as error:
                found, start, expected = unpack_error(error, text)
            before = text[:start].rstrip()
            if not lacks_semicolon(found, text[len(before) : start], expected):
                at = location_after(text[:start] if found else before, lines_before)
                self.faults.append(self.source.fault(at, complaint(found, before, expected)))
                break
            at = location_after(before, lines_before)
            self.faults.append(self.source.fault(at, "a ';' is missing here"))
            text = before + ";" + text[len(before) :].removeprefix(" ")
        self.is_whole = False
        return []


def unpack_error(error: Any, text: str) -> tuple[str, int, set[str]]:
    """The token found ("" at the end), its offset, and the terminals that could stand there."""
    expected = error.interactive_parser.accepts()
    if isinstance(error, UnexpectedCharacters):
        return error.char, error.pos_in_stream or 0, expected
    if error.token.type == "$END":
        return "", len(text), expected
    return str(error.token), error.token.start_pos, expected


def lacks_semicolon(found: str, gap: str, expected: set[str]) -> bool:
    is_next_statement = "\n" in gap and found.isidentifier() and found not in FOREIGN
    return "SEMICOLON" in expected and (found in ("", "}") or is_next_statement)


def complaint(found: str, before: str, expected: set[str]) -> str:
    if found.isidentifier() and re.search(r"\bspawn$", before[-6:]):
        return (
            "Sibilla's 'spawn' is not supported. Put the agent in the system, in a state that "
            "waits for a message, and send that to start it."
        )
    if found == "none" and "'->'" in in_words(expected):
        return "Sibilla's action 'none' is not supported. Leave this out, or write -> and a state."
    choices = in_words(expected)
    wanted = " or ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))
    if not found:
        return f"this declaration stops short: expected {wanted}"
    return f"expected {wanted}, not {found!r}. {advice(found, before, choices)}".removesuffix(". ")


def in_words(expected: set[str]) -> list[str]:
    summary = []
    if "NUMBER" in expected:
        summary, expected = ["an expression"], expected - OPENS_EXPRESSION
    elif "PLUS" in expected:
        summary, expected = ["an operator"], expected - OPERATORS - {"QMARK", "DOT", "LPAR"}
    words = [IN_WORDS.get(name) or repr(spelling(name)) for name in expected]
    return sorted(words) + summary


def spelling(terminal: str) -> str:
    return str(grammar().get_terminal(terminal).pattern.value)


def advice(found: str, before: str, choices: list[str]) -> str:
    if found in FOREIGN:
        return FOREIGN[found]
    if found == "=" and "an operator" in choices:
        return "To compare, write ==. To start a new command, end the last with ';'."
    keywords = [word for each in grammar().terminals if (word := spelling(each.name)).isalpha()]
    if found in keywords:
        return "Is a '}' missing before it?" if "'}'" in choices else ""
    if meant := near_miss(found, [word for word in keywords if repr(word) in choices]):
        return f"Did you mean {meant!r}?"
    # Where a name may stand, a misspelt keyword passes for one, and what follows is blamed.
    last = re.split(r"\W", before[-40:])[-1]
    meant = near_miss(last, [*keywords, "int", "count"])
    return f"Is {last!r} meant to be {meant!r}?" if meant and meant != last else ""


def near_miss(word: str, keywords: list[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), keywords, n=1, cutoff=0.8)), None)
