"""The namespace that a run's behaviours share."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.namespace import Namespace
from actorsim_clock.kernel import Clock, Freezing, Handle, part, running, suggestion


class StageState(Namespace):
    announces_changes = True

    def __init__(self, clock: Clock) -> None:
        Namespace.__init__(self, clock)
        Stage(self)

    def describe(self) -> str:
        return "stage()"

    def fork(self, clock: Clock) -> StageState:
        twin = StageState(clock)
        twin.handle, twin.values = self.handle, self.forked_values(clock)
        return twin

    def frozen(self, freezing: Freezing) -> StageState:
        twin = StageState(self.clock)
        twin.values = self.frozen_values(freezing)
        return twin

    def missing(self, name: str) -> AttributeError:
        return AttributeError(
            f"the stage has no {name!r}: set it first, with sim.stage().{name} = ... "
            + suggestion(name, self.values)
        )


class Stage(Handle):
    """A place for maps, places and common stores. Set and read any attribute."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        state = self._state.for_read()
        if name not in state.values:
            raise state.missing(name)
        if state.clock.probe is not None:
            state.clock.probe.note_value(state.raw(name))
        return state.raw(name)

    def __setattr__(self, name: str, value: Any) -> None:
        state = self._state.for_write()
        state.put(name, value)
        state.clock.announce(state)

    def __delattr__(self, name: str) -> None:
        state = self._state.for_write()
        if name not in state.values:
            raise state.missing(name)
        del state.values[name]
        state.clock.announce(state)

    def __copy__(self) -> Stage:
        return self

    def __dir__(self) -> list[str]:
        return list(self._state.for_read().values)

    def __repr__(self) -> str:
        return f"<Stage with {', '.join(self._state.for_read().values) or 'nothing'}>"


def stage() -> Stage:
    """Return the run's shared namespace, on which any attribute can be set.

    Each run has a new one, and a rehearsal gets copies of what it reads there. Scripts, maps and
    the viewer look up names in `stage().places`, a dict of points. Scripts also use `stage().map`
    and `stage().items`.
    """
    handle: Stage = part(running("stage()"), StageState).handle
    return handle
