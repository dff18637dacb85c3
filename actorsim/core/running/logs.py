"""The first and last records of a run's log, and the file that it goes to."""

from __future__ import annotations

import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from weakref import WeakValueDictionary

from msgspec import UNSET

from actorsim.core.actors.stage import StageState
from actorsim.core.base.files import FileKind, is_stream
from actorsim.core.base.navigation import Navigator
from actorsim.core.log import records
from actorsim.core.log.reading import Log
from actorsim.core.log.recorder import Recorder
from actorsim.core.log.values import plain
from actorsim.core.resources.gridlocks import find_gridlocks
from actorsim.core.space.geometry import locate
from actorsim.version import VERSION
from actorsim_clock import Gridlock
from actorsim_clock.kernel import Clock, part, raise_failures

OPEN_FILES: WeakValueDictionary[Path, IO[bytes]] = WeakValueDictionary()


class RunLog:
    """The log of one run. `target` is a path, or True to keep the log in memory."""

    def __init__(self, clock: Clock, target: Any, settings: dict[str, Any]) -> None:
        if not isinstance(target, bool | str | os.PathLike):
            raise TypeError(f"log= takes True, to keep it in memory, or a path, not {target!r}")
        self.clock = clock
        versions = {"actorsim": VERSION, "python": platform.python_version()}
        header = {**plain(settings), "versions": versions}
        self.path = None if isinstance(target, bool) else Path(target).absolute()
        self.file = None if self.path is None else open_log(self.path)
        self.recorder = Recorder(clock, header, self.file)
        clock.observe(self.recorder)
        self.recorder.flush()

    def flush(self) -> None:
        """Write out the buffer, so that the file can be read while the run is paused."""
        self.recorder.flush()
        raise_failures(self.clock, run_is_over=False)

    def close(
        self, outcome: str, error: BaseException | None, found: list[Gridlock] | None = None
    ) -> Log:
        """Write the last records. `found` has the gridlocks, if the caller has looked for them."""
        clock, recorder = self.clock, self.recorder
        clock.observe(None)
        clock.set_cause(-1)
        try:
            staged = part(clock, StageState).values
            if isinstance(floor := staged.get("map"), Navigator):
                floor._log_map(recorder)
            if places := named_places(staged.get("places")):
                recorder.add(records.Places, None, (places,))
            errors = (UNSET, UNSET) if error is None else recorder.error_fields(error, {})
            if found is None:
                # An interrupt may have left the tasks half way through a change.
                found = [] if outcome == "interrupted" else find_gridlocks(clock)
            recorder.add(records.Finish, None, (outcome, *errors, describe(found) or UNSET))
            recorder.flush()
        finally:
            if self.file is not None:
                self.file.close()
        return Log(self.path or bytes(recorder.buffer))


def open_log(path: Path) -> IO[bytes]:
    other = OPEN_FILES.get(path.resolve())
    if other is not None and not other.closed and not is_stream(path):
        raise ValueError(
            f"another simulation is still logging to {path}. Finish it, or use another path."
        )
    FileKind.LOG.check_replaceable(path)
    file = OPEN_FILES[path.resolve()] = path.open("wb", buffering=0)
    return file


def describe(found: list[Gridlock]) -> list[Any]:
    """Gridlocks for the log, without source lines, whose paths would differ between machines."""
    fields = ("task", "actor", "waiting_for")
    return [
        {"since": since, "blocked": [{key: plain(getattr(t, key)) for key in fields} for t in ring]}
        for since, ring in found
    ]


def named_places(places: object) -> dict[str, Any]:
    """The stage's `places` that are points, for the viewer to label."""
    points = {}
    for name, place in places.items() if isinstance(places, Mapping) else ():
        with suppress(AttributeError, TypeError, ValueError):
            points[str(plain(name))] = locate(place, "a place")
    return points
