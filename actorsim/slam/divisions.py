"""Finding a `//` that starts a comment here, and would be a division in Sibilla."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lark import Lark, UnexpectedInput

from actorsim.slam.errors import Fault, Source, Spot
from actorsim.slam.functions import DRAWS, FUNCTIONS
from actorsim.slam.scopes import BUILT_IN

# After a value, on its line or indented on the next: the first word, and any word just after it.
SUSPECT = re.compile(
    r"(?<=[\w.)\]}])(?P<gap>[ \t]*(?:\n[ \t]+)?)//[-+(. \t]*"
    r"(?P<first>\w+)(?:\.\w*)?[ \t]*(?P<second>\w*)"
)
DECLARATIONS = ("const", "param", "message", "agent", "measure", "predicate", "system")
AGGREGATES = ("count", "sum", "mean")
WARNING = (
    "'//' starts a comment, so the rest of this line is ignored. In Sibilla it is a division: "
    "for that, write a / b. For a comment here, write /* ... */."
)


def doubtful_comments(source: Source, code: str, grammar: Lark) -> Iterator[Fault]:
    """Where a comment stands as an operator could, and reads like a divisor and not like prose.

    `code` is the text with its comments blanked out.
    """
    names = {*BUILT_IN, *FUNCTIONS, *DRAWS, *AGGREGATES, "it", *re.findall(r"\w+", code)}
    suspects = {
        found.start(): found["gap"]
        for found in SUSPECT.finditer(source.text)
        if (found["first"] in names or found["first"][0].isdigit())
        and found["second"] in ("", *DECLARATIONS)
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
                        Spot(token.end_line + len(next_line), column), WARNING, "warning"
                    )
