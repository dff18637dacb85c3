"""A model as a graph of objects, walked to check a copy of it and to take its fingerprint.

Stored journals hold hashes of these descriptions, so a change to one makes a model look edited.
"""

from __future__ import annotations

import dis
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from actorsim.experiments.workers.classes import struct_fields, written_attributes
from actorsim.experiments.workers.lazy_imports import resolved
from actorsim.experiments.workers.reducers import CACHED_FUNCTION, cached_calls
from actorsim.experiments.workers.sets import plain_type
from actorsim.experiments.workers.user_modules import is_third_party
from actorsim_clock.kernel import is_atom

SCALARS = frozenset({bool, bytes, complex, float, int, str, type(None)})
# The attributes that hold what each of these types wraps.
WRAPPERS: dict[type, tuple[str, ...]] = {
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
    MethodType: ("__func__", "__self__"),
}
# Locations, docstrings and Python's own caches, none of which changes what a model does.
IGNORED = frozenset({
    "__builtins__", "__cached__", "__doc__", "__file__", "__firstlineno__", "__loader__",
    "__module__", "__package__", "__path__", "__slotnames__", "__spec__", "__warningregistry__",
})  # fmt: skip

# The values that an object refers to, each with the user's name for it, or else "".
Parts = list[tuple[str, Any]]


def instructions_of(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions_of(inner)


def globals_read(code: CodeType) -> list[str]:
    steps = instructions_of(code)
    return [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]


def unnamed(*values: Any) -> Parts:
    return [("", value) for value in values]


def named(values: Mapping[str, Any], prefix: str = "") -> Parts:
    names = sorted(values.keys() - IGNORED, key=str)
    return [(prefix + name, resolved(values[name])) for name in names]


class ObjectGraph:
    """Describes the code and objects of the user's modules, and the built-in containers."""

    opens_foreign_closures = False

    def __init__(self, module_names: Set[str]) -> None:
        self.module_names = module_names
        self.globals_read = cache(globals_read)

    def is_own(self, definition: Any) -> bool:
        """Whether a class or function is pickled by value, since a worker cannot import it."""
        return definition.__module__ in self.module_names or "<locals>" in definition.__qualname__

    def describe(self, value: Any) -> tuple[str, Parts]:
        """A text for the value itself, and the values that it refers to."""
        kind = type(value)
        if kind in SCALARS:
            return hex(value) if kind is int else repr(value), []
        if isinstance(value, ModuleType):
            return value.__name__, named(vars(value)) if value.__name__ in self.module_names else []
        if isinstance(value, type):
            return self.describe_class(value)
        if kind is FunctionType:
            return self.describe_function(value)
        if kind is CodeType:
            layout = (value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames)
            return repr(layout), unnamed(value.co_consts)
        if kind is CellType:
            with suppress(ValueError):
                return "cell", unnamed(value.cell_contents)
            return "cell", []
        if kind is CACHED_FUNCTION and self.is_own(value):
            # An immutable result follows from the function, whether or not it is cached yet.
            kept = [call for call in cached_calls(value) if not is_atom(call[-1])]
            return "cached", named(vars(value), f"{value.__name__}.") + unnamed(kept)
        if kind in WRAPPERS:
            return kind.__name__, unnamed(*(getattr(value, name) for name in WRAPPERS[kind]))
        return self.describe_instance(value)

    def describe_class(self, cls: type) -> tuple[str, Parts]:
        if not self.is_own(cls):
            return f"{cls.__module__}.{cls.__qualname__}", []
        attributes = written_attributes(cls)
        # An enum adds to this cache as its members are looked up.
        attributes.pop("_value2member_map_", None)
        defaults = [default for default, _, _ in struct_fields(cls).values()]
        made_of = unnamed(type(cls), cls.__bases__, defaults)
        return cls.__qualname__, made_of + named(attributes, f"{cls.__name__}.")

    def describe_function(self, function: FunctionType) -> tuple[str, Parts]:
        name = function.__qualname__
        if not self.is_own(function):
            return f"{function.__module__}.{name}", []
        parts = named(vars(function), f"{name}.")
        code, known = function.__code__, function.__globals__
        is_users = known.get("__name__") in self.module_names
        if is_users or self.opens_foreign_closures:
            parts += [(name, code), (name, (function.__defaults__, function.__kwdefaults__))]
            parts += zip(code.co_freevars, function.__closure__ or (), strict=True)
        if is_users:
            parts += named({key: known[key] for key in self.globals_read(code) if key in known})
        return name, parts

    def describe_instance(self, value: Any) -> tuple[str, Parts]:
        kind = plain_type(value)
        parts = unnamed(kind)
        # A third party's base class may keep caches that a faithful copy need not have.
        if self.is_own(kind) and all(
            self.is_own(base) or not is_third_party(base.__module__) for base in kind.__mro__
        ):
            state = object.__getstate__(value)
            for attributes in state if isinstance(state, tuple) else (state,):
                parts += named(attributes or {}, f"{kind.__name__}.")
        if isinstance(value, dict):
            factory = value.default_factory if isinstance(value, defaultdict) else None
            items = [*value.keys(), *value.values(), factory]
        elif isinstance(value, list | tuple | deque):
            items = list(value)
        else:
            items = self.contents_of(value)
        # Speed trick: a long list of numbers or words is described by one text.
        if SCALARS.issuperset(map(type, items)):
            with suppress(ValueError):
                return repr(items), parts
        return str(len(items)), parts + unnamed(*items)

    def contents_of(self, value: Any) -> list[Any]:
        """What stands for the inside of anything that is not a dict or a sequence."""
        raise NotImplementedError
