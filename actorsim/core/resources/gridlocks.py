"""The gridlocks of a run, given that a preemption would break one."""

from __future__ import annotations

from typing import Any

from actorsim_clock import Gridlock, kernel


class Preemptible:
    """The requests that hold a resource which is preemptive or has shifts."""

    def __init__(self) -> None:
        self.holders: dict[Any, None] = {}


def find_gridlocks(clock: kernel.Clock) -> list[Gridlock]:
    holders = clock.part(Preemptible).holders
    return kernel.gridlocks(clock, [one.task for one in holders if one.facility.may_evict()])
