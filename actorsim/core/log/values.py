"""Any value as JSON data: no crash, no memory address, and the same in every process."""

from __future__ import annotations

import dataclasses
import re
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

from msgspec import Struct

from actorsim_clock.isolation import Handle

INFINITY = float("inf")
STRUCT = Struct
MAX_DEPTH = 32
# Python refuses to write a longer integer in decimal.
MAX_BITS = 14_000
ADDRESS = re.compile(r"(?: at)? 0x[0-9a-fA-F]{6,}")


def plain(value: Any) -> Any:
    return nested(value, ())


def text(value: str) -> str:
    """`value` with any lone surrogate spelt out, as UTF-8 cannot hold one."""
    return value if value.isascii() else value.encode(errors="backslashreplace").decode()


def nested(value: Any, parents: tuple[int, ...]) -> Any:
    kind = type(value)
    if kind is float:
        number = value
        return value if -INFINITY < number < INFINITY else repr(value)
    if kind is int:
        return value if value.bit_length() < MAX_BITS else hex(value)
    if kind is str:
        return text(value)
    if value is None or kind is bool:
        return value
    if id(value) in parents or len(parents) > MAX_DEPTH:
        return "..."
    parents += (id(value),)
    try:
        if isinstance(value, STRUCT):
            return attributes(value, value.__struct_fields__, parents)
        return compound(value, parents)
    except Exception:
        return f"<{kind.__name__}>"


def compound(value: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, Handle):
        return nested(getattr(value, "name", type(value).__name__), parents)
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, list | tuple | deque):
        return [nested(item, parents) for item in value]
    if isinstance(value, Mapping):
        return {str(nested(key, parents)): nested(item, parents) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted([nested(item, parents) for item in value], key=rank)
    if isinstance(value, BaseException):
        return without_address(f"{type(value).__name__}: {value}".removesuffix(": "))
    if not isinstance(value, type):
        if dataclasses.is_dataclass(value):
            return attributes(value, [field.name for field in dataclasses.fields(value)], parents)
        if hasattr(value, "tolist"):
            return nested(value.tolist(), parents)
    for base in (float, int, str):
        if isinstance(value, base):
            return nested(base(value), parents)
    return without_address(repr(value))


def attributes(value: Any, names: Any, parents: tuple[int, ...]) -> dict[str, Any]:
    found = {}
    for name in names:
        if not name.startswith("_"):
            found[name] = nested(getattr(value, name), parents)
    return found


def rank(item: Any) -> tuple[int, Any]:
    return (0, item) if isinstance(item, int | float) else (1, repr(item))


def without_address(description: str) -> str:
    return text(ADDRESS.sub("", description))
