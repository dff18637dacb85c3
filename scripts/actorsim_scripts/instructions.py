"""`Instructions`: the words that scripts may use, with the handlers of their errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from textwrap import indent
from typing import Any, Self, TypeAlias, TypeVar
from unicodedata import normalize

from actorsim_clock.kernel import Isolated, Kept
from actorsim_scripts import standard
from actorsim_scripts.errors import InstructionError, checked_tag
from actorsim_scripts.signatures import Instruction, kept_function

F = TypeVar("F", bound=Callable[..., Any])
# A dict of both plain and async handlers would not pass for anything more exact.
Handler: TypeAlias = Callable[[InstructionError, Any], object]

ONE_WORD = re.compile(r"""[^\s'"#\\]+""")
RESERVED = ("repeat", "end")


class Instructions(Isolated):
    """A set of instructions, empty at first. In `a | b`, the right side wins."""

    def __init__(self) -> None:
        self._by_name: dict[str, Instruction] = {}
        self._handlers: dict[str, Kept] = {}

    @classmethod
    def standard(cls) -> Self:
        """A new set that holds the standard instructions."""
        instructions = cls()
        standard.add_to(instructions)
        return instructions

    def add(
        self, name: str, *, check: Callable[..., object] | None = None, resumable: bool = False
    ) -> Callable[[F], F]:
        """A decorator that makes `function(actor, ...)` the instruction `name`.

        `check` gets a line's converted arguments as a script is made, and may raise ValueError.
        `resumable` says that if it is begun again midway, it does only what is left.
        """
        if not isinstance(name, str):
            raise TypeError('give the instruction a name: write @instructions.add("Charge")')
        if not ONE_WORD.fullmatch(name):
            raise ValueError(f"an instruction's name is one word, such as OpenDoor, not {name!r}")
        if folded(name) in RESERVED:
            raise ValueError(f"{name!r} is a word of the script language: choose another name")

        def register(function: F) -> F:
            self._by_name[folded(name)] = Instruction(name, function, check, resumable)
            return function

        return register

    def on_error(self, tag: str) -> Callable[[F], F]:
        """A decorator that makes `handler(error, actor)` deal with `tag`, unless a script does."""
        checked_tag(tag, '@instructions.on_error("PathBlocked")')

        def register(handler: F) -> F:
            self._handlers[tag] = kept_function(handler, f"the handler of {tag}")
            return handler

        return register

    def help(self) -> str:
        """How each instruction is written, and its docstring."""
        entries = (f"{one.usage()}\n{indent(one.help(), '    ')}" for one in self._by_name.values())
        return "\n".join(entry.rstrip() for entry in entries)

    def __or__(self, other: Instructions) -> Self:
        if not isinstance(other, Instructions):
            return NotImplemented
        both = type(self)()
        both._by_name = self._by_name | other._by_name
        both._handlers = self._handlers | other._handlers
        return both

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and folded(name) in self._by_name

    def __iter__(self) -> Iterator[str]:
        return (instruction.name for instruction in self._by_name.values())

    def __repr__(self) -> str:
        return f"<Instructions: {', '.join(self) or 'none'}>"


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()
