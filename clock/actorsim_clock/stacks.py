"""The stack of a suspended coroutine, and which of its lines are the user's."""

from __future__ import annotations

from collections.abc import Iterator
from types import CoroutineType, FrameType

OWN_PACKAGES = frozenset({"actorsim", "actorsim_clock", "actorsim_scripts"})
LIBRARIES = OWN_PACKAGES | {"anyio", "asyncio", "contextlib"}


def frames(coroutine: object) -> Iterator[FrameType]:
    """Outermost first."""
    while coroutine is not None:
        # A compiled coroutine would make up a frame, which says nothing.
        if type(coroutine) is CoroutineType and (frame := coroutine.cr_frame):
            yield frame
        coroutine = getattr(coroutine, "cr_await", None)


def package(frame: FrameType) -> str:
    # In a traceback, the frame of compiled code may have no globals.
    return str(frame.f_globals.get("__name__", "actorsim")).partition(".")[0]


def location(coroutine: object) -> str | None:
    """The innermost line of the user's code that it has reached."""
    own = None
    for frame in frames(coroutine):
        if package(frame) not in LIBRARIES:
            own = frame
    return None if own is None else f"{own.f_code.co_filename}:{own.f_lineno}"
