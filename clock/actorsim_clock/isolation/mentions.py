"""The names that a function's code mentions, and the members of a class that need no mention."""

from __future__ import annotations

import dis
from collections import namedtuple
from enum import Enum
from functools import lru_cache
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any

from actorsim_clock.errors import OWN_PACKAGES
from actorsim_clock.isolation.atoms import is_atom
from actorsim_clock.isolation.authorship import is_users_class, package_of

CONSTRUCTORS = frozenset({"__new__", "__init__", "__post_init__", "__init_subclass__"})
# What gets from an instance to a new one, with no mention of the class.
MAKE_INSTANCES = {"type", "__class__", "cls", "replace", "evolve", "__subclasses__"}
COPYING = frozenset({"__copy__", "__deepcopy__", "__reduce__", "__getstate__", "__setstate__"})
SLOTS = (GetSetDescriptorType, MemberDescriptorType, type(vars(namedtuple("Row", "a"))["a"]))
# With these, code can reach a name that it works out as it runs.
READ_ANY_GLOBAL = {"globals", "eval", "exec", "modules"}
READ_ANY_ATTRIBUTE = {
    "vars",
    "__dict__",
    "attrgetter",
    "methodcaller",
    "getmembers",
    "eval",
    "exec",
}


class Mentions:
    """What a code object mentions, with the functions, classes and comprehensions inside it."""

    def __init__(self, code: CodeType) -> None:
        self.globals: dict[str, None] = {}
        self.assigned_globals: dict[str, None] = {}
        self.attributes: set[str] = set()
        # Each is the name, the names after `import`, and the number of leading dots.
        self.imports: list[tuple[str, tuple[str, ...], int]] = []
        self.any_global = self.any_attribute = self.assigns_attributes = False
        self.read(code)
        words = {*self.globals, *self.attributes, *code.co_varnames[:1]}
        if words & MAKE_INSTANCES:
            self.attributes |= CONSTRUCTORS
        if "value" in words:
            self.attributes.add("_value_")  # That of an enum's member.
        if words & {"copy", "deepcopy", "dumps"}:
            self.attributes |= COPYING
        self.any_global = bool(words & READ_ANY_GLOBAL)
        self.any_attribute |= bool(words & READ_ANY_ATTRIBUTE)
        self.assigns_attributes |= self.any_attribute or bool(words & {"setattr", "delattr"})

    def read(self, code: CodeType) -> None:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for place, step in enumerate(steps):
            name: Any = step.argval
            if step.opname == "IMPORT_NAME":
                self.imports.append((name, steps[place - 1].argval or (), steps[place - 2].argval))
            elif step.opcode in dis.hasname and ("GLOBAL" in step.opname or "NAME" in step.opname):
                self.globals[name] = None
                if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                    self.assigned_globals[name] = None
                if name == "getattr" and not is_literal_lookup(steps[place + 1 : place + 5]):
                    self.any_attribute = True
            elif step.opcode in dis.hasname:
                self.attributes.add(name)
                self.assigns_attributes |= step.opname in ("STORE_ATTR", "DELETE_ATTR")
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.read(constant)
            elif isinstance(constant, str) and constant.replace(".", "").isidentifier():
                self.attributes.add(constant)
                if "import_module" in code.co_names:
                    self.imports.append((constant, (), 0))


def is_literal_lookup(steps: list[dis.Instruction]) -> bool:
    """Whether these begin the arguments of `getattr(variable, "name")`."""
    names = [step.opname for step in steps]
    if names[1:2] != ["LOAD_CONST"]:
        return False
    # The call comes next, or after a default.
    after = names[3:] if names[2].startswith("LOAD") else names[2:]
    return after[0] in ("PRECALL", "CALL")


mentions_of = lru_cache(maxsize=4096)(Mentions)


class Members:
    """The body of one of the user's classes, sorted by how a rehearsal can reach each member."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.label = f"{kind.__name__}."
        self.sort()

    def sort(self) -> None:
        """Call it again if the class has gained or lost a member."""
        kind = self.kind
        self.names = tuple(vars(kind))
        theirs = {name for base in kind.__mro__ if not is_users_class(base) for name in vars(base)}
        # Python or a library may call these: operators, properties and overridden methods.
        self.implicit: list[str] = []
        # These count once they are mentioned. The rest are kept for the class's own working.
        self.explicit: list[str] = []
        # Our descriptors, each with an attribute that holds a default of the user's.
        self.defaults: list[tuple[Any, str]] = []
        # The members of an enum that could change, which a loop or a call gives with no mention.
        self.with_state = [
            member
            for member in (kind.__members__.values() if issubclass(kind, Enum) else ())
            if not is_atom(member.value) or any(name[-1] != "_" for name in vars(member))
        ]
        for name, member in vars(kind).items():
            form: Any = type(member)
            is_special = name[0] == name[-1] == "_" or name in theirs
            if package_of(form) in OWN_PACKAGES and hasattr(form, "__set__"):
                self.defaults += [(member, one) for one in getattr(member, "users_values", ())]
            elif form in SLOTS or name.startswith(("__annotate", "_abc_")) or is_generated(member):
                continue
            elif hasattr(form, "__get__"):
                is_called = is_special or not is_method(member)
                is_implicit = is_called and name not in CONSTRUCTORS | COPYING
                (self.implicit if is_implicit else self.explicit).append(name)
            elif not (is_special and name[0] == "_"):
                self.explicit.append(name)


def is_generated(member: Any) -> bool:
    """Speed trick: of what `dataclass` and `namedtuple` write, only `__init__` names anything."""
    if type(member) is not FunctionType or member.__name__ == "__init__":
        return False
    code = getattr(getattr(member, "__wrapped__", member), "__code__", member.__code__)
    return code.co_qualname.startswith(("__create_fn__", "namedtuple."))


def is_method(member: object) -> bool:
    return callable(member) or isinstance(member, classmethod)


@lru_cache(maxsize=1024)
def members_of(kind: type) -> Members:
    return Members(kind)


@lru_cache(maxsize=1024)
def users_bases(kind: type) -> list[Members]:
    """The user's classes among `kind`, its bases and its metaclasses."""
    metaclass: type = type(kind)
    bases = (*kind.__mro__, *metaclass.__mro__)
    return [members_of(base) for base in bases if is_users_class(base)]
