"""How classes are pickled by value, where cloudpickle's way would lose something.

Each is made bare and then filled, so that its methods can refer to it.
"""

from __future__ import annotations

import sys
from enum import EnumType
from types import GetSetDescriptorType, MemberDescriptorType, new_class
from typing import Any

import msgspec

STRUCT_OPTIONS = (
    "frozen", "eq", "order", "gc", "weakref", "dict", "cache_hash", "array_like", "omit_defaults",
    "repr_omit_defaults", "forbid_unknown_fields", "tag", "tag_field",
)  # fmt: skip
# What a metaclass makes for itself begins with one of these.
GENERATED = (
    "__struct_", "__msgspec_", "__slots__", "__match_args__", "__annotate", "__annotations_cache",
    "__new", "_abc_impl",
)  # fmt: skip


def reduce_class(
    cls: type, usual: tuple[Any, ...], made: list[type], with_subclasses: bool
) -> tuple[Any, ...]:
    """`usual` is cloudpickle's reduction of `cls`, and `made` an empty list kept for it."""
    if issubclass(cls, msgspec.Struct):
        make, arguments, fill, state = reduce_struct(cls)
    elif isinstance(cls, EnumType):
        make, arguments, fill, state = reduce_enum(cls)
    else:
        make, (*start, _token, extra), state, _, _, fill = usual
        # Given the token, cloudpickle would overwrite an earlier copy, or the original.
        arguments = (*start, None, extra)
    # Not those that were defined again, as in a notebook, nor the copies of earlier experiments.
    known: list[type] = type.__subclasses__(cls) if with_subclasses else []
    subclasses = list(filter(is_current, known))
    return make_once, (made, make, arguments), (subclasses, fill, state), None, None, finish


def is_current(cls: type) -> bool:
    return getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls


def make_once(made: list[type], make: Any, arguments: tuple[Any, ...]) -> type:
    """Pickle asks twice for a class that its own base refers to, as one with a registry does."""
    if not made:
        made.append(make(*arguments))
    return made[0]


def finish(cls: type, parts: tuple[list[type], Any, Any]) -> None:
    """Its subclasses, which come first only to be made in their order, now exist."""
    _, fill, state = parts
    fill(cls, state)


def make_class(name: str, bases: Any, options: dict[str, Any], body: dict[str, Any]) -> type:
    def write_body(namespace: dict[str, Any]) -> None:
        for key, value in body.items():
            namespace[key] = value

    return new_class(name, bases, options, write_body)


def bare(cls: type, options: dict[str, Any], body: dict[str, Any]) -> tuple[Any, ...]:
    body = {"__module__": cls.__module__, "__qualname__": cls.__qualname__, **body}
    bases = vars(cls).get("__orig_bases__", cls.__bases__)
    return make_class, (cls.__name__, bases, {"metaclass": type(cls), **options}, body)


def written_attributes(cls: type) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(cls).items()
        if not name.startswith(GENERATED)
        and not isinstance(value, MemberDescriptorType | GetSetDescriptorType)
    }


def fill_class(cls: type, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(cls, name, value)


def reduce_struct(cls: Any) -> tuple[Any, ...]:
    """A Struct's fields are fixed as it is made, so cloudpickle's copy would have none."""
    inherited: dict[str, Any] = {}
    for base in reversed(cls.__bases__):
        inherited |= struct_fields(base)
    own = {
        name: field
        for name, field in struct_fields(cls).items()
        if name not in inherited
        or field[0] is not inherited[name][0]
        or field[1:] != inherited[name][1:]
    }
    body: dict[str, Any] = {"__annotations__": dict.fromkeys(own, Any)}
    for name, (default, encoded, _) in own.items():
        is_factory = type(default).__module__.startswith("msgspec") and hasattr(default, "factory")
        given = {"default_factory": default.factory} if is_factory else {"default": default}
        body[name] = StructField(name=encoded, **given)
    if "__post_init__" in vars(cls):
        body["__post_init__"] = call_post_init
    options = {name: getattr(cls.__struct_config__, name) for name in STRUCT_OPTIONS}
    options["kw_only"] = any(is_keyword for _, _, is_keyword in own.values())
    return (*bare(cls, options, body), fill_class, written_attributes(cls))


def struct_fields(cls: Any) -> dict[str, tuple[Any, str, bool]]:
    """Each field's default, its name when encoded, and whether it is keyword-only."""
    if not issubclass(cls, msgspec.Struct):
        return {}
    # Not by msgspec.structs.fields, which fails on an annotation that only type checkers can read.
    names, defaults = cls.__struct_fields__, cls.__struct_defaults__
    padded = [msgspec.NODEFAULT] * (len(names) - len(defaults)) + list(defaults)
    return {
        name: (default, encoded, name not in cls.__match_args__)
        for name, default, encoded in zip(names, padded, cls.__struct_encode_fields__, strict=True)
    }


class StructField:
    """Unpickles as a `msgspec.field`."""

    def __init__(self, **options: Any) -> None:
        self.options = options

    def __reduce__(self) -> tuple[Any, ...]:
        return make_field, (self.options,)


def make_field(options: dict[str, Any]) -> Any:
    return msgspec.field(**options)


def call_post_init(struct: Any) -> None:
    """msgspec keeps the `__post_init__` that a class was made with, and ours comes later."""
    if type(struct).__post_init__ is not call_post_init:
        struct.__post_init__()


def reduce_enum(cls: Any) -> tuple[Any, ...]:
    """cloudpickle's copy would lack aliases, and the attributes that `__init__` gave members."""
    members = cls.__members__
    attributes = {
        name: value
        for name, value in written_attributes(cls).items()
        if name not in members and (name == "_missing_" or not is_sunder(name))
    }
    extras = {
        name: {key: value for key, value in vars(member).items() if not is_sunder(key)}
        for name, member in members.items()
    }
    options = {"boundary": getattr(cls, "_boundary_", None)}
    values = {name: member._value_ for name, member in members.items()}
    return (*bare(cls, options, values), fill_enum, (attributes, extras))


def is_sunder(name: str) -> bool:
    """Such names as `_value_` are the enum module's own."""
    return name[0] == name[-1] == "_" and not name.startswith("__")


def fill_enum(cls: Any, state: tuple[dict[str, Any], dict[str, dict[str, Any]]]) -> None:
    attributes, extras = state
    fill_class(cls, attributes)
    for name, extra in extras.items():
        vars(cls[name]).update(extra)
