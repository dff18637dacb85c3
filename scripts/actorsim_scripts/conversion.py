"""From text to a value of an annotated type. No text is run as code.

A word of a script takes `word_converter`. A setting, which is the text of `--set`, of a sweep or of
a scenario's cell, takes `setting_converter`. That reads the same words, and also paths and data.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from inspect import formatannotation
from math import isfinite
from pathlib import PurePath
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import msgspec

from actorsim_clock.kernel import suggestion
from actorsim_scripts.literals import (
    UnknownField,
    as_data,
    as_path,
    is_subclass,
    literal,
    split_values,
)

TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
TRUTHS |= {"false": False, "no": False, "off": False, "0": False}
UNTYPED = (Any, object)
SCALARS = (int, float, bool, NoneType)
COLLECTIONS = (list, tuple, set, frozenset, Sequence)

Parser = Callable[[str], Any]


class Converter(NamedTuple):
    """`parse` raises ValueError for a text that is not what is `wanted`."""

    wanted: str
    parse: Parser
    choices: tuple[str, ...] = ()

    def convert(self, text: str, name: str) -> Any:
        """The value of `text`, or a ValueError that calls it `name`."""
        try:
            return self.parse(text)
        except UnknownField as error:
            raise ValueError(f"in {name}, {error}") from None
        except ValueError:
            raise ValueError(
                f"{name} must be {self.wanted}, not {text!r}.{self.hint(text)}"
            ) from None

    def hint(self, text: str) -> str:
        if self.choices and (close := suggestion(text, self.choices)).endswith("?"):
            return f" {close}"
        if "," in text and "number" in self.wanted:
            return " A number has no comma in it or after it: write decimals with a point."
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
        # Both .5 and 0.50 are the choice 0.5.
        matches = {
            value for value in choices.values() if type(value) is float and value == float(word)
        }
    if len(matches) != 1:
        raise ValueError(word)
    return matches.pop()


def first_that_fits(parsers: Iterable[Parser], text: str) -> Any:
    for parse in parsers:
        try:
            return parse(text)
        except ValueError:
            continue
    raise ValueError(text)


TEXT = Converter("text", str)
NUMBER = Converter("a number", finite_number)
WHOLE_NUMBER = Converter("a whole number", int)
NONE = Converter("none", partial(choose, {"none": None}))
SIMPLE: dict[Any, Converter] = {
    str: TEXT,
    Any: TEXT,
    object: TEXT,
    float: NUMBER,
    int: WHOLE_NUMBER,
    bool: Converter("true or false", partial(choose, TRUTHS)),
    NoneType: NONE,
}


def word_converter(kind: Any) -> Converter:
    """Raises TypeError if no word could stand for a value of `kind`."""
    parts = []
    for member in members_of(kind):
        if (part := scalar_converter(member)) is None:
            raise TypeError(
                f"a word cannot be converted to {formatannotation(member)}. Annotate it as int, "
                "float, bool, str, an Enum, a Literal or a union of those."
            )
        parts.append(part)
    # Any word is text, so text is tried last.
    parts.sort(key=lambda part: part is TEXT)
    parse = partial(first_that_fits, [part.parse for part in parts])
    # A script gives None by leaving the word out, so a message does not offer it.
    return either([part for part in parts if part is not NONE] or parts, parse)


def setting_converter(kind: Any) -> Converter:
    """The members of a union are tried as words, then as data, and last as lists or as text."""
    members = sorted(members_of(kind), key=breadth)
    paths = [member for member in members if is_subclass(member, os.PathLike)]
    others = [member for member in members if member is not str and member not in paths]
    texts: list[Parser] = [partial(as_path, member) for member in paths]
    texts += [str] * (str in members)
    words = [parse for member in others if (parse := setting_word(member))]
    # A scalar may be spelt as in no script (inf, 0x10, null) only where that cannot be text.
    data: list[Parser] = [
        partial(as_data, member) for member in others if not (texts and member in SCALARS)
    ]
    lists: list[Parser] = [partial(as_items, member) for member in others]

    def parse_setting(text: str) -> Any:
        last = lists + texts if "," in text else texts + lists
        return first_that_fits(words + data + last, text)

    parts = [
        scalar_converter(member) or Converter(formatannotation(member), parse_setting)
        for member in members
    ]
    return either(parts, parse_setting)


def either(parts: list[Converter], parse: Parser) -> Converter:
    """The converter of a union, which has the choices of all of its `parts`."""
    named = [part for part in parts if not (part is WHOLE_NUMBER and NUMBER in parts)]
    choices = tuple(choice for part in parts for choice in part.choices)
    return Converter(" or ".join(part.wanted for part in named), parse, choices)


def scalar_converter(kind: Any) -> Converter | None:
    """The converter of a type that is no union, if one word can spell its values."""
    values = {}
    if get_origin(kind) is Literal:
        names = {str(getattr(value, "name", value)): value for value in get_args(kind)}
    elif is_subclass(kind, Enum):
        names, values = dict(kind.__members__), {str(member.value): member for member in kind}
    elif is_sentinel(kind):
        return Converter(kind.__name__, partial(choose, {kind.__name__: kind}), (kind.__name__,))
    else:
        return SIMPLE.get(kind)
    return Converter(f"one of {', '.join(names)}", partial(choose, values | names), tuple(names))


def setting_word(kind: Any) -> Parser | None:
    """How a setting reads one word as a type that is no union, if it can."""
    if kind in UNTYPED:
        return literal
    converter = scalar_converter(kind)
    if converter is None:
        return None
    # Results label a member of an enum by its value, so a value goes before another's name.
    names = {str(each.value): each.name for each in kind} if is_subclass(kind, Enum) else {}
    return lambda word: converter.parse(names.get(word, word))


def as_items(kind: Any, text: str) -> Any:
    """A collection whose items are bare words, as in `fifo,lifo` or `[a.csv, b.csv]`."""
    origin, kinds = get_origin(kind) or kind, get_args(kind) or (Any, ...)
    words = split_values(text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text)
    if origin not in COLLECTIONS or "" in words:
        raise ValueError(text)
    if origin is not tuple or kinds[-1] is ...:
        kinds = kinds[:1] * len(words)
    items = [setting_converter(each).parse(word) for word, each in zip(words, kinds, strict=True)]
    # The items of a set may prove to be unhashable.
    with suppress(TypeError):
        return items if origin is Sequence else origin(items)
    raise ValueError(text)


def members_of(kind: Any) -> Iterator[Any]:
    """The members of a union, seen through aliases and notes. msgspec's constraints stay."""
    origin, parts = get_origin(kind), get_args(kind)
    # A NewType has the first of these, and an alias made by the `type` statement has the second.
    aliased = getattr(kind, "__supertype__", getattr(kind, "__value__", None))
    if origin in (Union, UnionType):
        for part in parts:
            yield from members_of(part)
    elif origin is Annotated and not any(isinstance(note, msgspec.Meta) for note in parts):
        yield from members_of(parts[0])
    elif origin is None and aliased is not None:
        yield from members_of(aliased)
    else:
        yield kind


def breadth(kind: Any) -> int:
    """Narrow types come first, so that 1 is an int in both `float | int` and `bool | int`."""
    is_choice = get_origin(kind) is Literal or is_subclass(kind, Enum) or is_sentinel(kind)
    order = [is_choice, kind is NoneType, kind is int, kind is float, kind not in UNTYPED, True]
    return order.index(True)


def is_sentinel(value: object) -> bool:
    """The class is built in from Python 3.15, and is in typing_extensions before that."""
    return type(value).__name__ == "sentinel"


def type_like(example: object) -> Any:
    """The type of what has no annotation, and only an `example` value to go by."""
    if type(example) is int:
        # An example of 1 is no promise that 1.5 is wrong.
        return int | float
    if isinstance(example, Enum):
        return type(example)
    if is_sentinel(example):
        return Union[example, Any]  # noqa: UP007
    return next((kind for kind in (bool, float, str) if isinstance(example, kind)), Any)


def setting_type(annotation: Any, default: object, namespace: dict[str, Any]) -> Any:
    """The type of a model's parameter. Its default decides if its annotation tells nothing."""
    # A name that cannot be resolved is one that is imported only for type checkers.
    with suppress(TypeError):
        if (kind := resolved(annotation, namespace, extras=True)) not in UNTYPED:
            return kind
    return type(default) | None if isinstance(default, Enum | PurePath) else type_like(default)


def resolved(annotation: Any, namespace: dict[str, Any], extras: bool = False) -> Any:
    """The type that `annotation` means. Resolved alone, it is not spoilt by its neighbours.

    With `extras`, the type keeps what `Annotated` adds.
    """
    holder = SimpleNamespace(__annotations__={"it": annotation})
    try:
        return get_type_hints(holder, namespace, include_extras=extras)["it"]
    except (NameError, ImportError) as error:
        raise TypeError(f"{error}. Define or import it at the top of the module.") from None
