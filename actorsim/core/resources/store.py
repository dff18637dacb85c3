"""`Store`: a queue of items."""

from __future__ import annotations

from bisect import insort
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, overload

from actorsim.core.base import waiting
from actorsim.core.base.checks import not_async, whole
from actorsim.core.query.expressions import Expression
from actorsim.core.resources import facility
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request
from actorsim.core.resources.filters import FilteredGet, Passing, as_function
from actorsim.core.sensing.conditions import checked_step
from actorsim_clock import PLANNING, Planning, kernel
from actorsim_clock.kernel import Clock, Freezing, Kept, Timer, Waiting, duration, running

T = TypeVar("T")
P = TypeVar("P")

ARRIVAL = attrgetter("arrival")


class Slot(kernel.Kept):
    """An item, and its place in the order of arrival."""

    __slots__ = ("arrival",)

    arrival: int


class Choice(NamedTuple):
    """Which item a get wants."""

    filter: Kept | None
    key: Callable[[Any], Any] | None
    every: float | None


class Batch(Request):
    """A get of `wanted` items at once, or of those that there are when its timer fires."""

    within: float
    closes_at: float
    timer: Timer | None = None
    # For a stand-in: the timer of the request that it stands for.
    original: Timer | None = None

    def begin(self) -> None:
        self.closes_at = self.clock.now + self.within
        super().begin()
        self.start_closing()

    def start_closing(self) -> None:
        if self.link is not None and self.closes_at < inf:
            self.timer = self.facility.at(self.closes_at, self.close, like=self.original)

    def close(self) -> None:
        store: Any = self.facility
        store.hand_batch(self)
        store.settle()

    def enqueue(self, at_front: bool) -> None:
        super().enqueue(at_front)
        store: Any = self.facility
        store.batches.setdefault(self.wanted, OrderedDict())[self] = None

    def dequeue(self) -> None:
        super().dequeue()
        store: Any = self.facility
        del store.batches[self.wanted][self]
        if not store.batches[self.wanted]:
            del store.batches[self.wanted]
        if self.timer is not None:
            self.timer.cancel()

    def stand_in(self, facility: FacilityState) -> Request:
        stand_in: Any = super().stand_in(facility)
        stand_in.closes_at, stand_in.original = self.closes_at, self.timer
        return stand_in  # type: ignore[no-any-return]

    def is_blocked(self, known: Any) -> bool:
        return self.closes_at == inf and super().is_blocked(known)


class StoreState(FacilityState):
    """No waiting get matches a free item, so each is tried on what arrives: see also filters.py.

    Batches queue behind the other gets, and are found by their size. So it is a get's `number`
    that gives its real turn.
    """

    def __init__(self, clock: Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        self.slots: deque[Slot] = deque()
        self.arrivals = 0
        self.item_label = f"an item of {name}"
        # Reserved items, and reserved room, both count against the capacity.
        self.set_aside = 0
        # The conditions of the waiting filters, by their `every`; and whether any has none yet.
        self.passing: dict[float | None, Passing] = {}
        self.has_unfollowed = False
        self.batches: dict[int, OrderedDict[Request, None]] = {}

    def new_slot(self, item: Any) -> Slot:
        slot = Slot.__new__(Slot)
        slot.keep(item, self.item_label, self.clock)
        return slot

    def item(self, slot: Slot) -> Any:
        return slot.value_in(self.clock)

    def wants(self, request: Request, slot: Slot) -> bool:
        if request.wanted is None:
            return True
        test = request.wanted.filter
        return test is None or bool(test.value_in(self.clock)(self.item(slot)))

    def admit(self, request: Request) -> None:
        if request.line is self.givers:
            FacilityState.admit(self, request)
        elif type(request) is Batch:
            if len(self.slots) >= request.wanted or not request.within:
                self.hand_batch(request)
            else:
                request.enqueue(False)
        elif not self.slots or (index := self.choose(request)) is None:
            request.enqueue(False)
        else:
            slot = self.slots[index]
            del self.slots[index]
            self.hand(request, slot)

    def choose(self, request: Request) -> int | None:
        if request.wanted is None:
            return 0
        passes, key, _ = request.wanted
        passes = None if passes is None else passes.value_in(self.clock)
        best = least = None
        for index, slot in enumerate(self.slots):
            item = slot.value_in(self.clock)
            if passes is None or passes(item):
                if key is None:
                    return index
                rank = key(item)
                if best is None or rank < least:
                    best, least = index, rank
        return best

    def hand(self, request: Request, reserved: Slot | Exception) -> None:
        request.reserved = reserved
        self.set_aside += not isinstance(reserved, Exception)
        self.grant(request)

    def hand_batch(self, request: Request) -> None:
        size = min(request.wanted, len(self.slots))
        request.reserved = [self.slots.popleft() for _ in range(size)]
        self.set_aside += size
        self.grant(request)

    def offer(self, slot: Slot) -> None:
        """Give `slot` to the first get that wants it, or else keep it in its place."""
        # Any smaller batch would have left already.
        complete = self.batches.get(len(self.slots) + 1) if self.batches else None
        taker = next(iter(complete)) if complete else None
        if self.takers.size:
            taker = self.first_to_want(slot, taker)
        if taker is not None and type(taker) is not Batch:
            self.hand(taker, slot)
            return
        if slot.arrival < self.arrivals:
            insort(self.slots, slot, key=ARRIVAL)
        else:
            self.slots.append(slot)
        if taker is not None:
            self.hand_batch(taker)
        if self.passing or self.has_unfollowed:
            self.follow_filters(slot)

    def first_to_want(self, slot: Slot, batch: Request | None) -> Request | None:
        """`batch`, unless an earlier get wants `slot`."""
        taker, failed = batch, []
        head = self.takers.head()
        for request in (head,) if head.wanted is None else self.takers.members():
            if type(request) is Batch or (batch is not None and batch.number < request.number):
                break
            try:
                if self.wants(request, slot):
                    taker = request
                    break
            except Exception as error:
                # It belongs to the task that gave the filter, not to the one that put.
                failed.append((request, error))
        for request, failure in failed:
            self.hand(request, failure)
        return taker

    def follow_filters(self, slot: Slot) -> None:
        """`slot` is left free, and may yet come to pass the filter of a get that waits."""
        if self.has_unfollowed:
            self.has_unfollowed = False
            for request in self.takers.members():
                if type(request) is FilteredGet:
                    request.follow()
        for condition in self.passing.values():
            condition.note_arrival(slot)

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
        if type(request) is Batch:
            self.set_aside -= len(request.reserved)
            return None if request.is_stand_in else [self.item(s) for s in request.reserved]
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
        if type(request) is Batch:
            self.set_aside -= len(request.reserved)
            for slot in request.reserved:
                self.offer(slot)
        elif not isinstance(request.reserved, Exception):
            self.set_aside -= 1
            if request.line is self.takers:
                self.offer(request.reserved)

    def amount(self) -> Any:
        return len(self.slots)

    def frozen(self, freezing: Freezing) -> StoreState:
        twin = FacilityState.frozen(self, freezing)
        slots, twin.slots = twin.slots, deque()
        for slot in slots:
            twin.slots.append(twin.new_slot(freezing.as_rehearsed(slot.value)))
        return twin

    def describe_request(self, request: Request) -> str:
        if type(request) is Batch:
            return f"{self.name}.get_batch({request.wanted}) ({len(self.slots)} there)"
        call = FacilityState.describe_request(self, request)
        return call if request.line is self.takers else f"{call} (capacity {self.capacity})"

    def copy_from(self, source: Any, copy: Any) -> None:
        self.slots = source.slots.copy()
        self.arrivals, self.set_aside = source.arrivals, source.set_aside

    def start_timers(self, source: Any) -> None:
        for request in self.takers.members():
            if type(request) is Batch:
                request.start_closing()
            elif type(request) is FilteredGet:
                request.follow()


def new_put(state: Any, item: Any, planning_time: Any) -> Request:
    store: StoreState = waiting.state_for(state, planning_time)
    return facility.new_request(store, store.givers, store.new_slot(item), 0)


def new_get(state: Any, filter: Any, key: Any, every: Any, planning_time: Any) -> Request:
    store: StoreState = waiting.state_for(state, planning_time)
    key = None if key is None else function_of_item(key)
    if filter is None:
        wanted = None if key is None else Choice(None, key, None)
        return facility.new_request(store, store.takers, wanted, 0)
    wanted = Choice(Kept(function_of_item(filter), "a filter"), key, checked_step(every))
    request = FilteredGet.__new__(FilteredGet)
    facility.set_up_request(request, store, store.takers, wanted, 0)
    return request


def function_of_item(given: Any) -> Any:
    if isinstance(given, Expression):
        return as_function(given)
    if not callable(not_async(given, "a filter or a key")):
        raise TypeError(
            f"get() takes functions of an item, as in get(lambda item: item > 3), "
            f"not {given!r}. For several items, use get_batch()."
        )
    return given


class Items(Sequence[T]):
    """A live, read-only view of the items that are in a store and not yet granted to anyone."""

    announces_changes = True

    def __init__(self, store: Any) -> None:
        self._store = store

    def __len__(self) -> int:
        return len(self._store.for_read().slots)

    def __iter__(self) -> Iterator[T]:
        state = self._store.for_read()
        return map(self._item, list(state.slots))

    def __getitem__(self, index: Any) -> Any:
        state = self._store.for_read()
        return list(self)[index] if isinstance(index, slice) else self._item(state.slots[index])

    def _item(self, slot: Slot) -> Any:
        state = self._store.for_read()
        if state.clock.probe is not None:
            state.clock.probe.note_value(state.item(slot))
        return state.item(slot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple | deque | Items) and list(self) == list(other)

    def __deepcopy__(self, memo: Any) -> Items[T]:
        return self

    def __repr__(self) -> str:
        return repr(list(self))


class Store(FacilityHandle, Generic[T]):
    """A queue of items, which leave oldest first. Create it inside the model.

    With a name, it has a `Resource`'s metrics `wait.*`, `queue.*`, `timeouts` and `unserved`, and
    `level.*` for the number of items. With a finite capacity it has `put_wait.*` and `put_queue.*`.

    Args:
        capacity: The most items that it holds. A put never hands over directly, so a capacity of 0
            lets nothing through.
        items: The items that it starts with.
        name: Its name in reports and metrics. Without one, it is not measured.
        quantiles: The quantiles to report, such as `[0.5, 0.9]`.
        record: Whether to keep the series of its levels, such as `"<name>.level"`.
    """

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
        """A read-only view of the items, oldest first, without those already granted to a get."""
        return Items(self._state)

    @property
    def capacity(self) -> float:
        """The most items that it holds. It can be set, and lowering it throws nothing out."""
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
        """Wait for room, and add an item. A plain function can call `spawn(store.put, item)`.

        Args:
            item: Any object.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        request = new_put(self._state, item, planning_time)
        return waiting.called(
            "Store.put", waiting.waiting(request, timeout, planning_time, planning_value)
        )

    @overload
    def get(
        self,
        filter: Callable[[T], object] | Expression | None = None,
        key: Callable[[T], Any] | Expression | None = None,
        *,
        every: float | None = None,
        timeout: float | None = None,
    ) -> Waiting[T]: ...
    @overload
    def get(
        self,
        filter: Callable[[T], object] | Expression | None = None,
        key: Callable[[T], Any] | Expression | None = None,
        *,
        every: float | None = None,
        timeout: float | None = None,
        planning_time: float | None,
    ) -> Waiting[T | Planning]: ...
    @overload
    def get(
        self,
        filter: Callable[[T], object] | Expression | None = None,
        key: Callable[[T], Any] | Expression | None = None,
        *,
        every: float | None = None,
        timeout: float | None = None,
        planning_time: float | None,
        planning_value: P,
    ) -> Waiting[T | P]: ...
    def get(
        self,
        filter: Any = None,
        key: Any = None,
        *,
        every: Any = None,
        timeout: Any = None,
        planning_time: Any = None,
        planning_value: Any = PLANNING,
    ) -> Any:
        """Wait for an item, and remove and return it. A get that matches nothing holds up no other.

        Args:
            filter: A function of the item, or an expression such as `it.charge >= 80`, that it must
                pass. It follows the rules of `until`, so an item that comes to pass is taken at
                that exact time.
            key: A function or an expression. The least item by it is taken, in place of the oldest.
            every: The step at which to try a filter that cannot be solved for, as for `until`.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        request = new_get(self._state, filter, key, every, planning_time)
        return waiting.waiting(request, timeout, planning_time, planning_value)

    def get_batch(
        self,
        size: int,
        *,
        within: float | None = None,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[list[T]]:
        """Wait for several items, and remove and return the oldest as a list.

        Until then they stay in the store, where any other get may take them.

        Args:
            size: The number of items.
            within: The time after which it takes those that there are, even if that is none.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.

        Raises:
            ValueError: There is no `within`, and `size` is above the capacity.
        """
        state = waiting.state_for(self._state, planning_time)
        if not 1 <= whole(size, "the size of a batch") < inf:
            raise ValueError(f"the size of a batch must be a whole number from 1 up, not {size!r}")
        if within is None and size > state.capacity:
            raise ValueError(
                f"{size} items could never be in {state.name}, whose capacity is {state.capacity}. "
                "Ask for fewer, give within=, or raise the capacity."
            )
        request = Batch.__new__(Batch)
        facility.set_up_request(request, state, state.takers, int(size), 1)
        request.within = inf if within is None else duration(within, "within")
        return waiting.called(
            "Store.get_batch", waiting.waiting(request, timeout, planning_time, planning_value)
        )
