"""Cutting a future off from the open files that it shares with the real run.

Each descriptor is replaced in place, so Python's file objects and their buffers work as before.
"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

if sys.platform != "win32":
    import fcntl

# A larger file that is open for both reading and writing becomes read-only.
MAX_COPIED = 64 << 20


def seal(keep: int, databases: Iterable[Any]) -> None:
    """Replace every descriptor but `keep`, and silence the standard streams."""
    for database in databases:
        make_read_only(database)
    descriptors = list(map(int, os.listdir("/dev/fd")))
    modes = {}
    for descriptor in descriptors:
        # The descriptor that `listdir` used is in the list, and is closed by now.
        with suppress(OSError):
            modes[descriptor] = fcntl.fcntl(descriptor, fcntl.F_GETFL)
    del modes[keep]
    # Only for writing, so that a read from a pipe fails, and does not pass for its end.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor, flags in modes.items():
        kind = 0 if descriptor in (1, 2) else os.fstat(descriptor).st_mode
        if stat.S_ISREG(kind):
            private = private_file(descriptor, flags)
            os.dup2(private, descriptor, inheritable=descriptor <= 2)
            os.close(private)
        elif not stat.S_ISDIR(kind):
            os.dup2(nowhere, descriptor, inheritable=descriptor <= 2)
    for stream in (sys.stdout, sys.stderr):
        # Loggers hold these objects too, and a notebook's stream would open a new socket.
        with suppress(AttributeError):
            stream.write, stream.flush = len, lambda: None  # type: ignore[method-assign]


def private_file(descriptor: int, flags: int) -> int:
    """A descriptor that reads the same bytes from the same offset, and changes no real file."""
    access, size = flags & os.O_ACCMODE, os.fstat(descriptor).st_size
    is_read_only = access == os.O_RDONLY or (access == os.O_RDWR and size > MAX_COPIED)
    if is_read_only and sys.platform == "linux":
        private = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
    else:
        private = scratch_file()
        if access != os.O_WRONLY:
            for offset in range(0, size, 1 << 20):
                os.write(private, os.pread(descriptor, 1 << 20, offset))
        fcntl.fcntl(private, fcntl.F_SETFL, flags & os.O_APPEND)
    os.lseek(private, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    return private


def scratch_file() -> int:
    """A nameless file. The null device would not do, as it cannot be truncated or synced."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("future")
    with TemporaryFile() as file:
        return os.dup(file.fileno())


def make_read_only(database: Any) -> None:
    """SQLite finds its journal by name, so even a write to a copy could damage the real file."""
    import sqlite3

    reading = (
        sqlite3.SQLITE_SELECT,
        sqlite3.SQLITE_READ,
        sqlite3.SQLITE_FUNCTION,
        sqlite3.SQLITE_RECURSIVE,
    )
    # A connection that is closed, or is another thread's, cannot be used here anyway.
    with suppress(sqlite3.ProgrammingError):
        if any(file for _, _, file in database.execute("PRAGMA database_list")):
            database.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY
            )
