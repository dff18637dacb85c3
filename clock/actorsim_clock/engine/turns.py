"""The order of a rehearsal's steps, kept so that a late entry can be put where it belongs.

A rehearsal learns of what others have scheduled only when it first touches their facility. Those
entries must still fire in the order that they would have had, were they there from the start.

Of two entries that are due at one time, the one scheduled first fires first. So an entry's place is
its turn: its time, the turn of the step that scheduled it, and a number that counts up.
"""

from __future__ import annotations

from itertools import count
from math import inf
from typing import Any

from actorsim_clock.engine.timeline import Entry, Timeline

Turn = tuple[float, Any, int]

# Stands for every step of the real run, which a rehearsal comes after.
REAL: Turn = (-1.0, None, 0)
NUMBERS = count()


def precedes(one: Turn, other: Turn) -> bool:
    """A loop, as two turns may be tied through more steps than a comparison of tuples can go."""
    while one[0] == other[0]:
        if one[1] is other[1]:
            return one[2] < other[2]
        one, other = one[1], other[1]
    return one[0] < other[0]


def ahead_of_instant(turn: Turn) -> Turn:
    """The turn of a timer that fires before everything else at its time."""
    return turn if turn[1][0] == -inf else (turn[0], (-inf, turn, 0), 0)


class TurnTimeline(Timeline):
    """A timeline that notes the turns of its entries, and of those in the ready queue, `due`."""

    __slots__ = ("began", "due", "noted", "turn", "turns")

    def __init__(self, now: float, due: list[Any], outer: Timeline) -> None:
        Timeline.__init__(self)
        self.expects_forks = True
        self.due = due
        # How much of `due` has its turns.
        self.noted = 0
        self.turns: dict[Entry, Turn] = {}
        # The turns of the step in which the rehearsal began, and of the present one.
        self.began: Turn = (now, REAL, -1)
        if isinstance(outer, TurnTimeline):
            outer.note_due()
            self.began = outer.turn if outer.turn[0] == now else self.began
        self.turn: Turn = self.began

    def next_turn(self, when: float) -> Turn:
        """The turn of what the present step schedules for that time."""
        return (when, self.turn, next(NUMBERS))

    def add(self, when: float, entry: Entry) -> None:
        Timeline.add(self, when, entry)
        self.turns[entry] = self.next_turn(when)

    def drop_dead(self) -> None:
        """Adding the others again would change their turns, and a rehearsal is short."""

    def note_due(self) -> None:
        while self.noted < len(self.due):
            self.turns[self.due[self.noted]] = self.next_turn(self.turn[0])
            self.noted += 1

    def fire(self, entry: Entry, now: float) -> None:
        turn = self.turns.pop(entry, None)
        if turn is None or turn[0] != now:
            # It was scheduled between two steps, or more than once.
            turn = self.turn if self.turn[0] == now else self.next_turn(now)
        self.turn, self.noted = turn, len(self.due)
        entry.fire()
        self.note_due()

    def move_up(self, entry: Entry, turn: Turn, head: int) -> None:
        """Move `entry`, the last that was scheduled, to its turn. `due` is unfired from `head`."""
        self.note_due()
        self.turns[entry] = turn
        when = turn[0]
        if entry.live:
            place = len(self.due) - 1
            while place > head and not self.goes_before(self.due[place - 1], turn, 0):
                place -= 1
            self.due.insert(place, self.due.pop())
        elif entry.ticket and when in self.ties:
            tied = self.ties[when]
            tied.appendleft(self.by_time[when])
            place = len(tied) - 1
            while place and not self.goes_before(tied[place - 1][1], turn, tied[place - 1][0]):
                place -= 1
            tied.insert(place, tied.pop())
            self.by_time[when] = tied.popleft()

    def goes_before(self, entry: Entry, turn: Turn, ticket: int) -> bool:
        """False too if `entry` has been unscheduled from the place that has this `ticket`."""
        own = self.turns.get(entry)
        is_pending = entry.ticket == ticket if ticket else entry.live
        return is_pending and own is not None and own[0] == turn[0] and precedes(own, turn)
