"""A queue by priority, then arrival, that anyone can leave at any time."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any

from actorsim.core.measures.statistics import Observations, Occupancy


class Link:
    """A link in the ring of those with one priority. Each ring has one link with no member."""

    __slots__ = ("after", "before", "member")

    after: Link
    before: Link
    member: Any


class Line:
    """Each operation costs O(log p), for p different priorities in the line."""

    def __init__(self, action: str) -> None:
        self.action = action
        self.size = 0
        self.rings: dict[Any, Link] = {}
        # A heap of the keys of `rings`. Empty rings go when they reach its top, or grow many.
        self.priorities: list[Any] = []
        self.length: Occupancy | None = None
        self.waits: Observations | None = None

    def join(self, member: Any, priority: Any, at_front: bool) -> Link:
        ring = self.rings.get(priority)
        if ring is None:
            if len(self.rings) > 2 * self.size + 16:
                self.drop_empty_rings()
            ring = self.rings[priority] = Link.__new__(Link)
            ring.after = ring.before = ring
            ring.member = None
            heappush(self.priorities, priority)
        link = Link.__new__(Link)
        link.member = member
        link.before = ring if at_front else ring.before
        link.after = link.before.after
        link.before.after = link
        link.after.before = link
        self.size += 1
        return link

    def leave(self, link: Link) -> None:
        link.before.after = link.after
        link.after.before = link.before
        link.member = None
        self.size -= 1

    def move(self, link: Link, priority: Any) -> None:
        """Give a member another priority, and the place among its equals that its `number` has."""
        member = link.member
        self.leave(link)
        # This makes the ring if need be, and `link` then takes the place of the new link.
        last = self.join(member, priority, False)
        link.member, link.before = member, last.before
        last.before.after, last.after.before = last.after, last.before
        while link.before.member is not None and link.before.member.number > member.number:
            link.before = link.before.before
        link.after = link.before.after
        link.before.after = link.after.before = link

    def head(self) -> Any:
        """The first member of a line that is not empty."""
        while True:
            ring = self.rings[self.priorities[0]]
            if ring.after is not ring:
                return ring.after.member
            del self.rings[heappop(self.priorities)]

    def drop_empty_rings(self) -> None:
        for priority, ring in list(self.rings.items()):
            if ring.after is ring:
                del self.rings[priority]
        self.priorities = sorted(self.rings)

    def members(self) -> Iterator[Any]:
        for priority in sorted(self.rings):
            ring = self.rings[priority]
            link = ring.after
            while link is not ring:
                yield link.member
                link = link.after
