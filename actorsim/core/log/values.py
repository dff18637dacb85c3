"""Any value as JSON data: no crash, no memory address, and the same in every process."""

from __future__ import annotations

import dataclasses
import re
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from types import SimpleNamespace
from typing import Any

from msgspec import Struct

from actorsim_clock import kernel

# Speed trick: the compiled build keeps these two in C variables.
INFINITY = float("inf")
STRUCT = Struct
MAX_DEPTH = 32
# How often parts that were written already are written again.
MAX_REPEATS = 1000
# Python refuses to write a longer integer in decimal.
MAX_BITS = 14_000
ADDRESS = re.compile(r"(?: at)? 0x[0-9a-fA-F]{6,}")


class Walk:
    """The parts of one value that have been converted, to stop at cycles and bound repeats."""

    __slots__ = ("path", "repeats", "seen")

    def __init__(self) -> None:
        self.path: list[int] = []
        # By id. Holding each value keeps its id from being used again.
        self.seen: dict[int, object] = {}
        self.repeats = 0


def plain(value: Any) -> Any:
    """`value` as JSON data."""
    return nested(value, None)


def text(value: str) -> str:
    """`value` with any lone surrogate spelt out, as UTF-8 cannot hold one."""
    return value if value.isascii() else value.encode(errors="backslashreplace").decode()


def nested(value: Any, walk: Walk | None) -> Any:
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
    key, walk = id(value), walk or Walk()
    if key in walk.seen and not (kernel.is_atom(value) or isinstance(value, (kernel.Handle, Enum))):
        walk.repeats += 1
        if walk.repeats > MAX_REPEATS or key in walk.path:
            return "..."
    if len(walk.path) > MAX_DEPTH:
        return "..."
    walk.seen[key] = value
    walk.path.append(key)
    try:
        if isinstance(value, STRUCT):
            return attributes(value, value.__struct_fields__, walk)
        return compound(value, walk)
    except Exception:
        return f"<{kind.__name__}>"
    finally:
        walk.path.pop()


def compound(value: Any, walk: Walk) -> Any:
    if isinstance(value, kernel.Handle):
        return nested(getattr(value, "name", type(value).__name__), walk)
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, list | tuple | deque):
        return [nested(item, walk) for item in value]
    if isinstance(value, Mapping):
        return mapping(value, walk)
    if isinstance(value, SimpleNamespace):
        return mapping(vars(value), walk)
    if isinstance(value, Set):
        return sorted([nested(item, walk) for item in value], key=rank)
    if isinstance(value, BaseException):
        return without_address(f"{type(value).__name__}: {value}".removesuffix(": "))
    if not isinstance(value, type):
        if dataclasses.is_dataclass(value):
            return attributes(value, [f.name for f in dataclasses.fields(value) if f.repr], walk)
        if hasattr(value, "tolist"):
            listed = value.tolist()
            return nested(float(listed) if type(listed) is type(value) else listed, walk)
    for base in (float, int, str):
        if isinstance(value, base):
            return nested(base(value), walk)
    return without_address(repr(value))


def mapping(value: Mapping[Any, Any], walk: Walk) -> dict[str, Any]:
    found = {}
    for key, item in value.items():
        name = str(nested(key, walk))
        while name in found:
            name += "_"
        found[name] = nested(item, walk)
    return found


def attributes(value: Any, names: Any, walk: Walk) -> dict[str, Any]:
    found = {}
    for name in names:
        if not name.startswith("_"):
            found[name] = nested(getattr(value, name), walk)
    return found


def rank(item: Any) -> tuple[int, Any]:
    return (0, item) if isinstance(item, int | float) else (1, repr(item))


def without_address(description: str) -> str:
    return text(ADDRESS.sub("", description))
