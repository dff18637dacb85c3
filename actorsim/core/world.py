"""What a run has one of: its population, its stage, its measures and so on."""

from __future__ import annotations

from typing import Any

from actorsim_clock.core import Clock
from actorsim_clock.isolation import Isolated


def part(clock: Clock, kind: Any) -> Any:
    """The `kind` of `clock`, made on first use. A rehearsal gets a fork of its parent's."""
    if clock.world is None:
        clock.world = {}
    found = clock.world.get(kind)
    if found is None:
        if clock.parent is None:
            found = kind(clock)
        else:
            found = clock.copies.of_state(part(clock.parent, kind))
        clock.world[kind] = found
    return found


def private(value: Any, owner: Clock, name: str) -> Any:
    """`value`, which belongs to `owner`; or its copy, if `owner` is waiting on a rehearsal."""
    return value if owner.child is None else owner.child.copies.of_real(value, name)


class Names(Isolated):
    """Generates names, counting each kind of thing by itself."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.counts: dict[str, int] = {}

    def fork(self, clock: Clock) -> Names:
        twin = Names(clock)
        twin.counts = dict(self.counts)
        return twin

    def generate(self, kind: str) -> str:
        count = self.counts[kind] = self.counts.get(kind, 0) + 1
        return f"{kind}-{count}"


class Cast(Isolated):
    """The actor whose rehearsal a clock runs; None in the real run."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.actor: Any = None

    def fork(self, clock: Clock) -> Cast:
        return Cast(clock)
