"""Generated names, such as Robot-3."""

from __future__ import annotations

from actorsim_clock import kernel


class Names(kernel.State):
    """A counter for each kind of thing in a run."""

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.counts: dict[str, int] = {}

    def fork(self, clock: kernel.Clock) -> Names:
        twin = Names(clock)
        twin.counts = dict(self.counts)
        return twin

    def generate(self, kind: str) -> str:
        count = self.counts[kind] = self.counts.get(kind, 0) + 1
        return f"{kind}-{count}"
