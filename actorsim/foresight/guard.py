"""Stopping a future before it changes a file by name, starts a process or uses a real network.

All of this is installed in the fork alone, which never returns to the real run.
"""

from __future__ import annotations

import os
import re
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakSet

# Python's audit events, with what each does and which of its arguments are the paths it changes.
FILE_CHANGES = {
    "open": ("write to", [0]),
    "os.truncate": ("write to", [0]),
    "sqlite3.connect": ("open for writing", [0]),
    "os.mkdir": ("create", [0]),
    "os.link": ("create", [1]),
    "os.symlink": ("create", [1]),
    "os.chmod": ("change", [0]),
    "os.chown": ("change", [0]),
    "os.utime": ("change", [0]),
    "os.rename": ("rename", [0, 1]),
    "os.remove": ("delete", [0]),
    "os.rmdir": ("delete", [0]),
    "shutil.rmtree": ("delete", [0]),
}
MAKES_TEMPORARY = ("tempfile.mkstemp", "tempfile.mkdtemp")
# SQLite's names for one that is temporary, in memory or read-only.
HARMLESS_DATABASE = re.compile(r"|:memory:|file::memory:.*|file:.*[?&]mode=(ro|memory)(&.*)?")
STARTS_PROCESS = {
    "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen",
}  # fmt: skip
# The arguments of each of these are a socket and an address.
REACHES_ADDRESS = {"socket.connect", "socket.sendmsg", "socket.sendto"}
LOOKS_UP_NAME = {"socket.getaddrinfo", "socket.gethostbyname"}
RECEIVING_METHODS = ("recv", "recv_into", "recvfrom", "recvfrom_into", "recvmsg", "recvmsg_into")
CALLS_SHOWN = 6


class Guard:
    """Ends the future through `fail`, since the model could catch an exception and go on."""

    def __init__(self, fail: Callable[[BaseException], NoReturn]) -> None:
        self.fail = fail
        # `rare` sets this while it forks again.
        self.allows_fork = False
        self.temporary: set[Path] = set()
        # Binding is allowed, since the simulated network takes its address from a bound socket.
        self.bound: WeakSet[socket.socket] = WeakSet()

    def install(self) -> None:
        sys.dont_write_bytecode = True
        sys.addaudithook(self.check)
        # The rest raise no audit event. multiprocessing and loky start processes by `fork_exec`.
        for owner, name, action in [
            (import_module("_posixsubprocess"), "fork_exec", "start a process"),
            (socket.socket, "accept", "accept a real connection"),
        ]:
            setattr(owner, name, lambda *_, action=action: self.refuse(action))
        for name in RECEIVING_METHODS:
            setattr(socket.socket, name, self.unless_bound(getattr(socket.socket, name)))

    def unless_bound(self, receive: Callable[..., Any]) -> Callable[..., Any]:
        def checked(sock: socket.socket, *args: Any, **keywords: Any) -> Any:
            if sock in self.bound:
                self.refuse("receive from a real socket")
            return receive(sock, *args, **keywords)

        return checked

    def check(self, event: str, args: tuple[Any, ...]) -> None:
        if event in MAKES_TEMPORARY:
            self.temporary.add(absolute(args[0]))
        elif event in FILE_CHANGES and not is_harmless(event, args):
            verb, changed = FILE_CHANGES[event]
            for path in (absolute(args[n]) for n in changed):
                if self.temporary.isdisjoint([path, *path.parents]):
                    self.refuse(f"{verb} {path}")
        elif event in STARTS_PROCESS and not self.allows_fork:
            self.refuse("start a process")
        elif event in REACHES_ADDRESS and args[1] is not None:
            self.refuse(f"reach {args[1]!r} through a real socket")
        elif event in LOOKS_UP_NAME and needs_name_server(args[0]):
            self.refuse(f"look up {args[0]!r} on the real network")
        elif event == "socket.bind":
            if args[0].family == socket.AF_UNIX:
                self.refuse(f"create the real socket {args[1]!r}")
            self.bound.add(args[0])

    def refuse(self, action: str) -> NoReturn:
        error = RuntimeError(
            f"a future was about to {action}, and that would really happen. Do it only `if not "
            "sim.foreseeing()`, or outside the model."
        )
        calls = [call for call in traceback.extract_stack() if call.filename != __file__]
        error.add_note("".join(traceback.format_list(calls[-CALLS_SHOWN:])).rstrip())
        self.fail(error)


def needs_name_server(host: str | bytes | None) -> bool:
    name = os.fsdecode(host or "")
    with suppress(ValueError):
        ip_address(name)
        return False
    return name not in ("", "localhost")


def is_harmless(event: str, args: tuple[Any, ...]) -> bool:
    """Whether an event of `FILE_CHANGES` leaves every named file as it is."""
    path = args[0]
    if isinstance(path, int):
        return True
    if event == "open":
        is_read = not args[2] & (os.O_WRONLY | os.O_RDWR)
        # The null device, or the folder that `tempfile` names when it opens a file with no name.
        return is_read or (os.path.exists(path) and not os.path.isfile(path))
    if event == "os.mkdir":
        return os.path.isdir(path)
    if event == "sqlite3.connect":
        return bool(HARMLESS_DATABASE.fullmatch(os.fsdecode(path)))
    # `rmtree` names what it deletes relative to a descriptor, and was itself checked.
    return event in ("os.remove", "os.rmdir") and args[1] != -1


def absolute(path: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(path)))
