"""How a rehearsal is kept apart from the real run.

A rehearsal has one table, `Copies`. The first time that it touches something of its parent's, a
private copy goes into the table, and stands for the original from then on. There are four ways in:

- A `Kept` holds one value or callable of the user's. Reading it gives the copy.
- A `State` holds the data of one of our objects, and the user holds a `Handle` on it.
  `for_read()` and `for_write()` give the copy.
- An `Isolated` object, or a subclass of a `Handle`, has plain Python attributes. They are replaced
  by their copies in place, and put back when the rehearsal ends.
- The user's own code has globals, class variables, closures and default arguments. `Names` binds
  them to their copies in the same way.

Each copies by default. Sharing must be asked for, with `shared` or by overriding `fork`.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.errors import RehearsalLeak, warn
from actorsim_clock.isolation import atoms, attributes, primitives
from actorsim_clock.isolation.authorship import is_users_class
from actorsim_clock.isolation.copying import Memo, private_copy
from actorsim_clock.isolation.freezing import Freezing, Returning
from actorsim_clock.isolation.names import Names
from actorsim_clock.isolation.sharing import Sharing
from actorsim_clock.isolation.states import State

T = TypeVar("T")

# In the units of `Memo.work`, of about 0.1 microseconds. A clock would make warnings unrepeatable.
REHEARSAL_WORK, STEP_WORK, WORTH_A_WARNING = 1000, 100, 50_000


class Copies:
    """What one rehearsal has copied from its parent. Each thing is copied once."""

    def __init__(self, clock: Clock) -> None:
        assert clock.parent is not None
        self.clock = clock
        self.parent = clock.parent
        outer: Copies | None = None if self.parent.parent is None else self.parent.copies
        self.sharing: Sharing = self.parent.part(Sharing) if outer is None else outer.sharing
        self.states: dict[State, Any] = {}
        memo = self.memo = Memo(self.sharing.values)
        memo[id(self.parent)] = clock
        # asyncio's queues and locks remember their loop.
        memo.loop = memo[id(self.parent.loop)] = clock.loop
        memo.adopt = self.of_name
        self.names: Names = Names(memo.adopt, memo.met, clock.seed, outer.names if outer else None)
        # By id, the objects whose attributes are this rehearsal's; and what to put back.
        self.isolated: dict[int, object] = {}
        self.originals: list[tuple[object, dict[str, Any]]] = []
        # The user's objects that were reached by name, each by the id of its copy.
        self.named: dict[int, object] = {}
        self.costliest = (0, "")

    def of_value(self, value: T, label: str) -> T:
        if atoms.is_atom(value):
            return value
        copy = self.copy(value, label)
        self.names.follow()
        return copy

    def copy(self, value: T, label: str) -> T:
        memo = self.memo
        if id(value) in memo:
            return memo[id(value)]  # type: ignore[no-any-return]
        memo.label = label
        try:
            return private_copy(value, memo, self.clock.seed)
        except Exception as error:
            raise RehearsalLeak(
                f"{label} cannot be copied for a rehearsal ({error}). If rehearsals only read it, "
                "declare it with attribute(shared=True) or pass it through sim.shared()."
            ) from error

    def of_name(self, value: Any, label: str) -> Any:
        """As `of_value`, for what the user's code names: it also keeps count of the cost."""
        memo, constants = self.memo, self.sharing.constants
        if type(value) in (FunctionType, ModuleType) and not memo.is_shared(value):
            # Speed trick: most names are of code, which is its own copy.
            memo.meet_code(value)
            self.names.follow()
            return value
        if label in constants and constants[label][0] is value:
            memo.met += constants[label][1]
            self.names.follow()
            return value
        work, known = memo.work, len(memo.originals)
        copy = value if atoms.is_atom(value) else self.copy(value, label)
        if copy is not value:
            self.costliest = max(self.costliest, (memo.work - work, label))
            for original in [value, *memo.originals[known:]]:
                if type(original) in memo.kinds and is_users_class(type(original)):
                    made = memo.get(id(original))
                    if made is not original:
                        self.named[id(made)] = original
        elif isinstance(value, frozenset) or attributes.is_frozen(type(value)):
            # A table of its own lists all the code that the value refers to.
            trial = Memo(self.sharing.values)
            trial.loop, trial.adopt = memo.loop, memo.adopt
            if atoms.is_atom(value) or trial.copy_of(value) is value:
                constants[label] = (value, trial.met)
        self.names.follow()
        return copy

    def share(self, value: T) -> T:
        """Let `value` stand for itself, unless another name for it has had it copied."""
        if not atoms.is_atom(value):
            self.memo.originals.append(value)
            self.memo.meet_instance_of(type(value))
            value = self.memo.setdefault(id(value), value)
            if type(value) is FunctionType:
                self.memo.met.append(value)
        return value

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

    def swap_attributes(self, thing: object, label: str) -> None:
        self.memo.meet_instance_of(type(thing))
        self.names.follow()
        if id(thing) in self.isolated or self.memo.is_shared(thing):
            return
        original = {} if attributes.is_bare(thing) else attributes.get_attributes(thing)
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
        """Put back every attribute and name that was swapped."""
        self.names.restore()
        while self.originals:
            thing, original = self.originals.pop()
            if original or not attributes.is_bare(thing):
                attributes.set_attributes(thing, original)
        for primitive, _ in self.memo.primitives:
            # The copy of an anyio stream would warn that nobody had closed it.
            if type(primitive).__name__.startswith("MemoryObject") and hasattr(primitive, "close"):
                primitive.close()


def copy_for(clock: Clock, value: T, label: str) -> T:
    """The copy that the rehearsal on `clock` has of a value of its parent's."""
    copies: Copies = clock.copies
    return copies.of_value(value, label)


def share_with(clock: Clock, value: T) -> T:
    """What the rehearsal on `clock` has in a shared attribute that holds `value`."""
    copies: Copies = clock.copies
    return copies.share(value)


def expect(clock: Clock, behaviour: object, kinds: Iterable[type]) -> None:
    """Say what the rehearsal will run, and the classes whose objects it may come by unnamed."""
    copies: Copies = clock.copies
    for kind in kinds:
        copies.names.add_class(kind)
    if type(behaviour) is FunctionType:
        # Speed trick: it is followed along with the actor's class.
        copies.memo.meet_code(behaviour)


def freeze(clock: Clock, handle: T) -> T:
    """A copy in which each handle that `clock` has touched shows its rehearsed state."""
    copies: Copies = clock.copies
    frozen: T = Freezing(clock, copies.memo, copies.named).complete(handle)
    return frozen


def hand_back(clock: Clock, value: T) -> T:
    """`value`, with the real object for each that the rehearsal named and left unchanged."""
    copies: Copies = clock.copies
    if copies.named and not atoms.is_atom(value):
        returning = Returning(clock, copies.memo, copies.named)
        # What cannot be copied is the rehearsal's own, and is handed back as it is.
        with suppress(Exception):
            copy: T = returning.copy_of(value)
            if returning.has_real:
                return copy
    return value


def refuse_real_waits(clock: Clock) -> None:
    """Raise if the rehearsal is waiting for its copy of a real queue or lock."""
    for primitive, label in reversed(clock.copies.memo.primitives):
        if primitives.is_awaited(primitive):
            raise primitives.refusal(label)


def mention_cost(clock: Clock) -> None:
    """Warn, once in a run, of a name whose copying takes most of the time of its rehearsals."""
    copies: Copies = clock.copies
    work, label = copies.costliest
    if not work:
        return
    steps = clock.progress.allowance - clock.progress.budget
    if work > REHEARSAL_WORK + STEP_WORK * steps:
        waste = copies.sharing.waste
        waste[label] = waste.get(label, 0) + work
        if waste[label] >= WORTH_A_WARNING:
            waste[label] = -inf
            warn(
                f"copying {label} takes most of a rehearsal's time. If rehearsals only read it, "
                "pass it through sim.shared(), and it will not be copied."
            )
