"""The run's links, and its account of every message."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from actorsim_clock import kernel


class MessageCounts(NamedTuple):
    """Each copy counts once. `addressed` is the sum of the rest; `dropped` is by reason."""

    addressed: int
    received: int
    in_mailbox: int
    in_flight: int
    dropped: dict[str, int]


class Network(kernel.State):
    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.links: kernel.Kept | None = None
        self.per_message = False
        # Told of an actor that stops or crashes, with that word.
        self.on_end: Callable[[Any, str], object] | None = None
        self.addressed = self.received = self.in_flight = 0
        self.dropped: dict[str, int] = {}
        # Only a rehearsal keeps what it sends.
        self.sent: list[Any] | None = None

    def fork(self, clock: kernel.Clock) -> Network:
        twin = Network(clock)
        twin.links, twin.per_message = self.links, self.per_message
        twin.sent = []
        return twin


def links(
    fn: Callable[..., float | Sequence[float] | None] | None, *, per_message: bool = False
) -> None:
    """Model the network: `fn(sender, recipient)` gives a delay to add, or None to drop.

    It is asked for each recipient at send time. A list of delays sends a copy for each. With
    `per_message`, it gets the message too. `links(None)` makes every link perfect again.
    """
    if fn is not None and not callable(fn):
        raise TypeError(f"links() takes a function of sender and recipient, not {fn!r}")
    network = kernel.part(kernel.running("links()"), Network)
    network.links = None if fn is None else kernel.Kept(fn, "the links function")
    network.per_message = bool(per_message)


def link_delays(clock: kernel.Clock, sender: Any, recipient: Any, message: Any) -> list[float]:
    """The delay of each copy that gets through."""
    network: Network = kernel.part(clock, Network)
    if network.links is None:
        return [0.0]
    fn = network.links.value_in(clock)
    given = fn(sender, recipient, message) if network.per_message else fn(sender, recipient)
    if given is None:
        return []
    if type(given) is float and given >= 0.0:
        return [given]
    return [as_delay(delay) for delay in (given if isinstance(given, list | tuple) else [given])]


def as_delay(given: Any) -> float:
    if isinstance(given, bool):
        raise TypeError(f"the links function must return a delay or None, not {given}")
    return kernel.duration(given, "what the links function returns")


def when_actor_ends(clock: kernel.Clock, tell: Callable[[Any, str], object]) -> None:
    kernel.part(clock, Network).on_end = tell
