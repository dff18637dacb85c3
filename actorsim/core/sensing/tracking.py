"""The tracker, which keeps every watch of a run up to date: a kinetic data structure.

A `Pair` is one watch and one actor. The time at which the actor will next enter or leave is solved
for in advance and put on an agenda, and is solved again only if a course or an attribute changes.
Pairs exist only for actors that match or might: those that pass a watch's guards (`guards.py`), or
whose bounding circles overlap those of its areas (`broad_phase.py`).
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from heapq import heapify, heappop, heappush
from itertools import count
from math import inf, nextafter
from operator import attrgetter
from typing import Any

from actorsim.core.actors.state import ActorState, state_of
from actorsim.core.base import varying
from actorsim.core.query import planner, selection
from actorsim.core.query.expressions import Expression
from actorsim.core.query.population import Population
from actorsim.core.query.terms import Area
from actorsim.core.sensing import solving
from actorsim.core.sensing.broad_phase import BroadPhase
from actorsim.core.sensing.circles import Circle
from actorsim.core.sensing.guards import GuardIndex
from actorsim.core.sensing.reach import InPlace, is_mutable
from actorsim.core.sensing.readers import Source
from actorsim.core.sensing.watchers import Pair, Watcher
from actorsim_clock import kernel

# How many steps of endless motion, as on a torus, to follow before concluding that nothing changes.
MAX_LAPS = 10_000
# How many steps a pair looks ahead at once. The rest would often be wasted by a turn.
STEPS = 3
# At one time, changes are reported first, then circles are renewed, and then pairs look further.
CHANGE, RENEW, LOOK = range(3)


class Tracker(kernel.State):
    """The pairs of one run or rehearsal, their agenda, and one timer for its earliest entry."""

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.broad_phase = BroadPhase(clock, self.schedule_renewal)
        self.population: Population = kernel.part(clock, Population)
        self.watchers: dict[Watcher, None] = {}
        self.guards: dict[type, GuardIndex[Watcher]] = {}
        # By the number of an actor: its pairs, and the watches centred on it.
        self.pairs: dict[int, dict[Watcher, Pair]] = {}
        self.followers: dict[int, dict[Watcher, None]] = {}
        # Actors whose creation, or whose turn on the spot, is yet to be handled.
        # Each comes with the reason to report, and the record that caused it.
        self.deferred: dict[int, tuple[ActorState, str, int]] = {}
        # The record that set each actor's course.
        self.causes: dict[int, int] = {}
        # The watchers with reports whose waits have not been woken yet.
        self.unsettled: dict[Watcher, None] = {}
        # For each watcher, by actor, what looks out for changes inside that actor's values.
        self.in_place: dict[Watcher, dict[int, InPlace]] = {}
        # By attribute and class, the conditions whose queries read it. "" is for being alive.
        self.queried: dict[str, dict[type, Source]] = {}
        # A heap of (time, CHANGE or RENEW or LOOK, tie-breakers..., pair or circle).
        # An entry is outdated once it is no longer its item's `entry`.
        self.agenda: list[tuple[Any, ...]] = []
        self.compact_at = 256
        self.serials = count()
        self.timer: kernel.Timer | None = None
        self.timer_time = inf
        # How many changes on the agenda keep the run going.
        self.pending = 0
        # A time at which a change is known to come, infinite if none will; None if not known.
        self.known_change: float | None = None
        self.population.set_tracker(self)

    def fork(self, clock: kernel.Clock) -> Tracker:
        return Tracker(clock)

    def __repr__(self) -> str:
        return "the watches"

    # Watches

    def open(self, watcher: Watcher, known: list[Any] | None = None) -> None:
        """Start a watch. `known` are the actors that it has already reported as matches."""
        self.update()
        watcher.is_open, watcher.serial, self.known_change = True, next(self.serials), None
        self.watchers[watcher] = None
        for actor in [watcher.subject, *[area.actor for area in watcher.areas]]:
            if actor is not None and (state := state_of(actor)).frozen_at is None:
                self.followers.setdefault(state.number, {})[watcher] = None
                watcher.centres.append(state.number)
        if watcher.subject is None:
            self.file_guards(watcher)
        for actor in known or ():
            self.pair(watcher, state_of(actor)).holds = True
            watcher.matches += 1
        self.review(watcher, "present" if known is None else "change")
        self.unsettled[watcher] = None
        self.finish()

    def file_guards(self, watcher: Watcher) -> None:
        others = None
        if watcher.guards is not None:
            others = [guard for guard in watcher.guards if not isinstance(guard, Area)]
            for guard in watcher.guards:
                if isinstance(guard, Area):
                    self.broad_phase.add_area(watcher, guard)
        self.guards.setdefault(watcher.kind, GuardIndex()).add(watcher, others)
        if watcher.circles and not issubclass(watcher.kind, self.broad_phase.kinds):
            self.broad_phase.kinds += (watcher.kind,)
            for state in self.candidates(watcher.kind, ()):
                self.broad_phase.areas_near(state, state.number not in self.broad_phase.circles)

    def close(self, watcher: Watcher) -> None:
        if not watcher.is_open:
            return
        watcher.is_open, self.known_change = False, None
        del self.watchers[watcher]
        for number in watcher.centres:
            followers = self.followers.get(number, {})
            followers.pop(watcher, None)
            if not followers:
                self.followers.pop(number, None)
        if watcher.subject is None:
            self.guards[watcher.kind].remove(watcher)
        self.broad_phase.remove_areas(watcher)
        for reader in self.in_place.pop(watcher, {}).values():
            reader.close()
        for pair in list(watcher.pairs.values()):
            self.drop(pair)

    def candidates(self, kind: type, terms: tuple[Expression, ...]) -> list[ActorState]:
        plan = planner.best_plan(self.population, kind, terms)
        states = selection.candidates(self.population, kind, plan)
        if self.clock.parent is None:
            return states
        return [state for each in states if not (state := each.for_read()).stopped]

    def review(self, watcher: Watcher, reason: str) -> None:
        """Plan afresh for every actor that may concern a watch."""
        states = [pair.state for pair in watcher.pairs.values()]
        if watcher.subject is not None:
            states.append(state_of(watcher.subject))
        elif watcher.guards is None:
            states += self.candidates(watcher.kind, ())
        for guard in watcher.guards or ():
            if not isinstance(guard, Area):
                states += self.candidates(watcher.kind, (guard,))
        states += self.broad_phase.actors_near(watcher)
        by_number = {state.number: state for state in states}
        for number in sorted(by_number):
            self.plan(watcher, by_number[number], reason)

    # Calls from the population

    def created(self, state: ActorState) -> None:
        if self.queried:
            self.tell_queries(state, "")
        # The actor's attributes are not all set yet.
        self.defer(state, "create")

    def changed(self, state: ActorState, name: str) -> None:
        number = state.number
        self.known_change = None
        if self.queried:
            self.tell_queries(state, name)
        if name == "position" and not state.stopped:
            self.causes[number] = self.clock.cause
        if not self.watchers:
            if name == "position":
                self.defer(state, "change")
            return
        if name == "position" and (circle := self.broad_phase.circles.get(number)) is not None:
            now = self.clock.now
            if varying.value_at(circle.course, now) == state.read("position"):
                # Nothing has entered or left, and another turn often follows.
                self.defer(state, "change")
                return
        reason = "change"
        if number in self.deferred:
            reason, name = self.deferred.pop(number)[1], ""
        self.reconsider(state, name, reason)
        self.finish()

    def tell_queries(self, state: ActorState, name: str) -> None:
        for kind, source in self.queried.get(name, {}).items():
            if isinstance(state.actor, kind):
                source.changed()

    def stopping(self, state: ActorState) -> None:
        if self.queried:
            self.tell_queries(state, "")
        if state.number in self.deferred:
            self.reconsider(state, "", self.deferred.pop(state.number)[1])
        self.finish()
        state.stopped = True
        self.causes.pop(state.number, None)
        self.known_change = None
        self.broad_phase.remove_actor(state)
        for pair in list(self.pairs.get(state.number, {}).values()):
            self.report_if_due(pair)
            if pair.holds:
                self.flip(pair, "stop")
            self.drop(pair)
        for readers in self.in_place.values():
            if state.number in readers:
                readers.pop(state.number).close()
        self.finish()

    def defer(self, state: ActorState, reason: str) -> None:
        """Leave the actor to the next `update`, which comes in this instant if anyone watches."""
        if self.watchers or isinstance(state.actor, self.broad_phase.kinds):
            self.deferred.setdefault(state.number, (state, reason, self.clock.cause))
            self.known_change = None
        if self.watchers:
            self.set_timer(self.clock.now)

    def reconsider(self, state: ActorState, name: str, reason: str) -> None:
        """Plan afresh for the watches that read the attribute `name`, or any if `name` is ""."""
        number, is_motion = state.number, name in ("", "position")
        concerned = dict.fromkeys(self.pairs.get(number, ()))
        if not state.stopped:
            for kind in type(state.actor).__mro__:
                if kind in self.guards:
                    concerned |= self.guards[kind].candidates(state)
            for circle in self.broad_phase.areas_near(state, is_motion):
                concerned[circle.owner] = None
        followers = list(self.followers.get(number, ())) if is_motion else []
        for watcher in sorted(concerned, key=attrgetter("serial")):
            if not name or name in watcher.names:
                self.plan(watcher, state, reason)
        for watcher in followers:
            if watcher.is_open:
                self.review(watcher, "change")

    # Bounding circles

    def schedule_renewal(self, circle: Circle) -> None:
        self.schedule(circle, (circle.due, RENEW, 0, 0))

    def renew(self, circle: Circle) -> None:
        """Move a circle on, make pairs with its new neighbours, and drop those left behind."""
        is_area = isinstance(circle.owner, Watcher)
        circle.share, circle.idle_renewals = min(1.0, 2 * circle.share), circle.idle_renewals + 1
        neighbours = self.broad_phase.file(circle)
        for other in neighbours:
            watcher, state = (circle.owner, other.owner) if is_area else (other.owner, circle.owner)
            if (
                state.number not in watcher.pairs
                and self.broad_phase.horizon(watcher, state) > -inf
            ):
                circle.idle_renewals, circle.least_stride = 0, 0.0
                causes = [self.causes.get(each, -1) for each in (state.number, *watcher.centres)]
                self.clock.set_cause(max(watcher.record, *causes))
                self.plan(watcher, state, "crossing")
        if circle.idle_renewals > 8 + 2 * len(neighbours):
            # The owner keeps the same neighbours, as in a convoy, so renew less often.
            circle.stride = circle.least_stride = 2 * circle.stride
            circle.idle_renewals = 0
        pairs = circle.owner.pairs if is_area else self.pairs.get(circle.owner.number, {})
        for pair in list(pairs.values()):
            is_idle = not pair.holds and pair.entry is None
            if is_idle and self.broad_phase.horizon(pair.watcher, pair.state) == -inf:
                self.drop(pair)

    # Pairs

    def pair(self, watcher: Watcher, state: ActorState) -> Pair:
        pair = watcher.pairs.get(state.number)
        if pair is None:
            pair = watcher.pairs[state.number] = Pair(watcher, state)
            self.pairs.setdefault(state.number, {})[watcher] = pair
        return pair

    def drop(self, pair: Pair) -> None:
        number = pair.state.number
        self.unschedule(pair)
        if pair.watcher.pairs.pop(number, None) is not None:
            del self.pairs[number][pair.watcher]
            if not self.pairs[number]:
                del self.pairs[number]

    def plan(self, watcher: Watcher, state: ActorState, reason: str) -> None:
        """Evaluate the condition now, report any change with `reason`, and solve for the next."""
        self.known_change = None
        is_new = state.number not in watcher.pairs
        if not watcher.is_open or (
            is_new and (state.stopped or self.broad_phase.horizon(watcher, state) == -inf)
        ):
            return
        if watcher.cones and watcher.unaimed() is not None:
            return
        pair = self.pair(watcher, state)
        self.report_if_due(pair)
        self.unschedule(pair)
        pair.cause, pair.future = self.clock.cause, None
        try:
            solving.check_watchable(state, watcher.names)
            holds = not state.stopped and bool(watcher.condition.evaluate(state))
        except Exception as error:
            self.fail(watcher, error)
            return
        self.follow_contents(watcher, state)
        if holds is not pair.holds:
            self.flip(pair, reason)
        for value in () if state.stopped else self.inputs(watcher, state):
            if varying.is_changing(value, self.clock.now):
                pair.future = solving.changes(watcher.condition, state, holds)
                break
        self.look_ahead(pair)

    def follow_contents(self, watcher: Watcher, state: ActorState) -> None:
        """If the watch reads a value that can change in place, have that change noticed."""
        for name in watcher.names:
            if name != "position" and is_mutable(state.values.get(name)) and not state.stopped:
                readers = self.in_place.setdefault(watcher, {})
                if state.number not in readers:
                    action = partial(self.changed_in_place, watcher, state)
                    readers[state.number] = InPlace(state, watcher.names, action)
                readers[state.number].mark()
                return

    def changed_in_place(self, watcher: Watcher, state: ActorState) -> None:
        self.plan(watcher, state, "change")
        self.finish()

    def inputs(self, watcher: Watcher, state: ActorState) -> list[Any]:
        values = [state.values.get(name) for name in watcher.names]
        return values + [area.course(self.clock) for area in watcher.areas]

    def look_ahead(self, pair: Pair) -> None:
        """Schedule the pair's next change, or a time to look further; or forget the pair."""
        watcher = pair.watcher
        horizon = inf if pair.holds else self.broad_phase.horizon(watcher, pair.state)
        if horizon == -inf:
            self.drop(pair)
            return
        try:
            for steps, (time, holds) in enumerate(pair.future or ()):
                if holds is not pair.holds:
                    self.schedule(pair, (time, CHANGE, pair.state.number, watcher.serial))
                    watcher.pending += 1
                    self.pending += watcher.is_awaited
                    return
                if time > horizon or steps >= STEPS:
                    # Just before that time, while the courses that lead up to it still apply.
                    self.schedule(pair, (nextafter(time, -inf), LOOK, 0, 0))
                    return
        except Exception as error:
            self.fail(watcher, error)
            return
        pair.future = None
        if not (pair.holds or watcher.circles):
            self.drop(pair)

    def unschedule(self, pair: Pair) -> None:
        if pair.entry is not None and pair.entry[1] == CHANGE:
            pair.watcher.pending -= 1
            self.pending -= pair.watcher.is_awaited
        pair.entry = None

    def report_if_due(self, pair: Pair) -> None:
        if pair.entry is not None and pair.entry[1] == CHANGE and pair.entry[0] <= self.clock.now:
            cause = self.clock.cause
            self.unschedule(pair)
            self.clock.set_cause(pair.cause)
            self.flip(pair, "crossing")
            self.clock.set_cause(cause)

    def flip(self, pair: Pair, reason: str) -> None:
        pair.holds = not pair.holds
        pair.watcher.matches += 1 if pair.holds else -1
        pair.watcher.report(pair.state, pair.holds, reason)
        self.unsettled[pair.watcher] = None

    def fail(self, watcher: Watcher, error: Exception) -> None:
        """An error in a condition goes to the watcher, not to the task that made the change."""
        self.close(watcher)
        watcher.fail(error)

    # Time

    def schedule(self, item: Pair | Circle, order: tuple[float, int, int, int]) -> None:
        item.entry = (*order, next(self.serials), item)
        heappush(self.agenda, item.entry)
        if len(self.agenda) > self.compact_at:
            self.agenda[:] = [entry for entry in self.agenda if entry[-1].entry is entry]
            heapify(self.agenda)
            self.compact_at = 2 * len(self.agenda) + 256

    def update(self) -> None:
        """Do all that is due by now."""
        clock, agenda, cause = self.clock, self.agenda, self.clock.cause
        deferred, self.deferred = self.deferred, {}
        for number in sorted(deferred):
            state, reason, record = deferred[number]
            clock.set_cause(record)
            self.reconsider(state, "" if reason == "create" else "position", reason)
        while agenda and agenda[0][0] <= clock.now:
            entry = heappop(agenda)
            if (item := entry[-1]).entry is not entry:
                continue
            if entry[1] == RENEW:
                self.renew(item)
            else:
                self.report_if_due(item)
                item.entry = None
                self.look_ahead(item)
        clock.set_cause(cause)
        self.finish()

    def finish(self) -> None:
        """End a batch of changes: split oversized circles, wake the waits, and set the timer."""
        cause = self.clock.cause
        while self.broad_phase.oversized:
            circle = self.broad_phase.oversized.popitem()[0]
            # A deferred actor's circle may be outdated, and is about to be renewed anyway.
            if circle.cell is not None and not self.deferred:
                self.renew(circle)
        self.clock.set_cause(cause)
        while self.unsettled:
            unsettled, self.unsettled = self.unsettled, {}
            for watcher in unsettled:
                watcher.settle()
        agenda = self.agenda
        while agenda and agenda[0][-1].entry is not agenda[0]:
            heappop(agenda)
        if agenda and self.watchers:
            self.set_timer(agenda[0][0])

    def set_timer(self, time: float) -> None:
        if time < self.timer_time:
            if self.timer is not None:
                self.timer.cancel()
            self.timer_time, self.timer = (
                time,
                kernel.Timer(self.clock, self.on_timer, self.is_needed),
            )
            self.timer.start(time)

    def on_timer(self) -> None:
        self.timer_time, self.timer = inf, None
        if self.watchers:
            self.update()

    def is_needed(self) -> bool:
        """Whether a change is still to come, if nobody does anything."""
        if self.pending:
            return True
        if self.known_change is None or self.known_change <= self.clock.now:
            times = (self.next_change(watcher, state) for watcher, state in self.in_motion())
            self.known_change = next((time for time in times if time < inf), inf)
        return self.known_change < inf

    def in_motion(self) -> Iterator[tuple[Watcher, ActorState]]:
        """Each watcher and actor that may have a change to come which is not yet scheduled."""
        everyone = list(self.broad_phase.circles.values())
        movers = [circle for circle in everyone if circle.due < inf]
        for watcher in self.watchers:
            if watcher.is_awaited:
                yield from [(watcher, p.state) for p in watcher.pairs.values() if p.entry]
                if watcher.circles:
                    is_moving = any(circle.due < inf for circle in watcher.circles)
                    for circle in everyone if is_moving else movers:
                        yield watcher, circle.owner

    def next_change(self, watcher: Watcher, state: ActorState) -> float:
        if not isinstance(state.actor, watcher.kind):
            return inf
        holds = state.number in watcher.pairs and watcher.pairs[state.number].holds
        ends = [v.ends for v in self.inputs(watcher, state) if isinstance(v, varying.Varying)]
        last_corner, laps = max([end for end in ends if end < inf], default=-inf), 0
        try:
            for time, truth in solving.changes(watcher.condition, state, holds):
                if truth is not holds:
                    return time
                if (laps := laps + (time > last_corner)) > MAX_LAPS:
                    break
        except Exception:
            # Keep the run going: the pair will meet this error, and hand it to the watch.
            return nextafter(self.clock.now, inf)
        return inf


def tracker_of(clock: kernel.Clock) -> Tracker:
    tracker: Tracker = kernel.part(clock, Tracker)
    return tracker
