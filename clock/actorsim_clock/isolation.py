"""The seam for rehearsal: in a child loop, every object of the run stands for a private copy."""

from __future__ import annotations

from copy import deepcopy
from types import FunctionType
from typing import Any, Self, TypeVar

from actorsim_clock.copying import ALWAYS_SHARED, Memo, private_copy
from actorsim_clock.core import Clock, innermost
from actorsim_clock.errors import OutsideRun, RehearsalLeak

T = TypeVar("T")

ATOMS = frozenset({bool, bytes, complex, float, int, range, str, type(None)})


class Isolated:
    """State that belongs to one clock. Reach it through `here` or `seen`, and give it a `fork`."""

    __slots__ = ("clock",)

    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    def fork(self, clock: Clock) -> Self:
        """A copy that belongs to `clock`, a child of this state's own."""
        raise NotImplementedError

    def frozen(self, memo: dict[Any, Any]) -> Self:
        """A copy that no later clean-up will change.

        To copy its values, add to `memo[UNFINISHED]` a function that calls `deepcopy(x, memo)`.
        """
        return self.fork(self.clock)

    def describe(self) -> str:
        return "this object"

    def seen(self) -> Self:
        """The state to read: the private copy in a rehearsal, and otherwise this one."""
        if self.clock.active or self.clock.child is None:
            return self
        state = self
        clock: Clock | None = self.clock.child
        while clock is not None:
            state = clock.copies.of_state(state)
            clock = clock.child
        return state

    def here(self) -> Self:
        """The state to change: as `seen`, but its run must be the one in progress."""
        if self.clock.active:
            return self
        state = self.seen()
        if not state.clock.active:
            owner = "an earlier run" if self.clock.finished else "another run"
            if self.clock.parent is not None:
                owner = "a rehearsal that has ended"
            raise OutsideRun(
                f"{self.describe()} belongs to {owner}, and can only be read. "
                "Create it inside the model, so that each run has its own."
            )
        return state


class Handle:
    """What users hold: it keeps its identity in a rehearsal, while its `_state` is swapped."""

    __slots__ = ("_state",)

    def __init__(self, state: Any) -> None:
        self._state = state

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        copies = memo.get(FREEZING)
        if copies is None or not copies.has_touched(self._state):
            return self
        frozen = memo[id(self)] = Handle.__new__(type(self))
        set_state(frozen, self._state.seen().frozen(memo))
        return frozen


# It gets past a subclass's own `__setattr__`.
set_state: Any = vars(Handle)["_state"].__set__

FREEZING = "freezing"
UNFINISHED = "unfinished"


class Copies:
    """What one child clock has copied from its parent. Each thing is copied once."""

    def __init__(self, clock: Clock) -> None:
        assert clock.parent is not None
        self.clock = clock
        self.parent = clock.parent
        self.states: dict[Isolated, Any] = {}
        self.memo = Memo(root_of(clock).shared)
        # asyncio's queues and locks remember their loop.
        self.memo[id(self.parent.loop)] = clock.loop

    def of_state(self, state: Isolated) -> Any:
        copy = self.states.get(state)
        if copy is None:
            copy = self.states[state] = state.fork(self.clock)
        return copy

    def has_touched(self, state: Isolated) -> bool:
        return state.clock.child is not None and latest(state).clock is self.clock

    def of_value(self, value: T, name: str) -> T:
        """The private copy of a value of the parent's; `name` is for the error."""
        if is_atom(value) or type(value) is FunctionType:
            return value
        try:
            return private_copy(value, self.memo, self.clock.seed)
        except Exception as error:
            raise RehearsalLeak(
                f"{name} cannot be copied for a rehearsal ({error}). If rehearsals only read it, "
                "declare it with attribute(shared=True) or pass it through sim.shared()."
            ) from error

    def of_real(self, value: T, name: str) -> T:
        """The innermost rehearsal's copy of a value of the parent's."""
        value = self.of_value(value, name)
        child = self.clock.child
        return value if child is None else child.copies.of_real(value, name)

    def freeze(self, value: T) -> T:
        """A copy of `value` in which each handle that was touched shows its rehearsed state."""
        memo = Memo(self.memo.shared)
        memo[FREEZING] = self
        memo[id(self.clock.loop)] = self.clock.loop
        # A list and not recursion, as actors may refer to each other in long chains.
        unfinished = memo[UNFINISHED] = []
        frozen = deepcopy(value, memo)
        while unfinished:
            unfinished.pop()()
        return frozen


def latest(state: Isolated) -> Any:
    """The newest copy of `state` that exists, without making one. Do not change it."""
    clock = state.clock.child
    while clock is not None:
        copy = clock.copies.states.get(state)
        if copy is None:
            break
        state, clock = copy, clock.child
    return state


def is_atom(value: Any) -> bool:
    """Whether `value` is plainly immutable."""
    kind = type(value)
    if kind is not tuple:
        return kind in ATOMS
    for part in value:  # noqa: SIM110 (a generator would be slower)
        if not is_atom(part):
            return False
    return True


def root_of(clock: Clock) -> Clock:
    while clock.parent is not None:
        clock = clock.parent
    return clock


def shared(value: T) -> T:
    """Let rehearsals use `value` itself, not a copy. For large things that nobody changes."""
    clock = innermost()
    (ALWAYS_SHARED if clock is None else root_of(clock).shared)[id(value)] = value
    return value
