"""`Lift`: a cabin that carries one actor between nodes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass

from actorsim.maps.checks import listed, positive, zero_or_more


@dataclass(frozen=True)
class Lift:
    """A cabin that carries one actor at a time, from any of its stops to any other.

    `Map.go` and `Map.route` take the cabin as always there. In a traffic it starts at the first
    stop, stays where a ride ends, and sets off just in time for the next. The stops are in the
    shaft, so nobody waits on one, and an actor that is left on one blocks the lift.

    Attributes:
        name: The lift's name in metrics, in the log and for `Map.close`.
        stops: Two or more nodes of the map.
        speed: The cabin's speed, whatever the actor's.
        delay: The time taken at each end of a ride.
    """

    name: str
    stops: Sequence[Hashable]
    _: KW_ONLY
    speed: float = 1
    delay: float = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise TypeError(f'a lift needs a name first, as in Lift("car", ...), not {self.name!r}')
        what = f"the lift {self.name!r}"
        stops = listed(self.stops, f"the stops of {what}")
        if len(stops) < 2 or len(set(stops)) < len(stops):
            raise ValueError(f"{what} needs two or more stops, each given once, not {self.stops!r}")
        object.__setattr__(self, "stops", stops)
        object.__setattr__(self, "speed", positive(self.speed, f"the speed of {what}"))
        object.__setattr__(self, "delay", zero_or_more(self.delay, f"the delay of {what}"))
