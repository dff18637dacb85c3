"""From the text of a command line to a model, and to values for its parameters."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

import actorsim as sim
from actorsim.core import check_model, check_parameters, parameters_of
from actorsim_clock.kernel import suggestion

# Not the file's own name, under which it could take the place of a library.
MODULE_NAME = "__model__"


def load_model(spec: str, system: str | None) -> Any:
    """The model that `file.py`, `file.py:function` or `file.slam` names."""
    file, _, function = spec.rpartition(":")
    if not file.lower().endswith(".py"):
        file, function = spec, "main"
    path = existing(file)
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


def existing(file: str) -> Path:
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
    exec(source.source_to_code(path.read_bytes(), str(path)), vars(module))
    return module


def split_setting(setting: str, option: str) -> tuple[str, str]:
    name, equals, text = setting.partition("=")
    if not equals:
        raise sim.ModelError(f"{option} takes name=value, not {setting!r}")
    return name.strip(), text.strip()


def read_settings(model: Any, settings: Iterable[str]) -> dict[str, Any]:
    """The parameters that each `--set name=value` gives."""
    pairs = [split_setting(setting, "--set") for setting in settings]
    return {name: convert(model, name, text) for name, text in pairs}


def convert(model: Any, name: str, text: str) -> Any:
    """`text` as a value for the parameter `name`, by its annotation or else its default."""
    parameters = parameters_of(model)
    if name not in parameters:
        check_parameters(model, dict.fromkeys([name, *parameters]))
        return literal(text)
    kind = parameters[name].annotation
    if isinstance(kind, str):
        try:
            kind = eval(kind, getattr(inspect.unwrap(model), "__globals__", {}))
        except NameError:  # It is imported only for type checkers.
            kind = Any
    if kind in (inspect.Parameter.empty, Any, object):
        default = parameters[name].default
        # A default of 1 is no promise that 1.5 is wrong.
        kind = {int: int | float, float: float, bool: bool, str: str}.get(type(default))
        if kind is None:
            return literal(text)
    value = literal(text)
    for candidate in (None, text) if value is None else (text, value):
        try:
            return msgspec.convert(candidate, kind, strict=False, dec_hook=as_path)
        except (msgspec.ValidationError, TypeError):
            continue
    wanted = inspect.formatannotation(kind)
    if hasattr(kind, "__members__"):
        wanted = f"one of {', '.join(str(member.value) for member in kind)}"
    raise sim.ModelError(f"the parameter {name!r} takes {wanted}, not {text!r}")


def as_path(kind: type, value: Any) -> Path:
    if kind is not Path:
        raise TypeError(kind)
    return Path(value)


def literal(text: str) -> Any:
    """What `text` means as a Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError):
        return {"true": True, "false": False, "none": None}.get(text.strip().lower(), text)
