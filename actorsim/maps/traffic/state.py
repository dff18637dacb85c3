"""A traffic's state in a run: it passes events to the schedule, and moves the actors as planned."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from actorsim.core import Actor, Pilot, Readings, Tally, rehearsed_actor
from actorsim.maps.closures import Closures
from actorsim.maps.joining import Location
from actorsim.maps.layout import Layout
from actorsim.maps.traffic.blockers import BlockerLog
from actorsim.maps.traffic.lift_watch import LiftWatch
from actorsim.maps.traffic.plans import timetable_of
from actorsim.maps.traffic.roads import roads_of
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
        # For each actor that has arrived with a stay, the timer of that stay's end.
        self.stays: dict[int, kernel.Timer] = {}
        self.resuming: kernel.Timer | None = None
        self.delays: Tally | None = None
        self.lifts: LiftWatch | None = None
        self.blocker_log: BlockerLog | None = None

    def observe(self, is_measured: bool) -> None:
        if is_measured:
            self.delays, unserved = Tally(f"{self.name}.delay"), f"{self.name}.unserved"
            readings = kernel.part(self.clock, Readings)
            readings.register(unserved, lambda: {unserved: len(self.schedule.waiting)})
        if self.layout.graph.lifts:
            self.lifts = LiftWatch(self, is_measured)
        if self.clock.observer is not None and self.clock.parent is None:
            self.blocker_log = BlockerLog(self)

    def describe(self) -> str:
        return self.name

    def fork(self, clock: kernel.Clock) -> TrafficState:
        twin = TrafficState(clock, self.floor, self.name, self.schedule.copy())
        twin.handle, twin.actors, twin.drivers = self.handle, dict(self.actors), dict(self.drivers)
        return twin

    def catch_up(self, original: TrafficState) -> None:
        """In a rehearsal, the clone does not carry on with the real actor's trip.

        The rehearsal also decides whether its stay is kept, and that of any actor that it drives.
        """
        actor, parent = rehearsed_actor(self.clock), self.clock.parent
        if actor is None or parent is None:
            return
        schedule, clone = self.schedule, Actor.__hash__(actor)
        if clone in schedule.trips:
            schedule.halt(clone, parent.now)
        elif clone in schedule.plans and schedule.plans[clone].arrives(parent.now) > parent.now:
            schedule.changed[clone] = None
        for who in original.stays:
            stay = schedule.plans[who].stay
            if stay is not None and (who == clone or self.is_driven_by(who, actor)):
                if stay.expires < self.clock.now:
                    schedule.halt(who, stay.leaves)
                else:
                    self.begin_stay(who)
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
            spacing = self.schedule.roads.spacing
            apart = f", at least {spacing:g} from the others" if spacing else ""
            raise ValueError(
                f"{actor.name} cannot take the node {self.layout.graph.label(node)}, as "
                f"{self.actors[other].name} holds it. Give each actor a node of its own{apart}, "
                "and put only one inside each group of lanes."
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
        roads = self.schedule.roads
        plan = self.schedule.plans[who].halted(roads, self.clock.now)
        share = plan.share if plan.is_on_lane() else 1.0
        end = roads.location(actor.position, plan.node, plan.last_arc(), share)
        pilot.leave_note(standing(self.layout.graph, end))
        self.end_stay(who)
        del self.actors[who]
        self.drivers.pop(who, None)
        if (wait := self.waits.pop(who, None)) is not None:
            wait.lose_actor()
        self.schedule.remove(who, self.clock.now)
        self.carry_out(who)

    def begin_stay(self, who: int) -> None:
        """If `who` has said when it will leave, see to the others' bookings in case it does not."""

        def overstay() -> None:
            del self.stays[who]
            if self.schedule.plans[who].stay is not None:
                self.schedule.halt(who, self.clock.now)
                self.carry_out()

        if (stay := self.schedule.plans[who].stay) is not None:
            self.stays[who] = kernel.Timer(self.clock, overstay, lambda: self.schedule.waiting)
            self.stays[who].start(stay.expires)

    def end_stay(self, who: int) -> None:
        if who in self.stays:
            self.stays.pop(who).cancel()

    def is_driven_by(self, who: int, actor: object) -> bool:
        driver = self.drivers.get(who)
        return actor is not None and driver is not None and driver.actor is actor

    def carry_out(self, *removed: int) -> None:
        """Set the course of each actor whose plan has changed, and the time of its arrival."""
        schedule, now = self.schedule, self.clock.now
        changed = schedule.take_changes()
        for who in changed:
            plan = schedule.plans[who]
            timetable = timetable_of(schedule.roads, plan, now)
            Pilot(self.actors[who]).follow(timetable.points, timetable.times)
            if who in self.waits:
                self.waits[who].replanned(plan.arrives(now))
        if schedule.put_off and self.resuming is None:
            self.resuming = kernel.Timer(self.clock, self.resume, lambda: True)
            self.resuming.start(now)
        if self.lifts is not None:
            self.lifts.update([*changed, *removed])
        if self.blocker_log is not None:
            self.blocker_log.update({*changed, *removed})

    def resume(self) -> None:
        self.resuming = None
        self.schedule.resume(self.clock.now)
        self.carry_out()

    def holders(self, who: int) -> list[Holder]:
        """A behaviour that drives its own actor is taken to be the only one that would."""
        actor, driver = self.actors[who], self.drivers.get(who)
        if who in self.schedule.ways_out:
            # Its way out will be given up, whatever becomes of the actor.
            return [Holder(None, None)]
        if driver is not None and (who in self.waits or driver.actor is actor):
            return [Holder(driver, actor, has_heirs=True)]
        return [Holder(driver, actor), Holder(None, actor)]

    def has_way_round(self, who: int, can_go_on: Callable[[Holder], bool]) -> bool:
        """Whether `who` could get through, if all who can go on left, or reopened their lanes."""
        schedule, closures = self.schedule, kernel.part(self.clock, Closures)
        leaving = {other for other in self.actors if any(map(can_go_on, self.holders(other)))}
        leaving.discard(who)
        closers = {
            lane: closures.doors.get((self.layout, lane)) for lane in closures.of(self.layout)
        }
        opening = {
            lane
            for lane, task in closers.items()
            if task is not None and not task.done() and can_go_on(Holder(task, None))
        }
        opening = set(schedule.roads.entrances(frozenset(opening)))
        if not opening and leaving.isdisjoint(schedule.waiting[who]):
            return False
        jam = schedule.jam().without(leaving, opening)
        return who not in jam.goals or jam.solve(who) is not None or jam.gave_up


def new_state(clock: kernel.Clock, floor: Any, name: str, spacing: float) -> TrafficState:
    closures, layout = kernel.part(clock, Closures), floor._layout
    schedule = Schedule(roads_of(layout, spacing), closures.of(layout))
    state = TrafficState(clock, floor, name, schedule)
    closures.followers_of(layout)[state] = None
    return state
