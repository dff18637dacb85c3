"""Dependency tracking: which conditions to evaluate again as an instant ends.

A `Reader` follows the `Source`s that it read. Our own objects tell their sources of each change.
A plain variable or list cannot, so its source is an `Input`, which is compared after each instant.
A reader that depends on anything else is polled: it is evaluated after each instant.
"""

from __future__ import annotations

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import compress, count
from math import inf
from operator import attrgetter, call, not_
from typing import Any

from actorsim.core.measures.readings import Readings
from actorsim_clock import kernel

# So few conditions cost less to poll than to track, unless they have to be solved.
FEW = 4
IN_ORDER = attrgetter("rank", "serial")


class Source:
    """One thing that was read, and its readers. It is in `table`, under `key`, while it has any."""

    def __init__(self, table: dict[Any, Any], key: Any) -> None:
        self.table, self.key = table, key
        self.readers: dict[Reader, None] = {}
        table[key] = self

    def changed(self) -> None:
        for reader in self.readers:
            reader.mark()

    def is_awaited(self) -> bool:
        return any(reader.is_awaited for reader in self.readers)

    def close(self) -> None:
        del self.table[self.key]


class Input(Source):
    """A plain value, which has changed unless `same(read(), seen)`."""

    def __init__(
        self, run: Readers, key: Any, read: Callable[[], Any], same: Callable[[Any, Any], Any]
    ) -> None:
        super().__init__(run.inputs, key)
        self.run = run
        run.reads[self], run.sames[self], run.seen[self] = read, same, read()
        self.leads = self.leads_in(run.seen[self])

    def leads_in(self, seen: Any) -> list[Any]:
        """The objects through which a reader of this value may reach others."""
        raise NotImplementedError

    def refresh(self) -> None:
        seen = self.run.seen[self] = self.run.reads[self]()
        before, self.leads = self.leads, self.leads_in(seen)
        if list(map(id, before)) != list(map(id, self.leads)):
            for reader in self.readers:
                reader.is_outdated = True
        self.changed()

    def close(self) -> None:
        super().close()
        del self.run.reads[self], self.run.sames[self], self.run.seen[self]


class Reader:
    """Something whose `look` is called at the end of each instant that may have concerned it."""

    # Whether a task waits for it, so that a change to come keeps the run going.
    is_awaited = False
    # Lower ranks look first.
    rank = 0

    def __init__(self, clock: kernel.Clock) -> None:
        self.clock = clock
        self.run: Readers = kernel.part(clock, Readers)
        self.serial = next(self.run.serials)
        self.sources: dict[Source, None] = {}
        self.is_polled = False
        # Whether what it can reach must be worked out afresh.
        self.is_outdated = True
        self.entry: tuple[float, int, int, Reader] | None = None
        self.run.add(self)

    def look(self) -> None:
        raise NotImplementedError

    def on_time(self) -> None:
        """Called first in the instant that was given to `Readers.schedule`."""

    def at_end(self) -> None:
        """Called as the run ends."""

    def expects_change(self) -> bool:
        return False

    def mark(self) -> None:
        self.run.marked[self] = None

    def follow(self, source: Source) -> None:
        self.sources[source] = source.readers[self] = None

    def poll(self) -> None:
        self.is_polled = True
        self.run.polled[self] = None
        self.run.rota = None

    def forget(self) -> None:
        for source in self.sources:
            del source.readers[self]
            if not source.readers:
                source.close()
        self.sources = {}
        if self.is_polled:
            self.is_polled, self.run.rota = False, None
            del self.run.polled[self]

    def close(self) -> None:
        self.forget()
        self.entry = None
        for table in (self.run.open, self.run.marked, self.run.awaited):
            table.pop(self, None)


class Readers(kernel.State):
    """The readers of one run or rehearsal, their agenda, and one timer for its earliest entry."""

    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        self.serials = count()
        self.open: dict[Reader, None] = {}
        self.marked: dict[Reader, None] = {}
        self.polled: dict[Reader, None] = {}
        self.awaited: dict[Reader, None] = {}
        # The polled readers in order; None if that must be worked out again.
        self.rota: list[Reader] | None = None
        # With more readers than this, tracking may pay for some that are polled.
        self.review_at = FEW
        self.attributes: dict[Any, Source] = {}
        self.inputs: dict[Any, Input] = {}
        # Speed trick: the parts of the inputs side by side, to compare them with no Python call.
        self.reads: dict[Input, Callable[[], Any]] = {}
        self.sames: dict[Input, Callable[[Any, Any], Any]] = {}
        self.seen: dict[Input, Any] = {}
        # The readers that put off their look until the tasks that have just woken have run.
        self.postponed: list[Reader] = []
        self.is_last_look = False
        self.agenda: list[tuple[float, int, int, Reader]] = []
        self.timer: kernel.Timer | None = None
        self.timer_time = inf
        # The labels of the conditions that have been checked for random draws.
        self.vetted: set[str] = set()
        clock.check_after_instants(self.check)
        kernel.part(clock, Readings).before_end.append(self.finish)

    def fork(self, clock: kernel.Clock) -> Readers:
        return Readers(clock)

    def __repr__(self) -> str:
        return "the conditions"

    def add(self, reader: Reader) -> None:
        self.open[reader] = self.marked[reader] = None
        if reader.is_awaited:
            self.awaited[reader] = None
        if len(self.open) > self.review_at:
            self.review_at *= 2
            for other in self.polled:
                other.is_outdated = True

    def check(self) -> None:
        if self.inputs:
            for source in self.changed_inputs():
                source.refresh()
        if self.postponed:
            self.marked |= dict.fromkeys(self.postponed)
            self.postponed = []
        if self.rota is None:
            self.rota = sorted(self.polled, key=IN_ORDER)
        due, marked = self.rota, self.marked
        # Tasks are due at this point only if the run is ending in the middle of an instant.
        self.is_last_look = self.clock.is_due()
        if marked:
            due = sorted(marked | self.polled, key=IN_ORDER)
        while due:
            for reader in due:
                if reader in self.open:
                    reader.look()
                if marked:
                    marked.pop(reader, None)
            if not marked:
                break
            due = sorted(marked, key=IN_ORDER)

    def postpones(self, reader: Reader) -> bool:
        """Whether the instant goes on, in which case `reader` looks again when it is over."""
        goes_on = not self.is_last_look and self.clock.is_due()
        if goes_on:
            self.postponed.append(reader)
        return goes_on

    def changed_inputs(self) -> list[Input]:
        values = map(call, self.reads.values())
        sames = map(call, self.sames.values(), values, self.seen.values())
        try:
            return list(compress(self.reads, map(not_, sames)))
        except Exception:
            # An item that cannot be compared, such as an array, has been put in a list.
            return list(self.reads)

    def finish(self) -> None:
        self.is_last_look = True
        for reader in list(self.open):
            if reader in self.postponed:
                reader.look()
            reader.at_end()

    def schedule(self, reader: Reader, time: float) -> None:
        """Replace the reader's entry on the agenda."""
        if reader.entry is not None and reader.entry[0] == time:
            return
        reader.entry = (time, reader.serial, next(self.serials), reader)
        heappush(self.agenda, reader.entry)
        if len(self.agenda) > 2 * len(self.open) + 64:
            self.agenda = [entry for entry in self.agenda if entry[-1].entry is entry]
            heapify(self.agenda)
        self.set_timer(time)

    def set_timer(self, time: float) -> None:
        if time < self.timer_time:
            if self.timer is not None:
                self.timer.cancel()
            self.timer_time, self.timer = time, kernel.Timer(self.clock, self.ring, self.is_needed)
            self.timer.goes_first = True
            self.timer.start(time)

    def ring(self) -> None:
        self.timer_time, self.timer = inf, None
        while self.agenda:
            entry = self.agenda[0]
            time, reader = entry[0], entry[-1]
            if reader.entry is entry and time > self.clock.now:
                self.set_timer(time)
                return
            heappop(self.agenda)
            if reader.entry is entry:
                reader.entry = None
                self.marked[reader] = None
                reader.on_time()

    def is_needed(self) -> bool:
        return any(reader.expects_change() for reader in self.awaited)
