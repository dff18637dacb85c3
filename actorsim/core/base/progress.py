"""A progress bar, where stderr is a terminal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# A terminal has room for one bar, which goes to the outermost work.
TERMINAL = threading.Lock()


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how many of `unit` are done, and how many are planned."""
    if sys.stderr is None or not sys.stderr.isatty() or not TERMINAL.acquire(blocking=False):
        yield lambda done, planned: None
        return
    with ExitStack() as stack:
        stack.callback(TERMINAL.release)
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        task = stack.enter_context(bar).add_task(unit, total=None)
        yield lambda done, planned: bar.update(task, completed=done, total=planned)
