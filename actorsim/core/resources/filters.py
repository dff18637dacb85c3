"""A get with a filter, which a free item may come to pass with time or by a change."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from actorsim.core.actors.state import ActorState, is_actor, state_of
from actorsim.core.query.expressions import Expression
from actorsim.core.resources.facility import Request
from actorsim.core.sensing.conditions import Condition
from actorsim_clock import kernel


def as_function(expression: Expression) -> Callable[[Any], Any]:
    """`expression` as a function of an item, which need not be an actor."""
    clock = kernel.running("get()")

    def passes(item: Any) -> Any:
        if is_actor(item):
            return expression.evaluate(state_of(item))
        # A state with no values takes each attribute from its handle.
        return expression.evaluate(ActorState(clock, item, {}, "", 0))

    passes.expression = expression  # type: ignore[attr-defined]
    return passes


class Passing(Condition):
    """Whether a free item passes the filter of a waiting get. The gets all have one `every`.

    Unless something that was read has changed, only the pairs with a new get or item are tried.
    """

    is_costly = is_awaited = True

    def __init__(self, store: Any, every: float | None) -> None:
        super().__init__(store.clock, f"a filter of {store.name}", [None], every)
        self.store = store
        self.gets: dict[FilteredGet, Callable[[Any], object]] = {}
        self.new_gets: dict[FilteredGet, None] = {}
        self.new_slots: list[Any] = []
        self.tries_all = True
        # The get that was tried last, and the items that it would take.
        self.get: Any = None
        self.passed: list[Any] = []
        self.has_served = False

    def join(self, get: FilteredGet) -> None:
        self.gets[get] = get.wanted.filter.value_in(self.clock)
        self.new_gets[get] = None
        Condition.mark(self)

    def leave(self, get: FilteredGet) -> None:
        del self.gets[get]
        if not self.gets:
            self.close()
            del self.store.passing[self.every]

    def note_arrival(self, slot: Any) -> None:
        self.new_slots.append(slot)
        Condition.mark(self)

    def mark(self) -> None:
        self.tries_all = True
        Condition.mark(self)

    def renew(self) -> None:
        self.tries_all = True
        Condition.renew(self)

    def test(self) -> bool:
        store = self.store
        is_wide = self.tries_all or self.new_gets
        everything = [(slot, store.item(slot)) for slot in store.slots] if is_wide else []
        arrived = [(slot, store.item(slot)) for slot in self.new_slots]
        for get in self.gets if self.tries_all or arrived else self.new_gets:
            passes, self.get = self.gets[get], get
            items = everything if self.tries_all or get in self.new_gets else arrived
            self.passed = [slot for slot, item in items if passes(item)]
            if self.passed:
                return True
        return False

    def look(self) -> None:
        self.has_served = True
        while self.has_served and self.gets:
            self.has_served = False
            self.tries_all |= self.is_polled or self.entry is not None
            self.new_gets = {get: None for get in self.new_gets if get in self.gets}
            self.new_slots = [slot for slot in self.new_slots if slot in reversed(self.store.slots)]
            Condition.look(self)
        self.tries_all, self.new_gets, self.new_slots = False, {}, []

    def holds_now(self) -> bool:
        note = self.probe.note_value
        for get in self.gets if self.tries_all else self.new_gets:
            note(getattr(self.gets[get], "expression", self.gets[get]))
        for slot in self.store.slots if self.tries_all else self.new_slots:
            note(self.store.item(slot))
        return Condition.holds_now(self)

    def look_ahead(self, truth: bool) -> None:
        self.tries_all = True
        Condition.look_ahead(self, truth)

    def on_time(self) -> None:
        self.tries_all = True
        self.look()

    def expects_change(self) -> bool:
        self.tries_all = True
        return bool(self.store.is_awaited()) and Condition.expects_change(self)

    def conclude(self) -> None:
        get, store, passed = self.get, self.store, self.passed
        key = None if get.is_stand_in else get.wanted.key
        try:
            slot = passed[0] if key is None else min(passed, key=lambda s: key(store.item(s)))
            get.is_touching = not store.wants(get, slot)
        except Exception as error:
            return self.fail(error)
        store.slots.remove(slot)
        self.serve(slot)

    def fail(self, error: Exception) -> None:
        self.serve(error)

    def serve(self, reserved: Any) -> None:
        self.store.hand(self.get, reserved)
        self.store.settle()
        self.has_served = self.tries_all = True


class FilteredGet(Request):
    condition: Passing | None = None
    # Whether its item passes the filter only between two floats, so cannot be tried again.
    is_touching = False

    @property
    def store(self) -> Any:
        return self.facility

    def begin(self) -> None:
        super().begin()
        self.follow()

    def follow(self) -> None:
        """With no free item, there is nothing to follow until one arrives and is left."""
        store, every = self.store, self.wanted.every
        if self.link is None or self.condition is not None:
            return
        if store.slots or every in store.passing:
            if every not in store.passing:
                store.passing[every] = Passing(store, every)
            self.condition = store.passing[every]
            store.passing[every].join(self)
        else:
            store.has_unfollowed = True

    def dequeue(self) -> None:
        super().dequeue()
        if self.condition is not None:
            self.condition.leave(self)
            self.condition = None

    def fire(self) -> None:
        if self.is_still_wanted():
            super().fire()
            return
        store, slot = self.store, self.reserved
        del store.granted[self]
        self.unwake()
        # While a get waits, this is its ticket, and no other is as early.
        self.reserved = -1
        self.enqueue(True)
        store.set_aside -= 1
        store.offer(slot)
        self.follow()
        if self.condition is not None:
            # It is first in the queue again.
            self.condition.gets = {self: self.condition.gets[self], **self.condition.gets}
        store.settle()

    def is_still_wanted(self) -> bool:
        """A task that resumed before this one may have changed the actor that was set aside."""
        store, slot = self.store, self.reserved
        if self.is_touching or isinstance(slot, Exception) or not is_actor(store.item(slot)):
            return True
        try:
            return bool(store.wants(self, slot))
        except Exception:
            # The filter is tried again in the queue, where its error goes to the task.
            return False

    def is_blocked(self, known: Any) -> bool:
        is_coming = self.condition is not None and not self.condition.is_stuck()
        return super().is_blocked(known) and not is_coming
