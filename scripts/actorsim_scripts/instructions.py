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
        """Return a decorator that makes `function(actor, ...)` an instruction.

        Each word of a line is converted by its parameter's annotation, or else by the type of its
        default, or else stays text.

        - An `int`, `float` or `str` is that type. A float must be finite.
        - A `bool` is `true`, `yes`, `on` or `1`, or `false`, `no`, `off` or `0`.
        - An `Enum`, a `Literal` or a `sentinel` is one of its names or values, in any case.
        - A union is the first member that fits, with `str` tried last. `none` is None.
        - `*rest` takes the remaining words, and a keyword-only parameter is an option,
          `name=value`.
        - A parameter called `script` takes no word, and gets the `Script`.

        A plain `def` ends at once, unless it appends tags to `script.expecting` and returns
        `ScriptState.BLOCKED`.

        Args:
            name: The one word that calls it, in any case.
            check: A function that gets each line's converted arguments when a script is made. A
                `ValueError` from it is that line's fault.
            resumable: Whether it does only what is left if it is begun again midway, as when it
                keeps its progress in attributes. Only then can `Script.resume` be rehearsed during
                it.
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
        """Return a decorator that makes `handler(error, actor)` the handler of the error `tag`.

        A script's own handler for that tag comes first.
        """
        checked_tag(tag, '@instructions.on_error("PathBlocked")')

        def register(handler: F) -> F:
            self._handlers[tag] = kept_function(handler, f"the handler of {tag}")
            return handler

        return register

    def help(self) -> str:
        """Return a text with the usage and the docstring of each instruction."""
        entries = (f"{one.usage()}\n{indent(one.help(), '    ')}" for one in self._by_name.values())
        return "\n".join(entry.rstrip() for entry in entries)

    def __or__(self, other: Instructions) -> Self:
        """Return a set with the instructions and handlers of both. The right side wins a clash."""
        if not isinstance(other, Instructions):
            return NotImplemented
        both = type(self)()
        both._by_name = self._by_name | other._by_name
        both._handlers = self._handlers | other._handlers
        return both

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and folded(name) in self._by_name

    def __iter__(self) -> Iterator[str]:
        """Iterate over the names of the instructions."""
        return (instruction.name for instruction in self._by_name.values())

    def __repr__(self) -> str:
        return f"<Instructions: {', '.join(self) or 'none'}>"


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()
