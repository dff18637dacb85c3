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
    """Moves actors on a map so that they never collide.

    An actor holds the node on which it stands. On a lane, it holds both ends and any node that the
    lane runs over. No node has two holders, and lanes that cross exclude each other. A lift, and a
    group of lanes, takes one actor at a time. Actors outside this traffic are not seen.
    `actor in traffic` says whether an actor is in it.

    A traffic with a name has these metrics:

    - `<name>.delay.*` tallies each trip that arrives: its time, less what it would need on an
      empty map with every lift there.
    - `<name>.unserved` counts the actors in `go` with no booking to their goal as the run ends.
    - `<name>.<lift>.utilisation` is the share of the time in which the cabin carries an actor or
      is on its way to one.
    - `<name>.<lift>.wait.*` tallies how long each rider stood still on its booked way to the lift.

    Args:
        floor: The map.
        name: The traffic's name in metrics and in the log.
        spacing: If given, actors do not hold lanes, and instead never come nearer than this, on
            parallel lanes too. They follow and queue about this closely. One stops at once behind
            another that stops, and may back up by less than twice the spacing.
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
        """The map on which the actors move. Close a lane with `traffic.map.close(a, b)`."""
        floor: Map = self._state.floor
        return floor

    @property
    def spacing(self) -> float | None:
        """The least distance between two actors, if one was given."""
        return self._state.schedule.roads.spacing or None

    def add(self, actor: Actor) -> None:
        """Give `actor` the node where it stands. Until it is removed, nothing else may move it.

        Raises:
            ValueError: The actor is not on a node, its node is taken, or it was already added.
        """
        state, pilot = self._state.for_write(), Pilot(actor)
        if pilot.number in state.actors:
            raise ValueError(f"{actor.name} is in {state.name} already")
        pilot.check_free()
        why = f"{ON_NODES}, so first move it to one"
        state.add(actor, places.node_of(state.layout.graph, actor, ValueError, why))

    def remove(self, actor: Actor) -> None:
        """Stop `actor` where it is, and free what it holds.

        A `go` in progress raises `NoRoute`. Stopping an actor also removes it.
        """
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
        """Book the earliest arrival that earlier bookings allow, and follow that booking.

        The actor waits or goes round as needed. This is safe-interval path planning (Phillips and
        Likhachev, 2011). If another actor keeps the goal or bars every way, this one drives as
        near as it can without shutting anyone in, and queues. A queue is tried by priority, and
        then in the order of the calls.

        Actors that wait in `go` make way for each other, into sidings and out of dead ends. A jam
        of up to 10 actors is searched through 5,000 positions, or 100,000 if it is confined to 40
        nodes. A harder one may stay a gridlock. An idle actor moves only if it is `yielding`.

        A rehearsal gives the true time of arrival, unless the booking later changes. It is
        "blocked" if it must wait for an idle actor to leave. A booking changes in these cases:

        - A lane closes, or an actor halts, is added or overstays in the way. This actor finishes
          its lane, and books again.
        - The way out of its lift closes. It rides to a stop where it can get out, and stays in
          the shaft if there is none.
        - A more urgent trip displaces it.
        - It is on a detour of a tenth or more, and the direct way clears and is quicker.
        - With no `stay`, it would shut in another actor. Both are booked again if both can then
          arrive, provided that this one has not finished its first lane, or had to wait to book.

        After an interrupt, a cancellation or a timeout, the actor stays where it is and keeps
        what it holds, even in a lift. If its lane then closes, it leaves by the way that it came.

        Args:
            actor: An actor that was added to this traffic.
            place: A place that is on a node.
            speed: The actor's speed wherever no limit is lower.
            timeout: The longest that the whole trip may take, queueing included.
            stay: A promise to leave within this long of arriving, so that others can book through
                the goal and behind it. The booking then includes a way out, which the actor drives
                only if its next trip must wait, and in a crowd it may not be quite the earliest.
                Without a stay, the actor keeps its goal until it next goes.
            priority: A lower number displaces the bookings of higher ones, where those actors can
                get out of the way.
            turn_rate: If given, the actor stops to turn, by this many degrees in a unit of time.
                It needs no turn before its first trip or after a lift.

        Raises:
            NoRoute: The place is not on a node, no open lanes lead there, or the actor is removed.
            TimeoutError: The timeout passed first.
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
