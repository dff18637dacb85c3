"""The stack of a coroutine, and which of its lines are the user's."""

from __future__ import annotations

import dis
import gc
from functools import lru_cache
from itertools import pairwise
from types import AsyncGeneratorType, CodeType, CoroutineType, FrameType, GeneratorType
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
# The instructions after which the next does not run.
EXITS = ("RETURN_VALUE", "RETURN_CONST", "SEND", "JUMP_FORWARD", "JUMP_BACKWARD")
# The argument of GET_AWAITABLE at the end of an `async with` block.
BLOCK_EXIT = 2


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


@lru_cache(maxsize=1024)
def awaits_again(code: CodeType, offset: int, raises: bool) -> bool:
    """Whether the code may come to another `await`, once that at `offset` returns or `raises`."""
    bytecode: Any = dis.Bytecode(code)
    steps = {step.offset: step for step in bytecode}
    following = dict(pairwise(steps))
    sends = [step for step in steps.values() if step.opname == "SEND" and step.offset <= offset]
    if not sends:
        return True
    # The SEND of an `await` jumps to what follows it.
    todo = handlers_of(bytecode, sends[-1].offset) if raises else [sends[-1].argval]
    for at in todo:
        step = steps[at]
        is_await = step.opname == "GET_AWAITABLE" and step.arg != BLOCK_EXIT
        if is_await or step.opname in ("GET_ANEXT", "YIELD_VALUE"):
            return True
        if "RAISE" in step.opname:
            ahead = handlers_of(bytecode, at)
        else:
            ahead = [] if step.opname.startswith(EXITS) else [following[at]]
            ahead += [step.argval] if step.opcode in dis.hasjrel else []
        todo += [later for later in ahead if later not in todo]
    return False


def handlers_of(bytecode: Any, offset: int) -> list[int]:
    return [e.target for e in bytecode.exception_entries if e.start <= offset < e.end]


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
        targets = handlers_of(bytecode, offset)
        if not targets:
            return False
        offset = targets[0]
    return True
