"""Which modules are the user's own, and so cannot be expected on a worker."""

from __future__ import annotations

import inspect
import os
import site
import sys
import sysconfig
from functools import cache
from importlib.machinery import PathFinder
from types import ModuleType

LIBRARIES = {"actorsim", "actorsim_clock", "actorsim_scripts"}


def is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def is_third_party(module: str) -> bool:
    return not (is_library(module) or module.partition(".")[0] in sys.stdlib_module_names)


class UserModules:
    """The script or notebook, the model's module, and what is imported from beside either."""

    def __init__(self, model: object) -> None:
        definition = getattr(model, "func", model)
        home = None if is_library(definition.__module__) else inspect.getmodule(definition)
        folders = {folder_of(sys.modules["__main__"]) or os.getcwd(), home and folder_of(home)}
        installed = [*site.getsitepackages(), site.getusersitepackages()]
        installed.append(sysconfig.get_path("stdlib"))
        self.folders = {folder for folder in folders if folder} - set(
            map(os.path.abspath, installed)
        )

    def __contains__(self, module: ModuleType) -> bool:
        name = vars(module).get("__name__", "")
        if sys.modules.get(name) is not module or is_library(name):
            return False
        return name == "__main__" or folder_of(module) in self.folders

    def would_import(self, name: str) -> bool:
        """Whether `import name` would find one of the user's modules."""
        package = name.partition(".")[0]
        if package in sys.modules:
            return sys.modules[package] in self
        spec = PathFinder.find_spec(package, sorted(self.folders))
        return spec is not None and spec.origin is not None


def folder_of(module: ModuleType) -> str | None:
    """The entry of `sys.path` that a Python module was found through."""
    # Through vars(), as some modules import more of themselves when asked for an attribute.
    names = vars(module)
    file = names.get("__file__")
    if file is None:
        file = next(iter(names.get("__path__", ())), None)
    elif not str(file).lower().endswith(".py"):
        return None
    if file is None:
        return None
    return root_of(file, names["__name__"])


# Speed trick: every experiment asks this of every module that is loaded.
@cache
def root_of(file: str, module: str) -> str:
    depth = 1 + module.count(".") + (os.path.basename(file) == "__init__.py")
    return os.path.abspath(os.path.join(file, *[os.pardir] * depth))
