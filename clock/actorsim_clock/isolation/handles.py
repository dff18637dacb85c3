"""Objects that keep their identity in a rehearsal: handles on a `State`, and `Isolated` objects.

Their plain Python attributes are replaced by copies on first use, and put back at the end.
"""

from __future__ import annotations

from typing import Any, Self

from actorsim_clock.engine import clock as clocks
from actorsim_clock.isolation import attributes, copying, states
from actorsim_clock.isolation.copying import Memo
from actorsim_clock.isolation.freezing import Freezing
from actorsim_clock.isolation.kept import Kept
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
        isolate_caches(cls)
        if cls.__dictoffset__ or attributes.slots_of(cls):
            isolate_attributes(cls)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if not isinstance(memo, Freezing) or not states.is_copied(self._state, memo.clock):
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
