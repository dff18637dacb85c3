"""`Pilot`: how maps and traffic, which are built above the core, set an actor's course."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

from actorsim.core.actors.state import is_actor, live_state, state_of
from actorsim.core.space import motion, spaces
from actorsim.core.space.courses import Point, timed_path

# A key among an actor's values: its last pilot's note of where it is, such as on which lane.
NOTE = "its pilot's note"


def check_flat(actor: Any) -> None:
    """Refuse an actor whose run is not in the plane."""
    if (space := spaces.space_of(state_of(actor).clock)) is not spaces.PLANE:
        raise TypeError(
            f"a map is flat, and {actor.name} is in the space {space!r}. Leave out sim.space(), "
            "or go by waypoints with move()."
        )


class Pilot:
    """Sets the course of one actor, in the run or rehearsal that is in progress."""

    def __init__(self, actor: Any) -> None:
        if not is_actor(actor):
            raise TypeError(f"only an actor can be moved, not {actor!r}: give the actor first")
        self.state = live_state(actor)
        self.number: int = self.state.number
        self.path: object = None

    def check_free(self) -> None:
        """Refuse an actor that has no position, or that something else is moving."""
        check_flat(self.state.actor)
        motion.own_position(self.state)
        motion.refuse_if_steered(self.state, "travel on a map")

    def take_control(self) -> None:
        """Until `give_up_control`, a rehearsal by the caller's actor may take over the motion."""
        self.state.impose(self)

    def give_up_control(self) -> None:
        self.state.lift(self)

    def yield_to(self, fork: Any, name: str) -> None:
        if name == "position":
            motion.leave_path(fork, self, self.path)

    def reserve(self, keeper: Any) -> None:
        """Let nothing else move the actor, until this is called with None.

        `keeper` is a state. It is asked to `refuse_motion(actor)`, and told of `stopping(actor)`.
        """
        if keeper is not None and self.state.stopped:
            raise RuntimeError(f"{self.state.name} has stopped, and is out of the run")
        self.state.put(motion.KEEPER, keeper)

    def leave_note(self, note: object) -> None:
        self.state.put(NOTE, note)

    @staticmethod
    def note_on(actor: Any) -> tuple[Any, list[float]]:
        """The last note, and the times that it may tell of: a clone stops as a rehearsal begins."""
        state = state_of(actor)
        if NOTE not in state.values:
            return None, []
        times, clock = [state.time()], state.clock.parent
        while clock is not None:
            times, clock = [clock.now, *times], clock.parent
        return state.raw(NOTE), times

    def follow(self, points: list[Point], times: list[float]) -> None:
        """Be at each point at its time. Points in the past only fix the present position."""
        state, now = self.state, self.state.clock.now
        if times[-1] <= now:
            self.place(points[-1])
            return
        if times[0] < now:
            ahead = bisect_right(times, now)
            here = timed_path(points[ahead - 1 : ahead + 1], times[ahead - 1 : ahead + 1]).at(now)
            points, times = [here, *points[ahead:]], [now, *times[ahead:]]
        self.path = timed_path(points, times)
        state.fields["position"].store(state, self.path)

    def is_following(self) -> bool:
        """False if the actor has been given another course, which can happen as it arrives."""
        return self.state.values["position"] is self.path

    def place(self, point: Point) -> None:
        """Put the actor at rest at `point`."""
        self.path = self.state.values["position"]
        if self.path != point:
            self.path = point
            self.state.fields["position"].store(self.state, point)

    def stand(self) -> None:
        self.place(self.state.read("position"))
