"""The stack of a suspended coroutine, and which of its lines are the user's."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType

OWN_PACKAGES = frozenset({"actorsim", "actorsim_clock", "actorsim_scripts"})
LIBRARIES = OWN_PACKAGES | {"anyio", "asyncio", "contextlib"}
PREFIXES: dict[type, str] = {CoroutineType: "cr", AsyncGeneratorType: "ag", GeneratorType: "gi"}
# What Python awaits in place of a coroutine or a generator. They do not show what they wrap.
WRAPPERS = {
    "async_generator_asend",
    "async_generator_athrow",
    "coroutine_wrapper",
    "anext_awaitable",
}


def frames(coroutine: object) -> Iterator[FrameType]:
    """Outermost first."""
    while coroutine is not None:
        if type(coroutine).__name__ in WRAPPERS:
            coroutine = next(iter(gc.get_referents(coroutine)), None)
            continue
        prefix = PREFIXES.get(type(coroutine), "cr")
        if frame := getattr(coroutine, f"{prefix}_frame", None):
            yield frame
        coroutine = getattr(
            coroutine, "gi_yieldfrom" if prefix == "gi" else f"{prefix}_await", None
        )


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
