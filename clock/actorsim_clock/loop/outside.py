"""The parts of the loop interface that would reach the outside world."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NoReturn

from actorsim_clock.engine.clock import Clock


def simulated(name: str) -> Any:
    """A method that the simulated network carries out, if there is one."""

    async def method(loop: NoRealWorld, /, *args: Any, **options: Any) -> Any:
        if NoRealWorld.network_of is None:
            loop.refuse()
        if loop.clock.child is not None:
            loop.clock.refuse_leak("use the network")
        return await getattr(NoRealWorld.network_of(loop.clock), name)(*args, **options)

    method.__name__ = method.__qualname__ = name
    return method


class NoRealWorld:
    clock: Clock
    network_of: ClassVar[Callable[[Clock], object] | None] = None

    def refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(
            "raw and Unix sockets, pipes, subprocesses and signals run on the wall clock, so they "
            "cannot be used in simulated time. Use asyncio's TCP or UDP, which actorsim simulates, "
            "or do the real work in asyncio.to_thread(), which takes no simulated time."
        )

    add_reader = add_writer = remove_reader = remove_writer = refuse
    add_signal_handler = remove_signal_handler = refuse
    create_unix_connection = create_unix_server = connect_accepted_socket = refuse
    connect_read_pipe = connect_write_pipe = subprocess_exec = subprocess_shell = refuse
    sock_accept = sock_recv = sock_recv_into = sock_sendall = refuse
    sock_recvfrom = sock_recvfrom_into = sock_sendto = sock_sendfile = refuse

    create_connection = simulated("create_connection")
    create_server = simulated("create_server")
    create_datagram_endpoint = simulated("create_datagram_endpoint")
    getaddrinfo = simulated("getaddrinfo")
    getnameinfo = simulated("getnameinfo")
    sendfile = simulated("sendfile")
    sock_connect = simulated("sock_connect")
    start_tls = simulated("start_tls")


def provide_network(network_of: Callable[[Clock], object]) -> None:
    NoRealWorld.network_of = network_of
