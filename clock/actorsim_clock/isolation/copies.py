"""How a rehearsal is kept apart from the real run.

A rehearsal has one table, `Copies`. The first time that it touches something of its parent's, a
private copy goes into the table, and stands for the original from then on. There are three ways in:

- A `Kept` holds one value or callable of the user's. Reading it gives the copy.
- A `State` holds the data of one of our objects, and the user holds a `Handle` on it.
  `for_read()` and `for_write()` give the copy.
- An `Isolated` object, or a subclass of a `Handle`, has plain Python attributes. They are replaced
  by their copies in place, and put back when the rehearsal ends.

Each copies by default. Sharing must be asked for, with `shared` or by overriding `fork`.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any, Self, TypeVar

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.errors import OutsideRun, RehearsalLeak
from actorsim_clock.isolation import attributes, copying
from actorsim_clock.isolation.copying import ALWAYS_SHARED, Memo, private_copy
from actorsim_clock.isolation.freezing import Freezing

T = TypeVar("T")
S = TypeVar("S", bound="State")

ATOMS = copying.ATOMS

FROM_A_THREAD = (
    "can only be read from another thread, as the wall clock would decide when a change happens. "
    "Return a value from the job and make the change after its await, or have the job pass the "
    "change to loop.call_soon_threadsafe() or anyio.from_thread.run_sync()."
)


class Kept:
    """A value of the user's that the library keeps. `label` names it if it cannot be copied."""

    __slots__ = ("label", "made_in", "value")

    def __init__(self, value: Any, label: str) -> None:
        self.keep(value, label, clocks.innermost())

    def keep(self, value: Any, label: str, clock: Clock | None) -> None:
        """The initialiser, for a value that belongs to `clock`."""
        self.value = value
        self.label = label
        # Only a rehearsal is remembered, since what is made in a real run may outlive it.
        self.made_in = None if clock is None or clock.parent is None else clock

    def get(self) -> Any:
        """The value, as the run or rehearsal in progress sees it."""
        return self.value_in(clocks.innermost())

    def belongs_to(self, clock: Clock) -> bool:
        return clock.parent is None or clock is self.made_in

    def value_in(self, clock: Clock | None) -> Any:
        if clock is None or clock.parent is None or clock is self.made_in or clock.finished:
            return self.value
        return clock.copies.of_value(self.value_in(clock.parent), self.label)

    def function_in(self, clock: Clock) -> Any:
        """As `value_in`, for a function that a behaviour does not call itself, such as the links.

        Nothing in the behaviour shows what that function changes, so its closure is private too.
        """
        if self.belongs_to(clock) or clock.finished:
            return self.value
        function = self.value_in(clock)
        clock.copies.isolate_closure(function)
        return function

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, (self.value, self.label)


class State:
    """Data that belongs to one clock. Reach it through `for_read` or `for_write`."""

    __slots__ = ("clock", "handle")

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.handle: Any = None

    def fork(self, clock: Clock) -> Self:
        """A copy that belongs to `clock`, a rehearsal within this state's own.

        Override it only to copy less, or to leave something out.
        """
        twin = State.__new__(type(self))
        twin.clock, twin.handle = clock, self.handle
        vars(twin).update(clock.copies.of_attributes(vars(self), self.describe()))
        return twin

    def catch_up(self, original: Any) -> None:
        """Called on a new fork, once it stands for `original`: from here it may run users' code."""

    def frozen(self, freezing: Freezing) -> Self:
        """A copy for a rehearsal's result, which no later clean-up will change."""
        twin = State.__new__(type(self))
        twin.clock, twin.handle = self.clock, None
        vars(twin).update(vars(self))
        freezing.copy_later(vars(twin), list(vars(twin)))
        return twin

    def describe(self) -> str:
        return "this object"

    def for_read(self) -> Self:
        """The private copy in a rehearsal, and otherwise this state itself."""
        if self.clock.active and self.clock.threads is None:
            return self
        if clocks.innermost() is None and (threads := root_of(self.clock).threads) is not None:
            threads.wait_for_turn()
        state = self
        clock: Clock | None = self.clock.child
        while clock is not None:
            state = clock.copies.of_state(state)
            clock = clock.child
        return state

    def for_write(self) -> Self:
        """As `for_read`, but its run must be the one in progress in this thread."""
        if self.clock.runs_here():
            return self
        state = self.for_read()
        if not state.clock.runs_here():
            why = FROM_A_THREAD if state.clock.active else why_read_only(self.clock)
            raise OutsideRun(f"{self.describe()} {why}")
        return state

    def __deepcopy__(self, memo: object) -> Self:
        return self


def why_read_only(clock: Clock) -> str:
    owner = "an earlier run" if clock.finished else "another run"
    if clock.parent is not None:
        owner = "a rehearsal that has ended"
    elif not clock.finished and clocks.innermost() is None:
        return (
            "belongs to a run that is paused, and can only be read from outside. Make the change "
            "inside the run, as in simulation.call(setattr, robot, 'speed', 3)."
        )
    return (
        f"belongs to {owner}, and can only be read. "
        "Create it inside the model, so that each run has its own."
    )


class HandleBase:
    """The compiled part of `Handle`: a compiled class cannot have an `__init_subclass__`."""

    __slots__ = ("_state",)

    _state: Any


class Handle(HandleBase):
    """What users hold. It keeps its identity in a rehearsal, and its `_state` is forked."""

    __slots__ = ()

    def __init__(self, state: State) -> None:
        set_state(self, state)
        state.handle = self

    @classmethod
    def __init_subclass__(cls, **options: Any) -> None:
        super(Handle, cls).__init_subclass__(**options)  # noqa: UP008 (for Cython)
        isolate_caches(cls)
        if cls.__dictoffset__ or attributes.slots_of(cls):
            isolate_attributes(cls)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if not isinstance(memo, Freezing) or not is_copied(self._state, memo.clock):
            return self
        frozen = memo[id(self)] = HandleBase.__new__(type(self))
        Handle.__init__(frozen, self._state.for_read().frozen(memo))
        memo.copy_attributes(self, frozen)
        return frozen


# These get past a subclass's own hooks.
set_state: Any = vars(HandleBase)["_state"].__set__
get_state: Any = vars(HandleBase)["_state"].__get__


class Isolated:
    """An ordinary object, which may outlive a run, and keeps its identity in a rehearsal."""

    def __new__(cls, *args: Any, **options: Any) -> Self:
        made = object.__new__(cls)
        clock = clocks.innermost()
        if clock is not None and clock.parent is not None:
            clock.copies.isolated[id(made)] = made
        return made

    @classmethod
    def __init_subclass__(cls, **options: Any) -> None:
        super(Isolated, cls).__init_subclass__(**options)  # noqa: UP008 (for Cython)
        isolate_caches(cls)
        isolate_attributes(cls)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if type(memo) is Memo:
            return self
        touch(self)
        twin = memo[id(self)] = Isolated.__new__(type(self))
        attributes.set_attributes(twin, copying.deep_copy(attributes.get_attributes(self), memo))
        return twin


class CachedMethod:
    """Its instances are the same keys in a rehearsal, so there it must use another cache."""

    def __init__(self, cached: Any) -> None:
        self.cached = Kept(cached, cached.__qualname__)

    def __get__(self, instance: Any, owner: Any) -> Any:
        return self.cached.get().__get__(instance, owner)

    def __call__(self, instance: Any) -> Any:
        return self.cached.get()(instance)


def isolate_caches(kind: type) -> None:
    for name, member in attributes.users_members(kind).items():
        if type(member) is copying.CACHE:
            setattr(kind, name, CachedMethod(member))
        elif isinstance(member, property) and type(member.fget) is copying.CACHE:
            setattr(kind, name, member.getter(CachedMethod(member.fget)))


def isolate_attributes(kind: type) -> None:
    attributes.call_before_access(kind, touch)


def touch(thing: Any) -> None:
    """In a rehearsal, make the plain attributes of `thing` private before they are used."""
    if isinstance(thing, HandleBase):
        try:
            state = get_state(thing)
        except AttributeError:
            return
        # Forking the state swaps the attributes.
        clock = state.for_read().clock if isinstance(state, State) else None
    else:
        clock = clocks.innermost()
    if clock is not None and clock.parent is not None and not clock.finished:
        if not isinstance(thing, HandleBase):
            clock.copies.isolate(thing)
        for descriptor in attributes.descriptors_of(type(thing)).values():
            clock.copies.isolate(descriptor)


isolate_attributes(Isolated)


class Copies:
    """What one rehearsal has copied from its parent. Each thing is copied once."""

    def __init__(self, clock: Clock) -> None:
        assert clock.parent is not None
        self.clock = clock
        self.parent = clock.parent
        self.states: dict[State, Any] = {}
        self.memo = Memo(root_of(clock).part(dict))
        self.memo[id(self.parent)] = clock
        # asyncio's queues and locks remember their loop.
        self.memo[id(self.parent.loop)] = clock.loop
        # By id, the objects whose attributes are this rehearsal's; and what to put back.
        self.isolated: dict[int, object] = {}
        self.originals: list[tuple[object, dict[str, Any]]] = []

    def of_value(self, value: T, label: str) -> T:
        if is_atom(value) or type(value) is FunctionType:
            return value
        try:
            return private_copy(value, self.memo, self.clock.seed)
        except Exception as error:
            raise RehearsalLeak(
                f"{label} cannot be copied for a rehearsal ({error}). If rehearsals only read it, "
                "declare it with attribute(shared=True) or pass it through sim.shared()."
            ) from error

    def of_attributes(self, values: dict[str, Any], owner: str) -> dict[str, Any]:
        return {name: self.of_value(value, f"{owner}.{name}") for name, value in values.items()}

    def of_state(self, state: State) -> Any:
        twin: State | None = self.states.get(state)
        if twin is None:
            twin = self.states[state] = state.fork(self.clock)
            if state.handle is not None:
                try:
                    self.swap_attributes(state.handle, state.describe())
                except RehearsalLeak:
                    # A behaviour that catches this must meet it again, and not the real values.
                    del self.states[state]
                    raise
            if self.clock.child is None:
                twin.catch_up(state)
            else:
                self.catch_up_suspended(twin, state)
        return twin

    def catch_up_suspended(self, twin: State, state: State) -> None:
        """A rehearsal within this one got there first. For the moment, this one runs again."""
        clock, inner = self.clock, clocks.innermost()
        child, clock.child, clock.active = clock.child, None, True
        clocks.make_innermost(clock)
        try:
            twin.catch_up(state)
        finally:
            clock.child, clock.active = child, False
            clocks.make_innermost(inner)

    def isolate(self, thing: object) -> None:
        """Swap the attributes of an object that has no state to say whose it is."""
        if id(thing) not in self.isolated:
            if self.parent.parent is not None:
                self.parent.copies.isolate(thing)
            self.swap_attributes(thing, f"a {type(thing).__name__}")

    def isolate_closure(self, function: Any) -> None:
        while isinstance(function, partial):
            function = function.func
        if type(function) is not FunctionType or id(function) in self.isolated:
            return
        for holder in (function, *(function.__closure__ or ())):
            # What cannot be copied, such as a file, is an effect on the world.
            with suppress(RehearsalLeak):
                self.isolate(holder)
            self.isolated[id(holder)] = holder
            self.isolate_closure(attributes.get_attributes(holder).get("cell_contents"))

    def swap_attributes(self, thing: object, label: str) -> None:
        if id(thing) in self.isolated or self.memo.is_shared(thing):
            return
        original = attributes.get_attributes(thing)
        # First, as a `__deepcopy__` of the user's may read `thing`.
        self.isolated[id(thing)] = thing
        self.originals.append((thing, original))
        if original:
            try:
                attributes.set_attributes(thing, self.of_attributes(original, label))
            except RehearsalLeak:
                del self.isolated[id(thing)]
                raise

    def restore_attributes(self) -> None:
        while self.originals:
            attributes.set_attributes(*self.originals.pop())


def part(clock: Clock, kind: type[S]) -> S:
    """The one `kind` that a run has, made on first use. A rehearsal gets a fork of its parent's."""
    found: S | None = clock.parts.get(kind)
    if found is None:
        if clock.parent is None:
            found = kind(clock)
        else:
            found = clock.copies.of_state(part(clock.parent, kind))
        clock.parts[kind] = found
    return found


def copy_for(clock: Clock, value: T, label: str) -> T:
    """The copy that the rehearsal on `clock` has of a value of its parent's."""
    copies: Copies = clock.copies
    return copies.of_value(value, label)


def freeze(clock: Clock, value: T) -> T:
    """A copy of `value` in which each handle that `clock` has touched shows its rehearsed state."""
    freezing = Freezing(clock, clock.copies.memo)
    return freezing.complete(value)


def latest(state: State) -> Any:
    """The newest copy of `state` that exists, without making one. Do not change it."""
    clock = state.clock.child
    while clock is not None:
        copy = clock.copies.states.get(state)
        if copy is None:
            break
        state, clock = copy, clock.child
    return state


def is_copied(state: State, clock: Clock) -> bool:
    return state.clock.child is not None and latest(state).clock is clock


def is_atom(value: Any) -> bool:
    """Whether `value` is plainly immutable."""
    kind = type(value)
    if kind is not tuple:
        return kind in ATOMS
    # Without recursion, which has no limit once compiled.
    pending: list[tuple[Any, ...]] = []
    seen: set[int] | None = None
    while True:
        for item in value:
            if type(item) is tuple:
                seen = seen or set()
                if id(item) not in seen:
                    seen.add(id(item))
                    pending.append(item)
            elif type(item) not in ATOMS:
                return False
        if not pending:
            return True
        value = pending.pop()


def root_of(clock: Clock) -> Clock:
    while clock.parent is not None:
        clock = clock.parent
    return clock


def shared(value: T) -> T:
    """Let rehearsals use `value` itself, not a copy. For large things that nobody changes."""
    clock = clocks.innermost()
    (ALWAYS_SHARED if clock is None else root_of(clock).part(dict))[id(value)] = value
    return value
