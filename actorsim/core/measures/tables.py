"""`Table`, and the rows that a `Tally` records."""

from __future__ import annotations

from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from actorsim.core.base.checks import is_missing
from actorsim.core.base.extras import import_extra
from actorsim.core.base.handles import CheckedHandle
from actorsim.core.log import values
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.statistics import Observations
from actorsim_clock import kernel
from actorsim_clock.kernel import Clock, Freezing, Handle, State, part, running

if TYPE_CHECKING:
    import pandas

Columns = dict[str, list[Any]]


class Table(CheckedHandle):
    """A row for each thing that happened, with its time `t`, from the end of the warm-up.

    A rehearsal adds no rows.

    Args:
        name: The name by which `Run.table` and `Run.columns` give it.
    """

    __slots__ = ()

    def __init__(self, name: str) -> None:
        Handle.__init__(self, part(running("Table()"), Tables).new(name))

    def add(self, /, **row: Any) -> None:
        """Add a `row`, with a keyword for each column but `t`.

        A value that is not a number or text is kept as the log would write it.
        """
        if "t" in row:
            raise ValueError("a table has the column 't' already, for the time: rename yours")
        rows: Rows = self._state.for_write()
        rows.add(row)


class Rows(kernel.State):
    def __init__(self, clock: Clock, name: str, warmup: float) -> None:
        kernel.State.__init__(self, clock)
        self.name = name
        self.warmup = warmup
        self.columns: Columns = {"t": []}

    def describe(self) -> str:
        return f"the table {self.name!r}"

    def fork(self, clock: Clock) -> Rows:
        """Nothing reads rows during a run, so a rehearsal needs none of them."""
        twin = Rows(clock, self.name, self.warmup)
        twin.handle = self.handle
        return twin

    def frozen(self, freezing: Freezing) -> Rows:
        return self.fork(self.clock)

    def add(self, row: dict[str, Any]) -> None:
        now = self.clock.now
        if now >= self.warmup:
            times = self.columns["t"]
            for name in row:
                if name not in self.columns:
                    self.columns[name] = [None] * len(times)
            for name, column in self.columns.items():
                column.append(now if column is times else cell(row.get(name)))


class Tables(State):
    """The tables of a run, by name."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.rows: dict[str, Rows] = {}

    def fork(self, clock: Clock) -> Tables:
        return Tables(clock)

    def new(self, name: Any) -> Rows:
        if not isinstance(name, str) or not name:
            raise TypeError(f"a table needs a name, such as 'patients', not {name!r}")
        if name in self.rows:
            raise ValueError(
                f"this run already has a table called {name!r}. Create it once and pass it "
                "around, or give this one another name."
            )
        self.rows[name] = Rows(self.clock, name, part(self.clock, Readings).warmup)
        return self.rows[name]

    def take(self) -> dict[str, Columns]:
        """Hand over the columns. Rows that the clean-up adds later go to new, unread ones."""
        taken = {}
        for name, rows in self.rows.items():
            taken[name], rows.columns = rows.columns, {"t": []}
        return taken


class RecordedObservations(Observations):
    """A tally that is also a table and a series. Its forks record nothing."""

    rows: Rows | None = None

    def start(self) -> None:
        self.rows = part(self.clock, Tables).new(self.name)
        part(self.clock, Readings).series_of(self.name).kind = "tally"

    def add(self, value: float) -> None:
        Observations.add(self, value)
        if self.rows is not None:
            self.rows.add({"value": value})
            part(self.clock, Readings).record(self.name, value)


def cell(value: Any) -> Any:
    """As the log writes it, except where text would spoil a column of numbers."""
    if type(value) is float:
        return value
    if value is None or type(value) in (int, str, bool):
        return values.plain(value)
    if type(value).__name__ == "ndarray" and not value.shape:
        value = value[()]
    if isinstance(value, Real | Decimal) and not isinstance(value, Integral):
        return float(value)
    return None if is_missing(value) else values.plain(value)


def as_frame(columns: Columns) -> pandas.DataFrame:
    frame: pandas.DataFrame = import_extra("pandas", "frames").DataFrame(columns)
    return frame
