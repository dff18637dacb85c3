"""Set: the instruction that changes a declared attribute, and nothing else."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any

from actorsim.core.actor import Actor
from actorsim.core.actors.declaring import CLASS_VARIABLE, annotations_of
from actorsim.core.actors.fields import Field
from actorsim_clock.kernel import suggestion
from actorsim_scripts import InstructionError
from actorsim_scripts.conversion import Converter, resolved, type_like, word_converter


@lru_cache(maxsize=256)
def settable_attributes(kind: type) -> dict[str, type]:
    """The attributes that a script may set, each with the class that last annotated it."""
    owners: dict[str, type] = {}
    for base in reversed(kind.__mro__):
        if base not in Actor.__mro__:
            owners |= {name: base for name, value in vars(base).items() if isinstance(value, Field)}
    for base in reversed(kind.__mro__):
        for name, annotation in annotations_of(base).items():
            is_plain = not issubclass(kind, Actor) and not CLASS_VARIABLE.match(str(annotation))
            if name in owners or is_plain:
                owners[name] = base
    return {name: owner for name, owner in owners.items() if not name.startswith("_")}


@lru_cache(maxsize=1024)
def annotated_converter(owner: type, name: str) -> Converter | None:
    """The converter for the attribute's annotation in the class `owner`, if it has one."""
    annotations = annotations_of(owner)
    if name not in annotations:
        return None
    namespace = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    return word_converter(resolved(annotations[name], namespace))


def set_attribute(actor: Any, attribute: str, value: str) -> None:
    """Set a declared attribute, converting the value by its annotation.

    Fails with NoAttribute or BadValue.
    """
    kind: type = type(actor)
    owners = settable_attributes(kind)
    if attribute not in owners:
        raise InstructionError(
            "NoAttribute",
            f"{type(actor).__name__} has no attribute {attribute!r} that a script can set. "
            + suggestion(attribute, owners),
        )
    try:
        converter = annotated_converter(owners[attribute], attribute)
        if converter is None:
            converter = word_converter(type_like(getattr(actor, attribute)))
        converted = converter.convert(value, attribute)
    except (TypeError, ValueError) as error:
        raise InstructionError("BadValue", str(error)) from None
    setattr(actor, attribute, converted)
