"""What counts as a model, and which parameters it takes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

from actorsim_clock.kernel import all_parameters, suggestion

T = TypeVar("T")
Model: TypeAlias = Callable[..., Coroutine[Any, Any, T]]


class ModelError(TypeError):
    """Raised when a model cannot be loaded, or cannot be run with the parameters given."""


def name_of(model: object) -> str:
    model = getattr(model, "func", model)
    return str(getattr(model, "__name__", type(model).__name__))


def check_model(model: Any) -> None:
    if inspect.iscoroutine(model):
        model.close()
        raise ModelError(
            f"pass the model itself, not a call of it: write run({model.__name__}, "
            f"params={{...}}), not run({model.__name__}(...))"
        )
    if not callable(model):
        raise ModelError(f"a model is an async function, `async def main(): ...`, not {model!r}")
    if not any(map(inspect.iscoroutinefunction, (model, type(model).__call__))):
        name = name_of(model)
        spelt = name if name.isidentifier() else "main"
        raise ModelError(
            f"the model {name} is not async: write `async def {spelt}(...)`. To set its "
            "parameters, pass params={...}."
        )


def parameters_of(model: Any) -> dict[str, inspect.Parameter]:
    """The model's parameters that can be set by name."""
    return by_name(all_parameters(model))


def by_name(parameters: Iterable[inspect.Parameter]) -> dict[str, inspect.Parameter]:
    return {
        parameter.name: parameter
        for parameter in parameters
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def check_parameters(model: Any, params: Mapping[str, Any]) -> None:
    # Speed trick: a signature is slow to read, and calling a bare async function runs none of it.
    if type(model) is FunctionType and not vars(model) and inspect.iscoroutinefunction(model):
        with suppress(TypeError):
            model(**params).close()
            return
    signature = all_parameters(model)
    known = by_name(signature)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature):
        for name in params:
            if name not in known:
                hint = suggestion(str(name), known)
                raise ModelError(f"the model {name_of(model)} has no parameter {name!r}. {hint}")
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in params:
            raise ModelError(
                f"the model {name_of(model)} needs a value for {name!r}: set it with "
                f"params={{{name!r}: ...}} or --set {name}=..., or give it a default"
            )
