"""The stack of a coroutine, and which of its lines are the user's."""

from __future__ import annotations

import dis
import gc
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType
from typing import Any

from actorsim_clock.errors import LIBRARIES, OWN_PACKAGES, package

# What Python awaits in place of a coroutine or a generator. They do not show what they wrap.
WRAPPERS = {
    "async_generator_asend",
    "async_generator_athrow",
    "coroutine_wrapper",
    "anext_awaitable",
}
# What a wait of ours awaits. See `waits.Park`.
PARKING = type(iter(()))


def frames(coroutine: Any, with_waits: bool = True) -> list[FrameType]:
    """Outermost first. The frames of our compiled waits are costly to make, and can be left out."""
    found = []
    while coroutine is not None:
        kind = type(coroutine)
        if kind is CoroutineType:
            frame, coroutine = coroutine.cr_frame, coroutine.cr_await
        elif kind is GeneratorType:
            frame, coroutine = coroutine.gi_frame, coroutine.gi_yieldfrom
        elif kind is AsyncGeneratorType:
            frame, coroutine = coroutine.ag_frame, coroutine.ag_await
        elif not with_waits and type(getattr(coroutine, "cr_await", None)) is PARKING:
            break
        elif kind.__name__ == "FutureIter":
            # Speed trick: most stacks end so, and a `getattr` that fails is slow.
            break
        elif kind.__name__ in WRAPPERS:
            frame, coroutine = None, next(iter(gc.get_referents(coroutine)), None)
        else:
            frame = getattr(coroutine, "cr_frame", None)  # a compiled coroutine has one too
            coroutine = getattr(coroutine, "cr_await", None)
        if frame is not None:
            found.append(frame)
    return found


def frames_from(coroutine: Any, module: str) -> list[FrameType]:
    """The frames from the first call of a function of `module` inwards."""
    stack = frames(coroutine)
    for depth, frame in enumerate(stack):
        if frame.f_globals.get("__name__") == module:
            return stack[depth:]
    return []


def location(coroutine: object) -> str | None:
    """The innermost line of the user's code that it has reached."""
    for frame in reversed(frames(coroutine, False)):
        if package(frame) not in LIBRARIES:
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return None


def has_clean_up(frame: Any) -> bool:
    """Whether an exception would meet a `try` or `with` block between `frame` and the clock."""
    while frame is not None and package(frame) != "actorsim_clock":
        if package(frame) not in OWN_PACKAGES and is_in_block(frame):
            return True
        frame = frame.f_back
    return False


def is_in_block(frame: Any) -> bool:
    bytecode: Any = dis.Bytecode(frame.f_code)
    # Python has handlers of its own too. Only those of the source begin with this instruction.
    blocks = {step.offset for step in bytecode if step.opname == "PUSH_EXC_INFO"}
    offset = frame.f_lasti
    while offset not in blocks:
        targets = [e.target for e in bytecode.exception_entries if e.start <= offset < e.end]
        if not targets:
            return False
        offset = targets[0]
    return True
