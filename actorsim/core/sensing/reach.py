"""Reachability: the plain Python data that a function could read, found from the names in its code.

It may find too much, but never too little. Where it cannot tell, the reader is polled.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable
from datetime import date, timedelta
from enum import Enum, EnumType
from functools import lru_cache, partial
from numbers import Number
from operator import eq, is_
from types import (
    BuiltinFunctionType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from msgspec import Struct

from actorsim.core.actors import state as states
from actorsim.core.actors.fields import Field
from actorsim.core.actors.state import ActorState
from actorsim.core.base.varying import Varying
from actorsim.core.query import bounds
from actorsim.core.query import expressions as ex
from actorsim.core.query.patterns import Query
from actorsim.core.sensing import bytecode
from actorsim.core.sensing.readers import Input, Reader
from actorsim_clock import kernel

MISSING = object()
IMMUTABLE = (Number, Enum, EnumType, range, date, timedelta)
# CPython's flags of a class.
IMMUTABLE_TYPE, HEAP_TYPE = 1 << 8, 1 << 9
DICTS = (dict, defaultdict, Counter, OrderedDict)
COLLECTIONS = (list, set, frozenset, deque, *DICTS)
# Names that lead to state which neither the code nor a probe shows.
UNTRACKED = frozenset([
    "getattr", "hasattr", "vars", "globals", "eval", "exec", "open", "input", "__dict__",
    "__class__", "type", "attrgetter", "methodcaller", "format", "str", "repr", "knowledge", "rng",
    "numpy_rng", "sampler", "rehearse",
])  # fmt: skip
PURE_MODULES = ("builtins", "math", "_operator")
# The methods that Python calls with no mention of their names.
OPERATORS = """bool len iter next reversed contains getitem missing getattr getattribute call hash
    eq ne lt le gt ge add radd sub rsub mul rmul truediv rtruediv floordiv mod pow neg abs
    and or xor invert matmul float int index round enter exit format str"""
IMPLICIT = frozenset(f"__{name}__" for name in OPERATORS.split())
# To follow more functions than this, or objects in one collection, would cost more than polling.
MOST = 32


def is_plain(value: Any) -> bool:
    """Whether `value` never changes, and leads to nothing that does."""
    if type(value) is FunctionType:
        return False
    if value is MISSING or kernel.is_atom(value) or isinstance(value, IMMUTABLE):
        return True
    # numpy's scalars and functions have a hash, and its arrays have none.
    return type(value).__module__ == "numpy" and isinstance(value, Hashable)


def is_plain_class(kind: type) -> bool:
    """Whether all of an instance's state is in its attributes, as no base is written in C."""
    flags = {base.__flags__ & (HEAP_TYPE | IMMUTABLE_TYPE) for base in kind.__mro__[:-1]}
    new: Any = kind.__new__
    return new is object.__new__ and flags <= {HEAP_TYPE}


def is_mutable(value: Any) -> bool:
    """Whether an expression's answer for `value` could change with no assignment."""
    return not (
        bounds.is_key(value) or isinstance(value, (Varying, kernel.HandleBase)) or is_plain(value)
    )


def is_ours(thing: Any) -> bool:
    package = str(getattr(thing, "__module__", "")).partition(".")[0]
    return package in ("actorsim", "actorsim_clock")


class Variable(Input):
    def leads_in(self, seen: Any) -> list[Any]:
        return [] if is_plain(seen) else [seen]


class Contents(Input):
    def leads_in(self, seen: Any) -> list[Any]:
        # Actors tell of their own changes, so only their classes matter.
        leads = [
            type(item) if states.is_actor(item) else item for item in seen if not is_plain(item)
        ]
        return list({id(lead): lead for lead in leads}.values())


class Reach:
    """Has `reader` follow all that can be reached from the values given to `note`.

    `held` has the ids of cells that cannot be assigned while the reader lasts.
    """

    def __init__(self, reader: Reader, held: Collection[int] = ()) -> None:
        self.reader = reader
        self.held = held
        self.codes: set[int] = set()
        self.noted: dict[int, Any] = {}
        # The attribute names in the code so far, and the modules, classes and objects that it has.
        self.names: dict[str, None] = {}
        self.holders: list[Any] = []

    def note(self, value: Any) -> None:
        if type(value) in kernel.ATOMS:
            return
        if states.is_actor(value):
            value = type(value)
        if id(value) in self.noted or is_plain(value) or self.reader.is_polled:
            return
        self.noted[id(value)] = value
        try:
            self.explore(value)
        except Exception:
            # An object that resists inspection is like any other that cannot be followed.
            self.reader.poll()

    def note_all(self, values: Iterable[Any]) -> None:
        for value in values:
            self.note(value)

    def explore(self, value: Any) -> None:
        kind = type(value)
        if isinstance(value, MethodType):
            self.note_all((value.__func__, value.__self__))
        elif isinstance(value, type):
            self.note_class(value)
        elif isinstance(value, ModuleType):
            self.add_holder(value)
        elif isinstance(value, Query):
            self.note_all((*value._kinds, *value._terms))
        elif isinstance(value, ex.Expression):
            self.note_expression(value)
        elif is_ours(kind):
            state = value._state if isinstance(value, kernel.HandleBase) else value
            if kind is not ex.It and not getattr(state, "announces_changes", False):
                self.reader.poll()
        elif is_ours(value) and "<locals>" not in value.__qualname__:
            # A function of ours reads through the probe, unless it is a closure.
            self.note_names([getattr(value, "__name__", "")])
        elif kind is FunctionType and not is_ours(value):
            self.note_function(value)
        elif kind is partial:
            self.note_all((value.func, *value.args, *value.keywords.values()))
        elif kind is BuiltinFunctionType and value.__module__ in PURE_MODULES:
            self.note_names([value.__name__])
        elif kind is BuiltinFunctionType and type(value.__self__) in COLLECTIONS:
            self.note(value.__self__)
        elif kind in COLLECTIONS or isinstance(value, tuple):
            self.note_contents(value)
        elif is_plain_class(kind) or isinstance(value, SimpleNamespace | Struct):
            self.note(kind)
            self.add_holder(value)
        else:
            self.reader.poll()

    def note_function(self, function: FunctionType) -> None:
        self.codes.add(id(function.__code__))
        code = bytecode.summary_of(function.__code__)
        if len(self.codes) > MOST or code.is_opaque or not UNTRACKED.isdisjoint(code.globals):
            self.reader.poll()
            return
        self.note_names(code.attributes)
        self.note_all([*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()])
        scope = function.__globals__
        for name in code.globals:
            self.note_variable((id(scope), name), partial(scope.get, name, MISSING))
        for name, cell in bytecode.cells_of(function):
            value = bytecode.contents_of(cell, MISSING)
            is_constant = id(cell) in self.held or bytecode.is_assigned_once(function, name)
            if is_constant and value is not MISSING:
                self.note(value)
            else:
                self.note_variable(id(cell), partial(bytecode.contents_of, cell, MISSING))

    def note_expression(self, expression: ex.Expression) -> None:
        for node in expression.walk():
            if type(node) is ex.Attribute:
                self.note_names([node.attribute])
            elif type(node) is ex.Function:
                self.note(node.fn.get())
            elif type(node) is ex.MutableConstant:
                self.note(node.kept.get())
            elif type(node) is ex.Membership and node.keys is None:
                self.note(node.choices.get())

    def note_contents(self, collection: Any) -> None:
        # A long one costs more to compare than a few conditions do to evaluate.
        if len(collection) > MOST + 16 * len(self.reader.run.open):
            self.reader.poll()
            return
        if isinstance(collection, tuple):
            self.note(type(collection))
            if len(collection) <= MOST:
                self.note_all(collection)
                return
        for part, view in enumerate([collection, *values_of(collection)]):
            self.note_input(Contents, (id(collection), part), partial(list, view), eq)

    def note_variable(self, key: Any, read: Callable[[], Any]) -> None:
        self.note_input(Variable, key, read, is_)

    def note_input(self, kind: type[Input], key: Any, read: Any, same: Any) -> None:
        run = self.reader.run
        source = run.inputs.get(key) or kind(run, key, read, same)
        self.reader.follow(source)
        if len(source.leads) > MOST:
            self.reader.poll()
        else:
            self.note_all(source.leads)

    def note_class(self, kind: type) -> None:
        if issubclass(kind, kernel.Handle) and not hasattr(kind, "_fields") and not is_ours(kind):
            # A user's subclass of a facility has attributes of its own.
            self.reader.poll()
        for base in users_classes(kind):
            for name, member in vars(base).items():
                if name in IMPLICIT and isinstance(member, FunctionType):
                    self.note(member)
        self.add_holder(kind)

    def note_names(self, names: Iterable[str]) -> None:
        for name in names:
            if name in UNTRACKED:
                self.reader.poll()
            elif name not in self.names:
                self.names[name] = None
                for holder in list(self.holders):
                    self.look_up(holder, name)

    def add_holder(self, holder: Any) -> None:
        self.holders.append(holder)
        for name in list(self.names):
            self.look_up(holder, name)

    def look_up(self, holder: Any, name: str) -> None:
        is_class = isinstance(holder, type)
        is_variable = not is_class and name in getattr(holder, "__dict__", ())
        kind: type = holder if is_class else type(holder)
        for base in users_classes(kind):
            member = vars(base).get(name, MISSING)
            if member is MISSING or isinstance(member, Field):
                continue
            if isinstance(member, property):
                self.note(member.fget)
            elif isinstance(member, FunctionType | staticmethod | classmethod):
                self.note(getattr(member, "__func__", member))
            elif not hasattr(member, "__get__") or isinstance(member, MemberDescriptorType):
                is_variable |= not (is_class and hasattr(member, "__get__"))
            elif not issubclass(base, tuple):
                self.reader.poll()
        if is_variable:
            self.note_variable((id(holder), name), partial(getattr, holder, name, MISSING))


def values_of(collection: Any) -> list[Any]:
    return [collection.values()] if isinstance(collection, dict) else []


@lru_cache(maxsize=1024)
def users_classes(kind: type) -> list[type]:
    return [base for base in kind.__mro__ if base.__module__ != "builtins" and not is_ours(base)]


class InPlace(Reader):
    """Calls `action` after an instant that may have changed one of an actor's values in place."""

    def __init__(self, state: ActorState, names: Iterable[str], action: Callable[[], object]):
        super().__init__(state.clock)
        self.state, self.names, self.action = state, names, action

    def look(self) -> None:
        self.forget()
        values = [self.state.raw(name) for name in self.names if name in self.state.values]
        Reach(self).note_all(filter(is_mutable, values))
        self.action()
