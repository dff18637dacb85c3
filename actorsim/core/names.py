"""Generated names, such as Robot-3."""

from __future__ import annotations

from actorsim_clock.kernel import Clock, State


class Names(State):
    """Counts each kind of thing by itself."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.counts: dict[str, int] = {}

    def generate(self, kind: str) -> str:
        count = self.counts[kind] = self.counts.get(kind, 0) + 1
        return f"{kind}-{count}"
