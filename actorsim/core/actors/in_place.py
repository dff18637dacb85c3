"""Noticing that a recorded list, array or other such value was changed without an assignment."""

from __future__ import annotations

from typing import Any, NamedTuple

from actorsim.core.actors.state import ActorState
from actorsim.core.log.values import plain
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.snapshots import is_entity
from actorsim_clock.kernel import Clock, Handle, State, part, warn


class Recorded(NamedTuple):
    value: Any
    # As the log shows it; for an entity, its attributes.
    shown: Any


class InPlaceChanges(State):
    """A value that is read through its actor is compared with its record as the instant ends.

    One that is changed through a variable kept from an earlier instant is found only when it is
    next used, or when the run ends. That is an error, as the time of the change is unknown.
    """

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.last: dict[tuple[ActorState, str], Recorded] = {}
        self.used: dict[tuple[ActorState, str], None] = {}
        self.warned: set[tuple[type, str]] = set()
        clock.check_after_instants(self.check_used)
        part(clock, Readings).before_end.append(self.check_all)

    def fork(self, clock: Clock) -> InPlaceChanges:
        return InPlaceChanges(clock)

    def note_record(self, state: ActorState, name: str, value: Any) -> None:
        key = (state, name)
        last = self.last.get(key)
        now = self.last[key] = Recorded(value, shown(value))
        self.used[key] = None
        if (
            last is not None
            and last.value is value
            and is_entity(value)
            and last.shown != now.shown
        ):
            self.warn(
                key,
                f"was changed and assigned again, so its series shows that one object each time."
                f" Make {type(value).__name__} a dataclass, or assign a new one each time.",
            )

    def note_use(self, state: ActorState, name: str) -> None:
        """Before the value is read or replaced."""
        key = (state, name)
        if key in self.last and key not in self.used:
            self.check_late(key)
            self.used[key] = None

    def forget(self, state: ActorState, name: str) -> None:
        self.last.pop((state, name), None)

    def check_used(self) -> None:
        if self.used:
            for key in list(self.used):
                self.record_if_changed(key)
            self.used.clear()

    def check_all(self) -> None:
        self.check_used()
        for key in list(self.last):
            self.check_late(key)

    def check_late(self, key: tuple[ActorState, str]) -> None:
        # The clean-up at the end of a run is not recorded.
        if self.record_if_changed(key) and not self.clock.ending:
            state, name = key
            raise RuntimeError(
                f"{state.name}.{name} was changed in place at some time up to "
                f"t={self.clock.now:.10g}, too late to record when. Change it through the actor, "
                f"as in actor.{name}.append(x), and not through a variable kept across a wait."
            )

    def record_if_changed(self, key: tuple[ActorState, str]) -> bool:
        last = self.last.get(key)
        if last is None or is_entity(last.value) or shown(last.value) == last.shown:
            return False
        state, name = key
        state.fields[name].report(state, last.value)
        return True

    def warn(self, key: tuple[ActorState, str], what: str) -> None:
        state, name = key
        if (type(state.actor), name) not in self.warned:
            self.warned.add((type(state.actor), name))
            warn(f"{state.name}.{name} {what}")


def shown(value: Any) -> Any:
    if not is_entity(value):
        # The log has only the text of a DataFrame, which leaves cells out.
        # As text, so that a change in a dict's order counts.
        return repr(plain(value.to_numpy() if hasattr(value, "to_numpy") else value))
    return None if isinstance(value, Handle) else plain(getattr(value, "__dict__", None))
