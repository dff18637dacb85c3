"""`actor.log`: a structlog logger whose entries land in the run's log."""

from __future__ import annotations

import random
import sys
from collections.abc import MutableMapping
from typing import Any

from actorsim.core.log.values import plain
from actorsim_clock import OutsideRun
from actorsim_clock.kernel import innermost, loop_of_job

# structlog imports rich, which draws a number. That may be in the middle of a model's own draws.
state = random.getstate()
import structlog  # noqa: E402

random.setstate(state)

NOT_A_JOB = (
    "actor.log was used in a thread that is not one of the run's jobs, so the entry has no place "
    "in the log. Write it in the function that you gave to asyncio.to_thread(), or after its await."
)


class BoundLogger(structlog.make_filtering_bound_logger(0)):  # type: ignore[misc]
    """A logger whose async methods log at once. structlog's use a thread, which is in no run."""


def async_method(name: str) -> Any:
    async def method(logger: Any, /, *args: Any, **fields: Any) -> None:
        getattr(logger, name)(*args, **fields)

    method.__name__ = method.__qualname__ = f"a{name}"
    return method


for name in dir(BoundLogger):
    if name.startswith("a") and hasattr(BoundLogger, name[1:]):
        setattr(BoundLogger, name, async_method(name[1:]))


class Sink:
    """What structlog wraps. It looks the clock up at each call, so a kept logger rehearses too."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor

    def write(self, level: str, entry: MutableMapping[str, Any]) -> None:
        here = innermost()
        loop = loop_of_job() if here is None else None
        clock = here if loop is None else loop.clock
        if clock is None and (own := self.actor._state.clock).active and own.observer:
            raise OutsideRun(NOT_A_JOB)
        if clock is None or clock.observer is None:
            return
        event = str(entry.pop("event", ""))
        if error := entry.pop("exc_info", None):
            entry["exception"] = exception_in(error)
        if "level" in entry:
            entry["level_"] = entry.pop("level")
        fields = {"level": level, **entry}
        if loop is None:
            clock.observer.record(event, self.actor, fields)
        else:
            # The job works on, and may change the values before the loop gets to them.
            fields = {name: plain(value) for name, value in fields.items()}
            loop.record_from_job(event, self.actor, fields)

    debug = info = warning = error = critical = write


def exception_in(exc_info: object) -> BaseException | None:
    """`exc_info` is an exception, a tuple from `sys.exc_info()`, or True for the one in hand."""
    match exc_info:
        case BaseException() as error:
            return error
        case (_, BaseException() | None as error, _):
            return error
    return sys.exception()


def as_arguments(sink: Sink, level: str, entry: Any) -> Any:
    # Context variables come in the order of their addresses, which differs between processes.
    for name, value in sorted(structlog.contextvars.get_contextvars().items()):
        entry.setdefault(name, value)
    return (level, entry), {}


def logger_for(actor: Any) -> Any:
    # Not `wrap_logger`, which would read the application's own structlog configuration.
    return BoundLogger(Sink(actor), [as_arguments], {})
