"""UDP: each datagram takes its own delay, and may be lost, overtaken or duplicated."""

from __future__ import annotations

import asyncio
import errno
import socket
from collections import deque
from collections.abc import Callable
from typing import Any

from actorsim.network.hosts import ANY, LOOPBACK, Address, Host, Hosts, port_number
from actorsim.network.sockets import BUFFER, Endpoint, Socket, as_bytes
from actorsim.network.tcp import os_error
from actorsim_clock import kernel

LARGEST = 65_507
BROADCAST = ("255.255.255.255", "<broadcast>")


class Flight(kernel.Entry):
    def __init__(self, sender: Datagrams, arrive: Callable[[], object]) -> None:
        super().__init__()
        self.sender = sender
        self.arrive = arrive

    def __repr__(self) -> str:
        return f"a datagram from {self.sender.host.name}"

    def lane(self) -> int:
        return id(self.sender)

    def fire(self) -> None:
        self.arrive()


class Datagrams(Endpoint, asyncio.DatagramTransport):
    def __init__(self, hosts: Hosts, local: Address, remote: Address | None) -> None:
        super().__init__(hosts.here())
        self.hosts = hosts
        self.bound = ip, port = self.host.bind("udp", *local, self)
        seen_as = ip if remote is None else self.host.source_ip(ip, remote[0])
        self.socket = Socket(socket.SOCK_DGRAM, (seen_as, port), remote)
        # What has come while reading was paused.
        self.unread: deque[tuple[bytes, Address]] = deque()
        self.unread_size = 0
        self.log("listen")

    def log(self, event: str) -> None:
        cause = self.clock.cause
        self.host.log(event, protocol="udp", port=self.bound[1])
        self.clock.set_cause(cause)

    def get_write_buffer_size(self) -> int:
        return 0

    def sendto(self, data: bytes | bytearray | memoryview, addr: Any = None) -> None:
        data, remote = as_bytes(data), self.socket.peer
        if remote is not None and addr not in (None, remote):
            raise ValueError(f"Invalid address: must be None or {remote}")
        if remote is None and addr is None:
            raise TypeError("sendto() needs an address, as the endpoint has no remote_addr")
        if remote is None and not (
            isinstance(addr, tuple) and len(addr) > 1 and hasattr(addr[1], "__index__")
        ):
            raise TypeError(f"sendto() takes a tuple of a host and a port's number, not {addr!r}")
        if not self.may_act() or self.closing:
            return
        try:
            if len(data) > LARGEST:
                raise os_error(errno.EMSGSIZE)
            name, port = (remote or addr)[:2]
            if port == 0:
                raise os_error(errno.EINVAL, ": nothing can be sent to port 0")
            targets = self.targets(name, port_number(port))
        except OSError as error:
            self.protocol.error_received(error)
            return
        for host, address in targets:
            self.send(data, host, address)

    def targets(self, name: str, port: int) -> list[tuple[Host, Address]]:
        if name not in BROADCAST:
            ip = self.hosts.resolve(name)
            return [(self.hosts.at(ip, self.host), (LOOPBACK if ip == ANY else ip, port))]
        if not self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST):
            raise os_error(errno.EACCES, ": to broadcast, pass allow_broadcast=True")
        everyone = [(host, (host.ip, port)) for host in self.hosts.by_ip.values()]
        return [(host, address) for host, address in everyone if host.bound_to("udp", address)]

    def send(self, data: bytes, host: Host, address: Address) -> None:
        self.hosts.check_not_real("udp", host, address)
        source = (self.host.source_ip(self.bound[0], address[0]), self.bound[1])
        delays = self.host.delays_to(host)
        if not delays:
            cause = self.clock.cause
            self.log_arrival(data, host, address, reason="no link")
            self.clock.set_cause(cause)
        for delay in delays:
            self.after(delay, lambda: self.arrive(data, source, host, address))

    def after(self, delay: float, arrive: Callable[[], object]) -> None:
        self.clock.schedule_at(self.clock.now + delay, Flight(self, arrive))

    def log_arrival(self, data: bytes, host: Host, address: Address, **lost: str) -> None:
        host.log("datagram", peer=self.host.name, port=address[1], size=len(data), **lost)

    def arrive(self, data: bytes, source: Address, host: Host, address: Address) -> None:
        receiver: Datagrams | None = host.bound_to("udp", address)
        if receiver is not None and receiver.socket.peer in (None, source):
            if receiver.unread_size >= BUFFER:
                self.log_arrival(data, host, address, reason="full buffer")
                return
            self.log_arrival(data, host, address)
            if receiver.is_paused or receiver.unread:
                receiver.unread.append((data, source))
                receiver.unread_size += len(data)
            else:
                receiver.entry(receiver.protocol.datagram_received, data, source).fire()
            return
        self.log_arrival(data, host, address, reason="closed port")
        # Only a connected socket is told.
        if self.socket.peer is not None and (delays := host.delays_to(self.host)):
            self.after(min(delays), self.on_refusal)

    def resume_reading(self) -> None:
        if self.may_act() and self.is_paused:
            self.is_paused = False
            self.soon(self.read)

    def read(self) -> None:
        if self.unread and self.is_reading():
            data, source = self.unread.popleft()
            self.unread_size -= len(data)
            self.soon(self.read)
            self.protocol.datagram_received(data, source)

    def on_refusal(self) -> None:
        if not self.closing:
            self.entry(self.protocol.error_received, os_error(errno.ECONNREFUSED)).fire()

    def close(self) -> None:
        if not self.closing and self.may_act():
            self.lose_host("closed")

    def abort(self) -> None:
        self.close()

    def lose_host(self, reason: str) -> None:
        self.closing = True
        self.host.unbind("udp", self.bound)
        del self.host.open[self]
        self.log("unlisten")
        self.tell_of_loss(reason, None)
