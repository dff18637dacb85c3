"""Hosts, their names and addresses, and their ports."""

from __future__ import annotations

import errno
import socket
from collections import deque
from ipaddress import ip_address
from math import inf
from typing import Any, Protocol, TypeAlias

from actorsim import core
from actorsim_clock import kernel

Address: TypeAlias = tuple[str, int]

ANY, LOOPBACK = "0.0.0.0", "127.0.0.1"
ALIASES = {"": ANY, "::": ANY, "localhost": LOOPBACK, "::1": LOOPBACK}
# A host has this address plus its actor's number. These are loopback addresses, so even a real
# socket that was given one would stay on the machine.
FIRST_ADDRESS = ip_address("127.1.0.0")
FREE_PORTS = range(32768, 65536)
# The links are asked about this many of the hosts that stopped last. Older ones are forgotten.
STOPPED_KEPT = 16


class Bound(Protocol):
    """What has a port."""

    def lose_host(self, reason: str) -> None: ...


class Host:
    """An actor on the network, or with None, the host of the tasks that have no actor."""

    def __init__(self, clock: kernel.Clock, actor: Any) -> None:
        self.clock = clock
        self.actor = actor
        self.name: str = "localhost" if actor is None else actor.name
        # An actor's hash is its number, unless its class has a hash of its own.
        self.number = 0 if actor is None else core.Actor.__hash__(actor)
        self.ip = str(FIRST_ADDRESS + self.number)
        # The spellings of its name that have been looked up.
        self.spellings: list[str] = []
        # By protocol and port, then by the address that was bound.
        self.ports: dict[tuple[str, int], dict[str, Any]] = {}
        self.ports_given = 0
        # All that ends with it, in the order that it began.
        self.open: dict[Bound, None] = {}

    def log(self, event: str, **fields: object) -> int:
        """Make a record, if there is a log, that is the cause of what follows."""
        if self.clock.observer is None:
            return -1
        record = self.clock.observer.record(event, self.actor, fields)
        self.clock.set_cause(record)
        return record

    def is_next_to(self, other: Host) -> bool:
        """Whether the links have no say between the two."""
        return other is self or self.actor is None or other.actor is None

    def delays_to(self, other: Host) -> list[float]:
        """One for each copy of a packet that would get there."""
        if self.is_next_to(other):
            return [0.0]
        try:
            delays = core.link_delays(self.clock, self.actor, other.actor, None)
        except Exception as error:
            # It is the model's fault, and the code that sends may take any error for the network's.
            kernel.add_note(error, f"in the links function, from {self.name} to {other.name}")
            self.clock.fail(error)
            return []
        return [delay for delay in delays if delay < inf] if inf in delays else delays

    def bind(self, protocol: str, ip: str, port: int, owner: Bound) -> Address:
        if ip not in (ANY, LOOPBACK, self.ip):
            raise OSError(
                errno.EADDRNOTAVAIL,
                f"{ip} is not an address of {self.name}: bind to '0.0.0.0', or to its own name",
            )
        port = port or self.free_port(protocol)
        taken = self.ports.setdefault((protocol, port), {})
        if taken and (ip == ANY or ip in taken or ANY in taken):
            raise OSError(
                errno.EADDRINUSE,
                f"address already in use: {self.name} has {protocol} port {port} open. "
                "Each actor is a host of its own: start each server with actor.start().",
            )
        taken[ip] = owner
        self.open[owner] = None
        return ip, port

    def unbind(self, protocol: str, address: Address) -> None:
        ip, port = address
        del self.ports[protocol, port][ip]
        if not self.ports[protocol, port]:
            del self.ports[protocol, port]

    def free_port(self, protocol: str) -> int:
        for _ in FREE_PORTS:
            port = FREE_PORTS[self.ports_given % len(FREE_PORTS)]
            self.ports_given += 1
            if (protocol, port) not in self.ports:
                return port
        raise OSError(errno.EADDRNOTAVAIL, f"{self.name} has no free port: close some connections")

    def bound_to(self, protocol: str, address: Address) -> Any:
        taken = self.ports.get((protocol, address[1]), {})
        return taken.get(address[0], taken.get(ANY))

    def source_ip(self, bound: str, target: str) -> str:
        """The address from which it is seen to send."""
        return bound if bound != ANY else LOOPBACK if target == LOOPBACK else self.ip

    def go_down(self, reason: str) -> None:
        for bound in list(self.open):
            bound.lose_host(reason)


class Hosts(kernel.State):
    """The hosts of one run. A rehearsal begins with none: it cannot have the real servers."""

    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        self.by_actor: dict[int, Host] = {}
        self.by_ip: dict[str, Host] = {}
        self.by_name: dict[str, Host] = {}
        self.stopped: deque[Host] = deque()
        self.highest_forgotten = 0
        self.real: Hosts | None = None
        core.when_actor_ends(clock, self.end)

    def fork(self, clock: kernel.Clock) -> Hosts:
        twin = Hosts(clock)
        twin.real = self
        return twin

    def of(self, actor: Any) -> Host:
        host = self.by_actor.get(id(actor))
        if host is None:
            host = self.by_actor[id(actor)] = Host(self.clock, actor)
            self.by_ip[host.ip] = host
            host.log("host", address=host.ip)
        return host

    def here(self) -> Host:
        actor = kernel.acting(self.clock)
        return self.of(actor if isinstance(actor, core.Actor) else None)

    def end(self, actor: Any, reason: str) -> None:
        host = self.by_actor.get(id(actor))
        if host is None:
            return
        if reason == "crashed":
            host.go_down(reason)
        else:
            for name in host.spellings:
                if self.by_name.get(name) is host:
                    del self.by_name[name]
            # After the behaviours of an actor that stops have closed what they will.
            self.clock.loop.call_soon(self.retire, host, reason)

    def retire(self, host: Host, reason: str) -> None:
        host.go_down(reason)
        self.stopped.append(host)
        if len(self.stopped) > STOPPED_KEPT:
            oldest = self.stopped.popleft()
            del self.by_actor[id(oldest.actor)], self.by_ip[oldest.ip]
            self.highest_forgotten = max(self.highest_forgotten, oldest.number)

    def resolve(self, name: str | bytes | None) -> str:
        """The address that a name stands for."""
        if not isinstance(name, str | bytes | None):
            raise TypeError(f"a host is an actor's name or an address, not {name!r}: pass .name")
        text = name.decode("idna") if isinstance(name, bytes) else name or ""
        known = self.by_name.get(text)
        # What was found in another case gives way to a newer actor of exactly that name.
        if known is not None and (known.name == text or not actors_named(text)):
            return known.ip
        if text.lower() in ALIASES:
            return ALIASES[text.lower()]
        try:
            return str(ip_address(text))
        except ValueError:
            host = self.by_name[text] = self.of(actor_called(text))
            host.spellings.append(text)
            return host.ip

    def at(self, ip: str, seen_from: Host) -> Host:
        if ip in (ANY, LOOPBACK):
            return seen_from
        if ip in self.by_ip:
            return self.by_ip[ip]
        if self.real is not None:
            original = self.real.at(ip, seen_from)
            if original.actor is not None or ip == str(FIRST_ADDRESS):
                return self.of(original.actor)
        elif not 0 < int(ip_address(ip)) - int(FIRST_ADDRESS) <= self.highest_forgotten:
            raise OSError(
                errno.ENETUNREACH,
                f"no host of the simulated network has the address {ip}, and no packet leaves it. "
                "Give an actor's name as the host.",
            )
        # A forgotten host has no open port, and no actor for the links to be asked about.
        gone = Host(self.clock, None)
        gone.name = gone.ip = ip
        return gone

    def check_not_real(self, protocol: str, host: Host, address: Address) -> None:
        """A rehearsal must not take a port of the real run for a closed one."""
        real = self.real
        while real is not None and host.bound_to(protocol, address) is None:
            original = real.by_actor.get(id(host.actor))
            if original is not None and original.bound_to(protocol, address) is not None:
                real.clock.refuse_leak(f"reach {host.name}:{address[1]}, a server")
            real = real.real


def actors_named(name: str) -> list[Any]:
    return list(core.Actor.where(core.it.name == name))


def actor_called(name: str) -> Any:
    """Libraries put the host of a URL in lower case, so case only settles a tie."""
    found = actors_named(name) or [a for a in core.Actor.where() if a.name.lower() == name.lower()]
    if len(found) == 1:
        return found[0]
    if found:
        why = f"it could mean {found[0].name!r} or {found[1].name!r}: rename one"
    else:
        names = [actor.name for actor in core.Actor.where()]
        why = f"hosts are the living actors, by name. {kernel.suggestion(name, names)}"
    raise socket.gaierror(socket.EAI_NONAME, f"the simulated network has no host {name!r}: {why}")


def port_number(port: int | str | bytes | None) -> int:
    if isinstance(port, str | bytes):
        text = port.decode() if isinstance(port, bytes) else port
        port = int(text) if text.isdigit() else socket.getservbyname(text)
    if not 0 <= (port or 0) <= 65535:
        raise OverflowError(f"a port must be from 0 to 65535, not {port}")
    return port or 0
