"""From the text of a script to its lines and loops, or to all its faults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from io import StringIO
from shlex import shlex
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

from actorsim_clock.kernel import suggestion
from actorsim_scripts.conversion import WHOLE_NUMBER
from actorsim_scripts.errors import Fault, ScriptError
from actorsim_scripts.instructions import ONE_WORD, folded
from actorsim_scripts.signatures import Instruction, Quoted

MAX_CHARACTERS = 5_000_000
MAX_LINES = 100_000
MAX_LINE_LENGTH = 10_000
MAX_DEPTH = 50

LINE_END = re.compile(r"\r\n|\r|\n")
# What a shell treats specially, and the quotes that are mistaken for its own.
NOT_PLAIN = re.compile(r"""['"#\\\u2018\u201c\u201e]""")
FILE_NAME = re.compile(r".+\.\w+")


class Line(NamedTuple):
    """`number` counts every line, from 1; `position` counts instructions, from 0."""

    number: int
    position: int
    text: str
    instruction: Instruction
    values: list[Any]
    options: dict[str, Any]


class Repeat(NamedTuple):
    number: int
    times: int | None
    body: Block


Block: TypeAlias = "list[Line | Repeat]"


class Program(NamedTuple):
    body: Block
    length: int

    def __deepcopy__(self, memo: object) -> Program:
        """A program never changes, so copies of a script share it."""
        return self


def parse(text: str, known: Mapping[str, Instruction], file: str | None) -> Program:
    lines = LINE_END.split(text.rstrip(), MAX_LINES)
    if len(text) > MAX_CHARACTERS or len(lines) > MAX_LINES:
        limit = f"a script may have {MAX_LINES:,} lines and {MAX_CHARACTERS:,} characters"
        raise ScriptError(Fault(file, None, f"{limit}. Use Repeat, or split it."))
    parser = Parser(known)
    faults = []
    for number, line in enumerate(lines, 1):
        try:
            parser.read(number, split(line.removeprefix("\ufeff")))
        except ValueError as error:
            faults.append(Fault(file, number, str(error)))
    faults += [Fault(file, loop.number, "this Repeat has no End.") for loop in parser.loops[1:]]
    if faults:
        raise ScriptError(*sorted(faults, key=lambda fault: fault.line or 0))
    return Program(parser.loops[0].body, parser.length)


def split(line: str) -> list[str]:
    """The words of `line`, as a shell would give them."""
    if len(line) > MAX_LINE_LENGTH:
        raise ValueError(f"a line may have {MAX_LINE_LENGTH:,} characters. Shorten it.")
    line = normalize("NFC", line)
    if not NOT_PLAIN.search(line):
        # Speed trick: shlex takes longer over a line than the line takes to run.
        return line.split()
    stream = StringIO(line)
    lexer = shlex(stream, posix=True)
    lexer.whitespace_split = True
    lexer.whitespace = "".join(filter(str.isspace, line))
    # shlex would cut `room#3` short, where a shell starts a comment only at the start of a word.
    lexer.commenters = ""
    words = []
    while (start := line[stream.tell() :].lstrip()[:1]) not in ("", "#"):
        if start in "\u2018\u201c\u201e":
            raise ValueError(f"{start} is a typographic quote. Use a straight one: \" or '.")
        try:
            words.append(Quoted(next(lexer)) if start in "'\"" else next(lexer))
        except ValueError:
            raise ValueError(
                "a quote is not closed, or a backslash ends the line. Put text that has an "
                'apostrophe in double quotes: "it\'s".'
            ) from None
    return words


def canonical(word: str) -> str:
    """The one spelling that logs and reports give a word, however it was quoted."""
    if ONE_WORD.fullmatch(word) and not (isinstance(word, Quoted) and "=" in word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


class Parser:
    """Takes one line at a time. After a faulty one, which raises ValueError, it can go on."""

    def __init__(self, known: Mapping[str, Instruction]) -> None:
        self.known = known
        # The script itself, then the loops that are open.
        self.loops = [Repeat(0, 1, [])]
        self.length = 0
        self.previous = ""

    def read(self, number: int, words: list[str]) -> None:
        if not words:
            return
        previous, self.previous = self.previous, folded(words[0])
        if self.previous == "repeat":
            self.open_loop(number, words[1:])
        elif self.previous == "end":
            self.close_loop(words[1:], is_empty=previous == "repeat")
        else:
            self.add_line(number, words[0], words[1:])

    def open_loop(self, number: int, words: list[str]) -> None:
        times = None
        try:
            if len(self.loops) == MAX_DEPTH + 1:
                raise ValueError(f"Repeat may be nested {MAX_DEPTH} deep. Join some of the loops.")
            if words:
                times = WHOLE_NUMBER.convert(" ".join(words), "the count of Repeat")
                if times < 0:
                    raise ValueError(f"the count of Repeat must be zero or more, not {times}.")
        finally:
            # Even a faulty Repeat has its End, which must not be reported too.
            loop = Repeat(number, times, [])
            if len(self.loops) <= MAX_DEPTH:
                self.loops[-1].body.append(loop)
            self.loops.append(loop)

    def close_loop(self, words: list[str], is_empty: bool) -> None:
        if len(self.loops) == 1:
            raise ValueError("this End has no Repeat. A script needs no End of its own.")
        loop = self.loops.pop()
        if words:
            raise ValueError("End takes no arguments.")
        if is_empty and loop.times is None:
            raise ValueError("this loop would repeat nothing for ever. Put an instruction in it.")

    def add_line(self, number: int, name: str, words: list[str]) -> None:
        instruction = self.known.get(folded(name))
        if instruction is None:
            hint = suggestion(name, [*(one.name for one in self.known.values()), "Repeat", "End"])
            if FILE_NAME.fullmatch(name) and number == 1 and not words:
                hint = "To read a file, use Script.from_file()."
            raise ValueError(f"there is no instruction {name!r}. {hint}")
        try:
            values, options = instruction.bind(words)
        except ValueError as error:
            raise ValueError(f"{str(error).rstrip()} Usage: {instruction.usage()}") from None
        text = " ".join([instruction.name, *map(canonical, words)])
        self.loops[-1].body.append(Line(number, self.length, text, instruction, values, options))
        self.length += 1
