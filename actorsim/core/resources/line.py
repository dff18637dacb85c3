"""A queue by priority, then arrival, that anyone can leave at any time."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any

from actorsim.core.measures.statistics import Observations, Occupancy


class Line:
    """Each operation costs O(log p), for p different priorities in the line."""

    def __init__(self, action: str) -> None:
        self.action = action
        self.size = 0
        self.groups: dict[Any, OrderedDict[Any, None]] = {}
        # A heap, which may still hold priorities whose groups have gone.
        self.priorities: list[Any] = []
        self.length: Occupancy | None = None
        self.waits: Observations | None = None

    def join(self, member: Any, priority: Any, at_front: bool) -> None:
        group = self.groups.get(priority)
        if group is None:
            if len(self.priorities) > 2 * len(self.groups) + 16:
                self.priorities = sorted(self.groups)
            group = self.groups[priority] = OrderedDict()
            heappush(self.priorities, priority)
        group[member] = None
        if at_front:
            group.move_to_end(member, last=False)
        self.size += 1

    def leave(self, member: Any, priority: Any) -> None:
        group = self.groups[priority]
        del group[member]
        if not group:
            del self.groups[priority]
        self.size -= 1

    def head(self) -> Any:
        """The first member of a line that is not empty."""
        while self.priorities[0] not in self.groups:
            heappop(self.priorities)
        return next(iter(self.groups[self.priorities[0]]))

    def members(self) -> Iterator[Any]:
        for priority in sorted(self.groups):
            yield from self.groups[priority]
