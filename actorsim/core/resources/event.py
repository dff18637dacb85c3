"""`Event`: a flag that tasks wait for."""

from __future__ import annotations

from typing import Any

from actorsim.core.resources.facility import Facility, FacilityHandle, Request, new_request
from actorsim.core.waiting import state_for, waiting
from actorsim.core.world import private
from actorsim_clock.core import Clock, running
from actorsim_clock.sleeping import PLANNING
from actorsim_clock.waits import Waiting


class EventState(Facility):
    def __init__(self, clock: Clock, name: str) -> None:
        Facility.__init__(self, clock, name)
        # The value, and the clock that it belongs to; None while the event is clear.
        self.signal: tuple[Any, Clock] | None = None

    def taking(self) -> str:
        return "wait"

    def reserve(self, request: Request) -> bool:
        request.reserved = self.signal
        return self.signal is not None

    def take(self, request: Request) -> Any:
        if request.is_ghost:
            return None
        value, owner = request.reserved
        return private(value, owner, f"the value of {self.name}")

    def amount(self) -> Any:
        return int(self.signal is not None)

    def copy_from(self, source: Any, left_out: Any) -> None:
        self.signal = source.signal


class Event(FacilityHandle):
    """Once set, it lets every wait through until it is cleared."""

    __slots__ = ()

    def __init__(self, *, name: str | None = None) -> None:
        self._open(EventState, running("Event()"), name)

    def set(self, value: Any = None) -> None:
        """Wake all who wait. They get `value`, even if the event is cleared before they resume."""
        state = self._state.here()
        state.signal = (value, state.clock)
        state.settle()

    def clear(self) -> None:
        self._state.here().signal = None

    def is_set(self) -> bool:
        return self._state.seen().signal is not None

    def wait(
        self,
        *,
        timeout: float | None = None,
        planning_time: float | None = None,
        planning_value: Any = PLANNING,
    ) -> Waiting[Any]:
        """Wait until the event is set, and give its value."""
        state = state_for(self._state, planning_time)
        request = new_request(state, state.takers, None, 0)
        return waiting(request, timeout, planning_time, planning_value)
