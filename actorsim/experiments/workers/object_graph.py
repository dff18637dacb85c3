"""What a model is made of: to check a copy against it, and to know it again in a journal."""

from __future__ import annotations

import dis
import hashlib
import operator
import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from actorsim.experiments.workers.classes import struct_fields, written_attributes
from actorsim.experiments.workers.generators import global_generators
from actorsim.experiments.workers.lazy_imports import resolved
from actorsim.experiments.workers.reducers import CACHED_FUNCTION, cached_calls, reduce_standard
from actorsim.experiments.workers.user_modules import is_library
from actorsim_clock.kernel import is_atom

ATOMS = frozenset({bool, bytes, complex, float, int, str, type(None)})
WRAPPERS: dict[type, tuple[str, ...]] = {
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
    MethodType: ("__func__", "__self__"),
}
# Where a thing was written and what it says of itself, and caches that Python fills as it goes.
INCIDENTAL = frozenset({
    "__builtins__", "__cached__", "__doc__", "__file__", "__firstlineno__", "__loader__",
    "__module__", "__package__", "__path__", "__slotnames__", "__spec__", "__warningregistry__",
})  # fmt: skip
PICKLING_METHODS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
CHOSEN = "because of its class's own way of being pickled"
PARTED = (
    "as the memory that it shares with {} becomes two. If the model changes either, make both "
    "inside it; if not, make one a copy"
)
# Comparing every pair of a long list of rows would take too long.
OVERLAPS_TRIED = 32

# Each part has the user's name for it, or else "".
Parts = list[tuple[str, Any]]


class Difference(NamedTuple):
    """With an `excuse` the model may well work, so it is not refused."""

    name: str
    excuse: str = ""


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
    names = sorted(values.keys() - INCIDENTAL, key=str)
    return [(prefix + name, resolved(values[name])) for name in names]


def attributes_of(value: Any) -> Any:
    return vars(value) if type(value).__dictoffset__ else None


class Sharing:
    """Finds what pickle parts: arrays over one memory, and a `__dict__` that is held twice."""

    def __init__(self) -> None:
        self.array = getattr(sys.modules.get("numpy"), "ndarray", ())
        self.met: defaultdict[int, list[tuple[Any, Any, str]]] = defaultdict(list)

    def parted_from(self, original: Any, copy: Any, name: str) -> str | None:
        """The name of one met earlier that shares with `original`, and not with its copy."""
        if isinstance(original, dict):
            home, shares = original, operator.is_
        elif isinstance(original, self.array) and original.flags.writeable:
            home = original if original.base is None else original.base
            shares = sys.modules["numpy"].shares_memory
        else:
            return None
        earlier = self.met[id(home)]
        for other, other_copy, other_name in earlier:
            if shares(original, other) and not shares(copy, other_copy):
                return other_name
        if len(earlier) < OVERLAPS_TRIED:
            earlier.append((original, copy, name))
        return None


class Anatomy:
    """`own` names the user's modules. With `whole`, it also opens the objects of other packages."""

    def __init__(self, own: Set[str], whole: bool) -> None:
        self.own = own
        self.whole = whole
        self.generators = global_generators()
        self.globals_read = cache(globals_read)

    def is_own(self, definition: Any) -> bool:
        return definition.__module__ in self.own or "<locals>" in definition.__qualname__

    def parts(self, value: Any) -> tuple[str, Parts]:
        """A text for the value itself, and what it refers to."""
        kind = type(value)
        if kind in ATOMS:
            return hex(value) if kind is int else repr(value), []
        if isinstance(value, ModuleType):
            is_own = value.__name__ in self.own
            return value.__name__, named(vars(value)) if is_own else []
        if isinstance(value, type):
            if not self.is_own(value):
                return f"{value.__module__}.{value.__qualname__}", []
            attributes = written_attributes(value)
            # An enum files its members again as they are looked up.
            attributes.pop("_value2member_map_", None)
            defaults = [default for default, _, _ in struct_fields(value).values()]
            made_of = unnamed(kind, value.__bases__, defaults)
            return value.__qualname__, made_of + named(attributes, f"{value.__name__}.")
        if kind is FunctionType:
            return self.function_parts(value)
        if kind is CodeType:
            layout = (value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames)
            return repr(layout), unnamed(value.co_consts)
        if kind is CellType:
            with suppress(ValueError):
                return "cell", unnamed(value.cell_contents)
            return "cell", []
        if kind is CACHED_FUNCTION and self.is_own(value):
            # A plain result is taken to follow from the function.
            kept = [call for call in cached_calls(value) if not is_atom(call[-1])]
            return "cached", named(vars(value), f"{value.__name__}.") + unnamed(kept)
        if kind in WRAPPERS:
            return kind.__name__, unnamed(*(getattr(value, name) for name in WRAPPERS[kind]))
        return self.object_parts(value)

    def function_parts(self, function: FunctionType) -> tuple[str, Parts]:
        name = function.__qualname__
        if not self.is_own(function):
            return f"{function.__module__}.{name}", []
        parts = named(vars(function), f"{name}.")
        is_written_here = function.__globals__.get("__name__") in self.own
        if is_written_here or self.whole:
            code, known = function.__code__, function.__globals__
            defaults = (function.__defaults__, function.__kwdefaults__)
            parts += [(name, code), (name, defaults)]
            parts += zip(code.co_freevars, function.__closure__ or (), strict=True)
            if is_written_here:
                parts += named({key: known[key] for key in self.globals_read(code) if key in known})
        return name, parts

    def object_parts(self, value: Any) -> tuple[str, Parts]:
        kind = type(value)
        parts = unnamed(kind)
        if self.is_own(kind) and all(map(self.is_familiar, kind.__mro__)):
            state = object.__getstate__(value)
            for attributes in state if isinstance(state, tuple) else (state,):
                parts += named(attributes or {}, f"{kind.__name__}.")
        items: list[Any] = []
        if isinstance(value, set | frozenset):
            items = sorted(map(self.digest, value)) if self.whole else [len(value)]
        elif isinstance(value, dict):
            factory = value.default_factory if isinstance(value, defaultdict) else None
            items = [*value.keys(), *value.values(), factory]
        elif isinstance(value, list | tuple | deque):
            items = list(value)
        elif self.whole and id(value) not in self.generators:
            items = reduction(value)
        # Speed trick: a long run of numbers or words is one part.
        if ATOMS.issuperset(map(type, items)):
            with suppress(ValueError):
                return repr(items), parts
        return str(len(items)), parts + unnamed(*items)

    def is_familiar(self, kind: type) -> bool:
        """Other packages' classes keep caches that a faithful copy need not have."""
        package = kind.__module__.partition(".")[0]
        return self.is_own(kind) or is_library(package) or package in sys.stdlib_module_names

    def differences(self, original: Any, copy: Any) -> Iterator[Difference]:
        pending = [(original, copy, Difference("a parameter"))]
        # The values keep the ids in use.
        seen: dict[tuple[int, int], object] = {}
        sharing = Sharing()
        while pending:
            a, b, place = pending.pop()
            if a is b or (id(a), id(b)) in seen:
                continue
            seen[id(a), id(b)] = a, b
            if any(
                self.is_own(kind) and not vars(kind).keys().isdisjoint(PICKLING_METHODS)
                for kind in type(a).__mro__
            ):
                place = place._replace(excuse=CHOSEN)
            has_attributes = self.is_own(type(a)) and not isinstance(a, type)
            for pair in (a, b), *[(attributes_of(a), attributes_of(b))] * has_attributes:
                if partner := sharing.parted_from(*pair, place.name):
                    whom = "another part of itself" if partner == place.name else repr(partner)
                    yield place._replace(excuse=PARTED.format(whom))
            (text, parts), (other_text, other_parts) = self.parts(a), self.parts(b)
            names, other_names = [name for name, _ in parts], [name for name, _ in other_parts]
            if (text, names) != (other_text, other_names):
                odd = sorted(set(names) ^ set(other_names))
                yield place._replace(name=odd[0]) if odd and odd[0] else place
                continue
            for (name, part), (_, other) in zip(parts, other_parts, strict=True):
                pending.append((part, other, place._replace(name=name) if name else place))

    def digests(self, roots: Parts) -> dict[str, str]:
        """For each name in it, in the order met. They are the same in any process and folder."""
        hashes: dict[str, Any] = {}
        pending = roots[::-1]
        seen: dict[int, tuple[int, object]] = {}
        while pending:
            name, value = pending.pop()
            parts: Parts
            if id(value) in seen:
                text, parts = f"#{seen[id(value)][0]}", []
            else:
                text, parts = self.parts(value)
                # Whether equal constants are one object is up to the compiler.
                if parts and not isinstance(value, tuple | frozenset | CodeType):
                    seen[id(value)] = len(seen), value
            hashes.setdefault(name, hashlib.sha256()).update(f"{text!a}{len(parts)};".encode())
            pending += [(inner or name, part) for inner, part in reversed(parts)]
        return {name: each.hexdigest()[:16] for name, each in hashes.items()}

    def digest(self, value: Any) -> str:
        return repr(value) if type(value) is str else repr(self.digests(unnamed(value)))


def reduction(value: Any) -> list[Any]:
    """What pickle would save of it."""
    reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
    # The parcel holds what fails here, such as a library's marker, by name.
    with suppress(Exception):
        reduced = reduce_standard(value, False) or (
            reducer(value) if reducer else value.__reduce_ex__(4)
        )
        if isinstance(reduced, str):
            return [reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]
    return []
