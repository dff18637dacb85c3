"""What a function's code shows of the names that it reads, and of who can assign them."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

WRITES = ("STORE_DEREF", "DELETE_DEREF")


class Summary(NamedTuple):
    globals: list[str]
    attributes: list[str]
    is_opaque: bool


class Writers(NamedTuple):
    """Of a closure variable: the only code that assigns it, and whether that does so only once."""

    owner: CodeType | None
    once: bool


def nested(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of all the functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=1024)
def summary_of(code: CodeType) -> Summary:
    steps = [step for each in nested(code) for step in dis.get_instructions(each)]
    named = [step for step in steps if step.opcode in dis.hasname]
    are_global = {step.argval: None for step in named if step.opname == "LOAD_GLOBAL"}
    attributes = {step.argval: None for step in named if step.opname != "LOAD_GLOBAL"}
    # A class pattern of `match` reads attributes that the code does not name.
    is_opaque = any(step.opname in ("IMPORT_NAME", "MATCH_CLASS") for step in steps)
    return Summary(list(are_global), list(attributes), is_opaque)


def cells_of(function: FunctionType) -> Iterator[tuple[str, CellType]]:
    return zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)


def contents_of(cell: CellType, default: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return default


def is_assigned_once(function: FunctionType, name: str) -> bool:
    """Whether the closure variable `name` keeps its first value. False if that is not known."""
    outer: Any = None
    for part in function.__code__.co_qualname.partition(".<locals>")[0].split("."):
        outer = function.__globals__.get(part) if outer is None else getattr(outer, part, None)
    code = getattr(inspect.unwrap(outer), "__code__", None) if callable(outer) else None
    return isinstance(code, CodeType) and writers_of(code, function.__code__, name).once


def held_cells(function: Any) -> list[int]:
    """The ids of the cells of `function` that only a caller on the present stack can assign.

    For a wait, those callers are suspended until it ends.
    """
    cells = dict(cells_of(function)) if type(function) is FunctionType else {}
    held = []
    frame: FrameType | None = inspect.currentframe()
    while frame is not None and cells:
        code = frame.f_code
        for name in code.co_cellvars:
            if name in cells and writers_of(code, function.__code__, name).owner is not None:
                cell = cells.pop(name)
                if frame.f_locals.get(name) is contents_of(cell, cell):
                    held.append(id(cell))
        frame = frame.f_back
    return held


@lru_cache(maxsize=1024)
def writers_of(outer: CodeType, inner: CodeType, name: str) -> Writers:
    """For the variable `name` of the function `inner`, which is defined somewhere in `outer`."""
    owners = [code for code in nested(outer) if name in code.co_cellvars and inner in nested(code)]
    if not owners:
        return Writers(None, False)
    owner = owners[-1]
    if any(writes_in(code, name) for code in nested(owner) if name in code.co_freevars):
        return Writers(None, False)
    writes = writes_in(owner, name)
    arguments = inspect.getargs(owner)
    is_argument = name in (*arguments.args, arguments.varargs, arguments.varkw)
    loops = [
        range(step.argval, step.offset)
        for before, step in pairwise(dis.get_instructions(owner))
        # The clean-up of an await jumps back too, but only to where it came from.
        if "BACKWARD" in step.opname and before.opname != "CLEANUP_THROW"
    ]
    is_in_loop = any(write in loop for write in writes for loop in loops)
    return Writers(owner, len(writes) + is_argument == 1 and not is_in_loop)


def writes_in(code: CodeType, name: str) -> list[int]:
    steps = dis.get_instructions(code)
    return [step.offset for step in steps if step.opname in WRITES and step.argval == name]
