"""From the text of a command line to a model."""

from __future__ import annotations

import inspect
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import actorsim as sim
from actorsim.core import check_model
from actorsim_clock.kernel import suggestion
from actorsim_scripts.literals import literal

# Under its file's own name, a model could take the place of a library.
MODULE_NAME = "__model__"


def load_model(spec: str, system: str | None) -> Any:
    """The model that `file.py`, `file.py:function` or `file.slam` names."""
    file, _, function = spec.rpartition(":")
    if not file.lower().endswith(".py"):
        file, function = spec, "main"
    path = existing_file(file)
    if path.suffix.lower() == ".slam":
        model = sim.load_slam(path)
        return model if system is None else choose_system(model, system)
    if path.suffix.lower() != ".py":
        raise sim.ModelError(f"{file} is not a model: give file.py, file.py:function or file.slam")
    if system is not None:
        raise sim.ModelError("--system is for SLAM models. For Python, write file.py:function.")
    names = vars(load_module(path))
    if function not in names:
        known = [name for name, value in names.items() if inspect.iscoroutinefunction(value)]
        hint = f"Name another as {file}:function. {suggestion(function, known)}" if known else ""
        raise sim.ModelError(f"{file} has no `async def {function}()`. {hint}".strip())
    check_model(names[function])
    return names[function]


def choose_system(model: Any, text: str) -> Any:
    """`text` is a name, or a name with arguments: `crowd(100, 0.5)`."""
    name, _, arguments = text.replace("[", "(").partition("(")
    given = [literal(word) for word in arguments.rstrip(")] ").split(",") if word.strip()]
    return model.system(name.strip(), *given)


def existing_file(file: str) -> Path:
    path = Path(file)
    if not path.is_file():
        nearby = [str(other) for kind in ("*.py", "*.slam") for other in path.parent.glob(kind)]
        hint = suggestion(file, sorted(nearby)) if nearby else "Check the path."
        raise sim.ModelError(f"there is no file {file}. {hint}")
    return path


def load_module(path: Path) -> ModuleType:
    """Run a Python file. It can import the files beside it, as a script can."""
    sys.path.insert(0, str(path.absolute().parent))
    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
    module.__file__ = str(path.absolute())
    source = SourceFileLoader(MODULE_NAME, str(path))
    # Without one, Python 3.15 warns when it shows a traceback of the model.
    module.__spec__ = ModuleSpec(MODULE_NAME, source)
    exec(source.source_to_code(path.read_bytes(), str(path)), vars(module))
    return module
