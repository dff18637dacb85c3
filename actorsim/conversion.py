"""Converting a setting or a table's cell to the type of the model's parameter."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from numbers import Real
from typing import Any, TypeGuard

from actorsim.core import ModelError, check_parameters, parameters_of
from actorsim_scripts.conversion import UNTYPED, members_of, setting_converter, setting_type
from actorsim_scripts.literals import literal
from actorsim_scripts.parameters import namespace_of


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


def cell_converter(model: Any, name: str) -> Callable[[Any], Any]:
    """Converts a text or a number as `convert` does, unless it has the parameter's type already."""
    kind = type_of(model, name)
    members, converter = list(members_of(kind)), setting_converter(kind)

    def converted(cell: Any) -> Any:
        if kind in UNTYPED or isinstance(cell, Enum) or not isinstance(cell, str | Real):
            return cell
        for member in members:
            # A Literal or a generic is no class to check against.
            with suppress(TypeError):
                if isinstance(cell, member):
                    return cell
        text = str(int(cell) if is_whole(cell) else cell).strip()
        return converter.convert(text, f"the column {name!r}")

    return converted


def is_whole(cell: object) -> TypeGuard[float]:
    return isinstance(cell, float) and cell.is_integer()
