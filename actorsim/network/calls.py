"""The event loop's methods for networking, as the simulated network carries them out."""

from __future__ import annotations

import asyncio
import inspect
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import IO, Any, NoReturn

from actorsim.network.connecting import Handshake
from actorsim.network.hosts import ANY, LOOPBACK, Address, Hosts, port_number
from actorsim.network.servers import Server
from actorsim.network.tcp import Connection
from actorsim.network.udp import BROADCAST, Datagrams
from actorsim_clock import kernel

KINDS = {socket.SOCK_STREAM: socket.IPPROTO_TCP, socket.SOCK_DGRAM: socket.IPPROTO_UDP}
# With these flags anyio looks up an address on which it will then make a real socket listen.
ANYIO_LISTENER = socket.AI_PASSIVE | socket.AI_ADDRCONFIG
NO_ANYIO_LISTENER = (
    "anyio.create_tcp_listener() listens on a real socket, which the simulated network cannot take "
    "over. Serve with asyncio.start_server() or loop.create_server(); anyio's clients do work."
)


class Calls(kernel.State):
    """Each takes the arguments of asyncio's method, and ignores those that only tune a socket."""

    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        # What `sock_connect` has opened, by the real socket that stands for it. That socket is
        # never connected.
        self.opened: dict[socket.socket, Connection] | None = None

    def fork(self, clock: kernel.Clock) -> Calls:
        return Calls(clock)

    @property
    def hosts(self) -> Hosts:
        return kernel.part(self.clock, Hosts)

    def address(self, given: tuple[Any, ...] | None) -> Address:
        if isinstance(given, str | bytes):
            refuse_socket("Unix sockets are not simulated")
        return (ANY, 0) if given is None else (self.hosts.resolve(given[0]), port_number(given[1]))

    def remote_address(self, given: tuple[Any, ...]) -> Address:
        ip, port = self.address(given)
        return LOOPBACK if ip == ANY else ip, port

    def take_address(self, sock: socket.socket, kind: socket.SocketKind) -> Address:
        """The address to which the caller has bound a real socket. That is of no further use."""
        check_socket(sock, kind)
        address = self.address(sock.getsockname())
        sock.close()
        return address

    async def getaddrinfo(
        self,
        host: Any,
        port: Any,
        *,
        family: int = 0,
        type: int = 0,
        proto: int = 0,
        flags: int = 0,
    ) -> list[tuple[Any, ...]]:
        if flags == ANYIO_LISTENER and type != socket.SOCK_DGRAM:
            raise NotImplementedError(NO_ANYIO_LISTENER)
        if family not in (socket.AF_UNSPEC, socket.AF_INET):
            raise socket.gaierror(socket.EAI_FAMILY, "the simulated network has only IPv4")
        if host is None and not flags & socket.AI_PASSIVE:
            host = LOOPBACK
        address = self.address((host, port))
        return [
            (socket.AF_INET, kind, protocol, "", address)
            for kind, protocol in KINDS.items()
            if type in (0, kind) and proto in (0, protocol)
        ]

    async def getnameinfo(self, sockaddr: tuple[Any, ...], flags: int = 0) -> tuple[str, str]:
        ip, port = self.address(sockaddr)
        if flags & socket.NI_NUMERICHOST:
            return ip, str(port)
        name = "localhost" if ip == LOOPBACK else self.hosts.at(ip, self.hosts.here()).name
        return name, str(port)

    async def create_server(
        self,
        protocol_factory: Callable[[], Any],
        host: str | Iterable[str] | None = None,
        port: int | None = None,
        *,
        sock: socket.socket | None = None,
        ssl: object = None,
        start_serving: bool = True,
        **tuning: object,
    ) -> Server:
        check_tuning("create_server", tuning, ssl)
        check_one_way(sock, host, port)
        if sock is not None:
            addresses = [self.take_address(sock, socket.SOCK_STREAM)]
        else:
            names = [host] if isinstance(host, str | bytes | None) else list(host)
            addresses = list(dict.fromkeys(self.address((name, port)) for name in names or [None]))
        server = Server(self.hosts.here(), addresses, protocol_factory)
        for listening in server.sockets:
            reuses = tuning.get("reuse_address") in (None, True)
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuses)
            keeps_alive = bool(tuning.get("keep_alive"))
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, keeps_alive)
        if start_serving:
            await server.start_serving()
        return server

    async def create_connection(
        self,
        protocol_factory: Callable[[], Any],
        host: str | None = None,
        port: int | None = None,
        *,
        ssl: object = None,
        sock: socket.socket | None = None,
        local_addr: Address | None = None,
        **tuning: object,
    ) -> tuple[Connection, Any]:
        check_tuning("create_connection", tuning, ssl)
        check_one_way(sock, host, port)
        if sock is None:
            try:
                connection = await self.connect(self.address(local_addr), (host, port))
            except OSError as error:
                if tuning.get("all_errors") and not isinstance(error, socket.gaierror):
                    raise ExceptionGroup("create_connection failed", [error]) from None
                raise
        elif self.opened is not None and sock in self.opened:
            connection = self.opened.pop(sock)
            sock.close()
        else:
            refuse_socket("sock= takes only a socket that loop.sock_connect() has connected")
        try:
            protocol = protocol_factory()
            connection.attach(protocol)
        except BaseException:
            connection.abort()
            raise
        return connection, protocol

    async def connect(self, local: Address, remote: tuple[Any, ...]) -> Connection:
        hosts = self.hosts
        here, address = hosts.here(), self.remote_address(remote)
        there = hosts.at(address[0], here)
        hosts.check_not_real("tcp", there, address)
        connection: Connection = await Handshake(here, local, there, address).wait()
        return connection

    async def sock_connect(self, sock: socket.socket, address: tuple[Any, ...]) -> None:
        check_socket(sock, socket.SOCK_STREAM)
        connection = await self.connect(self.address(sock.getsockname()), address)
        if self.opened is None:
            self.opened = {}
            self.clock.check_after_instants(self.close_unused)
        self.opened[sock] = connection

    def close_unused(self) -> None:
        opened = self.opened or {}
        for sock in [sock for sock in opened if sock.fileno() < 0]:
            opened.pop(sock).close()

    async def create_datagram_endpoint(
        self,
        protocol_factory: Callable[[], Any],
        local_addr: Address | None = None,
        remote_addr: Address | None = None,
        *,
        family: int = 0,
        allow_broadcast: bool | None = None,
        sock: socket.socket | None = None,
        **tuning: object,
    ) -> tuple[Datagrams, Any]:
        check_tuning("create_datagram_endpoint", tuning, None)
        if sock is None and not (local_addr or remote_addr or family):
            raise ValueError("unexpected address family: give local_addr, remote_addr or family")
        if sock is not None and any(
            [local_addr, remote_addr, family, allow_broadcast, *tuning.values()]
        ):
            raise ValueError("sock= takes no other options: set them on the socket")
        if family not in (socket.AF_UNSPEC, socket.AF_INET, socket.AF_INET6):
            refuse_socket("Unix sockets are not simulated")
        if sock is not None:
            allow_broadcast = bool(sock.getsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST))
            with suppress(OSError):
                remote_addr = sock.getpeername()
            local_addr = self.take_address(sock, socket.SOCK_DGRAM)
        if remote_addr is not None and remote_addr[0] not in BROADCAST:
            remote_addr = self.remote_address(remote_addr)
            self.hosts.at(remote_addr[0], self.hosts.here())
        transport = Datagrams(self.hosts, self.address(local_addr), remote_addr)
        transport.socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, bool(allow_broadcast))
        try:
            protocol = transport.protocol = protocol_factory()
            protocol.connection_made(transport)
        except BaseException:
            transport.close()
            raise
        return transport, protocol

    async def sendfile(
        self,
        transport: Connection,
        file: IO[bytes],
        offset: int = 0,
        count: int | None = None,
        *,
        fallback: bool = True,
    ) -> int:
        if transport.is_closing():
            raise RuntimeError("Transport is closing")
        if "b" not in getattr(file, "mode", "b"):
            raise ValueError("file should be opened in binary mode")
        if offset < 0 or (count is not None and count <= 0):
            raise ValueError(f"offset must be 0 or more and count above 0, not {offset}, {count}")
        file.seek(offset)
        data = file.read(-1 if count is None else count)
        transport.write(data)
        return len(data)

    async def start_tls(self, *args: object, **options: object) -> None:
        refuse_tls(True)


def network_of(clock: kernel.Clock) -> Calls:
    return kernel.part(clock, Calls)


@cache
def options_of(method: str) -> list[str]:
    return list(inspect.signature(getattr(asyncio.BaseEventLoop, method)).parameters)


def check_tuning(method: str, tuning: dict[str, object], ssl: object) -> None:
    """Refuse the options that this Python's asyncio refuses."""
    refuse_tls(ssl)
    for name, value in tuning.items():
        if name not in options_of(method):
            hint = kernel.suggestion(name, options_of(method)[1:])
            raise TypeError(f"{method}() got an unexpected keyword argument {name!r}. {hint}")
        if value is not None and name.startswith(("ssl_", "server_hostname")):
            raise ValueError(f"{name} is only meaningful with ssl")


def check_one_way(sock: object, host: object, port: object) -> None:
    if (sock is None) == (host is None and port is None):
        raise ValueError("give either a host and a port, or sock=")


def check_socket(sock: socket.socket, kind: socket.SocketKind) -> None:
    if sock.family not in (socket.AF_INET, socket.AF_INET6) or sock.type != kind:
        refuse_socket(f"this call takes an internet socket of type {kind.name}")


def refuse_socket(why: str) -> NoReturn:
    raise NotImplementedError(
        f"{why}. Real sockets run on the wall clock, so they cannot be used in simulated time: "
        "give a host and a port."
    )


def refuse_tls(ssl: object) -> None:
    if ssl:
        raise NotImplementedError(
            "the simulated network has no TLS, whose keys would differ from run to run. "
            "Leave out ssl=, and use http:// or ws:// in simulation."
        )
