"""Pickling a model by value, with the parts of the user's own modules that it reaches."""

from __future__ import annotations

import dis
import linecache
import marshal
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from actorsim.core import ModelError, name_of
from actorsim.experiments.classes import reduce_class
from actorsim.experiments.neighbours import Neighbours, is_library
from actorsim.experiments.parcel import Parcel
from actorsim.experiments.standard import reduce_standard, with_readable_annotations
from actorsim_clock.kernel import ALWAYS_SHARED

IDENTITY = ("__name__", "__package__", "__file__")
NOT_CARRIED = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
READ_ANY_GLOBAL = ("globals", "eval")


def pack(model: object, *more: object) -> Parcel:
    """A parcel of `(model, *more)`, which is known to open."""
    with ExitStack() as registrations:
        packer = Packer(Neighbours(model), registrations, with_subclasses=False)
        try:
            parcel = packer.parcel((model, *more))
            if packer.asks_for_subclasses:
                packer = Packer(packer.neighbours, registrations, with_subclasses=True)
                parcel = packer.parcel((model, *more))
            with parcel.opened():
                return parcel
        except Exception as error:
            raise ModelError(
                f"each replication needs a copy of the model {name_of(model)}, its parameters and "
                f"the globals that it uses, and {packer.culprit()} cannot be copied ({error}). "
                "Create open files, locks, connections and generators inside the model."
            ) from error


class Call:
    """Unpickles as what a call returns, once however often it is referred to."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.reduced = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(
        self, neighbours: Neighbours, registrations: ExitStack, with_subclasses: bool
    ) -> None:
        self.file = BytesIO()
        super().__init__(self.file)
        self.neighbours = neighbours
        self.registrations = registrations
        self.with_subclasses = with_subclasses
        self.asks_for_subclasses = False
        self.latest: object = None
        self.made: defaultdict[int, list[type]] = defaultdict(list)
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

    def culprit(self) -> str:
        """What the user calls the value at which pickling stopped."""
        for module in self.blanks:
            for name, value in vars(sys.modules[module]).items():
                if value is self.latest and value is not None:
                    return repr(name)
        return "one of them"

    def reducer_override(self, value: Any) -> Any:
        self.latest = value
        if id(value) in self.constants:
            return constant, self.constants[id(value)]
        if isinstance(value, ModuleType) and value.__name__ in self.blanks:
            names = {key: item for key, item in vars(value).items() if key not in NOT_CARRIED}
            return same, (self.blanks[value.__name__],), names, None, None, fill_module
        if isinstance(value, CodeType):
            self.note_code(value)
            # cloudpickle's way would drop the name of the file, which tracebacks need.
            return marshal.loads, (marshal.dumps(value),)
        is_own = getattr(value, "__module__", None) in self.blanks
        if reduced := reduce_standard(value, is_own):
            return reduced
        if is_own and isinstance(value, FunctionType):
            value = with_readable_annotations(value)
        if is_own and isinstance(value, FunctionType | type):
            self.note_definition(value)
        reduced = super().reducer_override(value)
        # A class that is pickled by value has a state to be filled in.
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            return reduce_class(value, reduced, self.made[id(value)], self.with_subclasses)
        return reduced

    def note_code(self, code: CodeType) -> None:
        linecache.checkcache(code.co_filename)
        if lines := linecache.getlines(code.co_filename):
            self.sources[code.co_filename] = lines
        for instruction in instructions_of(code):
            self.asks_for_subclasses |= instruction.argval == "__subclasses__"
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


def make_module(identity: dict[str, Any]) -> ModuleType:
    module = ModuleType(identity["__name__"])
    fill_module(module, identity)
    return module


def fill_module(module: ModuleType, names: dict[str, Any]) -> None:
    vars(module).update(names)
