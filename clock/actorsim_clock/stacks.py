"""The stack of a suspended coroutine, and which of its lines are the user's."""

from __future__ import annotations

from collections.abc import Iterator
from types import FrameType

OWN_PACKAGES = frozenset({"actorsim", "actorsim_clock", "actorsim_scripts"})
LIBRARIES = OWN_PACKAGES | {"anyio", "asyncio", "contextlib"}


def frames(coroutine: object) -> Iterator[FrameType]:
    """Outermost first."""
    while coroutine is not None:
        if frame := getattr(coroutine, "cr_frame", None):
            yield frame
        coroutine = getattr(coroutine, "cr_await", None)


def package(frame: FrameType) -> str:
    # The frame of a compiled coroutine has no globals.
    return str(frame.f_globals.get("__name__", "actorsim")).partition(".")[0]


def location(coroutine: object) -> str | None:
    """The innermost line of the user's code that it has reached."""
    own = [frame for frame in frames(coroutine) if package(frame) not in LIBRARIES]
    return f"{own[-1].f_code.co_filename}:{own[-1].f_lineno}" if own else None
