"""Refusing a default that could change, as all actors and all runs would share it."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from copy import deepcopy
from functools import partial
from inspect import ismodule, isroutine
from typing import Any

from actorsim_clock import kernel

# Maps, scripts, patterns and distributions are made to be shared.
SHAREABLE_PACKAGES = ("actorsim", "actorsim_clock", "actorsim_scripts", "scipy")


def check_default(owner: str, name: str, default: Any) -> None:
    if not can_change(default):
        return
    kind = type(default)
    if kind in (list, dict, set) and not default:
        advice = f"sim.attribute(factory={kind.__name__})."
    else:
        advice = (
            "sim.attribute(factory=lambda: ...), with the default in place of the dots. If it "
            "never changes, sim.attribute(default=..., shared=True) keeps the one."
        )
    raise TypeError(
        f"every {owner} would share one {kind.__name__} as its {name!r}. Write {name} = {advice}"
    )


def can_change(value: Any) -> bool:
    kind: Any = type(value)
    if kind in kernel.ATOMS or id(value) in kernel.ALWAYS_SHARED:
        return False
    if isinstance(value, type | partial) or isroutine(value) or ismodule(value):
        return False
    if (parts := frozen_parts(value)) is not None:
        return any(map(can_change, parts))
    if kind.__hash__ is None or dataclasses.is_dataclass(value):
        return True
    # A class with a hash of its own promises to be a value, as a date or a path is.
    if kind.__hash__ is not object.__hash__ or kind is object:
        return False
    if kind.__module__.partition(".")[0] in SHAREABLE_PACKAGES:
        return False
    with suppress(Exception):
        # A sentinel or a logger is its own copy.
        return deepcopy(value) is not value
    return True


def frozen_parts(value: Any) -> list[Any] | None:
    """What a tuple or a frozen record holds; None for any other value."""
    if isinstance(value, tuple | frozenset):
        return list(value)
    if getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False):
        return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    if getattr(getattr(type(value), "__struct_config__", None), "frozen", False):
        return [getattr(value, name) for name in value.__struct_fields__]
    return None
