"""The run's links, and its account of every message."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from actorsim.core.world import part
from actorsim_clock.core import Clock, running
from actorsim_clock.isolation import Isolated


class MessageCounts(NamedTuple):
    """Each recipient counts once. `addressed` is the sum of the rest; `dropped` is by reason."""

    addressed: int
    received: int
    in_mailbox: int
    in_flight: int
    dropped: dict[str, int]


class Network(Isolated):
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.links: Any = None
        self.addressed = self.received = self.in_flight = 0
        self.dropped: dict[str, int] = {}
        # Only a rehearsal keeps what it sends.
        self.sent: list[Any] | None = None

    def fork(self, clock: Clock) -> Network:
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
    part(running("links()"), Network).links = fn
