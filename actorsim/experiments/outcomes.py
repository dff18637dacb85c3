"""What a replication gives back: plain data, which workers make and results are built from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from actorsim.core import Columns
from actorsim.experiments.plan import Job

REACHED = ".reached"
# The kind of a warning that is only listed, and not given to Python's `warnings`.
NOTE = "Note"
NUMBER = re.compile(r"\b0x[0-9a-f]+|(?<![\w'])-?\d+(\.\d+)?(e[-+]?\d+)?")


class Samples(NamedTuple):
    times: Sequence[float]
    values: Sequence[float]


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of one job. `error` is empty if it succeeded.

    An output that says whether something happened is a bool. `ended` is the run's last time.
    `shares` has the metrics of each measured attribute, and `skewed` those of `rare`.
    Each warning is the name of a built-in category, and a text.
    """

    job: Job
    outputs: dict[str, float] = field(default_factory=dict)
    series: dict[str, Samples] = field(default_factory=dict)
    milestones: tuple[str, ...] = ()
    ended: float = 0.0
    error: str = ""
    traceback: str = ""
    tables: dict[str, Columns] = field(default_factory=dict)
    shares: dict[str, list[str]] = field(default_factory=dict)
    warnings: tuple[tuple[str, str], ...] = ()
    skewed: tuple[str, ...] = ()
    # The data files that the run read, if a journal asked for them.
    inputs: tuple[str, ...] = ()
    gridlocked: bool = False
    # Whether the error is one that must end the whole experiment.
    is_fatal: bool = False


def warning_key(warning: str) -> str:
    """The same text for warnings that differ only in their numbers, such as a time."""
    return NUMBER.sub("#", warning)
