"""Open decisions, remembered so that the log can tell which option is carried out.

A decision is an actor's rehearsals of one instant. It is used up when the actor starts anything or
moves. A plain `await` of an option may leave no trace, so a decision also lapses once there has
been time for the shortest.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from actorsim_clock import kernel

# An actor may bid for one job while its bid for another is still unanswered.
MAX_OPEN_DECISIONS = 10
MAX_ITEMS_COPIED = 100


class Candidate(NamedTuple):
    number: int
    time: float
    ended: float
    fn: Any
    call: list[Any]
    knowledge: dict[Any, Any]


class RecentRehearsals:
    def __init__(self) -> None:
        self.count = 0
        self.by_name: dict[str | None, deque[list[Candidate]]] = defaultdict(deque)

    def add(self, name: str, now: float, ended: float, fn: Any, args: Any, knowledge: Any) -> int:
        """Remember a rehearsal, and give its number."""
        decisions = self.by_name[name]
        if not decisions or decisions[-1][0].time < now:
            decisions.append([])
            while len(decisions) > MAX_OPEN_DECISIONS or has_lapsed(decisions[0], now):
                decisions.popleft()
        given = {key: snapshot(value) for key, value in dict(knowledge or {}).items()}
        decisions[-1].append(Candidate(self.count, now, ended, fn, call_of(fn, args, {}), given))
        self.count += 1
        return self.count - 1

    def forget(self, name: str | None) -> None:
        self.by_name.pop(name, None)

    def take(
        self, name: str | None, now: float, actor: Any, fn: Any, args: Any, keywords: Any
    ) -> int | None:
        """Use up the actor's decisions. Returns the number of its last rehearsal of this call."""
        decisions = self.by_name.pop(name, ())
        own = [one for options in decisions if not has_lapsed(options, now) for one in options]
        if not own:
            return None
        call = call_of(fn, args, keywords)
        found = [one for one in own if is_equal(one.call, call) and knows(actor, one.knowledge)]
        # Two scripts of one text may differ in their handlers, so the very same script goes first.
        return max((is_equal(one.fn, fn), one.number) for one in found)[1] if found else None


def has_lapsed(decision: list[Candidate], now: float) -> bool:
    return any(one.time < now and one.ended <= now for one in decision)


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
