"""A fork is made on first touch, so it replays the time since the rehearsal began."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from heapq import heappop, heappush
from math import inf
from typing import Any, NamedTuple

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.timeline import Entry
from actorsim_clock.engine.timers import Timer
from actorsim_clock.engine.turns import REAL, Turn, TurnTimeline, ahead_of_instant, precedes


class Missed(NamedTuple):
    turn: Turn
    timer: Timer

    def __lt__(self, other: Any) -> bool:
        return precedes(self.turn, other.turn)


class CatchingUp:
    """Starts the timers of one rehearsal's forks, each in the turn that it would really have."""

    def __init__(self, clock: Clock) -> None:
        assert clock.parent is not None and isinstance(clock.timeline, TurnTimeline)
        self.clock, self.parent, self.timeline = clock, clock.parent, clock.timeline
        # During a replay: a heap of the timers, which are not yet on the clock.
        self.missed: list[Missed] | None = None

    @cached_property
    def places(self) -> dict[Entry, int]:
        """The order of what the parent has yet to fire in this instant."""
        return {entry: n for n, entry in reversed(list(enumerate(self.parent.ready.in_order())))}

    def turn_of(self, entry: Entry) -> Turn:
        """The turn of one of the parent's entries."""
        time, outer = self.time_of(entry), self.parent.timeline
        if isinstance(outer, TurnTimeline):
            turn = outer.turns.get(entry)
            return turn if turn is not None and turn[0] == time else self.timeline.next_turn(time)
        return (time, REAL, entry.ticket or self.places.get(entry, len(self.places)))

    def time_of(self, entry: Entry) -> float:
        """When one of the parent's entries fires."""
        return entry.due_at if entry.ticket else self.parent.now if entry.live else inf

    def start(self, timer: Timer, time: float, like: Entry | None) -> None:
        if time == inf:
            return
        self.timeline.note_due()
        if like is not None and self.time_of(like) == time:
            turn = self.turn_of(like)
        else:
            turn = self.timeline.next_turn(max(time, self.clock.now))
        self.place(Missed(ahead_of_instant(turn) if timer.goes_first else turn, timer))

    def place(self, late: Missed) -> None:
        if self.missed is not None:
            heappush(self.missed, late)
        elif not late.timer.is_cancelled:
            late.timer.start(late.turn[0])
            self.timeline.move_up(late.timer, late.turn, self.clock.ready.head)

    def replay(self, take_over: Callable[[], object]) -> None:
        """Call `take_over` as of the rehearsal's start, and fire what that leads to until now."""
        timeline, outer = self.timeline, self.missed
        present = timeline.turn
        missed: list[Missed] = []
        self.missed = missed
        try:
            self.call_in(timeline.began, take_over, present)
            while missed and precedes(missed[0].turn, present):
                turn, timer = heappop(missed)
                self.call_in(turn, timer.fire, present)
        finally:
            self.missed = outer
        for late in sorted(missed):
            self.place(late)

    def call_in(self, turn: Turn, action: Callable[[], object], present: Turn) -> None:
        clock, timeline, now = self.clock, self.timeline, self.clock.now
        timeline.note_due()
        clock.now, timeline.turn = turn[0], turn
        try:
            action()
        finally:
            clock.now, timeline.turn = now, present
