"""Reading a log of JSON Lines, a record at a time: filters, chains of causes, and damage."""

from __future__ import annotations

import io
import math
import os
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import msgspec

from actorsim.core.base.extras import import_extra
from actorsim.core.log.records import ASIDES, FORMAT, FORMAT_VERSION, Finish
from actorsim.core.log.values import plain

if TYPE_CHECKING:
    import pandas

# Without a bound, a large file with no line ends would be read whole.
MAX_LINE = 64_000_000

decode = msgspec.json.Decoder(dict).decode


class LogError(ValueError):
    """A log cannot be read, lacks the record asked for, or is too large to replay."""


class Record(dict[str, Any]):
    """One record: a dict whose fields can also be read as attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this record has no {name!r}, only {', '.join(self)}") from None


class Filter(NamedTuple):
    """Which records a `Log` gives. None allows any value."""

    actors: frozenset[str] | None = None
    events: frozenset[str] | None = None
    since: float = -math.inf
    until: float = math.inf
    types: frozenset[str] | None = None
    # Each is a path to a field, and the values of which it must have one.
    fields: tuple[tuple[str, list[Any]], ...] = ()


EVERYTHING = Filter()


class Log:
    """The records of a run, from `Run.log` or `read_log`.

    Each iteration reads the records afresh, a line at a time, so memory does not grow with the log.
    """

    def __init__(self, source: Path | bytes, wanted: Filter = EVERYTHING) -> None:
        self._source = source
        self._wanted = wanted

    def __repr__(self) -> str:
        return f"<Log {self._source if isinstance(self._source, Path) else 'in memory'}>"

    @property
    def header(self) -> dict[str, Any]:
        """The log's first line, with the format's version, the model, the seed and the settings."""
        return self._read_header(self._lines())

    def __iter__(self) -> Iterator[Record]:
        """Give each record, as a dict whose fields are also attributes.

        Write `record["items"]` for a field that is named like a method of `dict`. A file that was
        cut off gives its whole records, and a `RuntimeWarning`.

        Raises:
            LogError: A line before the last is damaged, or a line has over 64 million characters.
                The records before it are given first.
        """
        actors, events, since, until, types, fields = self._wanted
        lines = self._lines()
        self._read_header(lines)
        last = None
        for number, line in lines:
            if (record := as_record(line)) is None:
                # An editor ends the last line on saving, so a line end does not make it whole.
                is_last = not line.endswith("\n") or next(lines, None) is None
                self._report_unreadable(number, line, is_last)
                return
            if record["t"] > until:
                return
            last = record
            if (
                record["t"] >= since
                and (actors is None or record.get("actor") in actors)
                and (events is None or record["event"] in events)
                and (types is None or message_type(record) in types)
                and (not fields or all(has_value(record, *field) for field in fields))
            ):
                yield record
        # A log in memory cannot have been cut, and that of a rehearsal has no `finish`.
        if isinstance(self._source, Path) and not (last and engine_event(last) == Finish.NAME):
            place = f"t={last['t']:.10g}" if last else "its header"
            self._warn_of_cut(f"after {place}")

    def where(
        self,
        actor: Any = None,
        event: Any = None,
        since: float | None = None,
        until: float | None = None,
        *,
        resource: Any = None,
        type: Any = None,
        fields: Mapping[str, Any] | None = None,
    ) -> Log:
        """Give a log of the records that match every argument.

        Each argument but the times, and each value in `fields`, may be a list of choices.

        Args:
            actor: An actor or its name.
            event: The name of an event.
            since: The first time to include.
            until: The last time to include.
            resource: A resource, store, container or event, or its name.
            type: A class of message or its name.
            fields: Values by name, as in `{"message.room": 7}`. A field that is a list matches by
                any of its items.
        """
        for name, time in (("since", since), ("until", until)):
            if time is not None and math.isnan(time):
                raise ValueError(f"{name} must be a time, not NaN")
        if not isinstance(fields, Mapping | None):
            raise TypeError(f"fields= takes a dict, as in {{'reason': 'lost'}}, not {fields!r}")
        values = [(str(path), [*map(plain, as_list(v))]) for path, v in (fields or {}).items()]
        if (names := narrowed(None, resource, "resource= takes one or its name")) is not None:
            values.append(("resource", list(names)))
        kinds = None if type is None else [getattr(k, "__name__", k) for k in as_list(type)]
        old = self._wanted
        wanted = Filter(
            narrowed(old.actors, actor, "actor= takes an actor or its name"),
            narrowed(old.events, event, "event= takes the name of an event"),
            old.since if since is None else max(old.since, since),
            old.until if until is None else min(old.until, until),
            narrowed(old.types, kinds, "type= takes a class of message or its name"),
            (*old.fields, *values),
        )
        return Log(self._source, wanted)

    def why(self, seq: int) -> Iterator[Record]:
        """Give the record numbered `seq`, then its cause, and so on back, ignoring any `where`.

        Raises:
            LogError: The log has no such record.
        """
        self._read_header(self._lines())
        while True:
            record = self._find(seq)
            yield record
            cause = record.get("cause")
            if type(cause) is not int or cause >= seq:
                return
            seq = cause

    def to_pandas(self) -> pandas.DataFrame:
        """Give a row for each record and a column for each field. This needs the `frames` extra."""
        rows = [dict(record) for record in self]
        columns = ["t", "seq", "event", "actor", "cause", *(key for row in rows for key in row)]
        frame: pandas.DataFrame = import_extra("pandas", "frames").DataFrame(
            rows, columns=list(dict.fromkeys(columns))
        )
        return frame.astype({"cause": "Int64"})

    @property
    def _name(self) -> str:
        return str(self._source) if isinstance(self._source, Path) else "the log"

    def _open(self) -> IO[bytes]:
        source = self._source
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)

    def _lines(self, offset: int = 0) -> Iterator[tuple[int, str]]:
        """The lines from a byte `offset` on that are not blank, with their numbers."""
        # Bytes that are not UTF-8 must spoil their own line only.
        with io.TextIOWrapper(self._open(), "utf-8-sig", "surrogateescape") as file:
            file.buffer.seek(offset)
            number = 0
            while line := file.readline(MAX_LINE):
                number += 1
                if not line.isspace():
                    yield number, line

    def _read_header(self, lines: Iterator[tuple[int, str]]) -> dict[str, Any]:
        name = self._name
        _, line = next(lines, (0, ""))
        if not line:
            raise LogError(f"{name} is empty. To write a log: actorsim run MODEL --log FILE")
        header = as_object(line)
        if header.get("format") != FORMAT or type(header.get("version")) is not int:
            if as_record(line) is not None:
                raise LogError(f"{name} has records but no header: keep the log's first line too")
            if line.startswith(f'{{"format":"{FORMAT}"'):
                raise LogError(f"{name} is cut off or damaged in its header: run the model again")
            raise LogError(
                f"{name} is not an actorsim log, which is uncompressed JSON Lines in UTF-8. "
                "To write one: actorsim run MODEL --log FILE"
            )
        if header["version"] > FORMAT_VERSION:
            raise LogError(
                f"{name} has format version {header['version']}, which is newer than this release "
                f"reads ({FORMAT_VERSION}): upgrade actorsim"
            )
        return dict(header)

    def _report_unreadable(self, number: int, line: str, is_last: bool) -> None:
        place = f"line {number} of {self._name}"
        if len(line) >= MAX_LINE:
            raise LogError(f"{place} is over the limit of {MAX_LINE:,} characters: delete it")
        if as_object(line).get("format") == FORMAT:
            raise LogError(f"{place} begins a second log: keep each run in a file of its own")
        if not is_last:
            raise LogError(f"{place} is damaged: mend or delete it, or run the model again")
        self._warn_of_cut(f"in line {number}")

    def _warn_of_cut(self, place: str) -> None:
        warnings.warn(
            f"{self._name} is cut off {place}: the run was killed or is still going, or the file "
            "is a partial copy. The records before that were read.",
            RuntimeWarning,
            stacklevel=3,
        )

    def _find(self, seq: int) -> Record:
        """The record numbered `seq`. Numbers rise through the file, so it can be bisected."""

        def records_from(offset: int) -> Iterator[Record]:
            return filter(None, (as_record(line) for _, line in self._lines(offset)))

        def is_reached(offset: int) -> bool:
            return all(record["seq"] >= seq for record in islice(records_from(offset), 1))

        with self._open() as file:
            size = file.seek(0, os.SEEK_END)
        for record in records_from(bisect_left(range(size), True, key=is_reached)):
            if record["seq"] > seq:
                break
            if engine_event(record) not in ASIDES:
                return record
        # Reading it all reports the damage, if that is why the record is missing.
        last = max((record["seq"] for record in Log(self._source)), default=0)
        raise LogError(f"{self._name} has no record {seq}: its last is {last}")


def engine_event(record: Record) -> str | None:
    """The record's event, or None for a user's record, which may have any name."""
    return None if "level" in record else record["event"]


def as_object(line: str) -> Record:
    try:
        return Record(decode(line))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Record()


def as_record(line: str) -> Record | None:
    record = as_object(line)
    get = record.get
    is_whole = (
        type(get("t")) in (float, int)
        and type(get("seq")) is int
        and type(get("event")) is str
        and type(get("actor", "")) is str
    )
    return record if is_whole else None


def message_type(record: Record) -> str | None:
    return record.get("type") if engine_event(record) in ("send", "deliver", "drop") else None


def has_value(value: Any, path: str, wanted: list[Any]) -> bool:
    """Whether the field at a dotted `path` is one of `wanted`, or is a list with one in it."""
    for name in [path] if path in value else path.split("."):
        if not isinstance(value, dict) or name not in value:
            return False
        value = value[name]
    return value in wanted or (isinstance(value, list) and any(item in wanted for item in value))


def as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]


def narrowed(names: frozenset[str] | None, given: Any, usage: str) -> frozenset[str] | None:
    if given is None:
        return names
    chosen: list[Any] = [getattr(item, "name", item) for item in as_list(given)]
    if not all(isinstance(name, str) for name in chosen):
        raise TypeError(f"{usage}, or a list of them, not {given!r}")
    return frozenset(chosen) if names is None else names.intersection(chosen)


def read_log(path: str | os.PathLike[str]) -> Log:
    """Open the log in the file at `path`.

    Other line ends, a byte-order mark and blank lines make no difference.

    Raises:
        LogError: The file is empty, a pipe, not a log, or in a newer format.
    """
    file = Path(path).absolute()
    if file.is_fifo() or file.is_char_device():
        raise LogError(f"{path} is a pipe or a device, and a log is read twice: save it to a file")
    log = Log(file)
    _ = log.header
    return log
