"""Pickling a model by value, with the parts of the user's own modules that it reaches."""

from __future__ import annotations

import dis
import functools
import linecache
import marshal
import re
import sys
import typing
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from actorsim.core.running.models import ModelError, name_of
from actorsim.experiments.classes import reduce_class
from actorsim.experiments.neighbours import Neighbours, is_library
from actorsim.experiments.parcel import Parcel
from actorsim_clock.isolation import ALWAYS_SHARED

IDENTITY = ("__name__", "__package__", "__file__")
NOT_CARRIED = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
READ_ANY_GLOBAL = ("globals", "eval")
CACHED_FUNCTION = type(functools.cache(len))


def pack(model: object, *more: object) -> Parcel:
    """A parcel of `(model, *more)`, which is known to open."""
    try:
        with ExitStack() as registrations:
            parcel = Packer(Neighbours(model), registrations).parcel((model, *more))
        with parcel.opened():
            return parcel
    except Exception as error:
        raise ModelError(
            f"each replication needs a copy of the model {name_of(model)}, its parameters and the "
            f"globals that it uses, and one of them cannot be copied ({error}). Create open "
            "files, locks, connections and generators inside the model."
        ) from error


class Call:
    """Unpickles as what a call returns, once however often it is referred to."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.reduced = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, neighbours: Neighbours, registrations: ExitStack) -> None:
        self.file = BytesIO()
        super().__init__(self.file)
        self.neighbours = neighbours
        self.registrations = registrations
        self.constants = library_constants()
        self.blanks: dict[str, Call] = {}
        self.sources: dict[str, list[str]] = {}
        # What is reached by name at run time, so that pickling would not come upon it.
        self.extras: list[object] = []
        self.adopt_modules()

    def adopt_modules(self) -> None:
        registered = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if name in self.blanks or not isinstance(module, ModuleType):
                continue
            if vars(module).get("__name__") != name or module not in self.neighbours:
                continue
            identity = {key: value for key, value in vars(module).items() if key in IDENTITY}
            if "__path__" in vars(module):
                identity["__path__"] = list(module.__path__)
            blank = self.blanks[name] = Call(make_module, identity)
            # Or else `config.rate = 2` would not be seen by the functions of `config`.
            self.globals_ref[id(vars(module))] = Call(vars, blank)
            if name not in registered:
                cloudpickle.register_pickle_by_value(module)
                self.registrations.callback(cloudpickle.unregister_pickle_by_value, module)

    def parcel(self, contents: object) -> Parcel:
        self.dump(contents)
        while self.extras:
            self.dump([self.extras.pop()])
        reached = self.memo.copy()
        modules = {name: blank for name, blank in self.blanks.items() if id(blank) in reached}
        self.dump((modules, [value for key, value in ALWAYS_SHARED.items() if key in reached]))
        return Parcel(self.file.getvalue(), frozenset(self.blanks), self.sources)

    def reducer_override(self, value: Any) -> Any:
        if id(value) in self.constants:
            return constant, self.constants[id(value)]
        if isinstance(value, ModuleType) and value.__name__ in self.blanks:
            names = {key: item for key, item in vars(value).items() if key not in NOT_CARRIED}
            return same, (self.blanks[value.__name__],), names, None, None, fill_module
        if isinstance(value, CodeType):
            self.note_code(value)
            # cloudpickle's way would drop the name of the file, which tracebacks need.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, functools.cached_property):
            return type(value), (value.func,), {"attrname": value.attrname}
        # Pickle itself would refer to the next three by name.
        if isinstance(value, CACHED_FUNCTION) and value.__module__ in self.blanks:
            return cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, typing.NewType):
            return typing.NewType, (value.__name__, value.__supertype__)
        if type(value).__name__ == "TypeAliasType" and value.__module__ in self.blanks:
            return same, (value.__value__,)
        reduced = super().reducer_override(value)
        if reduced is not NotImplemented and getattr(value, "__module__", None) in self.blanks:
            self.note_definition(value)
        is_rebuilt = reduced is not NotImplemented and len(reduced) > 2
        return reduce_class(value, reduced) if is_rebuilt and isinstance(value, type) else reduced

    def note_code(self, code: CodeType) -> None:
        if lines := linecache.getlines(code.co_filename):
            self.sources[code.co_filename] = lines
        for instruction in instructions_of(code):
            if instruction.opname == "IMPORT_NAME" and self.neighbours.offer(instruction.argval):
                # If it fails, the model meets the same error, and may be ready for it.
                with suppress(ImportError):
                    self.extras.append(import_module(instruction.argval))
                    self.extras.append(sys.modules[instruction.argval.partition(".")[0]])
                    self.adopt_modules()

    def note_definition(self, definition: Any) -> None:
        """Bring the globals that a function or class names in strings."""
        module = sys.modules[definition.__module__]
        annotations = (
            vars(definition).get("__annotations__") if isinstance(definition, type) else {}
        )
        if isinstance(definition, FunctionType):
            annotations = definition.__annotations__
            if any(
                step.opname == "LOAD_GLOBAL" and step.argval in READ_ANY_GLOBAL
                for step in instructions_of(definition.__code__)
            ):
                self.extras.append(module)
        texts = [text for text in (annotations or {}).values() if isinstance(text, str)]
        words = [word for word in re.findall(r"\w+", " ".join(texts)) if word in vars(module)]
        names = {word: vars(module)[word] for word in words}
        self.extras.append(Call(fill_module, self.blanks[definition.__module__], names))


def instructions_of(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions_of(inner)


def library_constants() -> dict[int, tuple[str, str]]:
    """Where to find each marker, such as `sim.PLANNING`, which a copy could not stand for."""
    return {
        id(value): (name, key)
        for name, module in list(sys.modules.items())
        if is_library(name) or name == "dataclasses"
        for key, value in vars(module).items()
        if not (callable(value) or isinstance(value, ModuleType) or key.startswith("__"))
    }


def constant(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def same(value: Any) -> Any:
    return value


def cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def make_module(identity: dict[str, Any]) -> ModuleType:
    module = ModuleType(identity["__name__"])
    fill_module(module, identity)
    return module


def fill_module(module: ModuleType, names: dict[str, Any]) -> None:
    vars(module).update(names)
