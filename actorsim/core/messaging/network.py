"""The run's links, and its account of every message."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from actorsim_clock import kernel


class MessageCounts(NamedTuple):
    """Each recipient counts once. `addressed` is the sum of the rest; `dropped` is by reason."""

    addressed: int
    received: int
    in_mailbox: int
    in_flight: int
    dropped: dict[str, int]


class Network(kernel.State):
    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.links: kernel.Kept | None = None
        self.addressed = self.received = self.in_flight = 0
        self.dropped: dict[str, int] = {}
        # Only a rehearsal keeps what it sends.
        self.sent: list[Any] | None = None

    def fork(self, clock: kernel.Clock) -> Network:
        twin = Network(clock)
        twin.links = self.links
        twin.sent = []
        return twin


def links(fn: Callable[[Any, Any], float | None] | None) -> None:
    """Model the network: `fn(sender, recipient)` gives a delay to add, or None to drop.

    It is asked for each recipient at send time. `links(None)` makes every link perfect again.
    """
    if fn is not None and not callable(fn):
        raise TypeError(f"links() takes a function of sender and recipient, not {fn!r}")
    kernel.part(kernel.running("links()"), Network).links = (
        None if fn is None else kernel.Kept(fn, "the links function")
    )
