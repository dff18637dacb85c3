"""Keeping the clean-up of a crash off the actor's attributes, which are its disk.

The clean-up sees its own changes, so that a loop that empties a list still ends. They are undone
before anybody else runs.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from operator import is_
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

from actorsim.core.actors.fields import Field
from actorsim.core.actors.state import ActorState
from actorsim_clock import kernel

# Their objects are the machinery of a run, whose clean-up must stand.
MACHINERY = kernel.LIBRARIES | {"httpcore", "httpx", "logging", "structlog", "uvicorn"}


def is_lost(state: ActorState, field: Field, value: Any) -> bool:
    """If a crash's clean-up makes this assignment, let only that clean-up see it."""
    undo = kernel.undone_after_clean_up(state.clock)
    if undo is None:
        return False
    # A linear attribute or a position is left alone: the end of a rate or a move sets it too.
    if type(field) is Field:
        undo.append(partial(state.put, field.name, state.raw(field.name)))
        state.put(field.name, value)
    return True


def save(state: ActorState) -> list[Callable[[], object]]:
    """Calls that undo any later change inside the values of the actor's attributes."""
    knowledge = state.get_or_make("knowledge", dict)
    undo: list[Callable[[], object]] = [partial(state.put, "knowledge", knowledge)]
    left = [knowledge]
    left += [state.values.get(name) for name in state.fields if not state.is_shared(name)]
    seen = set()
    while left:
        value = left.pop()
        if type(value) in kernel.ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, tuple | frozenset):
            left += value
        elif isinstance(value, dict | list | set | deque | bytearray):
            items = contents(value)
            undo.append(partial(refill, value, items))
            left += items
        elif hasattr(type(value), "__array_interface__") and hasattr(value, "flags"):
            if value.flags.writeable:
                undo.append(partial(value.__setitem__, ..., value.copy()))
        elif is_data(type(value)):
            left.append(getattr(value, "__dict__", None))
            for slot in slots(type(value)):
                with suppress(AttributeError):
                    left.append(slot.__get__(value))
                    undo.append(partial(reset_slot, slot, value, left[-1]))
    return undo


def contents(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def refill(container: Any, items: list[Any]) -> None:
    now = contents(container)
    if len(now) == len(items) and all(map(is_, now, items)):
        return
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(items, items[len(items) // 2 :], strict=False):
            container[key] = value
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


def is_data(kind: type) -> bool:
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__]
    is_users = packages[0] not in sys.stdlib_module_names and MACHINERY.isdisjoint(packages)
    return is_users or kind is SimpleNamespace


def slots(kind: type) -> Iterator[Any]:
    for base in kind.__mro__:
        yield from (slot for slot in vars(base).values() if type(slot) is MemberDescriptorType)


def reset_slot(slot: Any, owner: object, value: Any) -> None:
    with suppress(AttributeError):
        if slot.__get__(owner) is value:
            return
    # Some members of a compiled class cannot be set.
    with suppress(AttributeError, TypeError):
        slot.__set__(owner, value)
