# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: nonecheck=False
"""The future: entries ordered by time, then by when they were added."""

from __future__ import annotations

from array import array
from collections import deque
from heapq import heappop, heappush
from typing import Any

COMPILED = not __file__.endswith((".py", ".pyc"))
NEVER = float("inf")


class Entry:
    """Something that the clock fires.

    It is `live` while it is due in this instant, and holds a `ticket` while it is `due_at` a later
    time; clearing either unschedules it. `cause` is the number of the log record that led to it.
    Subclasses set these fields themselves, since a call to this initialiser costs too much.
    """

    __slots__ = ("cause", "due_at", "live", "ticket")

    due_at: float

    def __init__(self) -> None:
        self.live = False
        self.ticket = 0
        self.cause = -1

    def fire(self) -> None:
        raise NotImplementedError

    def resumes(self) -> Any:
        """The task that firing would resume, if any."""
        return None

    def lane(self) -> int | None:
        """For what arrives from somewhere: a shuffle may swap it with an entry of another lane."""
        return None

    def __copy__(self) -> Entry:
        return self

    def __deepcopy__(self, memo: object) -> Entry:
        """A rehearsal that reaches a real task, wait or timer is refused when it disturbs it."""
        return self


class Timeline:
    """A priority queue of entries. `next_time` is infinite when it is empty.

    An entry that is removed stays in the queue until its time. `dead` counts the entries that do
    not keep the run going: those, and the `timers`.

    Speed trick: the heap holds bare times, which compare faster than tuples. `by_time` has the
    ticket and entry that come first at each, and `ties` has any others.
    """

    __slots__ = (
        "by_time", "dead", "expects_forks", "heap", "next_time", "size", "tickets_issued", "ties",
        "timers",
    )  # fmt: skip

    def __init__(self) -> None:
        self.heap: list[Any] = []
        self.by_time: dict[float, tuple[int, Entry]] = {}
        self.ties: dict[float, deque[tuple[int, Entry]]] = {}
        self.tickets_issued = 0
        self.size = self.dead = 0
        self.timers: dict[Any, None] = {}
        self.next_time = NEVER
        # Whether a rehearsal may have to catch up with its entries: see turns.py.
        self.expects_forks = False

    def add(self, when: float, entry: Entry) -> None:
        entry.ticket = self.tickets_issued = self.tickets_issued + 1
        entry.due_at = when
        self.size += 1
        pair = (entry.ticket, entry)
        if self.by_time.setdefault(when, pair) is pair:
            heappush(self.heap, when)
            if when < self.next_time:
                self.next_time = when
        elif when in self.ties:
            self.ties[when].append(pair)
        else:
            self.ties[when] = deque([pair])

    def pop(self) -> Entry | None:
        """The earliest entry, now live; or None if it no longer holds that ticket."""
        when = self.next_time
        ticket, entry = self.by_time.pop(when)
        self.size -= 1
        if self.ties and when in self.ties:
            self.by_time[when] = self.ties[when].popleft()
            if not self.ties[when]:
                del self.ties[when]
        else:
            heap = self.heap
            heappop(heap)
            self.next_time = heap[0] if heap else NEVER
        if entry.ticket != ticket:
            self.dead -= 1
            return None
        entry.ticket = 0
        entry.live = True
        return entry

    def first_is_dead(self) -> bool:
        """Whether `pop` would give None."""
        ticket, entry = self.by_time[self.next_time]
        return entry.ticket != ticket

    def entries(self) -> list[Entry]:
        """Those that are still to fire, in no particular order."""
        pairs = [*self.by_time.values(), *[pair for tied in self.ties.values() for pair in tied]]
        return [entry for ticket, entry in pairs if entry.ticket == ticket]

    def remove(self, entry: Entry) -> None:
        entry.ticket = 0
        self.dead += 1
        if self.dead > 64 and 2 * (self.dead - len(self.timers)) > self.size:
            self.drop_dead()

    def drop_dead(self) -> None:
        kept = []
        while self.size:
            when = self.next_time
            entry = self.pop()
            if entry is not None:
                entry.live = False
                kept.append((when, entry))
        for when, entry in kept:
            self.add(when, entry)


class PackedTimeline(Timeline):
    """The same queue as a four-way heap of unboxed numbers: faster than heapq once compiled.

    An entry stays in its slot of `heap` while `times` and `slots` are sifted. `slots` is always a
    permutation, so the part beyond `size` is the free list.
    """

    __slots__ = ("slots", "tickets", "times")

    def __init__(self) -> None:
        Timeline.__init__(self)
        self.times = array("d")
        self.slots = array("q")
        self.tickets = array("q")

    def grow(self) -> None:
        more = range(self.size, 2 * self.size + 64)
        self.times = array("d", bytes(self.times)) + array("d", more)
        self.slots = array("q", bytes(self.slots)) + array("q", more)
        self.tickets = array("q", bytes(self.tickets)) + array("q", more)
        self.heap.extend([None] * len(more))

    def add(self, when: float, entry: Entry) -> None:
        hole = self.size
        if hole == len(self.heap):
            self.grow()
        slot = self.slots[hole]
        self.size += 1
        self.tickets_issued += 1
        self.tickets[slot] = entry.ticket = self.tickets_issued
        self.heap[slot] = entry
        entry.due_at = when
        # The newest entry loses every tie, so times alone decide.
        while hole and when < self.times[(hole - 1) >> 2]:
            parent = (hole - 1) >> 2
            self.times[hole] = self.times[parent]
            self.slots[hole] = self.slots[parent]
            hole = parent
        self.times[hole] = when
        self.slots[hole] = slot
        self.next_time = self.times[0]

    def first_is_dead(self) -> bool:
        entry: Entry = self.heap[self.slots[0]]
        return bool(entry.ticket != self.tickets[self.slots[0]])

    def entries(self) -> list[Entry]:
        slots = [self.slots[place] for place in range(self.size)]
        return [self.heap[slot] for slot in slots if self.heap[slot].ticket == self.tickets[slot]]

    def is_older(self, one: int, other: int) -> bool:
        return self.tickets[self.slots[one]] < self.tickets[self.slots[other]]

    def pop(self) -> Entry | None:
        freed = self.slots[0]
        entry: Entry = self.heap[freed]
        self.heap[freed] = None
        self.size -= 1
        last = self.size
        when = self.times[last]
        hole = 0
        while 4 * hole + 1 < last:
            least = 4 * hole + 1
            earliest = self.times[least]
            for child in range(least + 1, min(least + 4, last)):
                time = self.times[child]
                if time == earliest and self.is_older(child, least):
                    least = child
                # Speed trick: arithmetic, as the processor cannot predict this choice.
                least += (child - least) * (time < earliest)
                earliest = min(time, earliest)
            if when < earliest or (when == earliest and self.is_older(last, least)):
                break
            self.times[hole] = earliest
            self.slots[hole] = self.slots[least]
            hole = least
        self.times[hole] = when
        self.slots[hole] = self.slots[last]
        self.slots[last] = freed
        self.next_time = self.times[0] if last else NEVER
        if entry.ticket != self.tickets[freed]:
            self.dead -= 1
            return None
        entry.ticket = 0
        entry.live = True
        return entry
