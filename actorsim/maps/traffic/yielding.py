"""The block of `Traffic.yielding`."""

from __future__ import annotations

from actorsim.core import Actor
from actorsim.maps.traffic.state import TrafficState
from actorsim_clock import kernel


class Yielding:
    def __init__(self, traffic: TrafficState, actor: Actor) -> None:
        self.traffic = traffic
        self.actor = actor
        # The states in which the block is running: the real one, and a rehearsal's.
        self.states: list[TrafficState] = []

    def __deepcopy__(self, memo: object) -> Yielding:
        return Yielding(self.traffic, self.actor)

    def __enter__(self) -> None:
        state = self.traffic.for_write()
        who = state.number_of(self.actor)
        if state in self.states:
            raise RuntimeError("this block is running already: call traffic.yielding() again")
        self.states.append(state)
        kernel.own(state.clock, self, kernel.acting(state.clock))
        state.schedule.let_yield(who, 1, state.clock.now)
        state.carry_out()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.take_back()

    def take_back(self) -> None:
        # A coroutine that is closed by the collector may have outlived its run.
        state = next((state for state in self.states if state.clock.active), None)
        if state is not None:
            self.states.remove(state)
            kernel.disown(state.clock, self)
            if (who := Actor.__hash__(self.actor)) in state.schedule.yielding:
                state.schedule.let_yield(who, -1, state.clock.now)
