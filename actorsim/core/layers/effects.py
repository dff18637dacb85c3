"""Whether the layers' steps may end a wait, judged by what their code can reach.

What they have written so far would not do, as rain may begin only at the hundredth step.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from actorsim.core.actors.stage import StageState
from actorsim.core.actors.state import is_actor
from actorsim.core.messaging.mailbox import Receive
from actorsim.core.query.patterns import Query
from actorsim.core.resources.facility import FacilityState
from actorsim.core.resources.filters import FilteredGet
from actorsim.core.sensing import bytecode
from actorsim.core.sensing.attribute_waits import Until
from actorsim.core.sensing.reach import is_plain
from actorsim.core.sensing.until import UntilHolds
from actorsim.core.sensing.watches import Get, UntilMatch
from actorsim_clock import kernel

LIBRARIES = {*sys.stdlib_module_names, "actorsim", "actorsim_clock", "numpy", "scipy", "shapely"}
CODE = (FunctionType, MethodType, ModuleType, partial, property, staticmethod, classmethod, type)


def may_end_a_wait(clock: kernel.Clock, steps: list[Any]) -> bool:
    waits = [task.wait for task in clock.tasks.values() if not task.daemon]
    on_data = any(isinstance(wait, UntilHolds | FilteredGet) for wait in waits)
    on_actors = on_data or any(isinstance(wait, Until | Get | UntilMatch) for wait in waits)

    def is_awaited(thing: Any) -> bool:
        if isinstance(thing, str):
            return thing == "send" and any(isinstance(wait, Receive) for wait in waits)
        if is_actor(thing) or isinstance(thing, Query) or is_actor_class(thing):
            return on_actors
        if isinstance(thing, kernel.Handle):
            state = kernel.latest(thing._state)
            if isinstance(state, FacilityState) and state.is_awaited():
                return True
            if getattr(state, "announces_changes", False) and is_library(type(thing)):
                return clock.is_waited_on(state)
        return on_data and not (isinstance(thing, (*CODE, tuple)) or is_library_function(thing))

    return any(map(is_awaited, reached_from(steps, clock)))


def is_actor_class(thing: Any) -> bool:
    return isinstance(thing, type) and issubclass(thing, kernel.Handle) and hasattr(thing, "where")


def is_library(code: Any) -> bool:
    name = code.__name__ if isinstance(code, ModuleType) else getattr(code, "__module__", None)
    return str(name).partition(".")[0] in LIBRARIES


def is_library_function(thing: Any) -> bool:
    return callable(thing) and is_library(thing)


def reached_from(roots: list[Any], clock: kernel.Clock) -> Iterator[Any]:
    """The objects that may be reached, nearest first, and the names in the code on the way."""
    seen: dict[int, Any] = {}
    names: dict[str, None] = {"__call__": None}
    while roots:
        for thing in roots:
            if id(thing) in seen or is_plain(thing):
                continue
            seen[id(thing)] = thing
            yield thing
            roots += parts_of(thing)
            if isinstance(thing, FunctionType) and not is_library(thing):
                code = bytecode.summary_of(thing.__code__)
                names |= dict.fromkeys(code.attributes)
                yield from code.attributes
                if "stage" in code.attributes or "stage" in code.globals:
                    roots.append(kernel.part(clock, StageState).handle)
        found = [each for thing in seen.values() for each in attributes_of(thing, names)]
        roots = [each for each in found if id(each) not in seen and not is_plain(each)]


def parts_of(thing: Any) -> Iterator[Any]:
    if isinstance(thing, FunctionType) and not is_library(thing):
        code, scope = bytecode.summary_of(thing.__code__), thing.__globals__
        yield from [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
        yield from [scope.get(name) for name in code.globals]
        # A variable that the function assigns counts as data, as a list does.
        yield from [[] for name in code.attributes if name in scope and is_plain(scope[name])]
        for name, cell in bytecode.cells_of(thing):
            yield bytecode.contents_of(cell, None)
            if bytecode.writes_in(thing.__code__, name):
                yield cell
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, partial):
        yield from (thing.func, *thing.args, *thing.keywords.values())
    elif isinstance(thing, property):
        yield from (thing.fget, thing.fset)
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif isinstance(thing, list | tuple | set | frozenset | deque | dict):
        yield from [*thing, *(thing.values() if isinstance(thing, dict) else ())]


def attributes_of(thing: Any, names: dict[str, None]) -> Iterator[Any]:
    """Those with these names. None of the user's code is run to find them."""
    if isinstance(thing, CODE) and is_library(thing):
        return
    kinds = (thing if isinstance(thing, type) else type(thing)).__mro__
    tables: list[Any] = [vars(kind) for kind in kinds if not is_library(kind)]
    with suppress(AttributeError):
        tables.append(object.__getattribute__(thing, "__dict__"))
    if isinstance(thing, kernel.Handle):
        values = getattr(kernel.latest(thing._state), "values", None)
        tables += [values] if isinstance(values, dict) else []
    for member in [table[name] for table in tables for name in names if name in table]:
        with suppress(AttributeError, TypeError):
            yield member.__get__(thing) if isinstance(member, MemberDescriptorType) else member
