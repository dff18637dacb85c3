"""Objects that keep their identity in a rehearsal: handles on a `State`, and `Isolated` objects.

Their plain Python attributes are replaced by copies on first use, and put back at the end.
"""

from __future__ import annotations

from typing import Any, Self

from actorsim_clock.engine import clock as clocks
from actorsim_clock.isolation import attributes, copying, states
from actorsim_clock.isolation.copying import Memo
from actorsim_clock.isolation.freezing import Freezing
from actorsim_clock.isolation.states import State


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
        if cls.__dictoffset__ or attributes.slots_of(cls):
            isolate_attributes(cls)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if not isinstance(memo, Memo):
            raise TypeError(
                f"{self!r} belongs to its run, and copy.deepcopy() cannot copy it. To try "
                "something on a clone, use rehearse(). To copy data that refers to it, keep it as "
                "it is: copy.deepcopy(data, {id(it): it})."
            )
        if not isinstance(memo, Freezing) or self._state.clock.child is None:
            return self
        fork = states.latest(self._state)
        if fork.clock is not memo.clock:
            return self
        frozen = memo[id(self)] = HandleBase.__new__(type(self))
        Handle.__init__(frozen, fork.frozen(memo))
        if not attributes.is_bare(self):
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
        isolate_attributes(cls)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if isinstance(memo, Memo) and not isinstance(memo, Freezing):
            return self
        touch(self)
        twin = memo[id(self)] = Isolated.__new__(type(self))
        attributes.set_attributes(twin, copying.deep_copy(attributes.get_attributes(self), memo))
        return twin


def isolate_attributes(kind: type) -> None:
    attributes.call_before_access(kind, touch)


def touch(thing: Any) -> None:
    """In a rehearsal, make the plain attributes of `thing` private before they are used."""
    if isinstance(thing, HandleBase):
        try:
            state = get_state(thing)
        except AttributeError:
            return
        if isinstance(state, State):
            # Forking the state swaps the attributes.
            state.for_read()
        return
    clock = clocks.innermost()
    if clock is not None and clock.parent is not None and not clock.finished:
        clock.copies.isolate(thing)


isolate_attributes(Isolated)
