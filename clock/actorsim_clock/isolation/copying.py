"""Deep copies for rehearsals.

`copy.deepcopy` will not do. It shares what it takes for a constant, such as `items.append`, a weak
reference or a cell of a DataFrame, so a rehearsal would change the real thing. It also reorders
sets, lets the copy of a random generator foresee the real draws, and trusts every `__new__` and
`__getstate__`. It has no hook for any of these, so we follow its protocols ourselves.
"""

from __future__ import annotations

import copyreg
import sys
from collections.abc import Callable, Collection
from copy import deepcopy
from functools import lru_cache, partial
from itertools import islice
from operator import is_
from random import Random
from types import FunctionType
from typing import Any, TypeVar

from actorsim_clock.errors import OWN_PACKAGES
from actorsim_clock.isolation import attributes, likeness
from actorsim_clock.isolation.atoms import ATOMS
from actorsim_clock.isolation.authorship import is_users_class, package_of
from actorsim_clock.isolation.copiers import BY_BASE, EXACT, Copier, keep, keep_alias
from actorsim_clock.isolation.outside_world import is_outside
from actorsim_clock.isolation.primitives import is_primitive
from actorsim_clock.isolation.sharing import ALWAYS_SHARED

T = TypeVar("T")

MISSING = object()
# How many objects deep a copy goes before it leaves the rest for later.
DEEP = 30
# The work of copying an object, where that of a number in a list is 1.
OBJECT_WORK = 20


class Memo(dict):  # type: ignore[type-arg]
    """The copies so far, by the id of the original. A shared value is its own copy."""

    __slots__ = (
        "adopt", "depth", "kinds", "label", "loop", "met", "originals", "primitives", "shared",
        "unchecked", "unfinished", "work",
    )  # fmt: skip

    def __init__(self, shared: dict[int, object]) -> None:
        self.shared = shared
        # Only a rehearsal's own table has these: its loop, and how it copies a value later on.
        self.loop: Any = None
        self.adopt: Callable[[Any, str], Any] | None = None
        # What the user calls the value that is being copied.
        self.label = ""
        self.depth = self.work = 0
        # Kept so that no other object gets one of their ids.
        self.originals: list[object] = []
        # For `Names`: functions, classes and modules, and `(kind,)` for the instances of a class.
        self.met: list[Any] = []
        self.kinds: set[type] = set()
        # Copies that are yet to be given their attributes.
        self.unfinished: list[tuple[object, dict[str, Any]]] = []
        # Originals and copies that a class's own hooks made, and whether those are the user's.
        self.unchecked: list[tuple[object, object, bool]] = []
        # The copies of asyncio's and anyio's objects, each with its label.
        self.primitives: list[tuple[Any, str]] = []

    def get(self, key: Any, default: Any = None) -> Any:
        if key in self:
            return self[key]
        return self.shared[key] if key in self.shared else ALWAYS_SHARED.get(key, default)

    def is_shared(self, value: object) -> bool:
        return id(value) in self.shared or id(value) in ALWAYS_SHARED

    def meet_instance_of(self, kind: type) -> None:
        if kind not in self.kinds:
            self.kinds.add(kind)
            if is_of_note(kind):
                self.met.append((kind,))

    def meet_code(self, code: object) -> None:
        if id(code) not in self:
            self[id(code)] = code
            self.met.append(code)

    def copy_of(self, value: Any) -> Any:
        kind: Any = type(value)
        # Speed trick: most tuples are points.
        if kind in ATOMS or (kind is tuple and len(value) <= 3 and is_flat(value)):
            return value
        if kind not in EXACT:
            self.meet_instance_of(kind)
        copy = self.get(id(value), MISSING)
        if copy is MISSING:
            self.originals.append(value)
            self.work += OBJECT_WORK
            # In a cycle, an immutable value may have been copied on the way.
            copy = self.setdefault(id(value), copier_for(kind)(value, self))
        return copy

    def copies_of(self, values: Collection[Any]) -> list[Any]:
        self.work += len(values)
        return [value if type(value) in ATOMS else self.copy_of(value) for value in values]


def is_flat(values: tuple[Any, ...]) -> bool:
    for value in values:  # noqa: SIM110 (quicker once compiled)
        if type(value) not in ATOMS:
            return False
    return True


@lru_cache(maxsize=1024)
def is_of_note(kind: Any) -> bool:
    """Speed trick: our own classes and Python's built-in ones lead to no names of the user's."""
    return package_of(kind) not in {*OWN_PACKAGES, "builtins"}


def deep_copy(value: T, memo: dict[Any, Any]) -> T:
    """In a `__deepcopy__` method, call this in place of `copy.deepcopy`."""
    copy: T = memo.copy_of(value) if isinstance(memo, Memo) else deepcopy(value, memo)
    return copy


def private_copy(value: T, memo: Memo, seed: str) -> T:
    """A checked copy whose random generators are reseeded. If it fails, `memo` is as it was."""
    known = len(memo)
    try:
        copy: T = memo.copy_of(value)
        while memo.unchecked and not memo.depth:
            check(*memo.unchecked.pop())
    except BaseException:
        memo.unchecked.clear()
        while len(memo) > known:
            memo.popitem()
        raise
    for original, made in islice(reversed(memo.items()), len(memo) - known):
        if id(made) != original:
            reseed(made, seed)
    return copy


def check(original: object, copy: object, is_users: bool) -> None:
    name = type(original).__name__
    if type(copy) is not type(original):
        raise TypeError(f"the copy of a {name} comes out as a {type(copy).__name__}")
    if lost := likeness.lost_attribute(original, copy):
        raise TypeError(f"the copy of a {name} loses its attribute {lost!r}")
    if is_users and not likeness.is_alike(original, copy, {}):
        raise TypeError(f"the copy that {name} makes of itself differs from the original")


def reseed(copy: Any, seed: str) -> None:
    """From its own next draw, so that the order in which generators are touched does not matter."""
    if issubclass(type(copy), Random):
        copy.seed(f"{seed}/{copy.random()}")
    elif hasattr(type(copy), "random_raw"):  # one of numpy's bit generators
        copy.state = type(copy)(Random(f"{seed}/{copy.random_raw()}").getrandbits(128)).state


@lru_cache(maxsize=1024)
def copier_for(kind: Any) -> Copier:
    if kind in EXACT:
        return EXACT[kind]
    if not issubclass(kind, type):
        if package_of(kind) == "typing":
            return keep_alias
        if is_outside(kind):
            return keep
    for base in kind.__mro__:
        if copier := BY_BASE.get((package_of(base), base.__name__)):
            return copier
    copier = by_attributes if attributes.is_plain(kind) else by_reducing
    # The `__deepcopy__` of an Index of pandas shares its labels.
    is_index = any(
        (package_of(base), base.__name__) == ("pandas", "Index") for base in kind.__mro__
    )
    if hasattr(kind, "__deepcopy__") and not is_index:
        copier = by_own_method
    elif hasattr(kind, "_fields") and issubclass(kind, tuple) and attributes.is_frozen(kind):
        copier = unless_immutable
    if is_primitive(kind):
        copier = partial(as_primitive, copier)
    if not is_users_class(kind):
        module = getattr(sys.modules.get(kind.__module__), "__dict__", {})
        if constants := [value for value in list(module.values()) if type(value) is kind]:
            return partial(unless_constant, constants, copier)
    return copier


def unless_constant(constants: list[Any], copier: Copier, value: Any, memo: Memo) -> Any:
    """A library knows its own objects by identity: `dataclasses.MISSING`, or a global generator."""
    return value if any(value is constant for constant in constants) else copier(value, memo)


def unless_immutable(value: Any, memo: Memo) -> Any:
    """Speed trick: a named tuple of constants need not be taken apart."""
    is_constant = all(map(is_, memo.copies_of(value), value))
    return value if is_constant else by_reducing(value, memo)


def as_primitive(copier: Copier, value: Any, memo: Memo) -> Any:
    if memo.adopt is None:
        return value
    copy = copier(value, memo)
    memo.primitives.append((copy, memo.label))
    return copy


def by_own_method(value: Any, memo: Memo) -> Any:
    copy = value.__deepcopy__(memo)
    if copy is not value:
        author = next(base for base in type(value).__mro__ if "__deepcopy__" in vars(base))
        if package_of(author) not in OWN_PACKAGES:
            memo.unchecked.append((value, copy, is_users_class(author)))
            # `copy.deepcopy` passes over functions, whose names must be followed all the same.
            shared = attributes.get_attributes(copy).values()
            memo.met += [one for one in shared if type(one) is FunctionType]
    return copy


def by_attributes(value: Any, memo: Memo) -> Any:
    """No code of the class runs, so neither its `__new__` nor its pickling can alter the copy."""
    kind = type(value)
    state = attributes.get_attributes(value)
    if hasattr(kind, "__del__"):
        if any(is_outside(type(one)) for one in state.values()):
            return value  # The copy's finaliser would close the real file.
        if is_users_class(next(base for base in kind.__mro__ if "__del__" in vars(base))):
            raise TypeError(f"{kind.__name__}.__del__ would run for the copy, in the real run")
    copy = memo[id(value)] = object.__new__(kind)
    if kind.__dictoffset__:
        # The instance's dict may have another name too, as where all instances share one.
        own = attributes.dict_of(value)
        memo.originals.append(own)
        object.__setattr__(copy, "__dict__", memo.setdefault(id(own), attributes.dict_of(copy)))
    # First what a hash is likely to read, as the object may be a key in its own attributes.
    attributes.add_attributes(copy, {name: one for name, one in state.items() if is_key(one)})
    # Objects may form chains of any length, such as a road network, so recursion is cut short.
    if memo.depth >= DEEP and has_final_hash(copy, value):
        memo.unfinished.append((copy, state))
    elif give_attributes(copy, state, memo) and attributes.is_frozen(kind):
        copy = memo[id(value)] = value
    return copy


def give_attributes(copy: Any, state: dict[str, Any], memo: Memo) -> bool:
    """Give `copy` copies of these, and say whether each is its own copy."""
    memo.depth += 1
    try:
        copies = memo.copies_of(state.values())
        attributes.add_attributes(copy, dict(zip(state, copies, strict=True)))
        while memo.depth == 1 and memo.unfinished:
            give_attributes(*memo.unfinished.pop(), memo)
    finally:
        memo.depth -= 1
        if not memo.depth:
            memo.unfinished.clear()
    return all(map(is_, copies, state.values()))


def is_key(value: Any) -> bool:
    return is_flat(value) if type(value) is tuple else type(value) in ATOMS


def has_final_hash(copy: Any, original: Any) -> bool:
    method: object = type(copy).__hash__
    try:
        return method in (None, object.__hash__) or hash(copy) == hash(original)
    except Exception:
        return False


def by_reducing(value: Any, memo: Memo) -> Any:
    kind = type(value)
    reducer: Any = copyreg.dispatch_table.get(kind)
    recipe = value.__reduce_ex__(4) if reducer is None else reducer(value)
    if isinstance(recipe, str):
        return value
    make, given, *optional = recipe
    state, items, pairs = [*optional, None, None, None][:3]
    is_own_dict = attributes.dict_of(value) is value
    if state is None and is_users_class(kind):
        # A defaultdict or a Counter forgets the attributes of its subclass.
        state = dict(attributes.dict_of(value)) or None
    # The class is not passed to the copier, which would take it that its constructors may run.
    arguments = [one if one is kind else memo.copy_of(one) for one in given]
    if id(value) in memo:
        return memo[id(value)]
    if state is None and attributes.is_frozen(kind) and all(map(is_, arguments, given)):
        return value
    authors = attributes.pickling_authors(kind)
    has_own_hook = any(map(is_users_class, authors))
    is_container = bool(authors) and package_of(authors[0]) in ("builtins", "collections")
    if make is kind and is_container and is_users_class(kind):
        make = partial(construct_as, authors[0], kind)
    copy = memo[id(value)] = make(*arguments)
    if is_own_dict:
        # A dict whose keys serve as its attributes.
        object.__setattr__(copy, "__dict__", copy)
    elif state is not None:
        set_state(copy, memo.copy_of(state))
    for item in memo.copies_of(list(items or ())):
        copy.append(item)
    for key, item in pairs or ():
        memo.work += 2
        copy[memo.copy_of(key)] = memo.copy_of(item)
    if package_of(kind) not in OWN_PACKAGES:
        memo.unchecked.append((value, copy, has_own_hook))
    return copy


def construct_as(base: Any, kind: type, *arguments: Any) -> Any:
    """The arguments are those of a base such as `deque`. The subclass may take others."""
    made = base.__new__(kind, *arguments)
    if base.__init__ is not object.__init__:
        base.__init__(made, *arguments)
    return made


def set_state(copy: Any, state: Any) -> None:
    if hasattr(type(copy), "__setstate__"):
        copy.__setstate__(state)
        return
    in_dict, in_slots = state if isinstance(state, tuple) else (state, None)
    if in_dict:
        vars(copy).update(in_dict)
    for name, value in (in_slots or {}).items():
        object.__setattr__(copy, name, value)
