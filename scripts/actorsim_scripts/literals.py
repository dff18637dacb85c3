"""The syntax of a setting that is more than a word: a list with commas, or a Python literal."""

from __future__ import annotations

import ast
import dataclasses
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, get_origin

import msgspec

from actorsim_clock.kernel import suggestion

# A quoted text at the start of a value, or else any one character.
TOKEN = re.compile(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|.""", re.DOTALL)


class UnknownField(Exception):
    """This is not a ValueError, after which the text would be read in another way."""


def split_values(listed: str) -> list[str]:
    """Split at the commas outside brackets and quotes."""
    values = [""]
    depth = 0
    for token in TOKEN.findall(listed):
        depth += (token in "([{") - (token in ")]}")
        if token == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += token
    return [unquoted(value.strip()) for value in values]


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and TOKEN.fullmatch(text) else text


def literal(text: str) -> Any:
    """What `text` means as a Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError):
        return {"true": True, "false": False, "none": None}.get(text.strip().lower(), text)


def is_subclass(kind: Any, base: type) -> bool:
    kind = get_origin(kind) or kind
    return isinstance(kind, type) and issubclass(kind, base)


def as_path(kind: Any, text: str) -> Any:
    if not is_subclass(kind, os.PathLike):
        raise TypeError(kind)
    return kind(text) if is_subclass(kind, PurePath) else Path(text)


def as_data(kind: Any, text: str) -> Any:
    """What msgspec makes of the text, or else of the literal that it spells. Raises ValueError."""
    with suppress(TypeError, msgspec.ValidationError):
        return msgspec.convert(text, kind, strict=False, dec_hook=as_path)
    given = literal(text)
    try:
        made = msgspec.convert(given, kind, strict=False, dec_hook=as_path)
    except (TypeError, msgspec.ValidationError):
        raise ValueError(text) from None
    check_fields(given, made)
    return made


def check_fields(given: Any, made: Any) -> None:
    """Refuse a key that is no field of its dataclass, Struct or TypedDict: msgspec drops it."""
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
