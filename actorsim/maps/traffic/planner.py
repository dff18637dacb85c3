"""Safe-interval path planning (Phillips and Likhachev, 2011).

The search is A*, in which a state is a node and a safe interval: a gap between the node's holds.
Arriving earlier in a gap is never worse, since the actor can wait there, so each state needs only
its earliest arrival. Two things split a state. If turning takes time, so does the arc by which the
actor came. On a node where it may not wait, so does its departure from the last where it could.
"""

from __future__ import annotations

from collections.abc import Callable
from math import nextafter
from typing import TYPE_CHECKING, Any, TypeAlias

from actorsim.maps.traffic import holds, proximity, visits
from actorsim.maps.traffic.bookings import Bookings
from actorsim.maps.traffic.plans import Pace, Plan, Step
from actorsim.maps.traffic.visits import Visit

if TYPE_CHECKING:
    from actorsim.maps.traffic.holds import Rows

NO_HOLDS = holds.NONE
NEVER = float("inf")
MAX_GAPS = 2**20
# For a trip with a stay: how many states to try with each margin, which counts typical lanes.
EFFORT, MARGINS = 2_000, (0, 2, 6, 18, 54, 162)

# Takes a plan to a node and the time until which the node is free, and gives the result or None.
Judge: TypeAlias = Callable[[Plan, float], Plan | None]


class Search:
    """Searches for the actor `who`, whose own holds do not count.

    The holds of each actor in `soft` count only until the time given there.
    """

    def __init__(
        self,
        bookings: Bookings,
        closed: frozenset[int],
        pace: Pace,
        who: int,
        soft: dict[int, float],
    ) -> None:
        self.bookings, self.roads, self.closed, self.who = bookings, bookings.roads, closed, who
        self.limits = soft | {who: -NEVER}
        # The only spots whose holds the limits change, if that is known.
        self.limited = None if soft else {claim[0] for claim in bookings.claims.get(who, ())}
        self.pace, self.speed, self.turn_rate = pace, pace.speed, pace.turn_rate
        self.costs: Any = self.roads.trees.costs(pace.speed, closed).of_arc.data
        self.by_lift = self.gave_up = False
        self.lanes = self.roads.lane
        self.firm: dict[int, Rows] = {}
        # By lane, the holds of the sites near it.
        self.nearby: dict[int, list[Rows]] = {}
        # The motion that `past_others` is trying, as a hold.
        self.piece = holds.row_of(0.0, 0.0, -1, (0.0,) * 6)
        # A state's number is its node's, or `roads.nodes` plus its arc's. To that it adds `width`
        # for each hold before its gap, and `width * MAX_GAPS` times its number in `departures`.
        self.width = self.roads.nodes + len(self.costs)
        self.departures: dict[tuple[int, float], int] = {}

    def rows(self, spot: int, width: int = 3) -> Rows:
        """The holds of `spot` that count."""
        if self.limited is not None and spot not in self.limited:
            return self.bookings.holds.get(spot, NO_HOLDS)
        firm = self.firm.get(spot)
        if firm is None:
            rows = self.bookings.holds.get(spot, NO_HOLDS)
            firm = self.firm[spot] = holds.cut_short(rows, width, self.limits)
        return firm

    def spans(self, spot: int) -> list[tuple[float, float]]:
        rows = self.rows(spot)
        return list(zip(rows[::3], rows[1::3], strict=True))

    def kept_from(self, node: int) -> float:
        """The time from which another actor holds `node` for good."""
        rows = self.rows(node)
        at = holds.kept_at(rows, -1)
        return NEVER if at < 0 else rows[at]

    def is_kept(self, node: int) -> bool:
        return self.kept_from(node) < NEVER

    def to_goal(
        self, starts: list[Plan], now: float, goal: int, stay: float, judge: Judge, before: float
    ) -> Plan | None:
        """The earliest arrival at `goal`, `before` a time, after which the actor can `stay`."""
        roads, speed = self.roads, self.speed
        if (kept := self.kept_from(goal)) < NEVER:
            if stay == NEVER:
                return None
            before = min(before, kept - stay)
        left = roads.costs_to_goal(goal, speed, self.closed)
        # A lower bound on the arrival, which saves trying every way of being too early.
        lead = 0.0 if roads.spacing else roads.shortest / speed
        soonest = min([plan.ends(now) + left[plan.node] / speed for plan in starts], default=NEVER)
        bound = -NEVER
        for start, end in self.spans(goal):
            if max(bound, soonest) + stay + lead <= start + slack(start):
                break
            bound = max(bound, end + lead)
        if bound >= before:
            return None
        # If others are about to enclose the goal for good, no estimate after `latest` can get in.
        latest, inside = NEVER, []
        if enclosure := roads.enclosure(goal, self.closed, self.is_kept):
            inside = enclosure[0]
            latest = max([-NEVER] + [self.kept_from(n) + left[n] / speed for n in enclosure[1]])
            latest += slack(latest) if enclosure[1] else 0.0
        lane = roads.typical / speed
        for margin in MARGINS if stay < NEVER and lane else ():
            # To prove an arrival in a crowd the earliest, every way of being early must be tried.
            # So after some effort, any arrival within a growing margin of the bound will do.
            effort = EFFORT + 4 * (soonest - now) / lane
            target = max(bound, soonest) + margin * lane
            plan = self.run(
                starts, now, goal, left, judge, stay, target, before, latest, inside, effort
            )
            if plan is not None or not self.gave_up:
                return plan
        return self.run(starts, now, goal, left, judge, stay, bound, before, latest, inside, NEVER)

    def to_refuge(
        self, starts: list[Plan], now: float, judge: Judge, by_lift: bool = False
    ) -> Plan | None:
        """The quickest way to a node on which the actor can wait for as long as needed."""
        self.by_lift = by_lift
        return self.run(
            starts, now, -1, self.roads.zeros, judge, NEVER, -NEVER, NEVER, NEVER, [], NEVER
        )

    def run(
        self,
        starts: list[Plan],
        now: float,
        goal: int,
        left: Any,
        judge: Judge,
        stay: float,
        soonest: float,
        before: float,
        latest: float,
        inside: list[int],
        effort: float,
    ) -> Plan | None:
        roads, speed, width, cost = self.roads, self.speed, self.width, self.costs
        first, heads, nodes = roads.first, roads.head, roads.nodes
        is_spaced, turns = roads.spacing > 0, self.turn_rate < NEVER
        has_checks, has_rules = roads.has_crossings or is_spaced, len(roads.no_waiting) > 0
        has_delays = has_rules or not roads.is_simple
        table, limited = self.bookings.holds, self.limited
        earliest: dict[int, Visit] = {}
        frontier: list[Any] = []
        expanded: list[Visit] = []
        scale = 0.0
        for place, plan in enumerate(starts):
            node, time = plan.node, plan.ends(now)
            if left[node] < NEVER:
                gap, closes = self.gap_at(node, time)
                state = node + width * gap
                if (known := earliest.get(state)) is not None:
                    if known.time <= time:
                        continue
                    known.is_beaten = True
                arc = plan.last_arc()
                visit = visits.new_visit(
                    -NEVER, left[node], state, time, closes, ~place, arc, NEVER
                )
                earliest[state] = visit
                visits.push(frontier, visit)
                scale = max(scale, left[node] / speed)
        # Speed trick: a grid has many equal ways, which differ by rounding. Adding `coarse` makes
        # their estimates equal again, so that the search follows one of them and not all.
        coarse, negligible = scale * 2.0**20, scale * 2.0**-36

        # Speed trick: the best visit from each state is kept out of the heap, as it is often next.
        best: Visit | None = None
        while frontier or best is not None:
            visit, best = visits.pop(frontier, best), None
            if visit.is_beaten:
                continue
            state, time, deadline = visit.state, visit.time, visit.deadline
            if (effort := effort - 1) < 0:
                break
            node = state % width
            if node >= nodes:
                node = heads[node - nodes]
            give = slack(time) if is_spaced else 0.0
            may_wait = not has_rules or node not in roads.no_waiting
            if (node == goal or (goal < 0 and may_wait)) and time + stay <= deadline + give:
                if visit.estimate == -NEVER and len(starts) > 1:
                    # This is one of the starts, but another start may yet lead here sooner.
                    best, visit.estimate, visit.rest = visit, time + coarse, 0.0
                    continue
                if time < before:
                    result = judge(self.traced(visit, expanded, starts), deadline)
                    if result is not None:
                        return result
            may_wait = may_wait or visit.departure == NEVER
            parent = len(expanded)
            expanded.append(visit)
            for arc in range(first[node], first[node + 1]):
                head = heads[arc]
                duration, rest = cost[arc] / speed, left[head]
                if duration + rest == NEVER or head == node:
                    continue
                ready, slot = time, head
                if turns:
                    ready += roads.turn(visit.arc, arc) / self.turn_rate
                    duration += self.bending(arc, 0.0)
                    slot = nodes + arc
                # The tail is needed until `leaving` after the departure, and the head from `entry`.
                leaving, entry = duration, 0.0
                if is_spaced:
                    leaving, entry = 0.0, duration
                if has_delays:
                    if goal < 0 and not self.by_lift and roads.lane[arc] in roads.rides:
                        continue
                    leaving = max(leaving, roads.graph.delays.get(roads.lane[arc], 0.0))
                # Speed trick: what follows is most of a search, so it calls as little as it can.
                is_whole = limited is not None and head not in limited
                there = table.get(head, NO_HOLDS) if is_whole else self.rows(head)
                cells, size, departure, at = holds.numbers(there), len(there), ready, -3
                while at < size:
                    if at >= 0 and cells[at + 1] - entry > departure:
                        departure = cells[at + 1] - entry
                    at += 3
                    closes = cells[at] if at < size else NEVER
                    if closes + give <= departure + entry:
                        continue
                    if departure + leaving > deadline + give:
                        break
                    reached = slot + width * (at // 3)
                    # The checks are costly, and can only put the arrival later.
                    known = None if has_rules else earliest.get(reached)
                    if known is not None and departure + duration + negligible >= known.time:
                        continue
                    if has_checks:
                        to_beat = closes if known is None or closes < known.time else known.time
                        limit = min(deadline - leaving, to_beat - duration) + 2 * slack(time)
                        departure = self.first_clear(arc, 0.0, departure, duration, limit)
                    if (arrival := departure + duration) <= departure:
                        arrival = after(departure, duration)
                    if (departure + leaving if is_spaced else arrival) > deadline + give:
                        break
                    estimate = arrival + rest / speed
                    if estimate >= before:
                        break
                    if arrival >= closes + give:
                        continue
                    if estimate > latest and head not in inside:
                        break
                    estimate = (soonest if soonest > estimate else estimate) + coarse
                    if not may_wait and departure > ready + slack(ready):
                        onward = self.held_back(visit, expanded, departure - ready, estimate)
                        if onward.state not in earliest:
                            earliest[onward.state] = onward
                            visits.push(frontier, onward)
                        continue
                    if has_rules and head in roads.no_waiting:
                        if may_wait:
                            reached += self.departing(state, departure)
                        else:
                            reached += state - state % (width * MAX_GAPS)
                    if has_rules:
                        known = earliest.get(reached)
                    if known is not None:
                        if arrival + negligible >= known.time:
                            continue
                        known.is_beaten = True
                    onward = visits.new_visit(
                        estimate, rest, reached, arrival, closes, parent, arc, departure
                    )
                    earliest[reached] = onward
                    if best is not None and best.estimate <= estimate:
                        visits.push(frontier, onward)
                        continue
                    if best is not None:
                        visits.push(frontier, best)
                    best = onward
        self.gave_up = effort < 0
        return None

    def gap_at(self, node: int, time: float) -> tuple[int, float]:
        """The number and the end of the safe interval of `node` that an actor at `time` is in."""
        rows, time = self.rows(node), time + (slack(time) if self.roads.spacing else 0.0)
        for at in range(0, len(rows), 3):
            if rows[at + 1] > time:
                return at // 3, rows[at]
        return len(rows) // 3, NEVER

    def departing(self, state: int, time: float) -> int:
        """What to add to the states that depend on leaving `state` at `time`."""
        states = self.width * MAX_GAPS
        key = state % states, round(time, 9)
        return states * self.departures.setdefault(key, len(self.departures) + 1)

    def held_back(self, visit: Visit, expanded: list[Visit], wait: float, estimate: float) -> Visit:
        """A visit that spends `wait` more on the last node before `visit` that allows waiting."""
        parent = expanded[visit.parent]
        while parent.departure < NEVER and self.roads.head[parent.arc] in self.roads.no_waiting:
            visit, parent = parent, expanded[parent.parent]
        time = visit.departure + wait - self.roads.turn(parent.arc, visit.arc) / self.turn_rate
        state = parent.state % (self.width * MAX_GAPS) + self.departing(parent.state, time)
        return visits.new_visit(
            estimate, parent.rest, state, time, parent.deadline, visit.parent, parent.arc, NEVER
        )

    def bending(self, arc: int, share: float) -> float:
        """The time spent turning at the bends of an arc."""
        if self.roads.is_simple:
            return 0.0
        return sum([turn for _, turn in self.roads.bends(arc, share)]) / self.turn_rate

    def first_clear(
        self, arc: int, share: float, departure: float, duration: float, limit: float
    ) -> float:
        """The first time from `departure` on at which nothing else meets an actor on `arc`.

        The ends of the arc are not checked. The search gives up once it is past `limit`.
        """
        roads, tried = self.roads, -NEVER
        lift = roads.rides.get(self.lanes[arc]) if roads.rides else None
        while tried < departure <= limit and departure < NEVER:
            tried = departure
            for spot in roads.crossed(arc):
                rows = self.rows(spot)
                cells = holds.numbers(rows)
                for at in range(0, len(rows), 3):
                    if departure < cells[at + 1] and cells[at] < after(departure, duration):
                        departure = cells[at + 1]
            if lift is not None and not share:
                spot, ends = roads.lift_spots[lift.name], roads.graph.shape(arc)
                cabin, rides = (
                    self.bookings.cabins[spot],
                    self.bookings.as_rides(self.rows(spot, 9)),
                )
                departure = cabin.first_free(rides, departure, duration, *ends)
            elif lift is None and roads.spacing and departure < NEVER:
                departure = self.past_others(arc, share, departure, duration, limit)
        return departure

    def past_others(
        self, arc: int, share: float, departure: float, duration: float, limit: float
    ) -> float:
        """`departure`, or a later time if a motion along `arc` from then came too near another."""
        roads, lane = self.roads, self.lanes[arc]
        delay = 0.0 if share or roads.is_simple else roads.graph.delays.get(lane, 0.0)
        moves, lasts = departure + delay, duration - delay
        piece, has_piece = holds.numbers(self.piece), False
        if (nearby := self.nearby.get(lane)) is None:
            nearby = [self.rows(site, 9) for site in roads.near(~(roads.nodes + lane))[1]]
            nearby = self.nearby[lane] = [rows for rows in nearby if rows]
        for rows in nearby:
            cells, size = holds.numbers(rows), len(rows)
            for at in range(0, size, 9):
                start, end = cells[at], cells[at + 1]
                if start >= moves + lasts:
                    break
                if end <= moves:
                    continue
                if not has_piece:
                    x, y, z, u, v, w = roads.line(arc)
                    rate, has_piece = (1 - share) / lasts if lasts > 0 else 0.0, True
                    piece[3], piece[4], piece[5] = x + u * share, y + v * share, z + w * share
                    piece[6], piece[7], piece[8] = u * rate, v * rate, w * rate
                piece[0] = moves
                if (
                    proximity.least_distance(piece, cells, at, min(end, moves + lasts))
                    < roads.reach
                ):
                    lag = proximity.safe_lag(piece, lasts, cells, at, roads.spacing)
                    if start + lag > moves + slack(moves):
                        moves, departure = start + lag, start + lag - delay
                        if moves == NEVER or departure > limit:
                            return departure
        return departure

    def ways_off(self, plan: Plan, now: float) -> list[Plan]:
        """For an actor that has stopped on a lane: the ways to either end, in each gap there."""
        roads, arc = self.roads, plan.steps[0][0]
        costs = roads.trees.costs(self.speed, frozenset()).of_arc
        ways: list[Plan] = []
        for way, share in (
            (arc, plan.share),
            (roads.reverse(arc), min(1 - plan.share, 1 - 2.0**-53)),
        ):
            if way is None:
                continue
            head, (first, last) = roads.head[way], roads.graph.pauses(roads.lane[way])
            duration = (costs.item(way) / self.speed - first - last) * (1 - share) + last
            duration += self.bending(way, share)
            ready = now + (180 / self.turn_rate if way != arc and roads.headings(arc) else 0.0)
            # Without a spacing, or in a lift, the actor holds both ends already.
            is_held = not roads.spacing or roads.lane[way] in roads.rides
            for reopens in [ready] + ([] if is_held else [end for _, end in self.spans(head)]):
                departure = max(ready, reopens - duration)
                if not is_held:
                    departure = self.first_clear(way, share, departure, duration, NEVER)
                steps = ((way, departure, after(departure, duration)),)
                if departure < NEVER and steps not in [one.steps for one in ways]:
                    ways.append(Plan(head, steps, share, plan.came, self.pace))
        return ways

    def ways_on(self, plan: Plan, now: float) -> list[Plan]:
        """For an actor that has stopped during a delay that is not over yet: the step it began."""
        if plan.entering is None:
            return []
        roads, (arc, departure, _) = self.roads, plan.entering
        duration = self.costs[arc] / self.speed + self.bending(arc, 0.0)
        if duration == NEVER or now > departure + roads.graph.pauses(roads.lane[arc])[0]:
            return []
        steps = ((arc, departure, after(departure, duration)),)
        return [Plan(roads.head[arc], steps, 0.0, plan.came, self.pace)]

    def traced(self, visit: Visit, expanded: list[Visit], starts: list[Plan]) -> Plan:
        """The plan of the start from which `visit` was reached, with the steps that led there."""
        way: list[Step] = []
        while visit.parent >= 0:
            if visit.departure < NEVER:
                way.append((visit.arc, visit.departure, visit.time))
            visit = expanded[visit.parent]
        start = starts[~visit.parent]
        node = self.roads.head[way[0][0]] if way else start.node
        way.reverse()
        return Plan(node, start.steps + tuple(way), start.share, start.came, self.pace, start.stay)


def after(departure: float, duration: float) -> float:
    """The arrival time. It is always later, or two actors could swap places in one instant."""
    arrival = departure + duration
    return arrival if arrival > departure else nextafter(departure, NEVER)


def slack(time: float) -> float:
    """Times near `time` that differ by less than this differ only by rounding."""
    return 1e-11 + 4e-15 * abs(time)
