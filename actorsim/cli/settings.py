"""The options that give a model its parameters: `--set` and `--sweep`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from actorsim.conversion import convert
from actorsim.core import ModelError
from actorsim_scripts.literals import split_values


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
