"""Reading a log, a record at a time."""

from __future__ import annotations

import io
import math
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec

from actorsim.core.log.records import FORMAT, FORMAT_VERSION

if TYPE_CHECKING:
    import pandas

decode = msgspec.json.Decoder(dict).decode


class LogError(ValueError):
    """A file is not a log that this release can read."""


class Record(dict[str, Any]):
    """One record: a dict whose fields can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this record has no {name!r}, only {', '.join(self)}") from None


class Log:
    """The records of a run. Each iteration reads them afresh, so memory stays constant."""

    def __init__(
        self, source: Path | bytes, tests: tuple[Callable[[Record], bool], ...] = ()
    ) -> None:
        self._source = source
        self._tests = tests

    def _open(self) -> IO[bytes]:
        source = self._source
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)

    @property
    def header(self) -> dict[str, Any]:
        """The first line: format version, model, seed, parameters and versions."""
        with self._open() as file:
            try:
                header: dict[str, Any] = decode(file.readline())
            except msgspec.DecodeError:
                header = {}
        if header.get("format") != FORMAT:
            raise LogError(f"{self._source!s} is not an actorsim log")
        if header["version"] > FORMAT_VERSION:
            raise LogError(f"{self._source!s} has a newer format: upgrade actorsim")
        return header

    def __iter__(self) -> Iterator[Record]:
        with self._open() as file:
            file.readline()
            for number, line in enumerate(file, 2):
                try:
                    record = Record(decode(line))
                except msgspec.DecodeError:
                    if line.endswith(b"\n"):
                        raise LogError(f"line {number} of the log is damaged") from None
                    warnings.warn(f"the log is cut off in line {number}", stacklevel=2)
                    return
                if all(test(record) for test in self._tests):
                    yield record

    def where(
        self,
        actor: Any = None,
        event: str | None = None,
        since: float | None = None,
        until: float | None = None,
    ) -> Log:
        """The records of one actor (or name), of one event, or from `since` to `until`."""
        name = getattr(actor, "name", actor)
        first = -math.inf if since is None else since
        last = math.inf if until is None else until

        def test(record: Record) -> bool:
            return (
                (name is None or record.get("actor") == name)
                and (event is None or record["event"] == event)
                and first <= record["t"] <= last
            )

        return Log(self._source, (*self._tests, test))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each record, and a column for each field."""
        from actorsim.core.extras import import_extra

        frame: pandas.DataFrame = import_extra("pandas", "frames").DataFrame(map(dict, self))
        return frame


def read_log(path: str | os.PathLike[str]) -> Log:
    """The log in the file at `path`."""
    log = Log(Path(path).absolute())
    _ = log.header
    return log
