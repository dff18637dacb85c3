"""The copies of asyncio's and anyio's queues, locks and futures.

Real tasks do not run in a rehearsal, so they never fill or release a copy. A rehearsal that is left
waiting for one is refused: to call it blocked would be false.
"""

from __future__ import annotations

import asyncio
import gc
from collections import deque
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from actorsim_clock.errors import RehearsalLeak
from actorsim_clock.isolation.authorship import package_of

if TYPE_CHECKING:
    from actorsim_clock.isolation.copying import Memo

LIBRARIES = ("asyncio", "anyio")
# From an anyio stream: its state, the table of waiters, an event, asyncio's, a deque, a future.
LEVELS = 10


def is_primitive(kind: type) -> bool:
    return any(package_of(base) in LIBRARIES for base in kind.__mro__)


def refusal(label: str) -> RehearsalLeak:
    return RehearsalLeak(
        f"the rehearsal waits for {label}, a queue, lock or future of the real run, and cannot "
        "tell when real tasks would end that wait. Use a sim.Store, sim.Resource or sim.Event, "
        "whose waits take a planning_time."
    )


class StandIn(asyncio.Future[Any]):
    """The copy of a real future. The rehearsal may settle it, and that wakes no real task."""

    label = "a future"

    def __await__(self) -> Generator[Any, None, Any]:
        if not self.done():
            raise refusal(self.label)
        return super().__await__()

    def add_done_callback(self, callback: Any, /, *, context: Any = None) -> None:
        if not self.done():
            raise refusal(self.label)
        super().add_done_callback(callback, context=context)


def copy_future(future: Any, memo: Memo) -> Any:
    if memo.adopt is None or (future.done() and (future.cancelled() or future.exception())):
        return future
    copy = memo[id(future)] = StandIn(loop=memo.loop)
    copy.label = memo.label
    if future.done():
        copy.set_result(memo.copy_of(future.result()))
    return copy


def is_awaited(primitive: Any) -> bool:
    """Whether a task of the rehearsal's own is among the waiters of this copy."""
    parts, seen = [primitive], set()
    for _ in range(LEVELS):
        holders = []
        for part in gc.get_referents(*parts):
            if isinstance(part, asyncio.Future):
                if not (part.done() or isinstance(part, StandIn | asyncio.Task)):
                    return True
            elif id(part) not in seen and is_holder(part):
                seen.add(id(part))
                holders.append(part)
        parts = holders
    return False


def is_holder(part: object) -> bool:
    return isinstance(part, dict | deque | tuple) or package_of(type(part)) in LIBRARIES
