"""A listening port, as asyncio's `Server`."""

from __future__ import annotations

import asyncio
import socket
import sys
from collections.abc import Callable
from typing import Any

from actorsim.network.hosts import Address, Host
from actorsim.network.sockets import Resident, Socket
from actorsim.network.tcp import Connection
from actorsim_clock import kernel

# This came to asyncio in patch releases of several Pythons, so no one version marks it.
CANCELLING_CLOSES_CLIENTS = "close_clients" in asyncio.Server.serve_forever.__code__.co_names


class Server(Resident, asyncio.AbstractServer):
    def __init__(self, host: Host, addresses: list[Address], factory: Callable[[], Any]) -> None:
        super().__init__(host)
        self.factory = factory
        self.sockets: tuple[Socket, ...] = ()
        self.serving = self.closed = self.is_served_for_ever = False
        self.connections: dict[Connection, None] = {}
        self.waits: list[Closing] = []
        try:
            for address in addresses:
                bound = host.bind("tcp", *address, self)
                self.sockets += (Socket(socket.SOCK_STREAM, bound, None),)
        except OSError:
            self.close()
            raise
        self.name = f"{host.name}:{self.sockets[0].address[1]}"

    def __repr__(self) -> str:
        return f"<Server {self.name}>"

    def get_loop(self) -> asyncio.AbstractEventLoop:
        return self.clock.loop

    def is_serving(self) -> bool:
        return self.serving

    async def start_serving(self) -> None:
        if self.may_act() and not (self.serving or self.closed):
            self.serving = True
            for listening in self.sockets:
                listening.setsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN, 1)
            self.log("listen")

    def log(self, event: str) -> None:
        cause = self.clock.cause
        for listening in self.sockets:
            self.host.log(event, protocol="tcp", port=listening.address[1])
            self.clock.set_cause(cause)

    def expect(self, connection: Connection) -> None:
        """From now on the connection outlives `close`, and ends with the host."""
        connection.when_over = self.forget
        self.connections[connection] = self.host.open[connection] = None

    def accept(self, connection: Connection) -> None:
        connection.context = self.context.copy()
        self.expect(connection)
        connection.log("accept")
        connection.entry(self.attach, connection).fire()

    def attach(self, connection: Connection) -> None:
        try:
            connection.attach(self.factory())
        finally:
            if connection.protocol is None:
                connection.abort()

    def forget(self, connection: Connection) -> None:
        del self.connections[connection]
        self.wake_waits()

    def wake_waits(self) -> None:
        for wait in self.waits:
            wait.try_to_end()

    async def serve_forever(self) -> None:
        if self.closed or self.is_served_for_ever:
            raise RuntimeError(f"{self!r} is closed, or is already awaited in serve_forever()")
        await self.start_serving()
        self.is_served_for_ever = True
        try:
            await Closing(self, with_connections=False).wait()
            # In asyncio, closing a server cancels this call.
            raise asyncio.CancelledError
        except asyncio.CancelledError:
            self.close()
            if CANCELLING_CLOSES_CLIENTS:
                self.close_clients()
            await self.wait_closed()
            raise
        finally:
            self.is_served_for_ever = False

    def close(self) -> None:
        if self.may_act():
            self.lose_host("closed")

    def lose_host(self, reason: str) -> None:
        if self.serving:
            self.log("unlisten")
        for listening in self.sockets:
            self.host.unbind("tcp", listening.address)
        self.host.open.pop(self, None)
        self.sockets, self.serving, self.closed = (), False, True
        self.wake_waits()

    def close_clients(self) -> None:
        for connection in list(self.connections):
            connection.close()

    def abort_clients(self) -> None:
        for connection in list(self.connections):
            connection.abort()

    async def wait_closed(self) -> None:
        # Before Python 3.12.1, asyncio does not wait for the connections of a closed server.
        if not (self.closed and sys.version_info < (3, 12, 1)):
            await Closing(self, with_connections=True).wait()


class Closing(kernel.Wait):
    def __init__(self, server: Server, with_connections: bool) -> None:
        super().__init__(server.clock)
        self.server = server
        self.with_connections = with_connections

    def describe(self) -> str:
        if self.server.closed:
            return f"the connections of {self.server.name} to close"
        return f"connections to {self.server.name}"

    def begin(self) -> None:
        self.server.waits.append(self)
        self.try_to_end()

    def try_to_end(self) -> None:
        if self.server.closed and not (self.with_connections and self.server.connections):
            self.wake()

    def commit(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        self.server.waits.remove(self)
