"""Pickling a model by value, with the parts of the user's own modules that it reaches."""

from __future__ import annotations

import gc
import linecache
import marshal
import re
import sys
from collections import defaultdict
from collections.abc import Container, Iterable
from contextlib import ExitStack, suppress
from contextvars import ContextVar, copy_context
from dataclasses import replace
from enum import Enum
from importlib import import_module
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from actorsim.core import ModelError, name_of
from actorsim.experiments.workers.classes import (
    Hooks,
    annotations_of,
    install_hooks,
    reduce_class,
    reduce_member,
)
from actorsim.experiments.workers.configuration import Configuration, attributes_set
from actorsim.experiments.workers.generators import (
    global_generator,
    global_generators,
    is_generator,
)
from actorsim.experiments.workers.lazy_imports import LAZY_IMPORT, missing, modules_named
from actorsim.experiments.workers.object_graph import (
    Anatomy,
    Difference,
    globals_read,
    instructions_of,
)
from actorsim.experiments.workers.packed import Parcel
from actorsim.experiments.workers.reducers import (
    can_be_pickled,
    reduce_standard,
    with_current_value,
    with_readable_annotations,
)
from actorsim.experiments.workers.user_modules import Neighbours, is_library
from actorsim_clock.foreign.sets import arrange, table_of
from actorsim_clock.kernel import ALWAYS_SHARED

IDENTITY = ("__name__", "__package__", "__file__")
NOT_CARRIED = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
READ_ANY_GLOBAL = {"globals", "eval", "exec"}
IMPORT_ANY_MODULE = ("import_module", "__import__")
# Their metaclasses only fill in attributes, which are copied.
PLAIN_METACLASSES = ("enum", "typing")
# By the package that a model uses, whose global generator it may draw from.
DRAWN_THROUGH = {"random": "random", "numpy": "numpy.random", "scipy": "numpy.random"}


def pack(model: object, *more: object) -> Parcel:
    """A parcel of `(model, *more)`, which is known to open, and to give a faithful copy."""
    contents = (model, *more)
    with ExitStack() as registrations:
        packer = Packer(Neighbours(model), registrations, with_subclasses=False)
        try:
            parcel = packer.parcel(contents)
            if packer.asks_for_subclasses:
                packer = Packer(packer.neighbours, registrations, with_subclasses=True)
                parcel = packer.parcel(contents)
            differences = copy_context().run(differences_in, parcel, contents)
        except Exception as error:
            raise ModelError(
                f"each replication needs a copy of the model {name_of(model)}, its parameters and "
                f"the globals that it uses, and {packer.culprit()} cannot be copied ({error}). "
                "Create open files, locks, connections and generators inside the model."
            ) from error
    for name, excuse in differences:
        problem = f"each replication gets a copy of the model, in which {name!r} is not the same"
        if not excuse:
            raise ModelError(f"{problem}: pickle loses it. Set it inside the model.")
        packer.warnings.append(f"{problem}, {excuse}")
    return replace(parcel, warnings=tuple(dict.fromkeys(packer.warnings)))


def differences_in(parcel: Parcel, contents: object) -> list[Difference]:
    with parcel.opened() as copy:
        return list(Anatomy(parcel.own_modules, whole=False).differences(contents, copy.contents))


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
        self.hooks: Hooks = []
        self.generators: list[object] = []
        self.global_generators = global_generators()
        self.may_draw_from: set[str] = set()
        self.warnings: list[str] = []
        self.constants = library_constants()
        self.blanks: dict[str, Call] = {}
        self.sources: dict[str, list[str]] = {}
        # What is reached by name at run time, so that pickling would not come upon it.
        self.extras: list[object] = []
        self.adopt_modules()

    def adopt_modules(self) -> None:
        self.modules_seen = len(sys.modules)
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
        self.note_patches(modules, reached)
        shared = [value for key, value in ALWAYS_SHARED.items() if key in reached]
        generators = [(self.name_of_generator(each), each) for each in self.generators]
        sets = [
            Call(arrange, value, table_of(value))
            for key, (_, value) in reached.items()
            if type(value) in (set, frozenset) and key not in self.constants
        ]
        self.dump((modules, shared, generators, [Call(install_hooks, self.hooks), *sets]))
        return Parcel(
            self.file.getvalue(),
            frozenset(self.blanks),
            self.sources,
            Configuration(),
            frozenset(self.may_draw_from),
        )

    def own_globals(self) -> list[tuple[str, Any]]:
        return [item for module in self.blanks for item in vars(sys.modules[module]).items()]

    def name_of_generator(self, generator: object) -> str:
        for name, value in self.own_globals():
            if value is generator or any(part is generator for part in gc.get_referents(value)):
                return f"the generator {name!r}"
        return "a generator that was made outside it"

    def culprit(self) -> str:
        """What the user calls the value at which pickling stopped."""
        for name, value in self.own_globals():
            if value is self.latest and value is not None:
                return repr(name)
        begun = self.memo.copy()
        for name, value in self.own_globals():
            is_data = not (callable(value) or isinstance(value, ModuleType))
            if is_data and id(value) in begun and not can_be_pickled(value):
                return repr(name)
        return "one of them"

    def reducer_override(self, value: Any) -> Any:
        self.latest = value
        # A lazy import may have been carried out by the reading of a name or an annotation.
        if len(sys.modules) != self.modules_seen:
            self.adopt_modules()
        if id(value) in self.constants:
            return constant, self.constants[id(value)]
        if id(value) in self.global_generators:
            self.may_draw_from.add(self.global_generators[id(value)])
            return global_generator, (self.global_generators[id(value)],)
        if type(value) is LAZY_IMPORT:
            return self.reduce_lazy_import(value)
        if is_generator(value):
            self.generators.append(value)
        if type(value) in (object, ContextVar) and (home := self.installed_home_of(value)):
            is_variable = isinstance(value, ContextVar)
            return with_current_value(value, constant, home) if is_variable else (constant, home)
        if isinstance(value, ModuleType):
            self.note_import(value.__name__)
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
        if isinstance(value, type) and self.is_by_value(value):
            return self.reduce_class(value)
        if isinstance(value, Enum) and self.is_by_value(type(value)):
            return reduce_member(value)
        return super().reducer_override(value)

    def reduce_lazy_import(self, value: Any) -> tuple[Any, ...]:
        try:
            target = value.resolve()
        except ModuleNotFoundError as error:
            return missing, (error.name,)
        return same, (target,)

    def is_by_value(self, cls: type) -> bool:
        """cloudpickle gives such a class a state to be filled in."""
        reduced = super().reducer_override(cls)
        return reduced is not NotImplemented and len(reduced) > 2

    def reduce_class(self, cls: type) -> tuple[Any, ...]:
        metaclasses: Any = type(cls).__mro__  # type: ignore[attr-defined, unused-ignore]
        maker = next(
            each
            for each in metaclasses
            if issubclass(each, type)
            and not (self.is_by_value(each) or each.__module__ in PLAIN_METACLASSES)
        )
        self.note_registries(cls, [*cls.__mro__, *metaclasses])
        known: list[type] = type.__subclasses__(cls) if self.with_subclasses else []
        subclasses = list(filter(is_current, known))
        return reduce_class(cls, maker, self.made[id(cls)], subclasses, self.hooks)

    def installed_home_of(self, marker: object) -> tuple[str, str] | None:
        """Where an installed package has it, since a copy could not stand for it."""
        for module, loaded in list(sys.modules.items()):
            if isinstance(loaded, ModuleType) and vars(loaded).get("__name__") not in self.blanks:
                for name, value in list(vars(loaded).items()):
                    if value is marker and name != "_":
                        return module, name
        return None

    def note_registries(self, cls: type, ancestors: list[type]) -> None:
        """An installed package's list of its subclasses is neither copied nor put back."""
        for ancestor in ancestors:
            module = ancestor.__module__
            is_plain = is_library(module) or module.partition(".")[0] in sys.stdlib_module_names
            if is_plain or self.is_by_value(ancestor):
                continue
            for name, value in (vars(sys.modules[module]) | vars(ancestor)).items():
                if isinstance(value, list | set | dict) and any(item is cls for item in value):
                    self.warnings.append(
                        f"{module} lists your classes in {name!r}, and each replication adds its "
                        "copies to that list. If the model reads it, keep a list of your own."
                    )

    def note_patches(self, modules: Iterable[str], reached: Container[int]) -> None:
        """A worker imports a package afresh, without what the user's files did to it."""
        for module in modules:
            names = vars(sys.modules[module])
            for root, target in attributes_set(linecache.getlines(names.get("__file__") or "")):
                value = names.get(root)
                if isinstance(value, ModuleType):
                    is_installed = value.__name__ not in self.blanks
                else:
                    is_installed = isinstance(value, type) and not self.is_by_value(value)
                if is_installed and id(value) in reached:
                    self.warnings.append(
                        f"{target} is set outside the model, in an installed package, so a worker "
                        "process does not have that value. Set it inside the model."
                    )

    def note_import(self, module: str) -> None:
        if source := DRAWN_THROUGH.get(module.partition(".")[0]):
            self.may_draw_from.add(source)

    def note_code(self, code: CodeType) -> None:
        linecache.checkcache(code.co_filename)
        if lines := linecache.getlines(code.co_filename):
            self.sources[code.co_filename] = lines
        for instruction in instructions_of(code):
            self.asks_for_subclasses |= instruction.argval == "__subclasses__"
            if instruction.argval in IMPORT_ANY_MODULE:
                self.warnings.append(
                    f"the model uses {instruction.argval}(). A module of yours that only this "
                    "reaches is not copied, so its state carries over between replications. "
                    "Import each with a statement, and choose among them with a dict."
                )
            if instruction.opname != "IMPORT_NAME":
                continue
            self.note_import(instruction.argval)
            if self.neighbours.offer(instruction.argval):
                # If it fails, the model meets the same error, and may be ready for it.
                with suppress(ImportError):
                    self.extras.append(import_module(instruction.argval))
                    self.extras.append(sys.modules[instruction.argval.partition(".")[0]])

    def note_definition(self, definition: Any) -> None:
        """Bring the globals that a function or class names in strings."""
        module = sys.modules[definition.__module__]
        annotations = annotations_of(definition) if isinstance(definition, type) else {}
        if isinstance(definition, FunctionType):
            annotations = definition.__annotations__
            self.extras += modules_named(instructions_of(definition.__code__), module)
            if READ_ANY_GLOBAL.intersection(globals_read(definition.__code__)):
                self.extras.append(module)
        texts = [text for text in (annotations or {}).values() if isinstance(text, str)]
        words = [word for word in re.findall(r"\w+", " ".join(texts)) if word in vars(module)]
        names = {word: vars(module)[word] for word in words}
        self.extras.append(Call(fill_module, self.blanks[definition.__module__], names))


def is_current(cls: type) -> bool:
    """Not one that was defined again, as in a notebook, nor a copy in an earlier experiment."""
    return getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls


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
