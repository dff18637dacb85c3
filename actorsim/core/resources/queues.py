"""What `Resource.queue` shows of the requests that wait."""

from __future__ import annotations

from typing import Any

from actorsim.core.base.checks import check_priority
from actorsim.core.log import records, values


class QueuedRequest:
    """A request for a resource: who made it, for how much, and when.

    In a rehearsal it shows that rehearsal's copy of the request.
    """

    __slots__ = ("_request", "_resource")

    def __init__(self, resource: Any, request: Any) -> None:
        self._resource, self._request = resource, request

    def _in(self, state: Any) -> Any:
        request = self._request
        if request.facility is state:
            return request
        return next((it for it in state.takers.members() if it.number == request.number), request)

    @property
    def actor(self) -> Any:
        """The actor that waits, or None for a task that works for none."""
        return self._request.owner

    @property
    def amount(self) -> int:
        """How much of the resource it asks for."""
        return int(self._request.wanted)

    @property
    def since(self) -> float:
        """When it began to wait."""
        return float(self._request.since)

    @property
    def priority(self) -> float:
        """It can be set while the request waits. Among equals, the order of arrival still holds."""
        return self._in(self._resource._state.for_read()).priority  # type: ignore[no-any-return]

    @priority.setter
    def priority(self, priority: float) -> None:
        check_priority(priority)
        state = self._resource._state.for_write()
        request = self._in(state)
        # A loop over the queue may have had this request served, by moving an earlier one.
        if request.facility is not state or request.link is None or priority == request.priority:
            return
        request.priority = priority
        state.takers.move(request.link, priority)
        clock, cause = state.clock, state.clock.cause
        if clock.observer is not None:
            fields = (request.record, values.plain(priority))
            clock.set_cause(state.log(records.Priority, request.owner, fields))
        state.settle()
        clock.set_cause(cause)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QueuedRequest) and self._request.number == other._request.number

    def __hash__(self) -> int:
        return hash(self.since)

    def __deepcopy__(self, memo: Any) -> QueuedRequest:
        return self

    def __repr__(self) -> str:
        who = "a task" if self.actor is None else self.actor.name
        return f"<Request of {who} for {self._resource.name}, since t={self.since:.10g}>"
