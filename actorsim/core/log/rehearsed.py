"""Recent rehearsals, remembered so that the log can tell when one is carried out."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from actorsim_clock import kernel

# Rehearsals hold the model's objects, so those of earlier instants are kept only to these limits.
MAX_ACTORS = 10_000
MAX_FOR_AN_ACTOR = 100
MAX_ITEMS_COPIED = 100


class Candidate(NamedTuple):
    number: int
    time: float
    fn: Any
    call: list[Any]
    knowledge: dict[Any, Any]


class RecentRehearsals:
    def __init__(self) -> None:
        self.count = 0
        self.by_actor: OrderedDict[int, tuple[Any, deque[Candidate]]] = OrderedDict()

    def add(self, now: float, actor: Any, fn: Any, args: Any, knowledge: Any) -> int:
        """Remember a rehearsal, and give its number."""
        # The entry holds the actor, so that its id is not used again.
        _, own = self.by_actor.setdefault(id(actor), (actor, deque()))
        self.by_actor.move_to_end(id(actor))
        given = {key: snapshot(value) for key, value in dict(knowledge or {}).items()}
        own.append(Candidate(self.count, now, fn, call_of(fn, args, {}), given))
        while len(own) > MAX_FOR_AN_ACTOR and own[0].time < now:
            own.popleft()
        while len(self.by_actor) > MAX_ACTORS:
            _, oldest = next(iter(self.by_actor.values()))
            if oldest and oldest[-1].time == now:
                break
            self.by_actor.popitem(last=False)
        self.count += 1
        return self.count - 1

    def take(self, actor: Any, fn: Any, args: Any, keywords: Mapping[str, Any]) -> int | None:
        """The number of the actor's latest rehearsal of this call. All such are then forgotten."""
        _, own = self.by_actor.get(id(actor), (actor, None))
        if not own:
            return None
        call = call_of(fn, args, keywords)
        found = [one for one in own if is_equal(one.call, call) and knows(actor, one.knowledge)]
        if not found:
            return None
        numbers = {one.number for one in found}
        self.by_actor[id(actor)] = actor, deque(one for one in own if one.number not in numbers)
        # Two scripts of one text may differ in their handlers, so the very same script goes first.
        return max((is_equal(one.fn, fn), one.number) for one in found)[1]


def call_of(fn: Any, args: Any, keywords: Mapping[str, Any]) -> list[Any]:
    """What two calls must share to be the same, even if the callable is made afresh for each."""
    if isinstance(fn, partial):
        return call_of(fn.func, (*fn.args, *args), {**fn.keywords, **keywords})
    parts = [fn]
    if isinstance(fn, MethodType):
        parts = [fn.__func__, script_text(fn) or fn.__self__]
    elif isinstance(fn, FunctionType):
        parts = [fn.__code__, fn.__defaults__, fn.__kwdefaults__]
        for cell in fn.__closure__ or ():
            # A variable that has no value yet raises.
            with suppress(ValueError):
                parts.append(cell.cell_contents)
    return [*map(snapshot, [*parts, *args]), {k: snapshot(v) for k, v in keywords.items()}]


def script_text(fn: Any) -> str | None:
    """The text of the script whose method `fn` is, if it is one."""
    owner = getattr(fn, "__self__", None)
    if not isinstance(owner, kernel.Isolated):
        return None
    from actorsim_scripts import Script

    return owner.text if isinstance(owner, Script) else None


def snapshot(value: Any) -> Any:
    """A model may try each option in the same list or array."""
    if type(value) in (list, dict, set) and len(value) <= MAX_ITEMS_COPIED:
        return value.copy()
    if type(value).__name__ == "ndarray" and value.size <= MAX_ITEMS_COPIED:
        return value.tolist()
    return value


def knows(actor: Any, given: dict[Any, Any]) -> bool:
    """Whether the actor has, by now, all the knowledge that a rehearsal was given."""
    return all(
        key in actor.knowledge and is_equal(snapshot(actor.knowledge[key]), value)
        for key, value in given.items()
    )


def is_equal(one: Any, other: Any) -> bool:
    """Logging must not fail a run, and the `==` of an array or a frame has no truth value."""
    try:
        return one is other or bool(one == other)
    except Exception:
        return False
