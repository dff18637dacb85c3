"""How to copy each type that neither its attributes nor its pickling would copy rightly."""

from __future__ import annotations

import gc
import weakref
from ast import literal_eval
from asyncio import Future
from collections.abc import Callable
from contextvars import ContextVar
from itertools import count
from operator import is_
from struct import Struct
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import TYPE_CHECKING, Any, TypeAlias, get_origin

from actorsim_clock.isolation.authorship import package_of
from actorsim_clock.isolation.caches import CACHE, copy_cache
from actorsim_clock.isolation.ordered_sets import PLAIN_SETS, in_order
from actorsim_clock.isolation.primitives import copy_future

if TYPE_CHECKING:
    from actorsim_clock.isolation.copying import Memo

Copier: TypeAlias = "Callable[[Any, Memo], Any]"


def keep(value: Any, memo: Memo) -> Any:
    return value


def keep_and_follow(value: Any, memo: Memo) -> Any:
    """Code is not copied. What it names is: see names.py."""
    memo.met.append(value)
    return value


def keep_alias(alias: Any, memo: Memo) -> Any:
    """Such as `Box[int]`, which may be called."""
    memo.copy_of(get_origin(alias))
    return alias


def copy_list(value: list[Any], memo: Memo) -> Any:
    copy: list[Any] = memo.setdefault(id(value), [])
    copy += memo.copies_of(value)
    return copy


def copy_mapping(value: Any, memo: Memo) -> Any:
    copy = memo[id(value)] = type(value)()
    copy.update(zip(memo.copies_of(list(value)), memo.copies_of(list(value.values())), strict=True))
    return copy


def copy_tuple(value: tuple[Any, ...], memo: Memo) -> Any:
    items = memo.copies_of(value)
    return value if all(map(is_, items, value)) else tuple(items)


def copy_set(value: Any, memo: Memo) -> Any:
    members = memo.copies_of(value)
    if id(value) in memo:
        return memo[id(value)]
    if isinstance(value, frozenset) and all(map(is_, members, value)):
        return value
    return in_order(type(value), members)


def copy_mapping_proxy(proxy: Any, memo: Memo) -> Any:
    (mapping,) = gc.get_referents(proxy)
    return MappingProxyType(memo.copy_of(mapping))


def copy_view(view: Any, memo: Memo) -> Any:
    (mapping,) = gc.get_referents(view)
    return getattr(memo.copy_of(mapping), type(view).__name__.removeprefix("dict_"))()


def copy_count(counter: Any, memo: Memo) -> Any:
    """From its text, as `itertools` cannot be pickled from Python 3.14."""
    return count(*literal_eval(f"[{repr(counter).removeprefix('count(')[:-1]}]"))


def copy_method(method: Any, memo: Memo) -> Any:
    function, owner = memo.copy_of(method.__func__), memo.copy_of(method.__self__)
    is_same = function is method.__func__ and owner is method.__self__
    return method if is_same else MethodType(function, owner)


def copy_builtin_method(method: Any, memo: Memo) -> Any:
    owner = memo.copy_of(method.__self__)
    return method if owner is method.__self__ else getattr(owner, method.__name__)


def copy_property(value: Any, memo: Memo) -> Any:
    functions = (value.fget, value.fset, value.fdel)
    copies = memo.copies_of(functions)
    return value if all(map(is_, copies, functions)) else property(*copies)


def copy_method_wrapper(value: Any, memo: Memo) -> Any:
    function = memo.copy_of(value.__func__)
    return value if function is value.__func__ else type(value)(function)


def copy_weak_reference(reference: Any, memo: Memo) -> Any:
    """The memo keeps the copy of the target alive."""
    target = reference()
    if target is None:
        return reference
    kind = weakref.WeakMethod if isinstance(reference, weakref.WeakMethod) else weakref.ref
    return kind(memo.copy_of(target))


def copy_proxy(proxy: Any, memo: Memo) -> Any:
    try:
        target = proxy.__repr__.__self__
    except ReferenceError:
        return proxy
    return weakref.proxy(memo.copy_of(target))


def copy_array(array: Any, memo: Memo) -> Any:
    from actorsim_clock.isolation.arrays import copied_array

    return copied_array(array, memo)


def copy_table(table: Any, memo: Memo) -> Any:
    """A DataFrame or a Series, as it is pickled: pandas copies no object in its cells or labels."""
    copy = memo[id(table)] = object.__new__(type(table))
    # Tables share memory until one is changed, and their copies would not know of it.
    copy.__setstate__(memo.copy_of(table.copy().__getstate__()))
    return copy


EXACT: dict[type, Copier] = {
    list: copy_list,
    dict: copy_mapping,
    tuple: copy_tuple,
    **dict.fromkeys(PLAIN_SETS, copy_set),
    MappingProxyType: copy_mapping_proxy,
    **dict.fromkeys([type({}.keys()), type({}.values()), type({}.items())], copy_view),
    count: copy_count,
    FunctionType: keep_and_follow,
    ModuleType: keep_and_follow,
    ContextVar: keep_and_follow,
    MethodType: copy_method,
    BuiltinMethodType: copy_builtin_method,
    MethodWrapperType: copy_builtin_method,
    staticmethod: copy_method_wrapper,
    classmethod: copy_method_wrapper,
    CACHE: copy_cache,
    weakref.ProxyType: copy_proxy,
    weakref.CallableProxyType: copy_proxy,
    weakref.WeakKeyDictionary: copy_mapping,
    weakref.WeakValueDictionary: copy_mapping,
    # A bare object has no state, and serves as a marker.
    object: keep,
    CodeType: keep,
    Struct: keep,
}
# By package and name, so that no library has to be imported. The nearest base counts.
BY_BASE: dict[tuple[str, str], Copier] = {
    ("builtins", "type"): keep_and_follow,
    ("builtins", "module"): keep_and_follow,
    ("enum", "Enum"): keep_and_follow,
    ("builtins", "property"): copy_property,
    ("weakref", "ReferenceType"): copy_weak_reference,
    (package_of(Future), "Future"): copy_future,
    ("numpy", "ndarray"): copy_array,
    ("pandas", "NDFrame"): copy_table,
}
IMMUTABLE = {
    "builtins": "BaseException getset_descriptor member_descriptor method_descriptor "
    "wrapper_descriptor",
    "datetime": "date time timedelta tzinfo",
    "fractions": "Fraction",
    "numpy": "bool dtype number ufunc",
    "pathlib": "PurePath",
    "shapely": "Geometry",
    "types": "GenericAlias UnionType",
    "uuid": "UUID",
}
BY_BASE |= {(package, name): keep for package in IMMUTABLE for name in IMMUTABLE[package].split()}
