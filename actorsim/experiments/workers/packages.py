"""Settings made on installed packages, such as `package.LIMIT = 3`, which a worker would lack.

However a setting was made, it shows as plain data in a module, or in a class or an object of that
module. The calling process lists that data, and a worker takes over what differs from its own.
"""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from actorsim.experiments.workers.object_graph import SCALARS
from actorsim.experiments.workers.user_modules import is_library, is_third_party

# The data of these describes the process itself, or the packing that is under way.
NOT_SETTINGS = {
    "builtins", "cloudpickle", "nt", "os", "posix", "site", "sys", "sysconfig", "time", "warnings",
}  # fmt: skip
INSTALLED_AT = (sys.prefix, sys.base_prefix)
SEQUENCES = (tuple, list, set, frozenset)
MISSING = object()

# A module, the name of a class or object in it or else "", and an attribute of that.
Place = tuple[str, str, str]


def is_plain(value: Any, depth: int = 4) -> bool:
    """Whether `value` is made only of numbers, text and the built-in containers."""
    if type(value) in SCALARS:
        # Another machine has its packages in other folders.
        return not (type(value) is str and value.startswith(INSTALLED_AT))
    if not depth or type(value) not in (*SEQUENCES, dict):
        return False
    parts = [*value, *value.values()] if type(value) is dict else value
    return all(is_plain(part, depth - 1) for part in parts)


def attributes_of(modules: Iterable[str]) -> Iterator[tuple[Place, Any]]:
    """What is in these modules, and in the classes and objects of its own package that each has."""
    seen: set[int] = set()
    for module in sorted(modules):
        package = module.partition(".")[0]
        # The standard library's settings are public, and its private data is of the process.
        hidden = "__" if is_third_party(module) else "_"
        if is_library(module) or package in NOT_SETTINGS or module.startswith(hidden):
            continue
        names = getattr(sys.modules.get(module), "__dict__", {}).copy()
        owners = {"": names}
        for name, value in names.items():
            kind = value if issubclass(type(value), type) else type(value)
            is_native = str(kind.__module__).partition(".")[0] == package
            if is_native and id(value) not in seen and not name.startswith(hidden):
                seen.add(id(value))
                owners[name] = dict(vars(value)) if value is kind else state_of(value)
        for owner, attributes in owners.items():
            for name, value in attributes.items():
                if isinstance(name, str) and not name.startswith(hidden):
                    yield (module, owner, name), value


def state_of(value: Any) -> dict[str, Any]:
    state = None
    if not callable(value) and not issubclass(type(value), ModuleType):
        # An object of a class that is written in C has no state to show.
        with suppress(TypeError):
            state = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)
    return {name: item for part in parts for name, item in (part or {}).items()}


def is_patch(value: Any, user_modules: Container[object]) -> bool:
    """Whether `value` is the user's own code, or an object of the user's class."""
    if type(value) in (staticmethod, classmethod):
        value = value.__func__
    if type(value) is FunctionType:
        # `functools.wraps` changes `__module__`.
        return value.__globals__.get("__name__") in user_modules
    return (value if issubclass(type(value), type) else type(value)).__module__ in user_modules


def owner_at(place: Place) -> Any:
    module, owner, _ = place
    return getattr(import_module(module), owner) if owner else import_module(module)


def stored_at(place: Place) -> Any:
    owner = owner_at(place)
    found = getattr(owner, "__dict__", {}).get(place[2], MISSING)
    is_slot = found is MISSING and place[1] and not isinstance(owner, type)
    return getattr(owner, place[2], MISSING) if is_slot else found


def differing(settings: dict[Place, Any]) -> dict[Place, Any]:
    """Those of another process's `settings` that this process does not have."""
    found = {}
    for place, value in settings.items():
        # The calling process may have made the owner itself, on first use.
        with suppress(AttributeError, ImportError):
            here = stored_at(place)
            if type(here) is not type(value) or (here != value and repr(here) != repr(value)):
                found[place] = value
    return found


def assign(place: Place, value: Any, restoring: ExitStack) -> None:
    """Put `value` at `place`, until `restoring` closes."""
    owner, name, before = owner_at(place), place[2], stored_at(place)
    if type(before) is type(value) and type(value) in (dict, list, set):
        # The package may hold the container under other names too.
        restoring.callback(refill, before, before.copy())
        refill(before, value)
        return
    base: Any = type if isinstance(owner, type) else object
    if before is MISSING:
        restoring.callback(base.__delattr__, owner, name)
    else:
        restoring.callback(base.__setattr__, owner, name, before)
    base.__setattr__(owner, name, value)


def refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(contents)
