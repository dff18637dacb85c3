"""The stack of a suspended coroutine, and which of its lines are the user's."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType

OWN_PACKAGES = frozenset({"actorsim", "actorsim_clock", "actorsim_scripts"})
ASYNC_LIBRARIES = frozenset({"aiohttp", "anyio", "asyncio", "websockets"})
LIBRARIES = OWN_PACKAGES | ASYNC_LIBRARIES | {"contextlib"}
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
    if "__name__" in frame.f_globals:
        return str(frame.f_globals["__name__"]).partition(".")[0]
    # The frame of a compiled coroutine has no globals, and a path from where it was built.
    folder = frame.f_code.co_filename.replace("\\", "/").partition("/")[0]
    return folder if folder in ASYNC_LIBRARIES else "actorsim"


def location(coroutine: object) -> str | None:
    """The innermost line of the user's code that it has reached."""
    own = [frame for frame in frames(coroutine) if package(frame) not in LIBRARIES]
    return f"{own[-1].f_code.co_filename}:{own[-1].f_lineno}" if own else None
