"""`Store`: a queue of items."""

from __future__ import annotations

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from operator import attrgetter
from typing import Any, Generic, TypeVar, overload

from actorsim.core.checks import not_async, whole
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request, new_request
from actorsim.core.waiting import called, state_for, waiting
from actorsim_clock import PLANNING, Planning
from actorsim_clock.kernel import Clock, Freezing, Kept, Waiting, running

T = TypeVar("T")
P = TypeVar("P")

ARRIVAL = attrgetter("arrival")


class Slot(Kept):
    """An item, and its place in the order of arrival."""

    __slots__ = ("arrival",)

    arrival: int


class StoreState(FacilityState):
    """No waiting get matches a free item, so each is tried only on what arrives."""

    def __init__(self, clock: Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.slots: deque[Slot] = deque()
        self.arrivals = 0
        self.item_label = f"an item of {name}"
        # Reserved items, and reserved room, both count against the capacity.
        self.set_aside = 0

    def new_slot(self, item: Any) -> Slot:
        slot = Slot.__new__(Slot)
        slot.keep(item, self.item_label, self.clock)
        return slot

    def item(self, slot: Slot) -> Any:
        return slot.value_in(self.clock)

    def filter_and_key(self, request: Request) -> Any:
        return (None, None) if request.wanted is None else request.wanted.value_in(self.clock)

    def admit(self, request: Request) -> None:
        if request.line is self.givers:
            FacilityState.admit(self, request)
        elif (index := self.choose(request, self.slots)) is None:
            request.enqueue(False)
        else:
            slot = self.slots[index]
            del self.slots[index]
            self.hand(request, slot)

    def choose(self, request: Request, slots: Iterable[Slot]) -> int | None:
        wanted, key = self.filter_and_key(request)
        best = least = None
        for index, slot in enumerate(slots):
            if wanted is None or wanted(self.item(slot)):
                if key is None:
                    return index
                rank = key(self.item(slot))
                if best is None or rank < least:
                    best, least = index, rank
        return best

    def hand(self, request: Request, reserved: Slot | Exception) -> None:
        request.reserved = reserved
        self.set_aside += not isinstance(reserved, Exception)
        self.grant(request)

    def offer(self, slot: Slot) -> None:
        """Give `slot` to the first get that wants it, or else keep it in its place."""
        taker = None
        failed = []
        for request in self.takers.members() if self.takers.size else ():
            try:
                wanted, _ = self.filter_and_key(request)
                if wanted is None or wanted(self.item(slot)):
                    taker = request
                    break
            except Exception as error:
                # It belongs to the task that gave the filter, not to the one that put.
                failed.append((request, error))
        for request, failure in failed:
            self.hand(request, failure)
        if taker is not None:
            self.hand(taker, slot)
        elif self.slots and slot.arrival < self.slots[-1].arrival:
            insort(self.slots, slot, key=ARRIVAL)
        else:
            self.slots.append(slot)

    def reserve(self, request: Request) -> bool:
        if request.line is self.takers or len(self.slots) + self.set_aside >= self.capacity:
            return False
        self.set_aside += 1
        return True

    def take(self, request: Request) -> Any:
        if isinstance(request.reserved, Exception):
            if request.is_stand_in:
                return None
            raise request.reserved
        self.set_aside -= 1
        if request.line is self.takers:
            return None if request.is_stand_in else self.item(request.reserved)
        # The slot of a stand-in is the real request's, which must be left as it is.
        slot = request.wanted
        self.add(self.new_slot(self.item(slot)) if request.is_stand_in else slot)
        return None

    def add(self, slot: Slot) -> None:
        slot.arrival = self.arrivals = self.arrivals + 1
        self.offer(slot)

    def restore(self, request: Request) -> None:
        if not isinstance(request.reserved, Exception):
            self.set_aside -= 1
            if request.line is self.takers:
                self.offer(request.reserved)

    def amount(self) -> Any:
        return len(self.slots)

    def frozen(self, freezing: Freezing) -> StoreState:
        twin = super().frozen(freezing)
        slots, twin.slots = twin.slots, deque()
        for slot in slots:
            twin.slots.append(twin.new_slot(freezing.as_rehearsed(slot.value)))
        return twin

    def describe_request(self, request: Request) -> str:
        call = FacilityState.describe_request(self, request)
        return call if request.line is self.takers else f"{call} (capacity {self.capacity})"

    def copy_from(self, source: Any, left_out: Any) -> None:
        self.slots = source.slots.copy()
        self.arrivals, self.set_aside = source.arrivals, source.set_aside


class Items(Sequence[T]):
    """A live, read-only view of the items that are in a store and not yet granted to anyone."""

    def __init__(self, store: Any) -> None:
        self._store = store

    def __len__(self) -> int:
        return len(self._store.for_read().slots)

    def __iter__(self) -> Iterator[T]:
        state = self._store.for_read()
        return map(state.item, list(state.slots))

    def __getitem__(self, index: Any) -> Any:
        state = self._store.for_read()
        return list(self)[index] if isinstance(index, slice) else state.item(state.slots[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | deque | Items) and list(self) == list(other)

    def __deepcopy__(self, memo: Any) -> Items[T]:
        return self

    def __repr__(self) -> str:
        return repr(list(self))


class Store(FacilityHandle, Generic[T]):
    """Items leave oldest first. A get whose filter matches nothing holds up no other."""

    __slots__ = ()

    def __init__(
        self,
        capacity: float = inf,
        *,
        items: Iterable[T] = (),
        name: str | None = None,
        quantiles: Iterable[float] = (),
        record: bool = False,
    ) -> None:
        capacity = whole(capacity, "capacity")
        state = self._open(StoreState, running("Store()"), name)
        state.capacity = capacity
        for item in items:
            if len(state.slots) >= capacity:
                raise ValueError(f"the items do not fit in a capacity of {capacity}: raise it")
            state.add(state.new_slot(item))
        self._measure("level", name, quantiles, record)

    @property
    def items(self) -> Sequence[T]:
        return Items(self._state)

    @property
    def capacity(self) -> float:
        """It can be set. Lowering it throws nothing out."""
        return self._state.for_read().capacity  # type: ignore[no-any-return]

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        self._state.for_write().resize(whole(capacity, "capacity"))

    def put(
        self,
        item: T,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait for room, and add `item`."""
        state = state_for(self._state, planning_time)
        request = new_request(state, state.givers, state.new_slot(item), 0)
        return called("Store.put", waiting(request, timeout, planning_time, planning_value))

    @overload
    def get(
        self,
        filter: Callable[[T], object] | None = None,
        key: Callable[[T], Any] | None = None,
        *,
        timeout: float | None = None,
    ) -> Waiting[T]: ...
    @overload
    def get(
        self,
        filter: Callable[[T], object] | None = None,
        key: Callable[[T], Any] | None = None,
        *,
        timeout: float | None = None,
        planning_time: float | None,
    ) -> Waiting[T | Planning]: ...
    @overload
    def get(
        self,
        filter: Callable[[T], object] | None = None,
        key: Callable[[T], Any] | None = None,
        *,
        timeout: float | None = None,
        planning_time: float | None,
        planning_value: P,
    ) -> Waiting[T | P]: ...
    def get(
        self,
        filter: Any = None,
        key: Any = None,
        *,
        timeout: Any = None,
        planning_time: Any = None,
        planning_value: Any = PLANNING,
    ) -> Any:
        """Wait for an item that passes `filter`, and take the oldest, or the least by `key`."""
        for given in (filter, key):
            if given is not None and not callable(not_async(given, "a filter or a key")):
                raise TypeError(
                    f"get() takes functions of an item, as in get(lambda item: item > 3), "
                    f"not {given!r}. A store gives one item at a time."
                )
        state = state_for(self._state, planning_time)
        wanted = None if filter is key is None else Kept((filter, key), "a filter or a key")
        request = new_request(state, state.takers, wanted, 0)
        return waiting(request, timeout, planning_time, planning_value)
