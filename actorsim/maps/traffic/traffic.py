"""`Traffic`: actors that share a map, and never collide."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from actorsim.core import Actor, Names, Navigator, NoRoute, Pilot, Tally, text
from actorsim.maps import places
from actorsim.maps.graph import Point
from actorsim.maps.joining import Location
from actorsim.maps.map import Map
from actorsim.maps.traffic.booked_trips import BookedTrip
from actorsim.maps.traffic.state import TrafficState, new_state
from actorsim_clock.kernel import Handle, Observer, Waiting, part, running

ON_NODES = "traffic keeps to the nodes"


class Traffic(Handle, Navigator):
    """Moves actors on the map `floor` so that they never collide.

    An actor holds the node on which it stands, and while on a lane both its ends. No node has two
    holders, and lanes that cross exclude each other. A traffic with a `name` measures
    "<name>.delay": how much longer each trip takes than it would on an empty map.
    """

    __slots__ = ()

    _state: TrafficState

    def __init__(self, floor: Map, *, name: str | None = None) -> None:
        clock = running("Traffic()")
        if not isinstance(floor, Map):
            raise TypeError(f"Traffic() needs a sim.Map, not {floor!r}")
        if name is not None and not (isinstance(name, str) and name):
            raise TypeError(f"name= takes some text, not {name!r}")
        delays = None if name is None else Tally(f"{name}.delay")
        label = part(clock, Names).generate(type(self).__name__) if name is None else text(name)
        Handle.__init__(self, new_state(clock, floor, label))
        self._state.delays = delays
        if clock.observer is not None:
            self._log_map(clock.observer)

    @property
    def name(self) -> str:
        """The name given, or else a generated one."""
        return self._state.name

    @property
    def map(self) -> Map:
        """The map on which the actors move."""
        floor: Map = self._state.floor
        return floor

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
        self, actor: Actor, place: Any, *, speed: float, timeout: float | None = None
    ) -> Waiting[None]:
        """Book the earliest arrival at the node `place` that earlier bookings leave, and go.

        If other actors stay on the goal or bar every way, wait for them to leave or to make way.
        """
        state = self._state.for_write()
        graph = state.layout.graph
        node = places.node_of(graph, place, NoRoute, ON_NODES)
        trip = BookedTrip(state.layout, actor, Location(graph.points[node], node), speed, timeout)
        trip.traffic, trip.node = state, node
        return trip.waiting("Traffic.go")

    def __contains__(self, actor: object) -> bool:
        return isinstance(actor, Actor) and self._state.for_read().actors.get(hash(actor)) == actor

    def _named_nodes(self) -> Mapping[Hashable, Point]:
        return self.map._named_nodes()

    def _walls_at(self, point: Point) -> Any:
        return self.map._walls_at(point)

    def _is_on_another_floor(self, actor: Actor, place: Any) -> bool:
        return self.map._is_on_another_floor(actor, place)

    def _log_map(self, log: Observer) -> None:
        self.map._log_map(log)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
