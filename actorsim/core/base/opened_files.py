"""Noticing that a model opens a file which a command is about to overwrite."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

OPENINGS = frozenset(["open", "sqlite3.connect"])
# For each block of `watching` in progress: the files, by identity, and those that were opened.
WATCHES: dict[object, tuple[dict[tuple[int, int], str], set[str]]] = {}


def identity(file: Any) -> tuple[int, int] | None:
    """What every link to a file, and every spelling of its name, have in common."""
    try:
        status = os.stat(file)
    except (OSError, ValueError, TypeError):
        return None
    return status.st_dev, status.st_ino


@contextmanager
def watching(files: Iterable[str]) -> Iterator[set[str]]:
    """Those of `files` that this process has opened or imported since the block began."""
    known = {key: file for file in files if (key := identity(file))}
    opened: set[str] = set()
    token = object()
    if known:
        listen()
        WATCHES[token] = known, opened
    try:
        yield opened
    finally:
        WATCHES.pop(token, None)


@cache
def listen() -> None:
    """An audit hook cannot be removed, so there is one, added when it is first needed."""
    sys.addaudithook(notice)


def notice(event: str, arguments: tuple[Any, ...]) -> None:
    if event in OPENINGS and WATCHES:
        file = arguments[0]
        if isinstance(file, str) and file.endswith(".pyc"):
            # An import that finds bytecode does not open the source.
            with suppress(ValueError):
                file = source_from_cache(file)
        key = identity(file)
        for known, opened in list(WATCHES.values()):
            if key in known:
                opened.add(known[key])
