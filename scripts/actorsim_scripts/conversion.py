"""From one word of a script to a value of an annotated type. No word is evaluated."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from functools import partial
from inspect import formatannotation
from math import isfinite
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from actorsim_clock.kernel import suggestion

TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class Converter(NamedTuple):
    """`parse` raises ValueError for a word that is not what is `wanted`."""

    wanted: str
    parse: Callable[[str], Any]
    choices: tuple[str, ...] = ()

    def convert(self, word: str, name: str) -> Any:
        """The value of `word`, or a ValueError that calls it `name`."""
        try:
            return self.parse(word)
        except ValueError:
            raise ValueError(
                f"{name} must be {self.wanted}, not {word!r}.{self.hint(word)}"
            ) from None

    def hint(self, word: str) -> str:
        if self.choices and (close := suggestion(word, self.choices)).endswith("?"):
            return f" {close}"
        if "," in word and "number" in self.wanted:
            return " Write decimals with a point, and put only spaces between arguments."
        return ""


def finite_number(word: str) -> float:
    number = float(word)
    if not isfinite(number):
        raise ValueError(word)
    return number


def choose(choices: Mapping[str, Any], word: str) -> Any:
    """Case is ignored, unless it is what tells two choices apart."""
    if word in choices:
        return choices[word]
    matches = {value for name, value in choices.items() if name.casefold() == word.casefold()}
    if not matches:
        # So .5 and 0.50 are both the choice 0.5.
        matches = {
            value for value in choices.values() if type(value) is float and value == float(word)
        }
    if len(matches) != 1:
        raise ValueError(word)
    return matches.pop()


def first_that_fits(converters: list[Converter], word: str) -> Any:
    for converter in converters:
        try:
            return converter.parse(word)
        except ValueError:
            continue
    raise ValueError(word)


TEXT = Converter("text", str)
NUMBER = Converter("a number", finite_number)
SIMPLE: dict[Any, Converter] = {
    str: TEXT,
    Any: TEXT,
    object: TEXT,
    float: NUMBER,
    int: Converter("a whole number", int),
    bool: Converter("true or false", partial(choose, TRUTHS)),
    NoneType: Converter("none", partial(choose, {"none": None})),
}


def one_of(choices: dict[str, Any], aliases: dict[str, Any]) -> Converter:
    parse = partial(choose, aliases | choices)
    return Converter(f"one of {', '.join(choices)}", parse, tuple(choices))


def converter_for(kind: Any) -> Converter:
    """Raises TypeError if no word could stand for a value of `kind`."""
    if get_origin(kind) is Literal:
        return one_of({str(getattr(value, "name", value)): value for value in get_args(kind)}, {})
    if get_origin(kind) in (Union, UnionType):
        parts = [converter_for(part) for part in get_args(kind)]
        # Any word is text, so text is tried last.
        parts.sort(key=lambda part: part is TEXT)
        wanted = " or ".join(part.wanted for part in parts if part is not SIMPLE[NoneType])
        choices = tuple(choice for part in parts for choice in part.choices)
        return Converter(wanted, partial(first_that_fits, parts), choices)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return one_of(dict(kind.__members__), {str(member.value): member for member in kind})
    if kind in SIMPLE:
        return SIMPLE[kind]
    # A NewType, or an alias made by the `type` statement.
    for wrapped in ("__supertype__", "__value__"):
        if hasattr(kind, wrapped):
            return converter_for(getattr(kind, wrapped))
    raise TypeError(
        f"a word cannot be converted to {formatannotation(kind)}. Annotate it as int, float, bool, "
        "str, an Enum, a Literal or a union of those."
    )


def converter_like(example: object) -> Converter:
    """For what has no annotation, and only an `example` value to go by."""
    if type(example) is int:
        # An example of 1 is no promise that 1.5 is wrong.
        return converter_for(int | float)._replace(wanted=NUMBER.wanted)
    return converter_for(type(example)) if isinstance(example, bool | float | Enum) else TEXT


def resolved(annotation: Any, namespace: dict[str, Any], extras: bool = False) -> Any:
    """The type that `annotation` means. Resolved alone, it is not spoilt by its neighbours.

    With `extras`, it keeps what `Annotated` adds.
    """
    holder = SimpleNamespace(__annotations__={"it": annotation})
    try:
        return get_type_hints(holder, namespace, include_extras=extras)["it"]
    except (NameError, ImportError) as error:
        raise TypeError(f"{error}. Define or import it at the top of the module.") from None
