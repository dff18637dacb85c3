"""Lane closures. A map is shared and never changes, so each run keeps its own closed lanes."""

from __future__ import annotations

from typing import Any, Protocol

from actorsim.core import clock_for
from actorsim.maps import records
from actorsim.maps.graph import Graph
from actorsim.maps.layout import Layout
from actorsim.maps.places import node_of
from actorsim_clock.kernel import Clock, State, Task, acting, innermost, part


class Follower(Protocol):
    """A journey or a traffic, which replans when a lane of its map closes or opens."""

    def lanes_changed(self, closed: frozenset[int]) -> None: ...


class Closures(State):
    """The closed lanes of each map in one run or rehearsal."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.closed: dict[Layout, frozenset[int]] = {}
        self.followers: dict[Layout, dict[Follower, None]] = {}
        # For finding gridlocks: each lane that has been reopened, and the task that last shut it.
        self.doors: dict[tuple[Layout, int], Task | None] = {}

    def fork(self, clock: Clock) -> Closures:
        """Copy for a rehearsal, which inherits the traffics but not the real run's journeys."""
        twin = Closures(clock)
        twin.closed = dict(self.closed)
        for layout, followers in self.followers.items():
            twin.followers[layout] = {one: None for one in followers if isinstance(one, State)}
        return twin

    def of(self, layout: Layout) -> frozenset[int]:
        return self.closed.get(layout, frozenset())

    def followers_of(self, layout: Layout) -> dict[Follower, None]:
        return self.followers.setdefault(layout, {})

    def change(self, layout: Layout, lanes: frozenset[int], is_open: bool) -> None:
        """Open or close `lanes`, log each change, and tell the followers."""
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


def closed_lanes(layout: Layout, *ends: object) -> frozenset[int]:
    """The lanes that are closed in the current run, or else in that of an actor among `ends`."""
    clock = innermost() or clock_for(ends, lambda c: part(c, Closures).of(layout), "closed lanes")
    return frozenset() if clock is None else part(clock, Closures).of(layout)


def lanes_between(graph: Graph, a: Any, b: Any, verb: str) -> list[int]:
    """The lanes that `close(a, b)` or `open(a, b)` means."""
    start, end = (node_of(graph, place, ValueError, "a lane joins two nodes") for place in (a, b))
    lanes: list[int] = graph.lane[graph.arcs_between(start, end)].tolist()
    if not lanes:
        neighbours = ", ".join(map(graph.label, graph.head[graph.arcs_from(start)][:10]))
        raise ValueError(
            f"no lane joins {graph.label(start)} and {graph.label(end)}. "
            f"From {graph.label(start)}, lanes lead to {neighbours or 'nowhere'}."
        )
    for lane in lanes:
        if (lift := graph.rides.get(lane)) is not None and len(lift.stops) > 2:
            raise ValueError(
                f"{graph.label(start)} and {graph.label(end)} are only two of the stops of the "
                f"lift {lift.name!r}. Use {verb}({lift.name!r}) for the whole lift, or {verb} the "
                "lanes that lead to a stop."
            )
    return lanes


def rides_of(graph: Graph, name: Any, verb: str) -> list[int]:
    """The lanes that `close(name)` or `open(name)` means."""
    if not (isinstance(name, str) and name in graph.stops):
        raise ValueError(
            f"{verb}() takes the two ends of a lane, or the name of a lift, and no lift is called "
            f"{name!r}. The map's lifts are: {', '.join(map(repr, graph.stops)) or 'none'}."
        )
    return [lane for lane, lift in graph.rides.items() if lift.name == name]
