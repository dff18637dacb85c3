"""Which lanes are closed. That belongs to a run, and not to the map."""

from __future__ import annotations

from typing import Protocol

from actorsim.maps import records
from actorsim.maps.layout import Layout
from actorsim_clock.kernel import Clock, State, Task, acting, innermost, part

NONE: frozenset[int] = frozenset()


class Follower(Protocol):
    def lanes_changed(self, closed: frozenset[int]) -> None: ...


class Closures(State):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.closed: dict[Layout, frozenset[int]] = {}
        self.followers: dict[Layout, dict[Follower, None]] = {}
        # For finding gridlocks: each lane that has been reopened, and the task that last shut it.
        self.doors: dict[tuple[Layout, int], Task | None] = {}

    def fork(self, clock: Clock) -> Closures:
        """A rehearsal has the traffics, which are states, but not the waits of the real run."""
        twin = Closures(clock)
        twin.closed = dict(self.closed)
        for layout, followers in self.followers.items():
            twin.followers[layout] = {one: None for one in followers if isinstance(one, State)}
        return twin

    def of(self, layout: Layout) -> frozenset[int]:
        return self.closed.get(layout, NONE)

    def followers_of(self, layout: Layout) -> dict[Follower, None]:
        return self.followers.setdefault(layout, {})

    def change(self, layout: Layout, lanes: frozenset[int], is_open: bool) -> None:
        clock, before = self.clock, self.of(layout)
        closed = self.closed[layout] = before - lanes if is_open else before | lanes
        changed = sorted(closed ^ before)
        if not changed:
            return
        for lane in changed:
            if is_open or (layout, lane) in self.doors:
                self.doors[layout, lane] = None if is_open else clock.current
        cause = clock.cause
        if (log := clock.observer) is not None:
            number, by = records.log_map(clock, log, layout), getattr(acting(clock), "name", None)
            for lane in changed:
                fields = number, layout.graph.lane_shape(lane), is_open
                clock.set_cause(log.add(records.LaneRecord, by, fields))
        for follower in list(self.followers_of(layout)):
            follower.lanes_changed(closed)
        clock.set_cause(cause)


def closed_lanes(layout: Layout) -> frozenset[int]:
    """Outside a run, none are."""
    clock = innermost()
    return NONE if clock is None else part(clock, Closures).of(layout)
