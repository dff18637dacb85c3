"""The handshake: a request, its answer a round trip later, and then the server accepts."""

from __future__ import annotations

import errno
import socket
from typing import Any

from actorsim.network.hosts import Address, Host
from actorsim.network.servers import Server
from actorsim.network.sockets import Socket
from actorsim.network.tcp import Connection, os_error
from actorsim.network.wires import DATA_WAITS
from actorsim_clock import kernel


class Handshake(kernel.Wait):
    """Gives the client's end. The server hears of nothing unless the wait returns."""

    def __init__(self, here: Host, local: Address, there: Host, address: Address) -> None:
        super().__init__(here.clock)
        self.address = address
        self.client, self.far_end = Connection(here, there), Connection(there, here)
        self.client.peer, self.far_end.peer = self.far_end, self.client
        self.local = local
        self.server: Server | None = None

    def describe(self) -> str:
        return f"a connection to {self.far_end.host.name}:{self.address[1]}"

    def is_blocked(self, known: Any) -> bool:
        return False

    def begin(self) -> None:
        client, host = self.client, self.client.host
        self.local = host.bind("tcp", *self.local, client)
        client.when_over, client.is_connecting = self.on_end, True
        source = (host.source_ip(self.local[0], self.address[0]), self.local[1])
        client.socket = Socket(socket.SOCK_STREAM, source, self.address)
        self.far_end.socket = Socket(socket.SOCK_STREAM, self.address, source)
        record = host.log("connect", peer=self.far_end.host.name, port=self.address[1])
        client.record = self.far_end.record = record
        try:
            client.wire.send(self.on_request)
        except BaseException:
            self.withdraw()
            raise

    def on_request(self, _: None) -> None:
        if not self.client.is_over:
            self.server = self.far_end.host.bound_to("tcp", self.address)
            self.far_end.wire.send(self.on_answer)

    def on_answer(self, _: None) -> None:
        if self.client.is_over:
            return
        if isinstance(self.server, Server) and self.server.is_serving():
            self.wake()
        else:
            self.client.end("refused", None)

    def on_end(self, client: Connection) -> None:
        client.host.unbind("tcp", self.local)
        client.when_over = None
        if client.is_connecting:
            client.wire.take_stalled()
            self.wake()

    def commit(self) -> Connection:
        client = self.client
        if client.is_over:
            number = errno.ETIMEDOUT if client.reason == "timed out" else errno.ECONNREFUSED
            raise os_error(number, f": {self.far_end.host.name}:{self.address[1]}")
        client.is_connecting = False
        client.wire.waits = DATA_WAITS
        client.wire.send(self.on_confirmation)
        # With no delay, a real server has the connection before the client can go on.
        if self.server is not None and self.server.is_serving() and client.wire.is_due():
            self.server.expect(self.far_end)
        return client

    def on_confirmation(self, _: None) -> None:
        server = self.server
        if server is not None and (server.is_serving() or self.far_end in server.connections):
            if not self.far_end.is_over:
                server.accept(self.far_end)
        elif not self.far_end.is_over:
            self.far_end.is_over = True
            self.far_end.reset()

    def withdraw(self) -> None:
        self.client.wire.take_stalled()
        self.far_end.wire.take_stalled()
        if not self.client.is_over:
            self.client.end("abandoned", None)
