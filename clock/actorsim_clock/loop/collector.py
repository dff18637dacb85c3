"""Fewer rounds of Python's cyclic collector, while a large run is advancing.

Its usual thresholds have it walk each living object about seven times as a population is built,
and find nothing. Here the allocations between two rounds grow with the number of tasks and actors,
so the garbage that waits stays in proportion to the model.
"""

from __future__ import annotations

import gc
import threading
from math import isqrt

# A waiting task or an actor is made of about ten objects that the collector counts.
ALLOCATIONS_FOR_EACH = 16
# As rounds grow far apart, the older generations wait for fewer of them, to keep a full round
# within about this many allocations.
ALLOCATIONS_FOR_A_FULL_ROUND = 2_000_000
# The thresholds belong to the process, so one run at a time has them.
TURN = threading.Lock()


class Collector:
    """Within `with collector:`, the thresholds follow the sizes that it is told of.

    It leaves alone thresholds that are higher already, or that someone sets in the meantime.
    """

    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.depth = 0
        # While it has its turn: the thresholds that it found, and those that it left.
        self.usual: tuple[int, ...] = ()
        self.raised: tuple[int, ...] = ()

    def allow_for(self, kind: str, count: int) -> None:
        self.sizes[kind] = count
        if self.depth:
            self.adjust()

    def adjust(self) -> None:
        if not self.usual and TURN.acquire(blocking=False):
            self.usual = self.raised = gc.get_threshold()
        if gc.get_threshold() == self.raised:
            young = ALLOCATIONS_FOR_EACH * sum(self.sizes.values())
            if 0 < self.usual[0] < young:
                most = max(1, isqrt(ALLOCATIONS_FOR_A_FULL_ROUND // young))
                gc.set_threshold(young, *[min(usual, most) for usual in self.usual[1:]])
            else:
                gc.set_threshold(*self.usual)
            self.raised = gc.get_threshold()

    def __enter__(self) -> None:
        self.depth += 1
        if self.sizes:
            self.adjust()

    def __exit__(self, *failure: object) -> None:
        self.depth -= 1
        if self.usual and not self.depth:
            if gc.get_threshold() == self.raised:
                gc.set_threshold(*self.usual)
            self.usual = self.raised = ()
            TURN.release()
