"""How classes are pickled by value.

Each is made empty and then given exactly the attributes of the original, so that its methods can
refer to it. The user's metaclasses and `__init_subclass__` do not run again: what they did to the
original, and to any registry, is copied.
"""

from __future__ import annotations

import abc
import sys
from enum import Enum
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

import msgspec

# What reading an annotation raises if it names something undefined, or lazily imported in vain.
UNKNOWN_NAME = (NameError, ImportError)
STRUCT_OPTIONS = (
    "frozen", "eq", "order", "gc", "weakref", "dict", "cache_hash", "array_like", "omit_defaults",
    "repr_omit_defaults", "forbid_unknown_fields", "tag", "tag_field",
)  # fmt: skip
# What Python, `abc` and msgspec make for each class begins with one of these.
GENERATED = ("__struct_", "__msgspec_", "__annotate", "__annotations_", "_abc_impl")
NEEDED_AT_CREATION = ("__module__", "__slots__", "__orig_bases__")

Hooks = list[tuple[type, Any]]


class Call:
    """Unpickles as what a call returns, once however often it is referred to."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.reduced = (function, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


def reduce_class(
    cls: type,
    maker: type,
    made: list[type],
    subclasses: list[type],
    registered: list[type],
    hooks: Hooks,
) -> tuple[Any, ...]:
    """How to pickle `cls`, with its `subclasses` and those `registered` with it as an ABC.

    `maker` is the metaclass whose code may run. `made` and `hooks` are empty lists, which the
    unpickling fills with the new class and with each `__init_subclass__` that it holds back.
    """
    body = {name: vars(cls)[name] for name in NEEDED_AT_CREATION if name in vars(cls)}
    body["__qualname__"] = cls.__qualname__
    options: dict[str, Any] = {}
    if issubclass(cls, msgspec.Struct):
        del body["__slots__"]
        options = declare_struct(cls, body)
    arguments = (made, maker, type(cls), cls.__name__, cls.__bases__, body, options)
    attributes = written_attributes(cls)
    # A method may refer to a set or dict of instances, which is built before the class is filled.
    early = [Call(type.__setattr__, cls, *item) for item in needed_to_hash(attributes).items()]
    # `fill_class` ignores the first item, which is there to be unpickled before the rest.
    state = ((early, subclasses), attributes, registered, hooks)
    return make_class, arguments, state, None, None, fill_class


def needed_to_hash(attributes: dict[str, Any]) -> dict[str, Any]:
    """A class's `__hash__` and `__eq__`, and its attributes that these name."""
    names = ["__hash__", "__eq__"]
    for method in map(attributes.get, names.copy()):
        names += method.__code__.co_names if isinstance(method, FunctionType) else ()
    return {name: attributes[name] for name in names if name in attributes}


def make_class(
    made: list[type], maker: Any, metaclass: type, name: str, bases: Any, body: Any, options: Any
) -> type:
    # Pickle asks twice for a class that its own base refers to, as one with a registry does.
    if not made:
        namespace = maker.__prepare__(name, bases)
        for key, value in body.items():
            namespace[key] = value
        made.append(maker.__new__(metaclass, name, bases, namespace, **options))
        maker.__init__(made[0], name, bases, namespace, **options)
    return made[0]


def written_attributes(cls: type) -> dict[str, Any]:
    """The attributes of a class, less those that creating it generates."""
    written = {
        name: value
        for name, value in vars(cls).items()
        if not name.startswith(GENERATED)
        and not isinstance(value, MemberDescriptorType | GetSetDescriptorType)
    }
    annotations = annotations_of(cls)
    return written | {"__annotations__": annotations} if annotations else written


def annotations_of(owner: Any) -> Any:
    """From Python 3.14, reading annotations evaluates them, and fails on an undefined name."""
    if sys.version_info >= (3, 14):
        import annotationlib

        try:
            return annotationlib.get_annotations(owner)
        except UNKNOWN_NAME:
            return annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)
    return vars(owner).get("__annotations__")


def fill_class(cls: Any, state: tuple[object, dict[str, Any], list[type], Hooks]) -> None:
    _, attributes, registered, hooks = state
    for name in written_attributes(cls).keys() - attributes.keys():
        type.__delattr__(cls, name)
    for name, value in attributes.items():
        if name == "__init_subclass__":
            hooks.append((cls, value))
        else:
            type.__setattr__(cls, name, value)
    for subclass in registered:
        abc.ABCMeta.register(cls, subclass)


def install_hooks(hooks: Hooks) -> None:
    """Restore each `__init_subclass__` once all classes exist, for those made in the run."""
    for cls, hook in hooks:
        type.__setattr__(cls, "__init_subclass__", hook)


def reduce_member(member: Enum) -> tuple[Any, ...]:
    """Pickle would look an enum's member up in its class, which may still be empty."""
    arguments: tuple[Any, ...] = getattr(member, "__getnewargs__", tuple)()
    kinds = type(member).__mro__
    maker = next(kind for kind in kinds if not issubclass(kind, Enum) and is_built_in(kind))
    return maker.__new__, (type(member), *arguments), vars(member)


def is_built_in(kind: type) -> bool:
    return isinstance(vars(kind).get("__new__"), type(len))


def declare_struct(cls: Any, body: dict[str, Any]) -> dict[str, Any]:
    """A Struct's fields are fixed as it is made: put them in `body`, and give its options."""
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
    body["__annotations__"] = dict.fromkeys(own, Any)
    for name, (default, encoded, _) in own.items():
        is_factory = type(default).__module__.startswith("msgspec") and hasattr(default, "factory")
        given = {"default_factory": default.factory} if is_factory else {"default": default}
        body[name] = Call(make_field, {"name": encoded, **given})
    if "__post_init__" in vars(cls):
        body["__post_init__"] = call_post_init
    options = {name: getattr(cls.__struct_config__, name) for name in STRUCT_OPTIONS}
    return options | {"kw_only": any(is_keyword for _, _, is_keyword in own.values())}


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


def make_field(options: dict[str, Any]) -> Any:
    return msgspec.field(**options)


def call_post_init(struct: Any) -> None:
    """msgspec keeps the `__post_init__` that a class was made with, and ours comes later."""
    if type(struct).__post_init__ is not call_post_init:
        struct.__post_init__()
