"""The attributes that Python keeps on an ordinary object, in its `__dict__` and its slots."""

from __future__ import annotations

import copyreg
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any, TypeVar

from actorsim_clock.errors import OWN_PACKAGES
from actorsim_clock.isolation.authorship import is_users_class, package_of

T = TypeVar("T")

HOOKS = ("__getattribute__", "__setattr__", "__delattr__")
PICKLING = {"__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__getnewargs__"}
# What `isinstance`, hashing and copying read. They must not count as a touch.
NEVER_PRIVATE = frozenset({"__class__", "__deepcopy__", "_state"})
# In the `__dict__` of a frozen copy: what its class's descriptors gave when it was made.
FROZEN_READINGS = "<frozen>"


def for_each_class(function: Callable[[type], T]) -> Callable[[type], T]:
    return lru_cache(maxsize=1024)(function)


def users_members(kind: type) -> dict[str, Any]:
    """What the bodies of `kind` and its bases define, leaving out the classes that are ours."""
    bases = [base for base in reversed(kind.__mro__[:-1]) if package_of(base) not in OWN_PACKAGES]
    return {name: member for base in bases for name, member in vars(base).items()}


@for_each_class
def slots_of(kind: type) -> dict[str, Any]:
    members = users_members(kind)
    return {name: slot for name, slot in members.items() if type(slot) is MemberDescriptorType}


@for_each_class
def descriptors_of(kind: type) -> dict[str, Any]:
    """The user's own descriptors, which may keep values on themselves and not on the instance."""
    return {
        name: member
        for name, member in users_members(kind).items()
        if (hasattr(type(member), "__get__") or hasattr(type(member), "__set__"))
        and not callable(member)
        and package_of(type(member)) not in OWN_PACKAGES | sys.stdlib_module_names
    }


def can_store_attributes(kind: type) -> bool:
    """Whether the user has given `kind` a way round a `__setattr__` that refuses new names."""
    members = users_members(kind)
    has_setter = any(isinstance(one, property) and one.fset for one in members.values())
    return bool(has_setter or "__setattr__" in members or slots_of(kind) or descriptors_of(kind))


def pickling_authors(kind: type) -> list[type]:
    return [base for base in kind.__mro__[:-1] if not PICKLING.isdisjoint(vars(base))]


@for_each_class
def is_plain(kind: type) -> bool:
    """Whether its attributes are all there is to an instance, so far as any library says."""
    if kind in copyreg.dispatch_table or not all(map(is_users_class, pickling_authors(kind))):
        return False
    for base in kind.__mro__[:-1]:
        is_native = type(vars(base).get("__new__")) is BuiltinFunctionType or is_static(base)
        if is_native or package_of(base) in OWN_PACKAGES:
            return False
    return True


def is_static(kind: type) -> bool:
    """Whether `kind` has the flag Py_TPFLAGS_IMMUTABLETYPE, which no class statement gives."""
    return bool(kind.__flags__ & 1 << 8)


@for_each_class
def is_frozen(kind: type) -> bool:
    """Whether it is a frozen dataclass, a frozen struct such as a message, or a named tuple."""
    options = getattr(kind, "__dataclass_params__", None) or getattr(
        kind, "__struct_config__", None
    )
    return getattr(options, "frozen", False) or (
        issubclass(kind, tuple) and not kind.__dictoffset__
    )


@for_each_class
def has_only_dict(kind: type) -> bool:
    return not (slots_of(kind) or descriptors_of(kind))


def is_bare(thing: object) -> bool:
    """Speed trick: an actor seldom has any, as its declared attributes are in its state."""
    kind = type(thing)
    has_any = kind.__dictoffset__ and object.__getattribute__(thing, "__dict__")
    return not has_any and has_only_dict(kind)


def dict_of(thing: object) -> dict[str, Any]:
    return object.__getattribute__(thing, "__dict__") if type(thing).__dictoffset__ else {}


def get_attributes(thing: object) -> dict[str, Any]:
    attributes = dict(dict_of(thing))
    for name, slot in slots_of(type(thing)).items():
        with suppress(AttributeError):  # It is empty.
            attributes[name] = slot.__get__(thing)
    return attributes


def add_attributes(thing: object, attributes: Mapping[str, Any]) -> None:
    in_dict, slots = dict_of(thing), slots_of(type(thing))
    in_dict.update(attributes)
    for name, slot in slots.items():
        if name in attributes:
            slot.__set__(thing, in_dict.pop(name))


def set_attributes(thing: object, attributes: Mapping[str, Any]) -> None:
    """Give `thing` these attributes and no others, running none of the user's code."""
    dict_of(thing).clear()
    for slot in slots_of(type(thing)).values():
        with suppress(AttributeError):
            slot.__delete__(thing)
    add_attributes(thing, attributes)


def call_before_access(kind: type, touch: Callable[[Any], None]) -> None:
    """Have `touch(instance)` called before any attribute of a `kind` is read, set or deleted."""
    # A frozen dataclass takes no changes, and refuses to be given these hooks.
    for name in HOOKS[:1] if is_frozen(kind) else HOOKS:
        method = getattr(kind, name)
        if not hasattr(method, "calls_touch"):
            setattr(kind, name, preceded_by(touch, method, name == "__getattribute__"))


def preceded_by(touch: Callable[[Any], None], method: Any, is_read: bool) -> Any:
    def read(self: object, name: str) -> Any:
        if name in NEVER_PRIVATE:
            return method(self, name)
        touch(self)
        readings = dict_of(self).get(FROZEN_READINGS, ())
        return readings[name] if name in readings else method(self, name)

    def change(self: object, *name_and_value: Any) -> Any:
        touch(self)
        return method(self, *name_and_value)

    hook: Any = read if is_read else change
    hook.calls_touch = True
    return hook
