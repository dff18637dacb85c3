"""Stopping a future before it changes a file by name, which would change the real run's too."""

from __future__ import annotations

import os
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

# Python's audit events, with what each does and which of its arguments are the paths it changes.
CHANGES = {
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
CALLS_SHOWN = 6


def guard(fail: Callable[[BaseException], NoReturn]) -> None:
    """`fail` ends the future: the model could catch an exception, and go on another way."""
    own: set[Path] = set()

    def check(event: str, args: tuple[Any, ...]) -> None:
        if event in MAKES_TEMPORARY:
            own.add(absolute(args[0]))
        elif event in CHANGES and not is_harmless(event, args):
            verb, changed = CHANGES[event]
            for path in (absolute(args[n]) for n in changed):
                if own.isdisjoint([path, *path.parents]):
                    refuse(verb, path)

    def refuse(verb: str, path: Path) -> None:
        stack = "".join(traceback.format_stack()[-CALLS_SHOWN - 2 : -2])
        error = RuntimeError(
            f"a future was about to {verb} {path}, and that would really happen. Do it only `if "
            "not sim.foreseeing()`, or outside the model."
        )
        error.add_note(stack.rstrip())
        fail(error)

    sys.dont_write_bytecode = True
    sys.addaudithook(check)


def is_harmless(event: str, args: tuple[Any, ...]) -> bool:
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
