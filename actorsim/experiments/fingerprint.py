"""The hashes by which a journal tells whether its model has changed."""

from __future__ import annotations

import hashlib
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeVar

import cloudpickle

from actorsim.core import name_of
from actorsim.experiments.design import SCENARIO
from actorsim.experiments.workers import reducers
from actorsim.experiments.workers.generators import global_generators
from actorsim.experiments.workers.object_graph import ObjectGraph, Parts, unnamed
from actorsim.experiments.workers.packed import PackedModel
from actorsim.experiments.workers.parameters import Parameters, restored
from actorsim.experiments.workers.user_modules import LIBRARIES, is_library

# Version 1 of the journal hashes the functions of `reducers` under this name.
REDUCERS_IN_JOURNAL = "actorsim.experiments.standard"
# The model's module has one name in a script, another if imported, and this one in the command.
MODEL_MODULE = "__model__"
# These hashes cover only the names and sizes of modules, whose contents have hashes of their own.
OF_MODULES = ("", "__name__")


class Fingerprint(ObjectGraph):
    """`digests` has a hash for each name in a model, which is the same in any process and folder.

    `library_names` are those whose hash covers a class or function of actorsim itself.
    `settings` are those of a journal's header, whose scenarios are hashed in place of the plan's.
    The model's module counts as `MODEL_MODULE` if `is_portable`, and otherwise has its own name.
    """

    opens_foreign_closures = True

    def __init__(
        self,
        packed: PackedModel,
        parameters: Parameters,
        settings: Mapping[str, Any] | None = None,
        is_portable: bool = True,
    ) -> None:
        super().__init__(packed.module_names)
        self.generators = global_generators()
        self.library_names: set[str] = set()
        # Unlike the original, the copy has only what a replication can reach.
        with ExitStack() as restoring:
            copy = packed.open(restoring)
            model, params, objects, _ = copy.contents

            def copied(values: dict[Any, Any]) -> dict[Any, Any]:
                return restored(parameters.sendable(values), objects)

            plan = parameters.plan
            sweep = {n: [*copied(dict(enumerate(v))).values()] for n, v in plan.sweep.items()}
            named = {name: copied(row) for name, row in plan.rows.items()}
            if settings:
                labels = settings["sweep"]
                sweep = {n: list(labelled(labels[n], plan.labels[n], sweep[n])) for n in labels}
                rows = sweep[SCENARIO] if named else []
                named = {row: named[row] | settings["scenarios"][str(row)] for row in rows}
                params = params | settings["params"]
            self.model = name_of(model)
            self.home = getattr(model, "func", model).__module__
            self.alias = MODEL_MODULE if is_portable else self.home
            if not is_portable and self.home == MODEL_MODULE:
                self.alias = Path(sys.modules[self.home].__file__ or "").stem
            modules = sorted(copy.modules, key=lambda n: self.alias if n == self.home else n)
            roots = [(name, params[name]) for name in sorted(params)]
            roots += [*sweep.items(), ("scenarios", named), (self.model, model)]
            roots += unnamed(*(copy.modules[name] for name in modules))
            self.digests = without_modules(self.digests_of(roots))

    def digests_of(self, roots: Parts) -> dict[str, str]:
        hashes: dict[str, Any] = {}
        pending = roots[::-1]
        seen: dict[int, tuple[int, object]] = {}
        while pending:
            name, value = pending.pop()
            parts: Parts
            if "__classdict" in name and type(value) is str and value == self.home:
                # From Python 3.14 a class may keep its body's namespace, which names its module.
                value = self.alias
            if id(value) in seen:
                text, parts = f"#{seen[id(value)][0]}", []
            else:
                text, parts = self.describe(value)
                # Whether equal constants are one object is up to the compiler.
                if parts and not isinstance(value, tuple | frozenset | CodeType):
                    seen[id(value)] = len(seen), value
            if isinstance(value, type | FunctionType) and is_library(value.__module__ or ""):
                self.library_names.add(name)
                text = text.replace(reducers.__name__, REDUCERS_IN_JOURNAL)
            hashes.setdefault(name, hashlib.sha256()).update(f"{text!a}{len(parts)};".encode())
            pending += [(inner or name, part) for inner, part in reversed(parts)]
        return {name: each.hexdigest()[:16] for name, each in hashes.items()}

    def contents_of(self, value: Any) -> list[Any]:
        """A set's members in an order that no process changes, or else what pickle would save."""
        if isinstance(value, set | frozenset):
            return sorted(
                repr(member if type(member) is str else self.digests_of(unnamed(member)))
                for member in value
            )
        if id(value) in self.generators:
            return []
        if isinstance(value, logging.Logger) and value.name == self.home:
            return [logging.getLogger, (self.alias,)]
        reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
        # An object that fails here, such as a package's sentinel, was packed by its name.
        with suppress(Exception):
            reduced = reducers.reduce_standard(value, is_own=False) or (
                reducer(value) if reducer else value.__reduce_ex__(4)
            )
            if isinstance(reduced, str):
                return [reduced]
            if isinstance(value, TypeVar):
                # After its five arguments, cloudpickle adds an id that differs in each process.
                return [reduced[0], reduced[1][:5]]
            return [list(part) if isinstance(part, Iterator) else part for part in reduced]
        return []

    def changes_since(self, then: dict[str, str]) -> list[str]:
        """Names that were added or removed come first, as they change the hashes after them."""
        now, then = self.digests, without_modules(then)
        unmatched = [name for name in then | now if name not in then or name not in now]
        return unmatched + [name for name in now if then.get(name) != now[name]]


def labelled(wanted: list[Any], labels: list[Any], values: list[Any]) -> Iterator[Any]:
    """The values whose labels are `wanted`. A number, or a label of no value, stands for itself."""
    known = dict(zip(labels, values, strict=True))
    for label in wanted:
        value = known.get(label, label)
        yield label if type(value) in (int, float) else value


def without_modules(digests: dict[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in digests.items() if name not in OF_MODULES}


@cache
def library_digest() -> str:
    """A hash of actorsim's source, which tells apart releases that have one version number."""
    folders = [Path(import_module(name).__path__[0]) for name in sorted(LIBRARIES)]
    files = (file for folder in folders for file in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]
