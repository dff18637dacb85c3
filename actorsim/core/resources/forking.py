"""Forking facilities for a rehearsal: which requests stay, and which facilities come together."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import Any

from actorsim.core.actors.state import rehearsed_actor
from actorsim.core.resources.stand_ins import StandIn, holds_from, requests_of
from actorsim_clock import kernel


class Forks(kernel.State):
    """The stand-ins of one rehearsal, and the copies of requests, each by what it stands for."""

    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        self.by_source: dict[Any, StandIn] = {}
        self.requests: dict[Any, Any] = {}
        # The forks that are being made together, each with its source.
        self.forks: list[tuple[Any, Any]] | None = None
        if clock.parent is not None and clock.keeps_turns():
            self.outlooks = kernel.Outlooks(clock.parent)
            self.catching_up = kernel.CatchingUp(clock)

    def fork(self, clock: kernel.Clock) -> Forks:
        return Forks(clock)

    def source_of(self, request: Any) -> Any:
        """A task or a stand-in; or a wait, if no task of ours has the request."""
        if request.is_stand_in:
            return request.group
        task, wait = request.task, request.whole_wait()
        if task is None or task.done():
            return request if request.is_seated() and not request.is_granted() else wait
        return task if task.wait is wait or request in holds_from(task.held) else wait

    def is_replaced(self, source: Any) -> bool:
        """Whether the rehearsed behaviour takes its place."""
        actor = rehearsed_actor(self.clock)
        if actor is None:
            return False
        if isinstance(source, StandIn):
            return source.actor is actor and source.is_behaviour
        if isinstance(source, kernel.Wait):
            return requests_of(source)[0].owner is actor
        return source.actor is actor and self.outlooks.is_in_behaviour(source)

    def stand_in_for(self, source: Any) -> StandIn:
        if isinstance(source, StandIn):
            return copy(source)
        if not isinstance(source, kernel.Wait):
            is_behaviour = source.actor is not None and self.outlooks.is_in_behaviour(source)
            stand_in = StandIn(source.actor, is_behaviour)
            stand_in.read(source, self.outlooks)
            return stand_in
        requests = requests_of(source)
        stand_in = StandIn(requests[0].owner, True)
        if requests[0].is_seated() and not requests[0].is_granted():
            stand_in.held = requests
        else:
            stand_in.requests = requests
            if source.expiry is not None:
                stand_in.steps[source.expiry] = (StandIn.time_out,)
        return stand_in

    def take_over(self, facility: Any, source: Any) -> None:
        """Make a new fork like its source, and bring it up to the present."""
        facility.copy_queues(source, self.copy_request)
        if self.forks is None:
            self.catching_up.replay(partial(self.take_over_together, [(facility, source)]))
        else:
            self.forks.append((facility, source))

    def copy_request(self, request: Any, facility: Any) -> Any:
        """None if the rehearsal replaces the request."""
        if request not in self.requests and not self.is_replaced(self.source_of(request)):
            self.requests[request] = request.stand_in(facility)
        return self.requests.get(request)

    def take_over_together(self, forks: list[tuple[Any, Any]]) -> None:
        made: list[StandIn] = []
        self.forks = forks
        try:
            # The list grows, as each stand-in brings in the other facilities that it has asked.
            for _, source in forks:
                copied = [request for request in source.requests() if request in self.requests]
                made += self.make_stand_ins([self.source_of(request) for request in copied])
        finally:
            self.forks = None

        def is_awaited() -> bool:
            return any(facility.is_awaited() for facility, _ in forks)

        for facility, source in forks:
            facility.start_timers(source)
        for stand_in in made:
            stand_in.link(self, is_awaited)
        for facility, source in forks:
            for request in source.granted:
                if request not in self.requests:
                    facility.restore(request.stand_in(facility))
            facility.serve()

    def make_stand_ins(self, sources: list[Any]) -> list[StandIn]:
        """Those that are new, and those for all that they wait for or that wait for them."""
        made = []
        for source in sources:
            if source not in self.by_source:
                stand_in = self.by_source[source] = self.stand_in_for(source)
                stand_in.waiters = [one for one in stand_in.waiters if not self.is_replaced(one)]
                stand_in.awaited = [one for one in stand_in.awaited if not self.is_replaced(one)]
                sources += stand_in.waiters + stand_in.awaited
                for request in stand_in.requests + stand_in.held:
                    facility = request.facility.for_read()
                    if request not in self.requests:
                        # A stand-in keeps a hold that it has let go, so that its levels stay.
                        self.requests[request] = request.stand_in(facility)
                made.append(stand_in)
        return made
