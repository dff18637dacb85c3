"""One direction of a TCP connection: packets in order, tried again while the link is cut."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextvars import Context
from typing import Any, Protocol, TypeAlias

from actorsim.network.hosts import Host
from actorsim_clock import kernel

# What to call at the far end, with what, and the record that led to it.
Packet: TypeAlias = tuple[Callable[[Any], None], Any, int]

# The waits between tries, as Linux has them by default: 131 in all, and 924.6.
CONNECT_WAITS = (1.0,) * 4 + tuple(2.0**n for n in range(7))
DATA_WAITS = tuple(min(0.2 * 2**n, 120) for n in range(16))


class End(Protocol):
    host: Host
    peer: Any

    def log(self, event: str, **fields: object) -> None: ...
    def time_out(self) -> None: ...
    def reset_unasked(self) -> None: ...


class Wire(kernel.Entry):
    def __init__(self, sender: End, is_direct: bool) -> None:
        super().__init__()
        self.sender = sender
        self.is_direct = is_direct
        self.clock = sender.host.clock
        self.flying: deque[tuple[float, Packet]] = deque()
        self.is_scheduled = False
        self.waits = CONNECT_WAITS
        # What waits for a cut link, and the timer of the next try.
        self.stalled: list[Packet] = []
        self.timer: kernel.Entry | None = None

    def __repr__(self) -> str:
        return f"the connection from {self.sender.host.name} to {self.sender.peer.host.name}"

    def lane(self) -> int:
        return id(self)

    def send(self, arrive: Callable[[Any], None], payload: Any = None) -> None:
        packet = (arrive, payload, self.clock.cause)
        if self.is_direct:
            self.carry(0.0, packet)
        elif self.stalled:
            self.stalled.append(packet)
        elif delays := self.sender.host.delays_to(self.sender.peer.host):
            self.carry(min(delays), packet)
        else:
            self.stalled.append(packet)
            self.sender.host.open[self] = None
            self.sender.log("stall")
            self.wait(0)
            self.clock.set_cause(packet[2])

    def send_once(self, arrive: Callable[[Any], None]) -> bool:
        """Send what is not tried again, and say whether it gets through."""
        if delays := self.sender.host.delays_to(self.sender.peer.host):
            self.carry(min(delays), (arrive, None, self.clock.cause))
        return bool(delays)

    def carry(self, delay: float, packet: Packet) -> None:
        due = self.clock.now + delay
        self.flying.append((due, packet))
        if not self.is_scheduled:
            self.is_scheduled = True
            self.clock.schedule_at(due, self)

    def is_due(self) -> bool:
        """Whether all that has been sent arrives in this instant."""
        return not self.stalled and all(due <= self.clock.now for due, _ in self.flying)

    def fire(self) -> None:
        """A packet that is due waits for any slower one that was sent before it."""
        clock, flying = self.clock, self.flying
        while flying and flying[0][0] <= clock.now:
            arrive, payload, cause = flying.popleft()[1]
            clock.set_cause(cause)
            arrive(payload)
        self.is_scheduled = bool(flying)
        if flying:
            clock.schedule_at(flying[0][0], self)
        receiver = self.sender.peer
        if receiver.protocol is not None:
            receiver.reader.fire()

    def wait(self, tries: int) -> None:
        self.timer = self.clock.loop.callback_for(None, Context(), self.try_again, tries + 1)
        self.clock.schedule_at(self.clock.now + self.waits[tries], self.timer)

    def try_again(self, tries: int) -> None:
        if tries == len(self.waits):
            self.take_stalled()
            self.sender.time_out()
        elif delays := self.sender.host.delays_to(self.sender.peer.host):
            self.sender.log("resume")
            for packet in self.take_stalled():
                self.carry(min(delays), packet)
        else:
            self.wait(tries)

    def take_stalled(self) -> list[Packet]:
        if self.timer is not None:
            self.clock.discard(self.timer)
        self.sender.host.open.pop(self, None)
        stalled, self.stalled, self.timer = self.stalled, [], None
        return stalled

    def lose_host(self, reason: str) -> None:
        """What has not left the host is lost with it, even if the connection was closed."""
        if reason == "crashed" and self.take_stalled():
            self.sender.reset_unasked()
