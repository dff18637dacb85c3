"""`Event`: a flag that tasks wait for."""

from __future__ import annotations

from typing import Any

from actorsim.core.base import waiting
from actorsim.core.resources import facility
from actorsim.core.resources.facility import FacilityHandle, FacilityState, Request
from actorsim_clock import PLANNING
from actorsim_clock.kernel import Clock, Kept, Waiting, running


class EventState(FacilityState):
    def __init__(self, clock: Clock, name: str) -> None:
        FacilityState.__init__(self, clock, name)
        # The value; None while the event is clear.
        self.signal: Kept | None = None

    def taking(self) -> str:
        return "wait"

    def reserve(self, request: Request) -> bool:
        request.reserved = self.signal
        return self.signal is not None

    def take(self, request: Request) -> Any:
        return None if request.is_stand_in else request.reserved.value_in(self.clock)

    def amount(self) -> Any:
        return int(self.signal is not None)

    def copy_from(self, source: Any, copy: Any) -> None:
        self.signal = source.signal


class Event(FacilityHandle):
    """A signal that, once set, lets every wait through until it is cleared.

    Args:
        name: Its name in reports and the log.
    """

    __slots__ = ()

    def __init__(self, *, name: str | None = None) -> None:
        self._open(EventState, running("Event()"), name)

    def set(self, value: Any = None) -> None:
        """Wake all who wait. They get `value`, even if the event is cleared before they resume."""
        state = self._state.for_write()
        state.signal = Kept(value, f"the value of {state.name}")
        state.settle()

    def clear(self) -> None:
        """Unset the event, so that later waits block until it is set again."""
        state = self._state.for_write()
        state.signal = None
        state.clock.announce(state)

    def is_set(self) -> bool:
        """Return whether the event is set."""
        return self._state.for_read().signal is not None

    def wait(
        self,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until the event is set, and return the value that it was set with.

        Args:
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
        state = waiting.state_for(self._state, planning_time)
        request = facility.new_request(state, state.takers, None, 0)
        return waiting.waiting(request, timeout, planning_time, planning_value)
