"""Choosing which metrics to show."""

from __future__ import annotations

from collections.abc import Collection
from fnmatch import fnmatchcase

MINOR_STATISTICS = ("std", "min", "max", "count")


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The names that match a glob. Brackets are literal, as names often have them.

    The name of a measure or a resource stands for all of its metrics.
    """
    if pattern in names:
        return [pattern]
    escaped = str(pattern).replace("[", "[[]")
    found = [name for name in names if fnmatchcase(name, escaped)]
    return found or [name for name in names if fnmatchcase(name, f"{escaped}.*")]


def main_metrics(names: Collection[str]) -> list[str]:
    """The metrics to show by default. Of a measure, those are its mean and quantiles."""
    measures = [name.removesuffix("mean") for name in names if name.endswith(".mean")]
    minor = {measure + statistic for measure in measures for statistic in MINOR_STATISTICS}
    return [name for name in names if name not in minor]
