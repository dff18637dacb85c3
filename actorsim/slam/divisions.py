"""The warning for a `//` that starts a comment here, but would be a division in Sibilla."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lark import Lark, UnexpectedInput

from actorsim.slam.errors import Fault, Location, Source
from actorsim.slam.functions import DRAWS, FUNCTIONS
from actorsim.slam.scopes import BUILT_IN
from actorsim.slam.syntax import DECLARATION_KEYWORDS

# A `//` after a value, on its line or indented on the next, with the comment's first two words.
SUSPECT = re.compile(
    r"(?<=[\w.)\]}])(?P<gap>[ \t]*(?:\n[ \t]+)?)//[-+(. \t]*"
    r"(?P<first>\w+)(?:\.\w*)?[ \t]*(?P<second>\w*)"
)
AGGREGATES = ("count", "sum", "mean")
WARNING = (
    "'//' starts a comment, so the rest of this line is ignored. In Sibilla it is a division: "
    "for that, write a / b. For a comment here, write /* ... */."
)


def division_warnings(source: Source, code: str, grammar: Lark) -> Iterator[Fault]:
    """Warn of each comment that stands where an operator could, and reads like a divisor.

    `code` is the source text with its comments blanked out.
    """
    names = {*BUILT_IN, *FUNCTIONS, *DRAWS, *AGGREGATES, "it", *re.findall(r"\w+", code)}
    suspects = {
        found.start(): found["gap"]
        for found in SUSPECT.finditer(source.text)
        if (found["first"] in names or found["first"][0].isdigit())
        and found["second"] in ("", *DECLARATION_KEYWORDS)
    }
    if suspects:
        parser: Any = grammar.parse_interactive(code)
        with suppress(UnexpectedInput):
            for token in parser.lexer_thread.lex(parser.parser_state):
                parser.feed_token(token)
                if token.end_pos in suspects and "DIVISION" in parser.accepts():
                    _, next_line, gap = suspects[token.end_pos].rpartition("\n")
                    column = len(gap) + (1 if next_line else token.end_column)
                    yield source.fault(
                        Location(token.end_line + len(next_line), column), WARNING, "warning"
                    )
