"""Telling the user's own code, whose names a rehearsal isolates, from that of libraries."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any

from actorsim_clock.errors import OWN_PACKAGES

STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
INSTALLED = {"site-packages", "dist-packages"}


def package_of(definition: Any) -> str:
    return str(definition.__module__).partition(".")[0]


def is_users_module(namespace: Mapping[str, Any]) -> bool:
    return is_users(str(namespace.get("__name__")), namespace.get("__file__"))


def is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    if kind.__module__ in ("abc", "types"):
        # A class that is made by a call, as by `make_dataclass`, gets the module that made it.
        return kind not in vars(module).values()
    return is_users(str(kind.__module__), getattr(module, "__dict__", {}).get("__file__"))


@cache
def is_users(module: str, file: str | None) -> bool:
    """Code is the user's unless it is Python's, ours, or installed and makes no use of ours."""
    package = module.partition(".")[0]
    if package in OWN_PACKAGES:
        return False
    if file is None or package == "__main__":
        # A module that is built in, a notebook, or a part of a package that has no file.
        home = getattr(sys.modules.get(package), "__dict__", {}).get("__file__")
        if home is not None and package != "__main__":
            return is_users(package, home)
        return package not in sys.stdlib_module_names
    if INSTALLED.isdisjoint(file.split(os.sep)):
        return not file.startswith(STANDARD_LIBRARY) and not is_python_binary(package, file)
    return uses_actorsim(package)


def is_python_binary(package: str, file: str) -> bool:
    """On Windows, the compiled modules of the standard library lie outside its folder."""
    return package in sys.stdlib_module_names and not file.endswith(".py")


def uses_actorsim(package: str) -> bool:
    modules = [one for name, one in list(sys.modules.items()) if name.partition(".")[0] == package]
    values = (value for one in modules for value in list(getattr(one, "__dict__", {}).values()))
    return any(origin_of(value).partition(".")[0] in OWN_PACKAGES for value in values)


def origin_of(value: Any) -> str:
    """The name of the module that `value` is, or that defines it. No proxy is set off."""
    kind = type(value)
    if kind is ModuleType:
        return str(value.__name__)
    is_definition = issubclass(kind, type | FunctionType) or "cython_function" in kind.__name__
    return str(getattr(value if is_definition else kind, "__module__", ""))


def is_users_import(package: str) -> bool:
    """Whether importing the top-level `package` gives the user's code."""
    if package in sys.modules:
        return is_users_module(getattr(sys.modules[package], "__dict__", {}))
    spec = find_spec(package)
    file = spec.origin if spec is not None and spec.has_location else None
    # Past the cache, as an installed package cannot be judged until it is loaded.
    return spec is not None and is_users.__wrapped__(package, file)
