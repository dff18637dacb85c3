"""From the body of an actor's class to its fields."""

from __future__ import annotations

import dataclasses
import inspect
import re
import sys
from abc import ABCMeta
from functools import cached_property
from typing import Any

from actorsim.core.actors.defaults import check_default
from actorsim.core.actors.fields import REQUIRED, BoundingField, Field, OwnBoundsField, named_field
from actorsim_clock.kernel import suggestion

CLASS_VARIABLE = re.compile(r"\W*(\w+\.)*ClassVar\b")
SETTINGS = ("accepts", "mailbox_capacity")


class ActorType(ABCMeta):
    """Guards the descriptors of an actor class. It extends ABCMeta so that ABCs can be mixed in."""

    # Actors have no virtual subclasses, and ABCMeta's own checks are slow.
    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__

    def __setattr__(cls, name: str, value: Any) -> None:
        if isinstance(getattr(cls, name, None), Field) and not hasattr(value, "__get__"):
            raise AttributeError(
                f"{name!r} is an attribute of each {cls.__name__}, and cannot be set on the class. "
                f"Pass {name}= to each, or give a subclass another default."
            )
        super().__setattr__(name, value)


def annotations_of(cls: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(cls)


def collect_fields(cls: Any, base: Any) -> dict[str, Field]:
    """The fields of `cls`, a subclass of `base`. Its own are put on it as descriptors."""
    inherited: dict[str, Field] = {}
    for parent in reversed(cls.__mro__[1:]):
        inherited.update(vars(parent).get("_fields", {}))
        if not issubclass(parent, base) and any(
            isinstance(v, Field) for v in vars(parent).values()
        ):
            raise TypeError(f"{parent.__name__} declares attributes, so it must extend sim.Actor")
    annotated = [
        name
        for name, annotation in annotations_of(cls).items()
        if not CLASS_VARIABLE.match(str(annotation)) and name not in SETTINGS
    ]
    body = dict(vars(cls))
    for name in dict.fromkeys([*annotated, *body]):
        value = body.get(name, REQUIRED)
        if isinstance(value, cached_property):
            raise TypeError(
                f"{cls.__name__}.{name} is a cached_property, and a rehearsal could fill its "
                "cache for the real actor. Use a property, or an attribute."
            )
        is_code = not isinstance(value, Field) and hasattr(value, "__get__")
        if inspect.isfunction(value) and name in inherited:
            is_code = not callable(inherited[name].default_value)
        if isinstance(value, Field) or name in annotated or (name in inherited and not is_code):
            if hasattr(base, name):
                raise TypeError(
                    f"{cls.__name__}.{name} clashes with Actor.{name}: choose another name."
                    + (" Every actor has it: pass it by keyword." if name in base._fields else "")
                )
            inherited[name] = field_for(cls, name, value, inherited.get(name))
            setattr(cls, name, inherited[name])
    keep_measured(cls)
    current = {name: inspect.getattr_static(cls, name) for name in inherited}
    fields = {name: field for name, field in current.items() if isinstance(field, Field)}
    connect_bounds(cls, fields)
    return fields


def connect_bounds(cls: type, fields: dict[str, Field]) -> None:
    """Make each attribute that a bound reads move that bound when it is assigned."""
    for field in list(fields.values()):
        for name in field.reads if isinstance(field, OwnBoundsField) else ():
            if type(fields.get(name)) not in (Field, BoundingField):
                raise TypeError(
                    f"a bound of {cls.__name__}.{field.name} reads it.{name}, which is no plain "
                    f"attribute. Declare `{name}: float` in the class, without linear()."
                )
            fields[name] = named_field(BoundingField, fields[name].options(), name)
            setattr(cls, name, fields[name])


def keep_measured(cls: type) -> None:
    """A base's metrics cover all its actors, so no subclass can stop measuring an attribute."""
    for parent in cls.__mro__[1:]:
        for name, theirs in vars(parent).get("_fields", {}).items():
            if not theirs.measured:
                continue
            field = inspect.getattr_static(cls, name)
            if not isinstance(field, Field):
                raise TypeError(
                    f"{parent.__name__} measures {name!r}, and would miss every {cls.__name__}, "
                    "where it is not an attribute. Keep it an attribute, and assign to it."
                )
            if not field.measured:
                field = field.renamed(name)
                field.measured = True
                setattr(cls, name, field)


def field_for(cls: type, name: str, value: Any, inherited: Field | None) -> Field:
    if isinstance(value, dataclasses.Field):
        raise TypeError(f"declare {cls.__name__}.{name} with sim.attribute(), not with field()")
    if isinstance(value, Field):
        field = value.renamed(name)
    else:
        field = (inherited or Field(REQUIRED, None, False, False)).renamed(name)
        if value is not REQUIRED:
            field.default_value, field.factory = value, None
    if not field.shared and field.default_value is not REQUIRED:
        check_default(cls.__name__, name, field.default_value)
    return field


def no_such_attribute(cls: type, known: Any, name: str) -> str:
    return f"{cls.__name__} has no attribute {name!r}. {suggestion(name, known)}"
