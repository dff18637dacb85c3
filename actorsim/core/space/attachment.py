"""`attached`: one actor rides on another."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from actorsim.core.actors.state import ActorState, live_state
from actorsim.core.base import varying
from actorsim.core.log import records
from actorsim.core.space import motion, spaces
from actorsim.core.space.geometry import Placed
from actorsim.core.space.motion import CARRIER, RIDERS
from actorsim_clock import kernel


class Attachment:
    def __init__(self, rider: Any, carrier: Any) -> None:
        self.rider = rider
        self.carrier = carrier
        self.was_entered = False
        # The state on which the block is running: the real rider's, or its clone's.
        self.state: ActorState | None = None

    def __enter__(self) -> None:
        self.was_entered = True
        rider, carrier = live_state(self.rider), live_state(self.carrier)
        here, there = motion.own_position(rider), motion.own_position(carrier)
        motion.check_dimensions(rider, here, there, f"position of {carrier.name}")
        motion.refuse_if_steered(rider, "be attached")
        link: ActorState | None = carrier
        # The rider can be further up the carrier's chain only if it has riders of its own.
        while link is not None and (link is rider or RIDERS in rider.values):
            if link is rider:
                raise ValueError(
                    f"{rider.name} cannot ride on {carrier.name}, as it would then carry itself. "
                    "Leave the other attached() block first."
                )
            link = motion.carrier_of(link)
        space = spaces.space_of(rider.clock)
        offset = space.displacement(there, here)
        rider.put(CARRIER, carrier.actor)
        carrier.get_or_make(RIDERS, dict)[rider.number] = (rider.actor, offset)
        self.state = rider
        rider.impose(self)
        kernel.own(rider.clock, self, kernel.acting(rider.clock))
        if rider.clock.observer is not None:
            rider.clock.observer.add(records.Attach, rider.name, (carrier.name, offset))
        if varying.is_changing(course := carrier.values["position"], rider.clock.now):
            rider.fields["position"].store(rider, motion.carried(course, offset, space))

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.take_back()

    def take_back(self) -> None:
        rider = self.state
        # A coroutine that is closed by the collector may have outlived its run.
        if rider is None or not rider.clock.active:
            return
        self.state = None
        kernel.disown(rider.clock, self)
        self.end(rider)

    def yield_to(self, fork: ActorState, name: str) -> None:
        if name == "position":
            self.end(fork)

    def end(self, rider: ActorState) -> None:
        rider.lift(self)
        carrier = detach(rider)
        if carrier is not None and rider.clock.observer is not None:
            rider.clock.observer.add(records.Detach, rider.name, (carrier.name,))
        if isinstance(rider.values["position"], varying.Varying):
            rider.fields["position"].store(rider, rider.read("position"))

    def __deepcopy__(self, memo: object) -> Attachment:
        twin = Attachment(self.rider, self.carrier)
        twin.was_entered = True
        return twin

    def __del__(self) -> None:
        if not self.was_entered:
            kernel.warn(
                "attached() did nothing, as it was never entered: write "
                "`with sim.attached(rider, to=carrier):`, and the ride lasts as long as the block"
            )


def attached(rider: Placed, to: Placed) -> AbstractContextManager[None]:
    """Have one actor ride on another, at its present offset, while a `with` block lasts.

    The rider follows all of its carrier's motion, jumps included, and stays where it is when the
    block ends. It may carry others in turn. A cycle of riders is an error, and so is moving a rider
    in any other way. An actor in a `Traffic` may carry, but must be removed from it to ride.

    Args:
        rider: The actor that is carried.
        to: The actor that carries it.
    """
    motion.check_actor(rider, "the rider of attached()")
    motion.check_actor(to, "to= in attached()")
    return Attachment(rider, to)


def detach(rider: ActorState) -> ActorState | None:
    carrier = motion.carrier_of(rider)
    if carrier is not None:
        del carrier.raw(RIDERS)[rider.number]
        rider.put(CARRIER, None)
    return carrier


def set_free(clone: ActorState) -> None:
    """A clone that has been brought to rest rides on nothing, and its own riders rest with it."""
    detach(clone)
    if RIDERS in clone.values and clone.raw(RIDERS):
        clone.fields["position"].store(clone, clone.read("position"))
