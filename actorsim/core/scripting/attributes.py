"""Set: the instruction that changes a declared attribute, and nothing else."""

from __future__ import annotations

import sys
from typing import Any

from actorsim.core.actor import Actor
from actorsim.core.actors.declaring import CLASS_VARIABLE, annotations_of
from actorsim.core.actors.fields import Field
from actorsim_clock.kernel import suggestion
from actorsim_scripts import InstructionError
from actorsim_scripts.conversion import resolved, type_like, word_converter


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


def type_of(actor: Any, name: str, owner: type) -> Any:
    """The attribute's annotation in the class `owner`, or else the type of its value."""
    annotations = annotations_of(owner)
    if name not in annotations:
        return type_like(getattr(actor, name))
    namespace = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    return resolved(annotations[name], namespace)


def set_attribute(actor: Any, attribute: str, value: str) -> None:
    """Set a declared attribute, converting the value by its annotation.

    Fails with NoAttribute or BadValue.
    """
    owners = settable_attributes(type(actor))
    if attribute not in owners:
        raise InstructionError(
            "NoAttribute",
            f"{type(actor).__name__} has no attribute {attribute!r} that a script can set. "
            + suggestion(attribute, owners),
        )
    try:
        kind = type_of(actor, attribute, owners[attribute])
        converted = word_converter(kind).convert(value, attribute)
    except (TypeError, ValueError) as error:
        raise InstructionError("BadValue", str(error)) from None
    setattr(actor, attribute, converted)
