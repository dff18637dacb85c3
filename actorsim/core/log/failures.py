"""What a log says of an exception: the real errors in it, and where each was raised."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import PurePath
from traceback import walk_tb
from typing import Any

from actorsim.core.log.values import plain, text

LIBRARIES = {"actorsim", "actorsim_clock", "actorsim_scripts", *sys.stdlib_module_names}
FIRST_END = "actorsim_first_end"


def describe(error: BaseException, log: object, end: dict[str, Any]) -> list[dict[str, Any]]:
    """An entry for each error in `error`, which may be a group.

    `log` is the recorder's token, and `end` has the fields that name the record being written.
    """
    return [
        {"error": plain(leaf), **place_of(leaf), **first_end(leaf, log, end)}
        for leaf in leaves(error)
    ]


def first_end(error: BaseException, log: object, end: dict[str, Any]) -> dict[str, Any]:
    """The `end` of the first task that `error` ended. The tasks that await it refer to that."""
    # Exceptions take no weak references, so the note is kept on the exception itself.
    noted_in, first = vars(error).get(FIRST_END, (None, {}))
    if noted_in is not log:
        vars(error)[FIRST_END] = log, (first := end)
    return dict(first)


def leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from leaves(inner)
    else:
        yield error


def place_of(error: BaseException) -> dict[str, Any]:
    """The innermost line of the model's code, with no folder: that differs between machines."""
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        package = str(frame.f_globals.get("__name__", "actorsim")).partition(".")[0]
        path = PurePath(frame.f_code.co_filename)
        if package not in LIBRARIES and "site-packages" not in path.parts:
            return {"file": text(path.name), "line": line}
    return {}
