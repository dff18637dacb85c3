"""Prioritised planning: all the decisions of a traffic, as plain data."""

from __future__ import annotations

from copy import copy
from math import inf

from actorsim.maps.traffic import queues
from actorsim.maps.traffic.board import Board, Finder, Request
from actorsim.maps.traffic.bookings import Bookings
from actorsim.maps.traffic.claims import claims_of
from actorsim.maps.traffic.jams import MAX_GROUP, Jam, Move
from actorsim.maps.traffic.planner import Search, slack
from actorsim.maps.traffic.plans import Pace, Plan
from actorsim.maps.traffic.roads import Roads

# The work that can be pending for an actor, most urgent first: find a place for one that has no
# trip; book a new or broken trip; try again to book for a waiting actor; move others out of the
# way; give up a detour; join a queue.
STAND_BY, REBOOK, RETRY, MAKE_WAY, SHORTEN, DRIVE_UP = range(6)
# A way is a detour if it costs more than this many times the direct way.
DETOUR = 1.1
MAX_TRIED = 100
# With more actors waiting than this, their jams are put off until the instant's other calls are in.
CROWD = 16


class Schedule(Board):
    def __init__(self, roads: Roads, closed: frozenset[int]) -> None:
        super().__init__(roads, closed)
        self.turns = 0
        # For each actor with no booking to its goal, the actors whose change of plan could help.
        self.waiting: dict[int, frozenset[int]] = {}
        # For each actor on a detour, the actors that stand on its direct way.
        self.detours: dict[int, frozenset[int]] = {}
        # How many `yielding` blocks each actor is in.
        self.yielding: dict[int, int] = {}
        self.has_priorities = False
        # The latest jams for which a long search has failed.
        self.tried: dict[object, None] = {}
        # `to_do` is empty between calls, and `changed` is emptied by `take_changes`.
        self.to_do: dict[int, int] = {}
        self.changed: dict[int, None] = {}
        # The waiting actors whose work is put off until `resume`.
        self.put_off: dict[int, None] = {}
        # The waiting actors whose goal another actor was last found to keep.
        self.queueing: dict[int, None] = {}

    def copy(self) -> Schedule:
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | Bookings):
                setattr(twin, name, value.copy())
        return twin

    def take_changes(self) -> list[int]:
        """The actors whose plans have changed, or that have begun to wait, since the last call."""
        changed, self.changed = self.changed, {}
        return [who for who in changed if who in self.plans]

    def holder(self, node: int, now: float) -> int | None:
        """An actor that is where it would conflict with one on `node`, if any."""
        roads, present = self.roads, Bookings(self.roads)
        spots = roads.same_place(node) + roads.inside.get(roads.node_groups.get(node), [])
        claims = [claim for spot in spots for claim in claims_of(roads, Plan(spot), now)]
        for who in self.bookings.conflicts(-1, claims, now):
            present.book(who, claims_of(roads, self.stopped(who, now), now))
        return next(iter(present.conflicts(-1, claims, now)), None)

    def from_here(self, who: int, trip: Request, now: float) -> Request:
        """`trip`, as `who` can begin it. From a closed lane, it goes back the way that it came."""
        roads = self.roads
        if who in self.trips and who not in self.waiting:
            return trip._replace(after=self.plans[who].arrives(now))
        plan = self.plans[who].to_next_node(roads, now) if self.closed else Plan(0)
        if plan.is_on_lane() or plan.node >= len(roads.whole.names):
            came = plan.came if plan.share else plan.last_arc()
            onward = roads.arcs_along(came)
            if roads.reverse(came) is not None and roads.lane[onward[0]] in self.closed:
                return trip._replace(shunned=frozenset(onward))
        return trip

    def least_time(self, who: int, trip: Request, now: float) -> float:
        """How long the trip would take on an empty map, with every lift always there."""
        start = self.plans[who].to_next_stop(self.roads, now, trip.after)
        starts, left = [start], self.costs_to_goal(trip)
        if start.is_on_lane() or start.entering or trip.pace.turn_rate < inf:
            search = Search(Bookings(self.roads, -inf), self.closed_to(trip), trip.pace, who, {})
            starts = self.starts(search, start, trip, now)
            if trip.pace.turn_rate < inf:
                plan = self.trip_to(trip.goal, inf, now)(search, starts)
                return inf if plan is None else plan.ends(now) - now
        speed = trip.pace.speed
        return min([plan.ends(now) - now + left[plan.node] / speed for plan in starts], default=inf)

    def has_route(self, who: int, trip: Request, now: float) -> bool:
        return self.least_time(who, trip._replace(pace=Pace(1.0)), now) < inf

    def is_in_shaft(self, who: int, now: float) -> bool:
        """Whether `who` is in a lift or on one of its stops, or is about to be."""
        node = self.plans[who].to_next_node(self.roads, now).node
        return any(node in stops for stops in self.roads.graph.stops.values())

    def add(self, who: int, node: int, now: float) -> None:
        """Place a new actor on `node`, which must have no `holder`."""
        self.bookings.advance(now)
        self.impose(who, Plan(node), now)
        self.settle(now)

    def remove(self, who: int, now: float) -> None:
        self.bookings.advance(now)
        self.forget(who)
        self.bookings.release(who)
        del self.plans[who]
        self.ways_out.pop(who, None)
        self.yielding.pop(who, None)
        self.tell_dependants(who)
        self.settle(now)

    def go(self, who: int, trip: Request, now: float) -> None:
        self.bookings.advance(now)
        if (stay := self.plans[who].stay) is not None and now <= stay.expires:
            now = min(now, stay.leaves)
        elif (plan := self.plans[who]).steps and plan.ends(now) == now:
            # Speed trick: the holds of the last trip are dropped once, and not for each search.
            self.put(who, plan.remaining(now), now)
            self.history.clear()
        self.forget(who)
        self.turns += 1
        self.has_priorities |= trip.priority != 0
        self.trips[who] = trip._replace(turn=self.turns)
        self.to_do[who] = REBOOK
        self.settle(now)
        if who not in self.waiting:
            steps = self.plans[who].steps
            self.trips[who] = self.trips[who]._replace(firm_from=steps[0][2] if steps else now)

    def forget(self, who: int) -> None:
        for record in self.trips, self.waiting, self.detours, self.queueing:
            record.pop(who, None)

    def finish(self, who: int, now: float) -> None:
        """End the trip of an actor that has arrived."""
        self.forget(who)
        if who in self.yielding:
            self.let_yield(who, 0, now)

    def halt(self, who: int, now: float) -> None:
        """End the trip or the stay of `who`, which remains where it is."""
        self.bookings.advance(now)
        self.forget(who)
        self.impose(who, self.plans[who].halted(self.roads, now), now)
        self.settle(now)

    def halt_all(self, now: float) -> None:
        self.bookings.advance(now)
        self.trips, self.waiting, self.detours, self.to_do = {}, {}, {}, {}
        for who, plan in self.plans.items():
            self.put(who, plan.halted(self.roads, now), now)
        self.settle(now)

    def let_yield(self, who: int, change: int, now: float) -> None:
        """Count a `yielding` block that begins or ends."""
        self.bookings.advance(now)
        if blocks := self.yielding.pop(who, 0) + change:
            self.yielding[who] = blocks
        if blocks and change >= 0:
            self.tell_dependants(who)
            self.settle(now)

    def set_closed(self, lanes: frozenset[int], now: float) -> None:
        self.bookings.advance(now)
        roads, closed = self.roads, self.roads.entrances(lanes)
        has_opened, self.closed = not self.closed <= closed, closed
        self.to_do.update(dict.fromkeys(self.waiting, RETRY))
        for who, trip in self.trips.items():
            if trip.shunned and closed.isdisjoint([roads.lane[arc] for arc in trip.shunned]):
                self.trips[who] = trip._replace(shunned=frozenset())
            if has_opened and self.is_under_way(who, now) and self.is_detour(who, now):
                self.to_do[who] = SHORTEN
        for who, plan in self.plans.items():
            plan = plan.remaining(now)
            if any(roads.lane[step[0]] in closed for step in plan.steps[plan.begun(now) :]):
                self.cut_short(who, now, is_free_to_finish=True)
        # A waiting actor may have gained or lost its only route, so its trip must be told.
        self.changed.update(dict.fromkeys(self.waiting))
        self.settle(now)

    def is_under_way(self, who: int, now: float) -> bool:
        """Whether `who` has a booking to its goal, and is not there yet."""
        return who in self.trips and who not in self.waiting and self.plans[who].arrives(now) > now

    def idle_yielders(self) -> list[int]:
        return [one for one in self.yielding if one not in self.trips and one not in self.ways_out]

    def jam(self, revised: tuple[int, ...] = ()) -> Jam:
        """Where all the plans end. The trips of `revised` count as waiting."""
        keepers = {plan.node: who for who, plan in self.plans.items() if not plan.is_on_lane()}
        for who, plan in self.plans.items():
            if plan.is_on_lane():
                spots = [claim[0] for claim in self.bookings.claims[who] if claim[0] >= 0]
                keepers = (
                    dict.fromkeys([*spots, plan.node, self.roads.tail[plan.last_arc()]], who)
                    | keepers
                )
        travellers = [*self.waiting, *revised]
        movable = [*travellers, *self.idle_yielders(), *self.ways_out]
        at = {who: self.plans[who].node for who in movable if not self.plans[who].is_on_lane()}
        goals = {who: self.trips[who].goal for who in travellers if who in at}
        return Jam(self.roads, self.closed, keepers, at, goals)

    def in_the_way(self, who: int) -> list[int]:
        """The actors that keep the waiting `who` from its goal."""
        jam, plan = self.jam(), self.plans[who]
        if who in jam.goals:
            return jam.in_the_way(who)
        ends = plan.node, self.roads.tail[plan.last_arc()]
        spots = [spot for end in ends for _, spots in self.roads.exits(end) for spot in spots]
        return sorted({jam.keepers.get(spot, who) for spot in spots} - {who})

    def resume(self, now: float) -> None:
        """Do the work that was put off."""
        self.bookings.advance(now)
        self.to_do.update({who: RETRY for who in self.put_off if who in self.waiting})
        self.put_off = {}
        self.settle(now, may_put_off=False)

    def settle(self, now: float, may_put_off: bool = True) -> None:
        """Do all the pending work: by its kind, by priority, and then in the order of the calls."""

        def urgency(who: int) -> tuple[float, ...]:
            if to_do[who] == STAND_BY:
                return (STAND_BY,)
            trip = self.trips[who]
            # An actor that is still driving up to a queue comes after those that are in it.
            ready = self.plans[who].ends(now) if to_do[who] == RETRY else 0.0
            return to_do[who], trip.priority, ready, trip.turn

        to_do = self.to_do
        self.make_final()
        while to_do:
            who = min(to_do, key=urgency) if len(to_do) > 1 else next(iter(to_do))
            task = to_do.pop(who)
            is_crowded = may_put_off and len(self.waiting) > CROWD and who in self.waiting
            # Those in the queue for a goal are tried at once, or a newcomer could jump the queue.
            if is_crowded and not (task == RETRY and who in self.queueing):
                self.put_off[who] = None
            elif task == MAKE_WAY:
                self.make_way(who, now)
            elif task == DRIVE_UP:
                self.drive_up(who, now)
            elif task == SHORTEN:
                self.shorten(who, now)
            elif task == STAND_BY:
                self.stand_by(who, self.plans[who], now)
            elif not self.book_trip(who, now):
                if task == REBOOK:
                    self.waiting[who] = frozenset()
                    self.stand_by(who, self.start_of(who, now), now)
                to_do[who] = MAKE_WAY
            self.make_final()

    def make_final(self) -> None:
        history, self.history = self.history, []
        for who in dict.fromkeys([entry[0] for entry in history]):
            self.changed[who] = None
            self.tell_dependants(who)

    def tell_dependants(self, who: int) -> None:
        """Queue work for each actor that a change in the plan of `who` could help."""
        for task, watchers in (RETRY, self.waiting), (SHORTEN, self.detours):
            for other, watched in watchers.items():
                if who in watched and who != other:
                    self.to_do[other] = min(task, self.to_do.get(other, task))

    def book_trip(self, who: int, now: float, before: float = inf, push: bool = False) -> bool:
        """Book `who` to its goal, displacing those that give way to it if that is quicker.

        With `push`, those that wait give way too.
        """
        trip, start = self.trips[who], self.start_of(who, now)
        movable = self.idle_yielders() + (list(self.waiting) if push else [])
        if self.has_priorities:
            lesser = [one for one, other in self.trips.items() if other.priority > trip.priority]
            movable += [one for one in lesser if one in self.waiting or self.is_under_way(one, now)]
        keeper = self.bookings.keeper(trip.goal)
        if trip.stay == inf and keeper not in (None, who, *movable) and keeper not in self.ways_out:
            return False

        def sooner() -> Finder | None:
            """Finds an arrival before any that has been booked, unless there can be none."""
            limit = before if moved is None else self.plans[who].arrives(now)
            limit -= 100 * slack(limit) if limit < inf else 0.0
            least = self.costs_to_goal(trip)[start.node] / trip.pace.speed + start.ends(now)
            is_possible = start.is_on_lane() or start.entering or least < limit
            return self.trip_to(trip.goal, trip.stay, now, limit) if is_possible else None

        moved: list[int] | None = None
        if not push and (find := sooner()):
            moved = self.book(who, start, trip, now, find)
        rivals = [one for one, obstacles in self.detours.items() if who in obstacles]
        if rivals and (find := sooner()) and self.book_ahead_of(rivals, who, start, find, now):
            moved = []
        if movable and (find := sooner()):
            mark = len(self.history)
            pushed = self.book(who, start, trip, now, find, dict.fromkeys(movable))
            if pushed is not None and self.shuts_in(who, pushed, now):
                self.undo(mark)
            elif pushed is not None:
                moved = pushed
        if moved is None:
            return False
        self.waiting.pop(who, None)
        self.watch_obstacles(who, now)
        for other in moved:
            if other in self.trips:
                self.begin_waiting(other, RETRY)
        return True

    def book_ahead_of(
        self, rivals: list[int], who: int, start: Plan, find: Finder, now: float
    ) -> bool:
        """Book `who` through the detours that `rivals` took round it, if none arrives later."""
        mark = len(self.history)
        due = {one: self.plans[one].arrives(now) for one in rivals if self.is_under_way(one, now)}
        for one in due:
            self.suspend(one, self.start_of(one, now), now)
        is_booked = self.book(who, start, self.trips[who], now, find) is not None
        for one, time in due.items():
            trip = self.trips[one]
            find = self.trip_to(trip.goal, trip.stay, now, time + slack(time))
            is_booked = is_booked and self.book(one, self.plans[one], trip, now, find) is not None
        if not is_booked:
            self.undo(mark)
        return is_booked

    def shuts_in(self, who: int, moved: list[int], now: float) -> bool:
        """Whether `who`, by keeping its goal, would bar the way of any of `moved`."""
        travellers = [other for other in moved if other in self.trips]
        if not travellers or self.plans[who].stay is not None:
            return False
        jam = self.jam((who, *travellers))
        return jam.shuts_in(who, {other: jam.at[other] for other in travellers})

    def begin_waiting(self, who: int, task: int) -> None:
        self.detours.pop(who, None)
        self.waiting[who], self.to_do[who] = frozenset(), task

    def stand_by(self, who: int, start: Plan, now: float) -> None:
        """Have an actor with no booking to a goal wait where that disturbs nobody, if it can."""
        trip = self.request_of(who, Pace(1.0))
        find = self.refuge(trip, now, by_lift=True) if start.stay is None else self.way_out(now)
        if self.book(who, start, trip, now, find) is not None:
            return
        # No other way out could be displaced, but the actor's own is still there to be taken.
        if (plan := self.find(who, start, trip, now, find, {})) is not None:
            self.put(who, plan, now)
            return
        self.impose(who, self.stopped(who, now), now)
        if self.is_in_shaft(who, now):
            self.leave_shaft(who, trip, now)

    def leave_shaft(self, who: int, trip: Request, now: float) -> None:
        """Get `who` off a lift's stop, ahead of those whose bookings it has cut short."""
        find, movable = self.refuge(trip, now, by_lift=True), [*self.idle_yielders(), *self.waiting]
        movable += [one for one, task in self.to_do.items() if task == REBOOK]
        for other in self.book(who, self.plans[who], trip, now, find, dict.fromkeys(movable)) or ():
            if other in self.waiting:
                self.begin_waiting(other, RETRY)

    def stopped(self, who: int, now: float) -> Plan:
        """The shortest plan for `who` that no other actor's stopping could make unsafe."""
        roads, plan = self.roads, self.plans[who].to_next_node(self.roads, now)
        if roads.spacing and not (plan.steps and roads.lane[plan.steps[0][0]] in roads.rides):
            return plan.halted(roads, now)
        return plan

    def impose(self, who: int, plan: Plan, now: float) -> None:
        """Give `who` a plan that uses only what it holds now, but perhaps for longer.

        The plans of other actors that conflict are cut short.
        """
        self.put(who, plan, now)
        for other in self.bookings.conflicts(who, self.bookings.claims[who], now):
            self.cut_short(other, now)

    def cut_short(self, who: int, now: float, is_free_to_finish: bool = False) -> None:
        """Drop a plan that is no longer safe, and queue its actor to book again."""
        plan = self.plans[who].remaining(now)
        has_arrived = plan.stay is not None and plan.stay.arrives <= now
        if has_arrived and plan.stay is not None and now <= plan.stay.expires:
            start = plan.first_steps(self.roads, 0)
        elif is_free_to_finish:
            start = plan.to_next_node(self.roads, now)
        else:
            start = self.stopped(who, now)
        self.suspend(who, start, now)
        self.waiting.pop(who, None)
        self.detours.pop(who, None)
        self.to_do[who] = min(
            self.to_do.get(who, REBOOK),
            STAND_BY if has_arrived or who not in self.trips else REBOOK,
        )

    def is_detour(self, who: int, now: float) -> bool:
        roads, trip = self.roads, self.trips[who]
        steps = self.plans[who].driven(roads, now).remaining(now).steps
        if not steps:
            return False
        direct = self.costs_to_goal(trip)[roads.tail[steps[0][0]]]
        if (steps[-1][2] - steps[0][1]) * trip.pace.speed <= DETOUR * direct:
            return False
        costs = roads.trees.costs(trip.pace.speed, frozenset()).of_arc.data
        return bool(sum([costs[step[0]] for step in steps]) > DETOUR * direct)

    def watch_obstacles(self, who: int, now: float) -> None:
        """If `who` is on a detour, note the actors that stand on its direct way."""
        self.detours.pop(who, None)
        if self.is_detour(who, now):
            trip, start = self.trips[who], self.start_of(who, now).node
            spots = self.roads.direct_way(start, trip.goal, trip.pace.speed, self.closed_to(trip))
            keepers = [self.bookings.keeper(spot) for spot in spots]
            found = [one for one in keepers if one not in (None, who) and one not in self.ways_out]
            if found:
                self.detours[who] = frozenset([one for one in found if one is not None])

    def shorten(self, who: int, now: float) -> None:
        if not self.is_under_way(who, now):
            self.detours.pop(who, None)
            return
        if not self.book_trip(who, now, self.plans[who].arrives(now)):
            self.watch_obstacles(who, now)

    def make_way(self, who: int, now: float) -> None:
        """Book moves that resolve the jam of `who`, or else note which actors it waits for."""
        trip, plan = self.trips[who], self.plans[who]
        keeper = self.bookings.keeper(trip.goal)
        self.queueing.pop(who, None)
        if not self.has_route(who, trip, now):
            return
        if keeper is not None and keeper != who and not self.can_be_moved(keeper):
            is_rival = keeper in self.trips and self.trips[keeper].goal == trip.goal
            if is_rival or not self.is_revisable(keeper, now):
                self.waiting[who], self.to_do[who] = frozenset([keeper]), DRIVE_UP
                self.queueing[who] = None
                return
        # Pushing others aside on the way is the cheaper, but it leaves them where they end up.
        pushes_first = trip.stay < inf or plan.is_on_lane()
        if pushes_first and self.book_trip(who, now, push=True):
            return
        if plan.is_on_lane():
            self.waiting[who] = frozenset(self.plans)
            return
        mark, jam = len(self.history), self.jam()
        way = jam.way(who, jam.at[who], jam.fixed) or []
        for other in dict.fromkeys([jam.keepers[spot] for spot in way if spot in jam.keepers]):
            if other in self.waiting and self.plans[other].ends(now) > now:
                self.retract([other], now)
        jam = self.jam() if len(self.history) > mark else jam
        if self.book_moves(jam.solve(who), trip.pace, now):
            if who in self.waiting:
                self.to_do[who] = RETRY
            return
        self.undo(mark)
        helpers = jam.could_help(who)
        if way and not pushes_first and self.book_trip(who, now, push=True):
            return
        if not self.untangle(who, helpers, jam.gave_up, now):
            self.waiting[who] = frozenset(helpers)
            if not way:
                self.to_do[who] = DRIVE_UP

    def can_be_moved(self, who: int) -> bool:
        is_idle = who in self.yielding and who not in self.trips
        return is_idle or who in self.waiting or who in self.ways_out

    def is_revisable(self, who: int, now: float) -> bool:
        """Whether `who` would keep its goal for good, by a booking that is not yet firm."""
        return (
            self.is_under_way(who, now)
            and who not in self.ways_out
            and now < self.trips[who].firm_from
        )

    def untangle(self, who: int, helpers: list[int], is_hard: bool, now: float) -> bool:
        """Solve a jam as a whole, revising the bookings of those that would shut `who` in.

        Each further actor that turns out to matter is added to `helpers`.
        """
        if not (is_hard or any(self.is_revisable(one, now) for one in helpers)):
            return False
        if len(self.tried) > MAX_TRIED:
            self.tried.clear()
        group, mark = [who], len(self.history)
        while True:
            more = [one for one in dict.fromkeys(helpers) if one not in group]
            more = [one for one in more if one in self.waiting or self.is_revisable(one, now)]
            group += more
            if not more or len(group) > MAX_GROUP:
                return False
            revised = tuple([one for one in group if one not in self.waiting])
            if any(self.start_of(one, now).is_on_lane() for one in group):
                return False
            if not self.retract(group, now):
                # Those whose bookings pass where the group now stands must join it.
                ends = [claims_of(self.roads, self.start_of(one, now), now) for one in group]
                helpers += [
                    one for claims in ends for one in self.bookings.conflicts(-1, claims, now)
                ]
                continue
            jam = self.jam(revised)
            if self.book_moves(
                jam.solve_for_all([who, *revised], group, self.tried),
                self.trips[who].pace,
                now,
                revised,
            ):
                for one in group:
                    if one in self.waiting:
                        self.to_do[one] = RETRY
                return True
            self.undo(mark)
            helpers += [one for member in (who, *revised) for one in jam.could_help(member)]

    def book_moves(
        self, moves: list[Move] | None, pace: Pace, now: float, revised: tuple[int, ...] = ()
    ) -> bool:
        """Book all of `moves`, one after another, and end the waits of those that arrive."""
        mark = len(self.history)
        for who, node in moves or ():
            start = self.plans[who].remaining(now)
            own = self.request_of(who, pace).pace
            plan = self.find(who, start, Request(node, own), now, self.trip_to(node, inf, now), {})
            if plan is None:
                self.undo(mark)
                return False
            self.put(who, plan, now)
        for who in dict.fromkeys([entry[0] for entry in self.history]):
            if moves and (who in self.waiting or who in revised):
                trip, plan = self.trips[who], self.plans[who]
                self.begin_waiting(who, RETRY)
                if plan.node == trip.goal:
                    del self.waiting[who], self.to_do[who]
                    if trip.stay < inf:
                        self.book(who, plan, trip, now, self.trip_to(trip.goal, trip.stay, now))
        return bool(moves)

    def drive_up(self, who: int, now: float) -> None:
        """Take `who` as near to its goal as it can get without shutting anyone in."""
        trip, plan = self.trips[who], self.plans[who]
        if plan.is_on_lane():
            self.waiting[who] = frozenset(self.plans)
            return
        jam = self.jam().without(set(self.ways_out), set())
        node, ahead = queues.place_in_queue(jam, who, self.costs_to_goal(trip))
        if node != plan.node:
            self.book(who, self.start_of(who, now), trip, now, self.trip_to(node, inf, now))
        self.waiting[who] |= ahead
