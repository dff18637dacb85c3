"""Whatever the rehearsed code can name, it sees through the rehearsal's table of copies.

The copier notes each function, class and module that it meets. For each, we bind the names that it
mentions to their copies, until the rehearsal ends. Making those copies meets more functions, and so
on. A member of a class or a module counts once any code that was reached mentions its name. So we
may isolate more than will run, and never less.
"""

from __future__ import annotations

import types
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from actorsim_clock.errors import RehearsalLeak
from actorsim_clock.isolation import bindings
from actorsim_clock.isolation.atoms import ATOMS
from actorsim_clock.isolation.authorship import is_users, is_users_import, is_users_module
from actorsim_clock.isolation.bindings import UNBOUND
from actorsim_clock.isolation.global_draws import GlobalDraws
from actorsim_clock.isolation.mentions import CONSTRUCTORS, Members, mentions_of, users_bases

LAZY_IMPORT = getattr(types, "LazyImportType", None)
CALLABLES = (FunctionType, MethodType, partial)


class Names:
    """The names that one rehearsal has bound to copies. `met` is the copier's list."""

    def __init__(
        self, copy: Callable[[Any, str], Any], met: list[Any], seed: str, outer: Names | None
    ) -> None:
        self.copy = copy
        self.met = met
        self.seed = seed
        self.outer = outer
        self.followed = self.extent = 0
        self.is_following = False
        # What the code that was reached mentions, all taken together.
        self.attributes: set[str] = set()
        self.any_attribute = self.assigns_attributes = False
        # What it can reach by attribute. It may come by any object that an outer rehearsal has.
        self.classes: dict[type, Members] = {} if self.outer is None else dict(self.outer.classes)
        # By id, the dicts of modules, functions and the members of enums, each with its label.
        self.dicts: dict[int, tuple[dict[str, Any], str]] = {}
        # The id of a holder, and a name that is bound or None if all its contents are saved.
        self.bound: set[tuple[int, str | None]] = set()
        self.changes: list[tuple[Any, Any, Any]] = []
        self.draws: GlobalDraws | None = None

    def follow(self) -> None:
        """Isolate all that the copier has met. After a failure, the next call fails there again."""
        if self.is_following or self.followed == len(self.met):
            return
        self.is_following = True
        try:
            while self.followed < len(self.met):
                done = len(self.met)
                for thing in self.met[self.followed :]:
                    self.visit(thing)
                self.bind_mentioned()
                if self.draws is not None:
                    self.draws.take_over(self.any_attribute or "random" in self.attributes)
                self.followed = done
        finally:
            self.is_following = False

    def bind_mentioned(self) -> None:
        sizes = len(self.attributes) + len(self.classes) + len(self.dicts)
        extent = sizes + self.any_attribute + self.assigns_attributes
        # Speed trick: these only grow, so if their sum is the same there is nothing new to bind.
        if extent == self.extent:
            return
        for members in self.classes.values():
            if members.explicit or self.assigns_attributes or "__init__" in self.attributes:
                self.bind_members(members)
        for values, label in self.dicts.values():
            if values or self.assigns_attributes:
                self.bind_items(values, label)
        self.extent = extent

    def restore(self) -> None:
        # A copy that outlives the rehearsal must not have any more names bound.
        self.is_following = True
        if self.changes:
            bindings.exchange(self.changes)
            self.changes = []
        if self.draws is not None:
            self.draws.give_back()

    def visit(self, thing: Any) -> None:
        kind = type(thing)
        if kind is FunctionType:
            self.visit_function(thing)
        elif kind is tuple:
            self.visit_instance_of(thing[0])
        elif isinstance(thing, type):
            self.visit_class(thing)
        elif isinstance(thing, ModuleType):
            if is_users_module(vars(thing)):
                self.dicts[id(vars(thing))] = (vars(thing), thing.__name__)
            else:
                self.note_library(thing.__name__)
        elif kind is ContextVar:
            self.visit_variable(thing)
        else:
            # A member of an enum is itself in a rehearsal, so its attributes are swapped in place.
            self.dicts[id(vars(thing))] = (vars(thing), kind.__name__)

    def visit_function(self, function: Any) -> None:
        home, code = function.__globals__, function.__code__
        if not is_users(home.get("__name__", ""), home.get("__file__")):
            self.visit_library_function(function)
            return
        mentions = mentions_of(code)
        self.attributes |= mentions.attributes
        self.any_attribute |= mentions.any_attribute
        self.assigns_attributes |= mentions.assigns_attributes
        for name in mentions.assigned_globals:
            self.changes.append((home, name, home.get(name, UNBOUND)))
        for name, members, level in mentions.imports:
            self.visit_import(home, name, members, level)
        for name in mentions.globals:
            self.bind(home, name, "the global ", name)
        if mentions.any_global:
            self.save(home)
            for name in list(home):
                if not name.startswith("__"):
                    self.bind(home, name, "the global ", name)
        for place, name in enumerate(code.co_freevars):
            if name != "__class__":
                self.bind(function.__closure__[place], "cell_contents", "the variable ", name)
        if function.__defaults__ or function.__kwdefaults__:
            for name in ("__defaults__", "__kwdefaults__"):
                self.bind(function, name, "a default argument of ", code.co_name)
        own = function.__dict__
        self.dicts[id(own)] = (own, code.co_name)

    def visit_library_function(self, function: Any) -> None:
        """A library's own state is left alone, but its functions may wrap those of the user."""
        self.note_library(function.__globals__.get("__name__", ""))
        wraps_users = is_users_import(str(function.__module__).partition(".")[0])
        places = [(cell, "cell_contents") for cell in function.__closure__ or ()]
        if wraps_users:
            places += [(vars(function), name) for name in vars(function)]
        for holder, name in places:
            if wraps_users or isinstance(bindings.read(holder, name), CALLABLES):
                # The user cannot mark what a decorator keeps to itself as shared.
                with suppress(RehearsalLeak):
                    self.bind(holder, name, "the decorator of ", function.__name__)

    def visit_import(self, home: dict[str, Any], name: str, members: Any, level: int) -> None:
        """An import inside a function is made now, so that the module is isolated before use."""
        package = name.partition(".")[0]
        if not level and not is_users_import(package):
            self.note_library(name)
            return
        module = self.load(partial(__import__, name, home, None, members, level))
        if module is not UNBOUND:
            self.met.append(module)

    def load(self, importer: Callable[[], Any]) -> Any:
        """Import with the real bindings in place, as the module would keep any copy that it saw."""
        undone, names = [], self
        while True:
            undone.append(bindings.exchange(names.changes))
            if names.outer is None:
                break
            names = names.outer
        try:
            return importer()
        except Exception:
            # If the behaviour does come to that import, it meets the error for itself.
            return UNBOUND
        finally:
            while undone:
                bindings.exchange(undone.pop())

    def visit_variable(self, variable: ContextVar[Any]) -> None:
        with suppress(LookupError):
            value = variable.get()
            copy = self.copy(value, f"the context variable {variable.name}")
            if copy is not value:
                self.changes.append((Variable(variable), "value", value))
                variable.set(copy)

    def add_class(self, kind: type) -> list[Members]:
        """The members of `kind` can be reached by name."""
        bases = users_bases(kind)
        for members in bases:
            if members.kind not in self.classes:
                self.classes[members.kind] = members
                if members.names != tuple(members.kind.__dict__):
                    members.sort()
        return bases

    def visit_instance_of(self, kind: type) -> None:
        bases = users_bases(kind) if kind in self.classes else self.add_class(kind)
        if not bases:
            self.note_library(kind.__module__)
        for members in bases:
            for name in members.implicit:
                self.bind(members.kind, name, members.label, name)

    def visit_class(self, kind: type) -> None:
        """The class itself is at hand, so it may be called."""
        self.visit_instance_of(kind)
        for members in users_bases(kind):
            self.bind_constructors(members)
            self.met += members.with_state

    def bind_constructors(self, members: Members) -> None:
        kind = members.kind
        for name in members.explicit:
            if name in CONSTRUCTORS:
                self.bind(kind, name, members.label, name)
        for field, name in members.defaults:
            self.bind(field, name, "a default of ", kind.__name__)
        # msgspec keeps the factories of a message's fields outside the class's dict.
        for default in getattr(kind, "__struct_defaults__", ()):
            self.copy(getattr(default, "factory", None), f"a default of {kind.__name__}")

    def bind_members(self, members: Members) -> None:
        if self.assigns_attributes:
            self.save(members.kind)
        for name in members.explicit:
            if name in self.attributes or self.any_attribute:
                self.bind(members.kind, name, members.label, name)
        if "__init__" in self.attributes:
            self.bind_constructors(members)
        if "__subclasses__" in self.attributes:
            subclasses: list[type] = type.__subclasses__(members.kind)
            for subclass in subclasses:
                self.copy(subclass, subclass.__name__)

    def bind_items(self, values: dict[str, Any], label: str) -> None:
        if self.assigns_attributes:
            self.save(values)
        for name in list(values):
            if (name in self.attributes or self.any_attribute) and not is_special(name):
                self.bind(values, name, label + ".", name)

    def save(self, owner: Any) -> None:
        if (id(owner), None) not in self.bound:
            self.bound.add((id(owner), None))
            self.changes.append((owner, None, bindings.contents(owner).copy()))

    def bind(self, holder: Any, name: str, label: str, shown: str) -> None:
        """Bind `name` in `holder` to the copy of its value. Errors call it `label + shown`."""
        key = (id(holder), name)
        if key in self.bound:
            return
        copy = value = bindings.read(holder, name)
        if type(value) is LAZY_IMPORT:
            copy = self.load(value.resolve)
        if copy is not UNBOUND and type(copy) not in ATOMS:
            copy = self.copy(copy, label + shown)
        self.bound.add(key)
        # Any code that shares a cell may assign to it.
        if copy is not value or name == "cell_contents":
            self.changes.append((holder, name, value))
            bindings.write(holder, name, copy)

    def note_library(self, module: str) -> None:
        if GlobalDraws.may_draw(module):
            if self.draws is None:
                self.draws = GlobalDraws(self.seed)
            self.draws.libraries.add(module)


def is_special(name: str) -> bool:
    """Whether Python or `enum` keeps this name for itself."""
    return name[0] == name[-1] == "_" and name not in ("__wrapped__", "_value_")


class Variable:
    """A context variable, as a holder of the one name `value`."""

    def __init__(self, variable: ContextVar[Any]) -> None:
        self.variable = variable

    @property
    def value(self) -> Any:
        return self.variable.get(UNBOUND)

    @value.setter
    def value(self, value: Any) -> None:
        self.variable.set(value)
