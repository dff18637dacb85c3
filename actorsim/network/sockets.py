"""What the TCP and UDP transports share, and the stand-in for their sockets."""

from __future__ import annotations

import asyncio
import errno
import socket
import struct
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, NoReturn, Self

from actorsim.network.hosts import Address, Host
from actorsim_clock import kernel

HIGH_WATER = 64 * 1024
# Linux's default size of a socket's buffers.
BUFFER = 212_992


class Socket:
    """Answers what libraries ask of `get_extra_info("socket")`. It is no file: it has no number."""

    family = socket.AF_INET

    def __init__(self, kind: socket.SocketKind, address: Address, peer: Address | None) -> None:
        self.type = kind
        self.proto = socket.IPPROTO_TCP if kind == socket.SOCK_STREAM else socket.IPPROTO_UDP
        self.address = address
        self.peer = peer
        self.options: dict[tuple[int, int], Any] = {
            (socket.SOL_SOCKET, socket.SO_TYPE): int(kind),
            (socket.SOL_SOCKET, socket.SO_RCVBUF): BUFFER,
            (socket.SOL_SOCKET, socket.SO_SNDBUF): BUFFER,
        }

    def __repr__(self) -> str:
        return f"<simulated socket at {self.address}>"

    def fileno(self) -> int:
        return -1

    def getsockname(self) -> Address:
        return self.address

    def getpeername(self) -> Address:
        if self.peer is None:
            raise OSError(errno.ENOTCONN, "the socket is not connected")
        return self.peer

    def shutdown(self, how: int) -> None:
        raise NotImplementedError(
            "a simulated socket has no shutdown(): call write_eof() or close() on its transport"
        )

    def gettimeout(self) -> float:
        return 0.0

    def settimeout(self, value: float | None) -> None:
        if value != 0:
            raise ValueError("settimeout(): only 0 timeout is allowed on transport sockets")

    def setblocking(self, flag: bool) -> None:
        if flag:
            raise ValueError("setblocking(): transport sockets cannot be blocking")

    def get_inheritable(self) -> bool:
        return False

    def dup(self) -> NoReturn:
        raise NotImplementedError("a simulated socket is no file, so it has no dup(): share it")

    def setsockopt(self, level: int, option: int, value: Any, length: int = 0) -> None:
        self.options[level, option] = int(value) if isinstance(value, int) else value

    def getsockopt(self, level: int, option: int, length: int = 0) -> Any:
        value = self.options.get((level, option), bytes(length) if length else 0)
        return struct.pack("i", value)[:length] if length and isinstance(value, int) else value


class Resident:
    """Something of a host's that calls the user's code, on that host's behalf."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.clock = host.clock
        self.context = copy_context()

    def __deepcopy__(self, memo: object) -> Self:
        """A rehearsal that reaches a real one is refused when it uses it."""
        return self

    def may_act(self) -> bool:
        """False after the run."""
        clock = self.clock
        if clock.child is not None:
            clock.refuse_leak("use a connection or a server")
        return not clock.finished

    def entry(self, fn: Callable[..., object], *args: Any) -> kernel.Entry:
        return self.clock.loop.callback_for(self.host.actor, self.context, fn, *args)

    def soon(self, fn: Callable[..., object], *args: Any) -> None:
        self.clock.schedule_at(self.clock.now, self.entry(fn, *args))


class Endpoint(Resident, asyncio.BaseTransport):
    socket: Socket

    def __init__(self, host: Host) -> None:
        Resident.__init__(self, host)
        self.protocol: Any = None
        self.closing = self.is_paused = False
        self.low_water, self.high_water = HIGH_WATER // 4, HIGH_WATER

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.host.name}>"

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        known = {"socket": self.socket, "sockname": self.socket.address}
        return self.socket.peer if name == "peername" else known.get(name, default)

    def get_protocol(self) -> Any:
        return self.protocol

    def set_protocol(self, protocol: Any) -> None:
        self.protocol = protocol

    def is_closing(self) -> bool:
        return self.closing or self.clock.finished

    def is_reading(self) -> bool:
        return not (self.is_paused or self.closing)

    def pause_reading(self) -> None:
        if self.may_act():
            self.is_paused = True

    def get_write_buffer_limits(self) -> tuple[int, int]:
        return self.low_water, self.high_water

    def set_write_buffer_limits(self, high: int | None = None, low: int | None = None) -> None:
        if high is None:
            high = HIGH_WATER if low is None else 4 * low
        low = high // 4 if low is None else low
        if not high >= low >= 0:
            raise ValueError(f"high ({high!r}) must be >= low ({low!r}) must be >= 0")
        if self.may_act():
            self.low_water, self.high_water = low, high
            self.pause_if_full()

    def pause_if_full(self) -> None:
        """Only TCP keeps anything back."""

    def tell_of_loss(self, reason: str, error: Exception | None) -> None:
        if self.protocol is not None and reason != "crashed":
            self.soon(self.connection_lost, error)

    def connection_lost(self, error: Exception | None) -> None:
        protocol, self.protocol = self.protocol, None
        protocol.connection_lost(error)


def as_bytes(data: object) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"data argument must be a bytes-like object, not {type(data).__name__!r}")
    return bytes(data)
