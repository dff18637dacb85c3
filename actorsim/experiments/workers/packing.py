"""Pickling a model by value, with the parts of the user's own modules that it reaches."""

from __future__ import annotations

import linecache
import marshal
import re
import sys
from abc import ABCMeta
from collections import defaultdict
from contextlib import ExitStack, suppress
from contextvars import ContextVar, copy_context
from dataclasses import replace
from dis import hasname
from enum import Enum
from functools import lru_cache
from importlib import import_module
from io import BytesIO
from itertools import count
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from actorsim.core import ModelError, generator_types, name_of
from actorsim.experiments.workers.classes import (
    Call,
    Hooks,
    annotations_of,
    install_hooks,
    reduce_class,
    reduce_member,
)
from actorsim.experiments.workers.comparison import Comparison
from actorsim.experiments.workers.configuration import Configuration
from actorsim.experiments.workers.generators import (
    global_generator,
    global_generators,
)
from actorsim.experiments.workers.lazy_imports import LAZY_IMPORT, missing, modules_named
from actorsim.experiments.workers.object_graph import globals_read, instructions_of
from actorsim.experiments.workers.packages import Place, attributes_of, is_patch, is_plain
from actorsim.experiments.workers.packed import PackedModel
from actorsim.experiments.workers.reducers import (
    can_be_pickled,
    reduce_standard,
    with_current_value,
    with_readable_annotations,
    without_new,
)
from actorsim.experiments.workers.sets import can_keep_order, plain_type
from actorsim.experiments.workers.user_modules import UserModules, is_library, is_third_party
from actorsim_clock.kernel import ALWAYS_SHARED, PLAIN_SETS, in_order

IDENTITY = ("__name__", "__package__", "__file__")
NOT_CARRIED = {"__builtins__", "__loader__", "__spec__", "__path__", "__warningregistry__"}
READ_ANY_GLOBAL = {"globals", "eval", "exec"}
IMPORT_ANY_MODULE = {"import_module", "__import__"}
# The metaclasses of these modules only fill in attributes, which are copied.
PLAIN_METACLASSES = ("enum", "typing")


def pack(model: object, *more: object) -> PackedModel:
    """Pickle `(model, *more)`, and check that unpickling gives a faithful copy."""
    contents = (model, *more)
    with ExitStack() as registrations:
        pickler = ModelPickler(UserModules(model), registrations, with_subclasses=False)
        try:
            packed = pickler.pack(contents)
            if pickler.asks_for_subclasses:
                pickler = ModelPickler(pickler.user_modules, registrations, with_subclasses=True)
                packed = pickler.pack(contents)
            difference = copy_context().run(pickler.difference_in, packed, contents)
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(
                f"each replication needs a copy of the model {name_of(model)}, its parameters and "
                f"the globals that it uses, and {pickler.culprit()} cannot be copied ({error}). "
                "Create open files, locks, connections and generators inside the model."
            ) from error
    if difference:
        raise ModelError(
            "each replication gets a copy of the model, in which {!r} is not the same: {}.".format(
                *difference
            )
        )
    return packed


class ModelPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles the user's modules by value, and refuses what a copy cannot keep.

    Each module is first made empty, and then filled with only the globals that the model reaches.
    """

    def __init__(
        self, user_modules: UserModules, registrations: ExitStack, with_subclasses: bool
    ) -> None:
        self.file = BytesIO()
        super().__init__(self.file)
        self.user_modules = user_modules
        self.registrations = registrations
        self.with_subclasses = with_subclasses
        self.asks_for_subclasses = False
        self.latest: object = None
        self.made: defaultdict[int, list[type]] = defaultdict(list)
        self.hooks: Hooks = []
        self.generators: list[object] = []
        self.global_generators = global_generators()
        self.generator_types = generator_types()
        # The objects that have attributes, and the installed modules that the model reaches.
        self.instances: list[object] = []
        self.installed: set[str] = set()
        self.constants = library_constants()
        self.empty_modules: dict[str, Call] = {}
        # By id. Holding each set keeps its id from being used again.
        self.sets: dict[int, tuple[object, Call | None]] = {}
        self.code_numbers = count()
        self.sources: dict[str, list[str]] = {}
        # What the model reaches by name as it runs, which pickle would not find.
        self.extras: list[object] = []
        self.adopt_modules()

    def adopt_modules(self) -> None:
        """Have the user's modules that are loaded so far pickled by value."""
        self.modules_seen = len(sys.modules)
        registered = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if name in self.empty_modules or not isinstance(module, ModuleType):
                continue
            if vars(module).get("__name__") != name or module not in self.user_modules:
                continue
            identity = {key: value for key, value in vars(module).items() if key in IDENTITY}
            if "__path__" in vars(module):
                identity["__path__"] = list(module.__path__)
            empty = self.empty_modules[name] = Call(make_module, identity)
            # Or else `config.rate = 2` would not be seen by the functions of `config`.
            self.globals_ref[id(vars(module))] = Call(vars, empty)
            if name not in registered:
                cloudpickle.register_pickle_by_value(module)
                self.registrations.callback(cloudpickle.unregister_pickle_by_value, module)

    def pack(self, contents: object) -> PackedModel:
        self.dump(contents)
        plain: dict[Place, Any] = {}
        patches: dict[Place, Any] = {}
        # The user's code in a package may reach more packages.
        while True:
            while self.extras:
                self.dump([self.extras.pop()])
            known = len(self.installed)
            for place, value in attributes_of(self.modules_in_use()):
                if is_plain(value):
                    plain[place] = value
                elif is_patch(value, self.empty_modules):
                    patches[place] = value
            self.dump(list(patches.values()))
            if not self.extras and len(self.installed) == known:
                break
        reached = self.reached()
        modules = {name: each for name, each in self.empty_modules.items() if id(each) in reached}
        shared = [value for key, value in ALWAYS_SHARED.items() if key in reached]
        packages = {name.partition(".")[0] for name in self.installed}
        self.tables = modules, shared, self.generators, patches, Call(install_hooks, self.hooks)
        self.dump(self.tables)
        return PackedModel(
            self.file.getvalue(),
            frozenset(self.empty_modules),
            self.sources,
            Configuration(packages, plain, self.sources),
        )

    def modules_in_use(self) -> set[str]:
        """The installed modules that the model reaches, their packages, and the parts of those."""
        names = self.installed | {name.partition(".")[0] for name in self.installed}
        names -= self.empty_modules.keys()
        parents = set(filter(is_third_party, names))
        return names | {name for name in list(sys.modules) if name.rpartition(".")[0] in parents}

    def difference_in(self, packed: PackedModel, contents: object) -> tuple[str, str] | None:
        """Compare a copy with the original, and each instance, even inside a package's object."""
        instances = list(self.instances)
        self.dump(instances)
        # The tables must come last, and the hooks among them must be installed only once.
        self.dump((*self.tables[:-1], None))
        roots = [("a parameter", contents), *((type(each).__name__, each) for each in instances)]
        with ExitStack() as restoring:
            copy = replace(packed, pickles=self.file.getvalue()).open(restoring)
            return Comparison(packed.module_names).difference(
                roots, [copy.contents, *copy.extras[-1]]
            )

    def reached(self) -> set[int]:
        """The ids of the objects that have been pickled, in whole or in part."""
        return {*self.memo.copy(), *self.sets}

    def own_globals(self) -> list[tuple[str, Any]]:
        return [item for module in self.empty_modules for item in vars(sys.modules[module]).items()]

    def culprit(self) -> str:
        """What the user calls the value at which pickling stopped."""
        for name, value in self.own_globals():
            if value is self.latest and value is not None:
                return repr(name)
        begun = self.reached()
        for name, value in self.own_globals():
            is_data = not (callable(value) or isinstance(value, ModuleType))
            if is_data and id(value) in begun and not can_be_pickled(value):
                return repr(name)
        return "one of them"

    def persistent_id(self, value: Any) -> Call | None:
        """Pickle a set with its order. This is the only hook that pickle calls for a set."""
        if type(value) not in PLAIN_SETS:
            return None
        if id(value) not in self.sets:
            rebuilt = Call(in_order, plain_type(value), tuple(value))
            self.sets[id(value)] = value, rebuilt if can_keep_order(value) else None
        return self.sets[id(value)][1]

    def reducer_override(self, value: Any) -> Any:
        self.latest = value
        # A lazy import may have been carried out by the reading of a name or an annotation.
        if len(sys.modules) != self.modules_seen:
            self.adopt_modules()
        if id(value) in self.constants:
            return constant, self.constants[id(value)]
        if id(value) in self.global_generators:
            return global_generator, (self.global_generators[id(value)],)
        if type(value) is LAZY_IMPORT:
            return self.reduce_lazy_import(value)
        if type(value) in self.generator_types:
            self.generators.append(value)
        if type(value) in (object, ContextVar) and (home := self.installed_home_of(value)):
            is_variable = isinstance(value, ContextVar)
            return with_current_value(value, constant, home) if is_variable else (constant, home)
        if isinstance(value, ModuleType):
            self.installed.add(value.__name__)
            if empty := self.empty_modules.get(value.__name__):
                names = {key: item for key, item in vars(value).items() if key not in NOT_CARRIED}
                return same, (empty,), names, None, None, fill_module
        if isinstance(value, CodeType):
            self.note_code(value)
            # cloudpickle's way would drop the name of the file, which tracebacks need.
            return code_from, (marshal.dumps(value), next(self.code_numbers))
        is_own = getattr(value, "__module__", None) in self.empty_modules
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
        if isinstance(value, type | FunctionType | BuiltinFunctionType):
            self.installed.add(value.__module__ or "builtins")
        elif type(value).__dictoffset__ and not isinstance(value, Call | ModuleType):
            self.instances.append(value)
            if type(value) not in self.dispatch_table and (reduced := without_new(value)):
                return reduced
        return super().reducer_override(value)

    def reduce_lazy_import(self, value: Any) -> tuple[Any, ...]:
        try:
            target = value.resolve()
        except ModuleNotFoundError as error:
            return missing, (error.name,)
        return same, (target,)

    def is_by_value(self, cls: type) -> bool:
        """Whether cloudpickle would copy a class, in which case it gives it a state."""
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
        # `abc` has no public list of registered subclasses, but cloudpickle's state has one.
        attributes, _ = super().reducer_override(cls)[2]
        registered = attributes["_abc_impl"] if isinstance(cls, ABCMeta) else []
        return reduce_class(cls, maker, self.made[id(cls)], subclasses, registered, self.hooks)

    def installed_home_of(self, marker: object) -> tuple[str, str] | None:
        """The installed module and name of a sentinel, which must keep its identity."""
        for module, loaded in list(sys.modules.items()):
            if (
                isinstance(loaded, ModuleType)
                and vars(loaded).get("__name__") not in self.empty_modules
            ):
                for name, value in list(vars(loaded).items()):
                    if value is marker and name != "_":
                        return module, name
        return None

    def note_registries(self, cls: type, ancestors: list[type]) -> None:
        """Refuse a class that an installed package lists: that list cannot be restored."""
        for ancestor in ancestors:
            module = ancestor.__module__
            if not is_third_party(module) or self.is_by_value(ancestor):
                continue
            for name, value in (vars(sys.modules[module]) | vars(ancestor)).items():
                if isinstance(value, list | set | dict) and any(item is cls for item in value):
                    raise ModelError(
                        f"{module} lists your class {cls.__name__} in {name!r}, and would list "
                        "each replication's copy too. Move the class to an installed package."
                    )

    def note_code(self, code: CodeType) -> None:
        """Bring the source of `code`, and the user's modules that it imports as it runs."""
        linecache.checkcache(code.co_filename)
        if lines := linecache.getlines(code.co_filename):
            self.sources[code.co_filename] = lines
        for instruction in instructions_of(code):
            self.asks_for_subclasses |= instruction.argval == "__subclasses__"
            if instruction.opname != "IMPORT_NAME":
                continue
            self.installed.add(instruction.argval)
            if self.user_modules.would_import(instruction.argval):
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
            steps = list(instructions_of(definition.__code__))
            if dynamic := IMPORT_ANY_MODULE.intersection(
                s.argval for s in steps if s.opcode in hasname
            ):
                raise ModelError(
                    f"{definition.__name__} uses {min(dynamic)}(), so there is no telling which "
                    "modules each replication needs a copy of. Import each with a statement, and "
                    "choose among them with a dict."
                )
            self.extras += modules_named(steps, module)
            if READ_ANY_GLOBAL.intersection(globals_read(definition.__code__)):
                self.extras.append(module)
        texts = [text for text in (annotations or {}).values() if isinstance(text, str)]
        words = [word for word in re.findall(r"\w+", " ".join(texts)) if word in vars(module)]
        names = {word: vars(module)[word] for word in words}
        self.extras.append(Call(fill_module, self.empty_modules[definition.__module__], names))


def is_current(cls: type) -> bool:
    """False for a class that a notebook has redefined, or an earlier experiment's copy."""
    return getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls


def library_constants() -> dict[int, tuple[str, str]]:
    """By id, the module and name of each constant that must keep its identity, as `PLANNING`."""
    return {
        id(value): (name, key)
        for name, module in list(sys.modules.items())
        if is_library(name) or name == "dataclasses"
        for key, value in vars(module).items()
        if not (callable(value) or isinstance(value, ModuleType) or key.startswith("__"))
    }


def constant(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


@lru_cache(maxsize=4096)
def code_from(marshalled: bytes, number: int) -> Any:
    """Code cannot change, so replications share it, and Python need not warm it up for each.

    `number` keeps apart two that are alike.
    """
    return marshal.loads(marshalled)


def same(value: Any) -> Any:
    return value


def make_module(identity: dict[str, Any]) -> ModuleType:
    module = ModuleType(identity["__name__"])
    fill_module(module, identity)
    return module


def fill_module(module: ModuleType, names: dict[str, Any]) -> None:
    vars(module).update(names)
