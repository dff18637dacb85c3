"""The present instant: the entries that are due, in the order in which they will fire."""

from __future__ import annotations

from random import Random
from typing import Any

from actorsim_clock.engine.descriptions import describe_step
from actorsim_clock.engine.timeline import Entry


class ReadyQueue:
    """First in, first out, unless it has a `shuffler`. The queue is `entries` from `head` on."""

    __slots__ = ("cancellations", "entries", "head", "shuffled", "shuffler")

    def __init__(self) -> None:
        self.entries: list[Any] = []
        self.head = 0
        self.shuffler: Random | None = None
        # The entries before this index have had their shuffle.
        self.shuffled = 0
        self.cancellations: Cancellations | None = None

    def take(self) -> Entry:
        entries = self.entries
        if self.shuffler is not None and self.head >= self.shuffled:
            self.shuffle(self.shuffler)
        entry: Entry = entries[self.head]
        entries[self.head] = None
        self.head += 1
        # Speed trick: emptying a list frees its memory, so it is not done every time.
        if self.head == len(entries) and self.head > 64:
            self.reset([])
        return entry

    def reset(self, entries: list[Entry]) -> None:
        self.entries[:] = entries
        self.head = self.shuffled = 0
        self.cancellations = None

    def in_order(self) -> list[Entry]:
        """What is due, with the wake-ups of cancelled tasks in the places of their batches."""
        due = self.entries[self.head :]
        batches = {
            one: one.last_first() for one in dict.fromkeys(due) if type(one) is Cancellations
        }
        return [batches[entry].pop() if entry in batches else entry for entry in due]

    def put_first(self, entry: Entry) -> None:
        """Have `entry` fire next, even under a shuffle."""
        entry.live = True
        self.entries.insert(self.head, entry)
        self.shuffled = max(self.shuffled, self.head) + 1

    def batch_cancelled(self, number: int, entry: Entry) -> Cancellations:
        """Add the wake-up of task `number` to this step's batch, which the caller schedules."""
        batch = self.cancellations
        if batch is None or batch.head != self.head:
            batch = self.cancellations = Cancellations(self.head)
        entry.live = True
        batch.entries.append((number, len(batch.entries), entry))
        return batch

    def shuffle(self, shuffler: Random) -> None:
        """Callbacks keep their order, as asyncio promises, and so does what is in one lane."""
        entries = self.entries[self.head :]
        callbacks = iter([entry for entry in entries if entry.resumes() is None])
        shuffler.shuffle(entries)
        lanes = iter([lane for entry in entries if (lane := entry.lane()) is not None])
        entries = [next(callbacks) if entry.resumes() is None else entry for entry in entries]
        by_lane: dict[int | None, list[Entry]] = {}
        for entry in reversed(entries):
            by_lane.setdefault(entry.lane(), []).append(entry)
        self.entries[self.head :] = [
            entry if entry.lane() is None else by_lane[next(lanes)].pop() for entry in entries
        ]
        self.shuffled = len(self.entries)

    def drop_wake_ups(self) -> None:
        """Keep only the callbacks."""
        due = [entry for entry in self.entries[self.head :] if entry is not None]
        self.reset([entry for entry in due if entry.resumes() is None])


class Cancellations(Entry):
    """The tasks that one step cancelled, woken in creation order.

    anyio and asyncio cancel by walking sets of objects that hash by address. This entry is
    scheduled once for each task, and each firing takes the oldest task left.
    """

    __slots__ = ("entries", "head")

    def __init__(self, head: int) -> None:
        self.live, self.ticket, self.head = False, 0, head
        self.entries: list[tuple[int, int, Entry]] = []

    def __repr__(self) -> str:
        return describe_step(self.entries[0][2])

    def last_first(self) -> list[Entry]:
        return [entry for _, _, entry in sorted(self.entries, reverse=True)]

    def fire(self) -> None:
        if self.head >= 0:
            # None can join now, as the queue has moved past `head`.
            if len(self.entries) > 1:
                self.entries.sort(reverse=True)
            self.head = -1
        entry = self.entries.pop()[2]
        if entry.live:
            entry.fire()
