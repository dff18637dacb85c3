"""What `record=True` keeps of a layer: its changed cells in the log, and the series of its sum."""

from __future__ import annotations

from typing import Any

import numpy as np

from actorsim.core.layers.cells import Array
from actorsim.core.layers.raster import Raster
from actorsim.core.log import records
from actorsim.core.log.values import plain, text
from actorsim.core.measures.readings import Readings
from actorsim_clock import kernel

# More runs than this go into several records, as a line of a log has a limit.
MOST_RUNS = 100_000


class History:
    def __init__(self, clock: kernel.Clock, name: str, array: Array, raster: Raster) -> None:
        self.clock, self.name, self.series = clock, text(name), f"{name}.sum"
        self.readings: Readings = kernel.part(clock, Readings)
        self.readings.register(self.series, lambda: {self.series: self.total})
        # With these, a write to one cell adds up one row, and rounding does not pile up.
        self.row_sums = np.zeros(len(array))
        self.total = np.nan
        if clock.observer is not None:
            fields = (self.name, array.shape, raster.cell, raster.origin, array.dtype.name)
            clock.observer.add(records.Layer, None, fields)
        self.note(array, np.flatnonzero(array))

    def note(self, array: Array, changed: Array) -> None:
        """`changed` has the numbers of the cells, row by row, in order."""
        if self.clock.observer is not None and len(changed):
            self.log(self.clock.observer, changed, array.ravel()[changed])
        is_few = len(changed) < len(array)
        rows: Any = changed // array.shape[1] if is_few else slice(None)
        with np.errstate(all="ignore"):
            self.row_sums[rows] = array[rows].sum(axis=1, dtype=float)
            total = float(self.row_sums.sum())
        if total != self.total:
            self.total = total
            self.readings.record(self.series, total)

    def log(self, log: kernel.Observer, changed: Array, values: Array) -> None:
        """Run-length encoding: for each run, the cells to skip, its length and its value."""
        is_first = np.append(True, (np.diff(changed) > 1) | differ(values[1:], values[:-1]))
        firsts = np.flatnonzero(is_first)
        starts, lengths = changed[firsts], np.diff(firsts, append=len(changed))
        skips = starts - np.append(0, (starts + lengths)[:-1])
        skips[::MOST_RUNS] = starts[::MOST_RUNS]
        shown = values[firsts].astype(int) if values.dtype == bool else values[firsts]
        runs: list[Any] = [0] * (3 * len(firsts))
        runs[::3], runs[1::3] = skips.tolist(), lengths.tolist()
        runs[2::3] = shown.tolist() if np.isfinite(shown).all() else plain(shown)
        actor = getattr(kernel.acting(self.clock), "name", None)
        for first in range(0, len(runs), 3 * MOST_RUNS):
            log.add(records.Cells, actor, (self.name, runs[first : first + 3 * MOST_RUNS]))


def differ(one: Any, other: Any) -> Any:
    """As `!=`, but a NaN that stays a NaN has not changed."""
    return (one != other) & ((one == one) | (other == other))
