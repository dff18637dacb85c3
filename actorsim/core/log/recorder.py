"""The writer of a log. It is the clock's `observer`, which is None when nothing is logged."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import UNSET
from msgspec.json import Encoder

from actorsim.core.log import failures, records, values
from actorsim.core.log.rehearsed import RecentRehearsals
from actorsim_clock import kernel

BUFFER_BYTES = 1 << 16
HEAD = ("t", "seq", "event", "actor", "cause")

ABSENT = UNSET
encode_into = Encoder().encode_into


class Recorder:
    """Encodes each record as it is made. With no `file`, the lines stay in `buffer`."""

    def __init__(self, clock: kernel.Clock, header: dict[str, Any], file: Any) -> None:
        self.clock = clock
        self.file = file
        self.buffer = bytearray()
        self.seq = 0
        self.rehearsals: RecentRehearsals | None = None
        # The token marks exceptions for this log. An exception may be pickled, or raised again.
        self.token = object()
        self.write({"format": records.FORMAT, "version": records.FORMAT_VERSION, **header})

    def add(self, kind: Any, actor: str | None, fields: tuple[Any, ...]) -> int:
        """Log one of `records`, whose fields are JSON data already. Returns its number."""
        clock, seq = self.clock, self.seq
        who = ABSENT if actor is None else actor
        cause = ABSENT if clock.cause < 0 else clock.cause
        self.write(kind(*((clock.now, seq, kind.NAME, who, cause) + fields)))  # noqa: RUF005
        self.seq = seq + 1
        if self.rehearsals is not None and (kind is records.Motion or kind is records.Stop):
            self.rehearsals.forget(actor)
        return seq

    def aside(self, kind: Any, actor: str | None, fields: tuple[Any, ...]) -> int:
        """As `add`, for the events in `records.ASIDES`: the next record gets the same number."""
        self.seq = self.add(kind, actor, fields)
        return self.seq

    def record(self, event: str, actor: Any, fields: Mapping[str, object]) -> int:
        """Log any event with any values: the way in for scripts and users. Returns its number."""
        record = {"t": self.clock.now, "seq": self.seq, "event": values.text(event)}
        if actor is not None:
            record["actor"] = name_of(actor)
        if self.clock.cause >= 0:
            record["cause"] = self.clock.cause
        for name, value in fields.items():
            key = values.text(name)
            while key in HEAD or key in record:
                key += "_"
            record[key] = values.plain(value)
        self.write(record)
        self.seq += 1
        return self.seq - 1

    def behaviour_called(self, actor: Any, fn: Any, args: Any, keywords: Any) -> None:
        if self.rehearsals is not None:
            number = self.rehearsals.take(name_of(actor), self.clock.now, actor, fn, args, keywords)
            if number is not None:
                self.aside(records.AsRehearsed, name_of(actor), (number,))

    def task_started(self, task: kernel.Task) -> int:
        behaviour = values.text(task.get_name())
        return self.add(records.Start, name_of(task.actor), (behaviour,))

    def task_ended(self, task: kernel.Task) -> int:
        outcome = "done" if task.error is None else "cancelled" if task.cancelled() else "failed"
        actor, error = name_of(task.actor), task.error if outcome == "failed" else None
        fields = (values.text(task.get_name()), task.record, outcome)
        if error is None:
            return self.add(records.End, actor, (*fields, ABSENT, ABSENT))
        end = {"end": self.seq} | ({} if actor is None else {"actor": actor})
        return self.add(records.End, actor, (*fields, *self.error_fields(error, end)))

    def error_fields(self, error: BaseException, end: dict[str, Any]) -> tuple[Any, Any]:
        return values.plain(error), failures.describe(error, self.token, end)

    def write(self, record: Any) -> None:
        try:
            encode_into(record, self.buffer, -1)
        finally:
            # Ctrl-C must not leave a record without its line end.
            self.buffer.append(10)
        if self.file is not None and len(self.buffer) > BUFFER_BYTES:
            self.flush()

    def flush(self) -> None:
        """Write out what is buffered. A failure ends the run, where no behaviour can catch it."""
        if self.file is None:
            return
        lines, self.buffer = self.buffer, bytearray()
        try:
            while lines:
                lines = lines[self.file.write(lines) :]
        except OSError as error:
            error.filename = self.file.name
            error.add_note(
                f"The log could not be written at t={self.clock.now:.10g}, so the run was stopped. "
                "What it holds so far can be read. Free some space, or log to another disk."
            )
            self.file = None
            self.clock.fail(error)


def name_of(actor: Any) -> str | None:
    """Scripts take any object as their actor, so an actor may have no name."""
    return None if actor is None else values.text(str(getattr(actor, "name", type(actor).__name__)))
