"""Making `asyncio.as_completed` start its coroutines in the order given.

It puts them in a set, and so starts them in the order of their addresses. The function's code is
replaced, and not its name, so that `from asyncio import as_completed` is covered too.
"""

import asyncio
from types import FunctionType
from typing import Any

PUBLIC: Any = asyncio.as_completed
STOCK: Any = FunctionType(PUBLIC.__code__, PUBLIC.__globals__, closure=PUBLIC.__closure__)
STOCK.__kwdefaults__ = PUBLIC.__kwdefaults__


def in_order(awaitables: Any, **options: Any) -> Any:
    if asyncio.isfuture(awaitables) or asyncio.iscoroutine(awaitables):
        return STOCK(awaitables, **options)
    return STOCK(map(asyncio.ensure_future, dict.fromkeys(awaitables)), **options)


def ordered(fs: Any, *, timeout: Any = None, _in_order: Any = in_order) -> Any:
    # This runs with asyncio's globals, so it can reach ours only through a default.
    return _in_order(fs, timeout=timeout)


def keep_order(is_on: bool) -> None:
    # A closure means that another library has replaced the function, and its code cannot change.
    if PUBLIC.__closure__ is None:
        source = ordered if is_on else STOCK
        PUBLIC.__code__, PUBLIC.__kwdefaults__ = source.__code__, source.__kwdefaults__
