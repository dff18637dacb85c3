"""A traffic's state in a run: it passes events to the schedule, and moves the actors as planned."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from actorsim.core import Actor, Pilot, Tally, rehearsed_actor
from actorsim.maps.closures import Closures
from actorsim.maps.joining import Location
from actorsim.maps.layout import Layout
from actorsim.maps.traffic.paths import timetable_of
from actorsim.maps.traffic.roads import Roads
from actorsim.maps.traffic.schedule import Schedule
from actorsim.maps.trails import standing
from actorsim_clock import kernel

if TYPE_CHECKING:
    from actorsim.maps.traffic.booked_trips import BookedTrip


class Holder(NamedTuple):
    """For finding gridlocks: who could move an actor that is in the way.

    With `has_heirs`, once the task has ended that is the behaviours that began after it: the next
    job, and not an old monitor.
    """

    task: kernel.Task | None
    owner: Actor | None
    wanted: int = 1
    has_heirs: bool = False


class TrafficState(kernel.State):
    def __init__(self, clock: kernel.Clock, floor: Any, name: str, schedule: Schedule) -> None:
        super().__init__(clock)
        self.floor = floor
        self.layout: Layout = floor._layout
        self.name = name
        self.schedule = schedule
        self.actors: dict[int, Actor] = {}
        # In a rehearsal, the others' trips are in the schedule, but have no waits.
        self.waits: dict[int, BookedTrip] = {}
        # The task that last called go() for each.
        self.drivers: dict[int, kernel.Task | None] = {}
        self.delays: Tally | None = None

    def describe(self) -> str:
        return self.name

    def fork(self, clock: kernel.Clock) -> TrafficState:
        twin = TrafficState(clock, self.floor, self.name, self.schedule.copy())
        twin.handle, twin.actors = self.handle, dict(self.actors)
        return twin

    def catch_up(self, original: TrafficState) -> None:
        """In a rehearsal, halt the clone, which does not carry on with the real actor's trip."""
        actor, parent = rehearsed_actor(self.clock), self.clock.parent
        if actor is not None and parent is not None and hash(actor) in self.schedule.trips:
            self.schedule.halt(hash(actor), parent.now)
            self.carry_out()

    def frozen(self, freezing: kernel.Freezing) -> TrafficState:
        return self.fork(self.clock)

    def refuse_motion(self, actor: Actor) -> None:
        raise RuntimeError(
            f"{actor.name} is in the traffic {self.name}, which alone can move it, or it might "
            "collide. Use traffic.go(), or first take it out with traffic.remove()."
        )

    def stopping(self, actor: Actor) -> None:
        self.for_write().remove(actor)

    def lanes_changed(self, closed: frozenset[int]) -> None:
        state = self.for_write()
        state.schedule.set_closed(closed, state.clock.now)
        state.carry_out()

    def number_of(self, actor: Actor) -> int:
        if (who := Pilot(actor).number) not in self.actors:
            raise ValueError(
                f"{actor.name} is not in {self.name}: call traffic.add() with it first"
            )
        return who

    def add(self, actor: Actor, node: int) -> None:
        pilot, now = Pilot(actor), self.clock.now
        if (other := self.schedule.holder(node, now)) is not None:
            raise ValueError(
                f"{actor.name} cannot take the node {self.layout.graph.label(node)}, as "
                f"{self.actors[other].name} holds it. Give each actor a node of its own."
            )
        pilot.reserve(self)
        pilot.leave_note(standing(self.layout.graph, Location(actor.position, node)))
        self.actors[pilot.number] = actor
        self.schedule.add(pilot.number, node, now)
        self.carry_out()

    def remove(self, actor: Actor) -> None:
        who, pilot = self.number_of(actor), Pilot(actor)
        pilot.stand()
        pilot.reserve(None)
        node, steps, share = self.schedule.plans[who].halted(self.schedule.roads, self.clock.now)
        point = actor.position
        end = Location(point, None, steps[0][0], share) if steps else Location(point, node)
        pilot.leave_note(standing(self.layout.graph, end))
        del self.actors[who]
        self.drivers.pop(who, None)
        if (wait := self.waits.pop(who, None)) is not None:
            wait.lose_actor()
        self.schedule.remove(who, self.clock.now)
        self.carry_out()

    def carry_out(self) -> None:
        """Set the course of each actor whose plan has changed, and the time of its arrival."""
        schedule, now = self.schedule, self.clock.now
        for who in schedule.take_changes():
            plan = schedule.plans[who]
            timetable = timetable_of(schedule.roads, plan, now)
            Pilot(self.actors[who]).follow(timetable.points, timetable.times)
            if who in self.waits:
                self.waits[who].replanned(plan.ends(now))

    def holders(self, who: int) -> list[Holder]:
        """A behaviour that drives its own actor is taken to be the only one that would."""
        actor, driver = self.actors[who], self.drivers.get(who)
        if driver is not None and (who in self.waits or driver.actor is actor):
            return [Holder(driver, actor, has_heirs=True)]
        return [Holder(driver, actor), Holder(None, actor)]

    def has_way_round(self, who: int, can_go_on: Callable[[Holder], bool]) -> bool:
        """Whether `who` could get through, if all who can go on left, or reopened their lanes."""
        schedule, doors = self.schedule, kernel.part(self.clock, Closures).doors
        leaving = {other for other in self.actors if any(map(can_go_on, self.holders(other)))}
        leaving.discard(who)
        closers = {lane: doors.get((self.layout, lane)) for lane in schedule.closed}
        opening = {
            lane
            for lane, task in closers.items()
            if task is not None and not task.done() and can_go_on(Holder(task, None))
        }
        if not opening and leaving.isdisjoint(schedule.waiting[who]):
            return False
        return schedule.jam(self.clock.now).without(leaving, opening).solve(who) is not None


def new_state(clock: kernel.Clock, floor: Any, name: str) -> TrafficState:
    closures, layout = kernel.part(clock, Closures), floor._layout
    state = TrafficState(clock, floor, name, Schedule(Roads(layout), closures.of(layout)))
    closures.followers_of(layout)[state] = None
    return state
