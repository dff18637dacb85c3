"""What the tracker keeps for a watch, and for each actor that may concern it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.query.terms import Area
from actorsim.core.query.views import Cone
from actorsim.core.sensing.circles import Circle
from actorsim.core.sensing.guards import guards_of
from actorsim_clock import kernel


class Watcher(kernel.State):
    """What the tracker needs of a watch. With a `subject`, only that actor is watched."""

    # Whether a change that is to come keeps the run going.
    is_awaited = True

    def __init__(
        self, clock: kernel.Clock, kind: Any, condition: Expression, subject: Any = None
    ) -> None:
        kernel.State.__init__(self, clock)
        self.kind, self.condition, self.subject = kind, condition, subject
        self.areas = [node for node in condition.walk() if isinstance(node, Area)]
        self.cones = [area for area in self.areas if isinstance(area, Cone)]
        self.names = dict.fromkeys(ex.names_in(condition) + (["position"] if self.areas else []))
        self.guards = None if subject is not None else guards_of(condition)
        # Whether an actor can match only near one of the areas.
        self.is_local = bool(self.guards) and all(isinstance(g, Area) for g in self.guards or ())
        self.circles: dict[Circle, Area] = {}
        self.pairs: dict[int, Pair] = {}
        # The numbers of the subject and of the actors on which areas are centred.
        self.centres: list[int] = []
        # How many actors match, how many changes are scheduled, and the order of opening.
        self.matches = self.pending = self.serial = 0
        # The number of the log's `watch` record.
        self.record = -1
        self.is_open = False

    def unaimed(self) -> Cone | None:
        """A cone whose actor has yet to move. Until it does, nothing can be judged."""
        for cone in self.cones:
            if cone.axis_at(self.clock.now) is None:
                return cone
        return None

    def report(self, state: ActorState, entered: bool, reason: str) -> None:
        """Called as an actor comes to match, or ceases to."""
        raise NotImplementedError

    def settle(self) -> None:
        """Called after a batch of reports."""

    def fail(self, error: Exception) -> None:
        raise NotImplementedError


class Pair:
    """A watch and an actor: whether the actor matches, and the times at which that may change."""

    __slots__ = ("cause", "entry", "future", "holds", "state", "watcher")

    def __init__(self, watcher: Watcher, state: ActorState) -> None:
        self.watcher = watcher
        self.state = state
        self.holds = False
        self.future: Iterator[tuple[float, bool]] | None = None
        self.entry: Any = None
        self.cause = -1
