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
    """Set the delays and the cuts between actors, for messages and for TCP and UDP.

    **Hosts.** An actor is a host, with its name as its host name and an IPv4 address from
    127.1.0.0 up. Code that descends from no actor's behaviour, or that a thread starts, is on a
    default host whose links are perfect. `localhost` is the caller's own host, within which there
    is no delay. Any other name or address raises `OSError`. A stopped actor's sockets are closed.

    **TCP.** Connecting takes a round trip, and a closed port refuses. Bytes arrive in order. At
    most 256 KiB are on their way or unread, and then `drain` waits. On a cut link the retries are
    Linux's: data is tried after 0.2, 0.4 and so on up to 120, and times out after 924.6, and
    connecting times out after 131. An idle connection never notices a cut. A reset comes from a
    crash, from closing with unread data or a zero `SO_LINGER`, and from writing to a closed peer.
    One that meets a cut is lost, and the peer finds out when it next sends.

    **UDP.** A datagram is lost on a cut link, and may overtake another or be duplicated. A
    connected endpoint gets `ConnectionRefusedError` from a closed port. With `allow_broadcast`,
    `"<broadcast>"` reaches every linked host that has the port open. An endpoint that has paused
    reading keeps about 208 KiB, and loses the rest.

    **Other calls.** TLS, raw and Unix sockets, `loop.sock_recv` and its kin, and
    `anyio.create_tcp_listener` raise `NotImplementedError`. `::` and `::1` stand for their IPv4
    forms. A socket given as `sock=` is closed and its address used, so bind it to a fixed port.
    `get_extra_info("socket")` has no file number, so httpx opens a connection for each request.
    Give aiohttp its `ThreadedResolver`, since aiodns uses the real network. A rehearsal that
    reaches a server or connection of the real run raises `RehearsalLeak`. Many requests with no
    delay are all in one instant, and may raise `Livelock`. A server that handles Ctrl-C itself, as
    uvicorn does, has that signal only while the run advances.

    Args:
        fn: `fn(sender, recipient)` is called as each message or packet is sent. It returns a delay
            to add, None for a cut, or a list of delays to send a copy after each. For a packet, an
            infinite delay is a cut, and an error in `fn` ends the run whatever the sender catches.
            `links(None)` makes every link perfect again.
        per_message: Whether `fn` gets the message as a third argument. For a packet, that is None.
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
