"""From the text of `--set` and `--sweep` to values for a model's parameters.

A single word is read as a script reads it. Parameters can also have types that no word of a script
stands for: paths, collections, and whatever else msgspec can convert.
"""

from __future__ import annotations

import ast
import dataclasses
import inspect
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path, PurePath
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

import actorsim as sim
from actorsim.core import check_parameters, parameters_of
from actorsim_clock.kernel import suggestion
from actorsim_scripts.conversion import converter_for, resolved

# A quoted text at the start of a value, or else any one character.
PIECE = re.compile(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|.""", re.DOTALL)
COLLECTIONS = (list, tuple, set, frozenset, Sequence)
SCALARS = (int, float, bool, NoneType)
UNKNOWN = (inspect.Parameter.empty, Any, object)


class UnknownField(Exception):
    """Not a ValueError, after which the text would be read in another way."""


def split_setting(setting: str, option: str) -> tuple[str, str]:
    name, equals, text = setting.partition("=")
    if not equals:
        raise sim.ModelError(f"{option} takes name=value, not {setting!r}")
    return name.strip(), text.strip()


def split_values(listed: str) -> list[str]:
    """Split at the commas outside brackets and quotes."""
    values = [""]
    depth = 0
    for piece in PIECE.findall(listed):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += piece
    return [unquoted(value.strip()) for value in values]


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and PIECE.fullmatch(text) else text


def read_settings(model: Any, settings: Iterable[str]) -> dict[str, Any]:
    """The parameters that each `--set name=value` gives."""
    pairs = [split_setting(setting, "--set") for setting in settings]
    return {name: convert(model, name, text) for name, text in pairs}


def convert(model: Any, name: str, text: str) -> Any:
    """`text` as a value for the parameter `name`, by its annotation or else its default."""
    parameters = parameters_of(model)
    if name not in parameters:
        check_parameters(model, dict.fromkeys([name, *parameters]))
        return literal(text)
    kind = type_of(parameters[name], model)
    try:
        return value_of(text, kind)
    except UnknownField as error:
        raise sim.ModelError(f"in the parameter {name!r}, {error}") from None
    except ValueError:
        wanted = " or ".join(map(in_words, alternatives(kind)))
        raise sim.ModelError(f"the parameter {name!r} takes {wanted}, not {text!r}") from None


def type_of(parameter: inspect.Parameter, model: Any) -> Any:
    function = inspect.unwrap(getattr(model, "func", model))
    # A name that cannot be resolved is imported only for type checkers.
    with suppress(TypeError):
        kind = resolved(parameter.annotation, getattr(function, "__globals__", {}), extras=True)
        if kind not in UNKNOWN:
            return kind
    default = parameter.default
    if isinstance(default, Enum | PurePath):
        return type(default) | None
    # A default of 1 is no promise that 1.5 is wrong.
    return {int: int | float, float: float, bool: bool, str: str}.get(type(default), Any)


def alternatives(kind: Any) -> Iterator[Any]:
    """The members of a union, seen through aliases and notes. Constraints stay."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for part in parts:
            yield from alternatives(part)
    elif origin is Annotated and not any(isinstance(note, msgspec.Meta) for note in parts):
        yield from alternatives(parts[0])
    elif origin is None and (
        meant := getattr(kind, "__supertype__", getattr(kind, "__value__", None))
    ):
        yield from alternatives(meant)
    else:
        yield kind


def value_of(text: str, kind: Any) -> Any:
    """Raises ValueError. Any text is a path or a str, so those are tried late."""
    options = sorted(alternatives(kind), key=narrowness)
    exact = [option for option in options if not (option is str or is_path(option))]
    as_text = [(as_path, option) for option in options if is_path(option)]
    as_text += [(as_word, option) for option in options if option is str]
    as_several = [(as_items, option) for option in exact]
    attempts = [(as_word, option) for option in exact]
    # Only where it cannot be text may a scalar be spelt as no script would: inf, 0x10, null.
    attempts += [(as_data, option) for option in exact if not (as_text and option in SCALARS)]
    attempts += as_several + as_text if "," in text else as_text + as_several
    for read, option in attempts:
        with suppress(TypeError, ValueError, msgspec.ValidationError):
            return read(text, option)
    raise ValueError(text)


def narrowness(kind: Any) -> int:
    """So that 1 is an int in `float | int` and in `bool | int`, whichever is written first."""
    is_choice = get_origin(kind) is Literal or is_subclass(kind, Enum)
    order = [is_choice, kind is NoneType, kind is int, kind is float, kind not in UNKNOWN, True]
    return order.index(True)


def is_subclass(kind: Any, base: type) -> bool:
    kind = get_origin(kind) or kind
    return isinstance(kind, type) and issubclass(kind, base)


def is_path(kind: Any) -> bool:
    return is_subclass(kind, os.PathLike)


def as_word(text: str, kind: Any) -> Any:
    if kind in UNKNOWN:
        return literal(text)
    if is_subclass(kind, Enum):
        # Where one member's value is another's name, the value counts.
        text = next((member.name for member in kind if member.value == text), text)
    return converter_for(kind).parse(text)


def as_path(text: str, kind: Any) -> Any:
    if not is_path(kind):
        raise TypeError(kind)
    return kind(text) if is_subclass(kind, PurePath) else Path(text)


def as_data(text: str, kind: Any) -> Any:
    def converted(value: Any) -> Any:
        return msgspec.convert(value, kind, strict=False, dec_hook=lambda to, it: as_path(it, to))

    with suppress(TypeError, msgspec.ValidationError):
        return converted(text)
    given = literal(text)
    check_fields(given, made := converted(given))
    return made


def check_fields(given: Any, made: Any) -> None:
    """msgspec drops a key that a dataclass, a Struct or a TypedDict has no field for."""
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(given, list | tuple) and isinstance(made, list | tuple):
        pairs = zip(given, made, strict=False)
    elif isinstance(given, dict) and isinstance(made, dict) and len(given) == len(made):
        pairs = zip(given.values(), made.values(), strict=True)
    elif isinstance(given, dict):
        fields = fields_of(made)
        for key in given:
            if key not in fields:
                raise UnknownField(f"there is no field {key!r}. {suggestion(str(key), fields)}")
        pairs = [(item, fields[key]) for key, item in given.items()]
    for pair in pairs:
        check_fields(*pair)


def fields_of(made: Any) -> dict[Any, Any]:
    if isinstance(made, dict):
        return made
    if isinstance(made, msgspec.Struct):
        tag = made.__struct_config__.tag_field
        values = zip(made.__struct_encode_fields__, msgspec.structs.astuple(made), strict=True)
        return dict(values) | ({tag: None} if tag else {})
    # The only other classes that msgspec makes from a dict are those of attrs.
    fields = dataclasses.fields(made) if dataclasses.is_dataclass(made) else made.__attrs_attrs__
    return {field.name: getattr(made, field.name, None) for field in fields}


def as_items(text: str, kind: Any) -> Any:
    """A collection whose items are bare words, as in `fifo,lifo` or `[a.csv, b.csv]`."""
    origin, kinds = get_origin(kind) or kind, get_args(kind) or (Any, ...)
    if origin not in COLLECTIONS:
        raise TypeError(kind)
    words = split_values(text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text)
    if "" in words:
        raise ValueError(text)
    if origin is not tuple or kinds[-1] is ...:
        kinds = kinds[:1] * len(words)
    items = [value_of(word, each) for word, each in zip(words, kinds, strict=True)]
    return items if origin is Sequence else origin(items)


def in_words(kind: Any) -> str:
    if is_subclass(kind, Enum):
        return f"one of {', '.join(str(member.value) for member in kind)}"
    if get_origin(kind) is Literal:
        return converter_for(kind).wanted
    return "none" if kind is NoneType else inspect.formatannotation(kind)


def literal(text: str) -> Any:
    """What `text` means as a Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError):
        return {"true": True, "false": False, "none": None}.get(text.strip().lower(), text)
