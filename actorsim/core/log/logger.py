"""`actor.log`: a structlog logger whose entries land in the run's log."""

from __future__ import annotations

import sys
from collections.abc import MutableMapping
from typing import Any

import structlog

from actorsim_clock.kernel import innermost

BoundLogger = structlog.make_filtering_bound_logger(0)


class Sink:
    """What structlog wraps. It looks the clock up at each call, so a kept logger rehearses too."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor

    def write(self, level: str, entry: MutableMapping[str, Any]) -> None:
        clock = innermost()
        if clock is None or clock.observer is None:
            return
        event = str(entry.pop("event", ""))
        if error := entry.pop("exc_info", None):
            entry["exception"] = error if isinstance(error, BaseException) else sys.exception()
        if "level" in entry:
            entry["level_"] = entry.pop("level")
        clock.observer.record(event, self.actor, {"level": level, **entry})

    debug = info = warning = error = critical = write


def as_arguments(sink: Sink, level: str, entry: Any) -> Any:
    return (level, entry), {}


def logger_for(actor: Any) -> Any:
    # Not `wrap_logger`, which would read the application's own structlog configuration.
    return BoundLogger(Sink(actor), [as_arguments], {})  # type: ignore[call-arg]
