"""`Traffic`: actors that share a map, and never collide."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager
from math import inf
from typing import Any

from actorsim.core import Actor, Names, Navigator, NoRoute, Pilot, finite, text
from actorsim.maps import places
from actorsim.maps.checks import positive, zero_or_more
from actorsim.maps.graph import Point
from actorsim.maps.joining import Location
from actorsim.maps.map import Map
from actorsim.maps.traffic.board import Request
from actorsim.maps.traffic.booked_trips import BookedTrip
from actorsim.maps.traffic.plans import Pace
from actorsim.maps.traffic.state import TrafficState, new_state
from actorsim.maps.traffic.yielding import Yielding
from actorsim_clock.kernel import Handle, Observer, Waiting, part, running

ON_NODES = "traffic keeps to the nodes"


class Traffic(Handle, Navigator):
    """Moves actors on the map `floor` so that they never collide.

    An actor holds the node on which it stands, and while on a lane both its ends. No node has two
    holders, and lanes that cross exclude each other. With a `spacing`, the rule is instead that no
    two actors are ever nearer than that. A lift, and a group of lanes, takes one actor at a time.

    A traffic with a `name` measures "<name>.delay", which is how much longer each trip takes than
    it would on an empty map; "<name>.unserved"; and each lift's "utilisation" and "wait".
    """

    __slots__ = ()

    _state: TrafficState

    def __init__(
        self, floor: Map, *, name: str | None = None, spacing: float | None = None
    ) -> None:
        clock = running("Traffic()")
        if not isinstance(floor, Map):
            raise TypeError(f"Traffic() needs a sim.Map, not {floor!r}")
        if name is not None and not (isinstance(name, str) and name):
            raise TypeError(f"name= takes some text, not {name!r}")
        apart = 0.0 if spacing is None else positive(spacing, "spacing")
        label = part(clock, Names).generate(type(self).__name__) if name is None else text(name)
        Handle.__init__(self, new_state(clock, floor, label, apart))
        if clock.observer is not None:
            self._log_map(clock.observer)
        self._state.observe(name is not None)

    @property
    def name(self) -> str:
        """The name given, or else a generated one."""
        return self._state.name

    @property
    def map(self) -> Map:
        """The map on which the actors move."""
        floor: Map = self._state.floor
        return floor

    @property
    def spacing(self) -> float | None:
        """The least distance between two actors, if one was given."""
        return self._state.schedule.roads.spacing or None

    def add(self, actor: Actor) -> None:
        """Give `actor` the node where it stands. From then on, only this traffic can move it."""
        state, pilot = self._state.for_write(), Pilot(actor)
        if pilot.number in state.actors:
            raise ValueError(f"{actor.name} is in {state.name} already")
        pilot.check_free()
        why = f"{ON_NODES}, so first move it to one"
        state.add(actor, places.node_of(state.layout.graph, actor, ValueError, why))

    def remove(self, actor: Actor) -> None:
        """Stop `actor` where it is, and free its holds. A `go` in progress raises `NoRoute`."""
        self._state.for_write().remove(actor)

    def go(
        self,
        actor: Actor,
        place: Any,
        *,
        speed: float,
        timeout: float | None = None,
        stay: float | None = None,
        priority: float = 0,
        turn_rate: float | None = None,
    ) -> Waiting[None]:
        """Book the earliest arrival at the node `place` that earlier bookings leave, and go.

        If other actors keep the goal or bar every way, drive up and queue. `stay` says that the
        actor will leave within that long of arriving, so that others can book behind it. A lower
        `priority` displaces the bookings of a higher one. With a `turn_rate`, in degrees in a unit
        of time, the actor stops to turn.
        """
        state = self._state.for_write()
        graph = state.layout.graph
        node = places.node_of(graph, place, NoRoute, ON_NODES)
        trip = BookedTrip(state.layout, actor, Location(graph.points[node], node), speed, timeout)
        pace = Pace(trip.speed, inf if turn_rate is None else positive(turn_rate, "turn_rate"))
        lasts = inf if stay is None else zero_or_more(stay, "stay")
        trip.traffic, trip.request = state, Request(node, pace, lasts, finite(priority, "priority"))
        return trip.waiting("Traffic.go")

    def yielding(self, actor: Actor) -> AbstractContextManager[None]:
        """A block during which `actor`, while it has no trip, may be moved out of others' way.

        It moves at the speed of its last trip, or else at that of the other actor, and it stays
        where it is put. A move that is booked when the block ends is finished.
        """
        self._state.for_read().number_of(actor)
        return Yielding(self._state, actor)

    def __contains__(self, actor: object) -> bool:
        return (
            isinstance(actor, Actor)
            and self._state.for_read().actors.get(Actor.__hash__(actor)) == actor
        )

    def _named_nodes(self) -> Mapping[Hashable, Point]:
        return self.map._named_nodes()

    def _floor_at(self, height: Any) -> int:
        return self.map._floor_at(height)

    def _walls_on(self, floor: int) -> Any:
        return self.map._walls_on(floor)

    def _is_on_another_floor(self, actor: Actor, place: Any) -> bool:
        return self.map._is_on_another_floor(actor, place)

    def _log_map(self, log: Observer) -> int:
        return self.map._log_map(log)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
