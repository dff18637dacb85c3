"""The data files that a replication reads, which are part of its model for a journal."""

from __future__ import annotations

import hashlib
import os
import sys
import sysconfig
import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

from actorsim.experiments.workers.user_modules import LIBRARIES

INSTALLED = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
NOT_DATA = tuple(os.path.join(folder, "") for folder in ("/dev", "/proc", "/sys", *INSTALLED))
WRITING = os.O_WRONLY | os.O_RDWR
# What `files_opened` is collecting, by thread.
OPENED: dict[int, dict[str, bool]] = {}


@contextmanager
def files_opened() -> Iterator[dict[str, bool]]:
    """Each file that the block has opened so far, and whether only to read it."""
    add_audit_hook()
    try:
        yield OPENED.setdefault(threading.get_ident(), {})
    finally:
        del OPENED[threading.get_ident()]


def data_files(opened: dict[str, bool], packed: Container[str]) -> tuple[str, ...]:
    """The files that were only read, leaving out installed files and `packed` code."""
    ours = [sys.modules[name].__path__[0] for name in LIBRARIES & sys.modules.keys()]
    left_out = (*NOT_DATA, *(os.path.join(folder, "") for folder in ours))
    return tuple(
        file
        for file, only_read in opened.items()
        if only_read and file not in packed and not file.startswith(left_out)
    )


@cache
def add_audit_hook() -> None:
    sys.addaudithook(note_open)


def note_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (opened := OPENED.get(threading.get_ident())) is not None:
        file, _, flags = arguments
        if not isinstance(file, int):
            name = os.fsdecode(file)
            if name.endswith(".pyc"):
                with suppress(ValueError):
                    name = source_from_cache(name)
            opened[name] = opened.get(name, True) and not flags & WRITING


def digest_of(file: str) -> str | None:
    """A hash of a file's contents, or None if it cannot be read here."""
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return None
    with open(file, "rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()[:16]
