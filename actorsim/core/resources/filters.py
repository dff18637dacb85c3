"""A get with a filter, which a free item may come to pass with time or by a change."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any

from actorsim.core.actors.state import ActorState, is_actor, state_of
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.resources.facility import Request
from actorsim.core.sensing import bytecode
from actorsim.core.sensing.conditions import NEAR, Condition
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


def key_of(passes: Any) -> Hashable:
    """Filters with equal keys always give the same answers. A key lasts as long as its filter."""
    if hasattr(passes, "expression"):
        return tuple(map(key_of_node, passes.expression.walk()))
    if type(passes) is not FunctionType:
        return id(passes)
    values = [*(passes.__defaults__ or ()), *(passes.__kwdefaults__ or {}).values()]
    for name, cell in bytecode.cells_of(passes):
        is_constant = bytecode.is_assigned_once(passes, name)
        values.append(bytecode.contents_of(cell, cell) if is_constant else cell)
    return id(passes.__code__), id(passes.__globals__), *map(key_of_value, values)


def key_of_node(node: Expression) -> Any:
    if isinstance(node, ex.Constant):
        return key_of_value(node.value)
    if isinstance(node, ex.Attribute):
        return node.attribute
    if isinstance(node, ex.Binary):
        return node.symbol, len(node.operands)
    return ex.Not if isinstance(node, ex.Not) else id(node)


def key_of_value(value: Any) -> Any:
    return (type(value), value) if type(value) in (int, float, str) else id(value)


class Filter:
    """What the waiting gets with equal filters share."""

    def __init__(self, key: Hashable, passes: Callable[[Any], object]) -> None:
        self.key, self.passes = key, passes
        self.root = getattr(passes, "expression", passes)
        self.users = 0
        # By slot, the items whose answer changes with time.
        self.timed: dict[Any, ItemPassing] = {}


class ItemPassing(Condition):
    """When one changing item comes to pass one filter. It is solved again only if it changes."""

    is_costly = is_awaited = True

    def __init__(self, owner: Passing, filter: Filter, slot: Any) -> None:
        self.owner, self.filter, self.slot = owner, filter, slot
        self.item = owner.store.item(slot)
        super().__init__(owner.clock, owner.label, [filter.root, self.item], owner.every)
        filter.timed[slot] = self

    def test(self) -> bool:
        return bool(self.filter.passes(self.item))

    def is_free(self) -> bool:
        return self.slot in self.owner.store.slots

    def may_hold(self) -> bool:
        is_due = self.entry is not None and self.entry[0] <= self.clock.now * (1 + NEAR)
        return is_due or self.is_polled or self in self.run.marked

    def look(self) -> None:
        if self.is_free():
            Condition.look(self)
        else:
            self.close()

    def on_time(self) -> None:
        self.look()

    def expects_change(self) -> bool:
        is_awaited = self.is_free() and bool(self.owner.store.is_awaited())
        return is_awaited and Condition.expects_change(self)

    def conclude(self) -> None:
        # The owner chooses, as other items may pass at the same time.
        self.owner.look_at_all()

    def fail(self, error: Exception) -> None:
        owner = self.owner
        self.close()
        owner.get = next(get for get, filter in owner.gets.items() if filter is self.filter)
        owner.fail(error)
        owner.look_at_all()

    def close(self) -> None:
        del self.filter.timed[self.slot]
        Condition.close(self)


class Passing(Condition):
    """Whether a free item passes the filter of a waiting get. The gets all have one `every`.

    Unless something that was read has changed, only the pairs with a new get or item are tried.
    A pair in which time plays a part is handed to an `ItemPassing`.
    """

    is_costly = is_awaited = True

    def __init__(self, store: Any, every: float | None) -> None:
        super().__init__(store.clock, f"a filter of {store.name}", [None], every)
        self.store = store
        self.filters: dict[Hashable, Filter] = {}
        self.gets: dict[FilteredGet, Filter] = {}
        self.new_gets: dict[FilteredGet, None] = {}
        self.new_slots: list[Any] = []
        self.tries_all = True
        # The get that was tried last, and the items that it would take.
        self.get: Any = None
        self.passed: list[Any] = []
        self.unsolved: list[tuple[Filter, Any]] = []
        self.has_served = False

    def join(self, get: FilteredGet) -> None:
        passes = get.wanted.filter.value_in(self.clock)
        key = key_of(passes)
        if key not in self.filters:
            self.filters[key] = Filter(key, passes)
        self.gets[get] = self.filters[key]
        self.gets[get].users += 1
        self.new_gets[get] = None
        Condition.mark(self)

    def leave(self, get: FilteredGet) -> None:
        filter = self.gets.pop(get)
        filter.users -= 1
        if not filter.users:
            for timed in list(self.filters.pop(filter.key).timed.values()):
                timed.close()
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
        store, note = self.store, self.probe.note_value
        is_wide = self.tries_all or self.new_gets
        everything = [(slot, store.item(slot)) for slot in store.slots] if is_wide else []
        arrived = [(slot, store.item(slot)) for slot in self.new_slots]
        for _, item in everything if self.tries_all else arrived:
            note(item)
        tried, self.unsolved = set(), []
        for get in self.gets if self.tries_all or arrived else self.new_gets:
            if (filter := self.gets[get]) not in tried:
                tried.add(filter)
                note(filter.root)
                self.get = get
                items = everything if self.tries_all or get in self.new_gets else arrived
                self.passed = self.passing(filter, items)
                if self.passed:
                    return True
        self.probe.is_changing = bool(self.unsolved)
        return False

    def passing(self, filter: Filter, items: list[tuple[Any, Any]]) -> list[Any]:
        probe, passes, timed, passed = self.probe, filter.passes, filter.timed, []
        probe.is_changing = False
        for slot, item in items:
            if slot in timed:
                if timed[slot].may_hold() and timed[slot].holds_now():
                    passed.append(slot)
            elif passes(item):
                passed.append(slot)
            elif probe.is_changing:
                probe.is_changing = False
                self.unsolved.append((filter, slot))
        return passed

    def look(self) -> None:
        self.has_served = True
        while self.has_served and self.gets:
            self.has_served = False
            self.tries_all |= self.is_polled
            self.new_gets = {get: None for get in self.new_gets if get in self.gets}
            self.new_slots = [slot for slot in self.new_slots if slot in reversed(self.store.slots)]
            Condition.look(self)
        self.tries_all, self.new_gets, self.new_slots = False, {}, []

    def look_at_all(self) -> None:
        self.tries_all = True
        self.look()

    def look_ahead(self, truth: bool) -> None:
        for filter, slot in self.unsolved:
            ItemPassing(self, filter, slot)

    def is_stuck(self) -> bool:
        timed = [each for filter in self.filters.values() for each in filter.timed.values()]
        return Condition.is_stuck(self) and all(each.is_stuck() for each in timed if each.is_free())

    def conclude(self) -> None:
        get, store, passed = self.get, self.store, self.passed
        key = None if get.is_stand_in else get.wanted.key
        try:
            slot = passed[0] if key is None else min(passed, key=lambda s: key(store.item(s)))
            get.is_touching = not store.wants(get, slot)
        except Exception as error:
            return self.fail(error)
        store.slots.remove(slot)
        for filter in self.filters.values():
            if slot in filter.timed:
                filter.timed[slot].close()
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
