"""The namespace that a run's behaviours share."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.namespace import Namespace
from actorsim.core.world import part
from actorsim_clock.core import Clock, running
from actorsim_clock.errors import suggestion
from actorsim_clock.isolation import Handle, set_state


class StageState(Namespace):
    def __init__(self, clock: Clock) -> None:
        Namespace.__init__(self, clock)
        self.stage = Stage(self)

    def describe(self) -> str:
        return "stage()"

    def fork(self, clock: Clock) -> StageState:
        twin = StageState(clock)
        twin.stage = self.stage
        twin.borrow_from(self)
        return twin

    def frozen(self, memo: dict[Any, Any]) -> StageState:
        twin = StageState(self.clock)
        twin.values = self.frozen_values(memo)
        return twin

    def missing(self, name: str) -> AttributeError:
        return AttributeError(
            f"the stage has no {name!r}: set it first, with sim.stage().{name} = ... "
            + suggestion(name, self.values)
        )


class Stage(Handle):
    """A place for maps, places and common stores. Set and read any attribute."""

    __slots__ = ()

    def __init__(self, state: StageState) -> None:
        set_state(self, state)

    def __getattr__(self, name: str) -> Any:
        state = self._state.seen()
        if name not in state.values:
            raise state.missing(name)
        return state.raw(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._state.here().put(name, value)

    def __delattr__(self, name: str) -> None:
        state = self._state.here()
        if name not in state.values:
            raise state.missing(name)
        state.put(name, None)
        del state.values[name]

    def __dir__(self) -> list[str]:
        return list(self._state.seen().values)

    def __repr__(self) -> str:
        return f"<Stage with {', '.join(self._state.seen().values) or 'nothing'}>"


def stage() -> Stage:
    """The run's shared namespace."""
    state: StageState = part(running("stage()"), StageState)
    return state.stage
