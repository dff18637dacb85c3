"""The options that give a model its parameters: `--set` and `--sweep`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from actorsim.core import ModelError, check_parameters, parameters_of
from actorsim_scripts.conversion import setting_converter, setting_type
from actorsim_scripts.literals import literal, split_values
from actorsim_scripts.parameters import namespace_of


def split_setting(setting: str, option: str) -> tuple[str, str]:
    name, equals, text = setting.partition("=")
    if not equals:
        raise ModelError(f"{option} takes name=value, not {setting!r}")
    return name.strip(), text.strip()


def read_settings(model: Any, settings: Iterable[str]) -> dict[str, Any]:
    """The parameters that each `--set name=value` gives."""
    pairs = [split_setting(setting, "--set") for setting in settings]
    return {name: convert(model, name, text) for name, text in pairs}


def read_sweeps(
    model: Any, sweeps: Iterable[str]
) -> tuple[dict[str, list[str]], dict[str, list[Any]]]:
    """The values of each `--sweep name=a,b,c`: as they were typed, and converted."""
    texts: dict[str, list[str]] = {}
    for sweep in sweeps:
        name, listed = split_setting(sweep, "--sweep")
        if name in texts:
            raise ValueError(f"{name!r} is swept twice: list all its values in one --sweep")
        texts[name] = split_values(listed)
        if "" in texts[name]:
            raise ValueError(f"--sweep {sweep} has an empty value: write {name}=a,b,c")
    return texts, {name: [convert(model, name, text) for text in texts[name]] for name in texts}


def type_of(model: Any, name: str) -> Any:
    """The type of a parameter, by its annotation or else its default. `Any` if neither tells."""
    if (parameter := parameters_of(model).get(name)) is None:
        return Any
    annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
    return setting_type(annotation, parameter.default, namespace_of(model))


def convert(model: Any, name: str, text: str) -> Any:
    """`text` as a value for the parameter `name`, by its annotation or else its default."""
    parameters = parameters_of(model)
    if name not in parameters:
        # This refuses the name, unless the model takes any keyword.
        check_parameters(model, dict.fromkeys([name, *parameters]))
        return literal(text)
    try:
        return setting_converter(type_of(model, name)).convert(text, f"the parameter {name!r}")
    except ValueError as error:
        raise ModelError(str(error)) from None
