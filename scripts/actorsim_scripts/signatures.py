"""One instruction: how the words of a line become the arguments of its function."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from inspect import Parameter
from typing import Any, NamedTuple

from actorsim_clock.kernel import Kept, all_parameters, suggestion
from actorsim_scripts.conversion import Converter, resolved, type_like, word_converter
from actorsim_scripts.parameters import innermost_function, namespace_of

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class Quoted(str):
    """A word that began with a quote, and so is never `name=value`."""


class Argument(NamedTuple):
    name: str
    converter: Converter
    default: Any

    def convert(self, word: str) -> Any:
        return self.converter.convert(word, self.name)

    def shown(self, as_option: bool = False) -> str:
        choices = "|".join(self.converter.choices)
        form = f"{self.name}={choices}" if as_option else choices or self.name
        return form if self.default is Parameter.empty else f"[{form}]"


def kept_function(function: object, label: str) -> Kept:
    if not callable(function):
        raise TypeError(f"{label} must be a function, not {function!r}")
    return Kept(function, label)


class Instruction:
    """The function's first parameter is the actor, and one named `script` gets the script.

    The others are given by position, or as `name=value` if they are keyword-only.
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        check: Callable[..., object] | None,
        resumable: bool,
    ) -> None:
        self.name = name
        self.resumable = resumable
        self.function = kept_function(function, f"the instruction {name}")
        self.check = None if check is None else kept_function(check, f"the check of {name}")
        self.positional: list[Argument] = []
        self.rest: Argument | None = None
        self.options: dict[str, Argument] = {}
        self.takes_script = False
        # Where the script goes among the arguments, unless it goes by keyword.
        self.script_at: int | None = None
        self.read_parameters(function)

    def __deepcopy__(self, memo: object) -> Instruction:
        """An instruction never changes, and its functions are copied as they are called."""
        return self

    def read_parameters(self, function: Callable[..., Any]) -> None:
        inner = innermost_function(function)
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError(f"the instruction {self.name} yields: write `async def`, and `await`")
        parameters = all_parameters(function)
        if not parameters or parameters[0].kind not in POSITIONAL:
            raise TypeError(
                f"the instruction {self.name} must take the actor first: `def step(actor, ...)`"
            )
        # The keywords that `partial` has fixed are not a script's to give.
        fixed = function.keywords if isinstance(function, partial) else {}
        for parameter in parameters[1:]:
            if parameter.name == "script":
                self.takes_script = True
                self.script_at = len(self.positional) if parameter.kind in POSITIONAL else None
            elif parameter.kind in POSITIONAL:
                self.positional.append(self.argument(parameter, function))
            elif parameter.kind is Parameter.VAR_POSITIONAL:
                self.rest = self.argument(parameter, function)
            elif parameter.kind is Parameter.KEYWORD_ONLY and parameter.name not in fixed:
                self.options[parameter.name] = self.argument(parameter, function)

    def argument(self, parameter: Parameter, function: Any) -> Argument:
        try:
            if parameter.annotation is Parameter.empty:
                kind = type_like(parameter.default)
            else:
                kind = resolved(parameter.annotation, namespace_of(function))
            return Argument(parameter.name, word_converter(kind), parameter.default)
        except TypeError as error:
            raise TypeError(f"{parameter.name!r} of the instruction {self.name}: {error}") from None

    def usage(self) -> str:
        words = [self.name, *(argument.shown() for argument in self.positional)]
        if self.rest is not None:
            words.append(f"[{self.rest.name}...]")
        return " ".join([*words, *(one.shown(as_option=True) for one in self.options.values())])

    def help(self) -> str:
        return inspect.getdoc(innermost_function(self.function.value)) or ""

    def bind(self, words: Sequence[str]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments that `words` stand for. Raises ValueError."""
        plain, options = self.take_options(words)
        missing = [*self.positional[len(plain) :]]
        missing += [option for name, option in self.options.items() if name not in options]
        for argument in missing:
            if argument.default is Parameter.empty:
                raise ValueError(f"{argument.name} is missing.")
        values = [one.convert(word) for one, word in zip(self.positional, plain, strict=False)]
        values += [argument.default for argument in self.positional[len(plain) :]]
        for word in plain[len(self.positional) :]:
            if self.rest is None:
                raise ValueError(
                    f"{word!r} is one argument too many. Put quotes round one that has spaces."
                )
            values.append(self.rest.convert(word))
        if self.check is not None:
            self.check.get()(*values, **options)
        return values, options

    def take_options(self, words: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
        plain, options = [], {}
        for word in words:
            name, equals, value = word.partition("=")
            if isinstance(word, Quoted) or not (self.options and equals and name.isidentifier()):
                plain.append(word)
            elif name not in self.options:
                raise ValueError(f"there is no option {name!r}. {suggestion(name, self.options)}")
            elif name in options:
                raise ValueError(f"{name} is given twice.")
            else:
                options[name] = self.options[name].convert(value)
        return plain, options
