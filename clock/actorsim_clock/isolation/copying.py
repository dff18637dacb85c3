"""Deep copies for rehearsals.

`copy.deepcopy` will not do. It shares what it takes for a constant, such as `items.append`, a weak
reference or a cell of a DataFrame, so a rehearsal would change the real thing. It also reorders
sets, and lets the copy of a random generator foresee the real draws. It has no hook for any of
these, so we follow its protocols (`__deepcopy__` and `__reduce_ex__`) ourselves.
"""

from __future__ import annotations

import copyreg
import weakref
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from operator import is_
from random import Random
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias, TypeVar

from actorsim_clock.isolation.atoms import ATOMS
from actorsim_clock.isolation.ordered_sets import PLAIN_SETS, in_order
from actorsim_clock.isolation.sharing import ALWAYS_SHARED

T = TypeVar("T")
Copier: TypeAlias = "Callable[[Any, Memo], Any]"

CODE = (type, FunctionType, CodeType, ModuleType, property)
CACHE: type = type(lru_cache(len))
MISSING = object()
# How many objects deep a copy goes before it leaves the rest for later.
DEEP = 30


class Memo(dict[Any, Any]):
    """The copies so far, by the id of the original. A shared value is its own copy."""

    def __init__(self, shared: dict[int, object]) -> None:
        self.shared = shared
        # Kept so that no other object gets one of their ids.
        self.originals: list[object] = []
        self.depth = 0
        # Copies that are yet to be given their state.
        self.unfinished: list[tuple[object, Any]] = []

    def get(self, key: Any, default: Any = None) -> Any:
        for known in (self, self.shared, ALWAYS_SHARED):
            if key in known:
                return known[key]
        return default

    def is_shared(self, value: object) -> bool:
        return id(value) in self.shared or id(value) in ALWAYS_SHARED


def private_copy(value: T, memo: Memo, seed: str) -> T:
    """A deep copy whose random generators are reseeded. If it fails, `memo` is as it was."""
    known = len(memo)
    try:
        copy = deep_copy(value, memo)
    except BaseException:
        while len(memo) > known:
            memo.popitem()
        raise
    for original, made in islice(reversed(memo.items()), len(memo) - known):
        if id(made) != original:
            reseed(made, seed)
    return copy


def reseed(copy: Any, seed: str) -> None:
    """From its own next draw, so that the order in which generators are touched does not matter."""
    if issubclass(type(copy), Random):
        copy.seed(f"{seed}/{copy.random()}")
    elif hasattr(type(copy), "random_raw"):  # one of numpy's bit generators
        copy.state = type(copy)(Random(f"{seed}/{copy.random_raw()}").getrandbits(128)).state


def deep_copy(value: T, memo: dict[Any, Any]) -> T:
    """In a `__deepcopy__` method, call this in place of `copy.deepcopy`."""
    kind: Any = type(value)
    if kind in ATOMS:
        return value
    if not isinstance(memo, Memo):
        return deepcopy(value, memo)
    copy: Any = memo.get(id(value), MISSING)
    if copy is MISSING:
        memo.originals.append(value)
        copy = copier_for(kind)(value, memo)
        # In a cycle, an immutable value may have been copied on the way.
        copy = memo.setdefault(id(value), copy)
    return copy  # type: ignore[no-any-return]


@lru_cache(maxsize=1024)
def copier_for(kind: Any) -> Copier:
    if kind in EXACT:
        return EXACT[kind]
    for base in kind.__mro__:
        if copier := BY_BASE.get((base.__module__.partition(".")[0], base.__name__)):
            return copier
    if issubclass(kind, CODE):
        return lambda value, memo: value
    return by_own_method if hasattr(kind, "__deepcopy__") else by_reducing


def by_own_method(value: Any, memo: Memo) -> Any:
    return value.__deepcopy__(memo)


def by_reducing(value: Any, memo: Memo) -> Any:
    reducer: Any = copyreg.dispatch_table.get(type(value))
    recipe = value.__reduce_ex__(4) if reducer is None else reducer(value)
    if isinstance(recipe, str):
        return value
    make, arguments, *optional = recipe
    state, items, pairs = [*optional, None, None, None][:3]
    arguments = [deep_copy(argument, memo) for argument in arguments]
    if id(value) in memo:
        return memo[id(value)]
    copy = memo[id(value)] = make(*arguments)
    if state is not None:
        give_state(copy, value, state, memo)
    for item in items or ():
        copy.append(deep_copy(item, memo))
    for key, item in pairs or ():
        copy[deep_copy(key, memo)] = deep_copy(item, memo)
    return copy


def give_state(copy: Any, original: Any, state: Any, memo: Memo) -> None:
    """Objects may form chains of any length, such as a road network, so recursion is cut short."""
    if not hasattr(copy, "__setstate__"):
        # First what a hash is likely to read, as the object may be a key in its own attributes.
        parts = state if isinstance(state, tuple) else (state, None)
        restore(copy, tuple({k: v for k, v in (p or {}).items() if is_key(v)} for p in parts))
        if memo.depth >= DEEP and has_final_hash(copy, original):
            memo.unfinished.append((copy, state))
            return
    memo.depth += 1
    try:
        restore(copy, deep_copy(state, memo))
        while memo.depth == 1 and memo.unfinished:
            copy, state = memo.unfinished.pop()
            restore(copy, deep_copy(state, memo))
    finally:
        memo.depth -= 1
        if not memo.depth:
            memo.unfinished.clear()


def is_key(value: Any) -> bool:
    return ATOMS.issuperset(map(type, value if type(value) is tuple else [value]))


def has_final_hash(copy: Any, original: Any) -> bool:
    method: object = type(copy).__hash__
    try:
        return method in (None, object.__hash__) or hash(copy) == hash(original)
    except Exception:
        return False


def restore(copy: Any, state: Any) -> None:
    if hasattr(copy, "__setstate__"):
        copy.__setstate__(state)
        return
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    if in_dict:
        vars(copy).update(in_dict)
    for name, value in (in_slots or {}).items():
        setattr(copy, name, value)


def copy_list(value: list[Any], memo: Memo) -> Any:
    copy: list[Any] = memo.setdefault(id(value), [])
    copy += [deep_copy(item, memo) for item in value]
    return copy


def copy_mapping(value: Any, memo: Memo) -> Any:
    copy = memo[id(value)] = type(value)()
    for key, item in list(value.items()):
        copy[deep_copy(key, memo)] = deep_copy(item, memo)
    return copy


def copy_tuple(value: tuple[Any, ...], memo: Memo) -> Any:
    items = [deep_copy(item, memo) for item in value]
    return value if all(a is b for a, b in zip(items, value, strict=True)) else tuple(items)


def copy_set(value: Any, memo: Memo) -> Any:
    members = [deep_copy(member, memo) for member in value]
    if id(value) in memo:
        return memo[id(value)]
    if isinstance(value, frozenset) and all(map(is_, members, value)):
        return value
    return in_order(type(value), members)


def copy_method(method: Any, memo: Memo) -> Any:
    return MethodType(method.__func__, deep_copy(method.__self__, memo))


def copy_builtin_method(method: Any, memo: Memo) -> Any:
    # If its owner cannot be copied, it is an effect on the world, as `file.write` is.
    with suppress(Exception):
        if (owner := deep_copy(method.__self__, memo)) is not method.__self__:
            return getattr(owner, method.__name__)
    return method


def copy_weak_reference(reference: Any, memo: Memo) -> Any:
    """The memo keeps the copy of the target alive."""
    target = reference()
    if target is None:
        return reference
    kind = weakref.WeakMethod if isinstance(reference, weakref.WeakMethod) else weakref.ref
    return kind(deep_copy(target, memo))


def copy_proxy(proxy: Any, memo: Memo) -> Any:
    try:
        target = proxy.__repr__.__self__
    except ReferenceError:
        return proxy
    return weakref.proxy(deep_copy(target, memo))


def copy_cache(cached: Any, memo: Memo) -> Any:
    """It starts empty, as a cache cannot be read. That of a module's function is a global."""
    if cached.__qualname__.isidentifier():
        return cached
    return lru_cache(**cached.cache_parameters())(deep_copy(cached.__wrapped__, memo))


def copy_array(array: Any, memo: Memo) -> Any:
    from actorsim_clock.isolation.arrays import copied_array

    return copied_array(array, memo, deep_copy)


def copy_table(table: Any, memo: Memo) -> Any:
    """A DataFrame or a Series, as it is pickled: pandas copies no object in its cells or labels."""
    copy = memo[id(table)] = object.__new__(type(table))
    # Tables share memory until one is changed, and their copies would not know of it.
    copy.__setstate__(deep_copy(table.copy().__getstate__(), memo))
    return copy


EXACT: dict[type, Copier] = {
    list: copy_list,
    dict: copy_mapping,
    tuple: copy_tuple,
    **dict.fromkeys(PLAIN_SETS, copy_set),
    MethodType: copy_method,
    CACHE: copy_cache,
    BuiltinMethodType: copy_builtin_method,
    weakref.ProxyType: copy_proxy,
    weakref.CallableProxyType: copy_proxy,
    weakref.WeakKeyDictionary: copy_mapping,
    weakref.WeakValueDictionary: copy_mapping,
}
# By package and name, so that no library has to be imported.
BY_BASE: dict[tuple[str, str], Copier] = {
    ("weakref", "ReferenceType"): copy_weak_reference,
    ("numpy", "ndarray"): copy_array,
    ("pandas", "NDFrame"): copy_table,
    ("pandas", "Index"): by_reducing,
}
