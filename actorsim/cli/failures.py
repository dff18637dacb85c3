"""How a command ends when something goes wrong: a message, or the model's own traceback."""

from __future__ import annotations

import signal
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

import actorsim as sim
from actorsim.cli.terminal import printable, say

LIBRARIES = {"actorsim", "actorsim_clock", "actorsim_scripts"}
INTERRUPTED_STATUS = 130


def raise_interrupt(*_: object) -> None:
    # A signal may come between the making of a coroutine and its start, which is not a mistake.
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")
    raise KeyboardInterrupt


@contextmanager
def interrupted_by(*names: str) -> Iterator[None]:
    """In the block, each of these signals acts as Ctrl-C."""
    with ExitStack() as restoring:
        for name in names:
            number = getattr(signal, name, None)
            # A signal that is ignored, as under nohup, must stay so.
            if number and signal.getsignal(number) != signal.SIG_IGN:
                restoring.callback(signal.signal, number, signal.signal(number, raise_interrupt))
        yield


@contextmanager
def reporting() -> Iterator[None]:
    """Turn what goes wrong in the block into its message and exit status."""
    try:
        with interrupted_by("SIGINT"):
            yield
    except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
        raise
    except sim.ModelError as error:
        raise click.UsageError(printable(str(error), keep="\n")) from None
    except KeyboardInterrupt:
        say("Interrupted.", err=True)
        sys.exit(INTERRUPTED_STATUS)
    except Exception as error:
        say(describe(error), err=True)
        sys.exit(1)


def describe(error: Exception) -> str:
    """The message of an error that explains itself, or else a traceback of the user's lines."""
    own = users_frames(error)
    explains_itself = isinstance(error, sim.Deadlock | sim.Livelock | sim.LogError | sim.SlamError)
    if explains_itself or (not own and isinstance(error, OSError | sim.ScriptError)):
        label = "Error" if isinstance(error, OSError | sim.LogError) else type(error).__name__
        return "\n".join([f"{label}: {error}", *getattr(error, "__notes__", ())])
    report = traceback.TracebackException.from_exception(error)
    # With none of the user's lines in it, the fault may be ours, and every frame matters.
    if own or isinstance(error, SyntaxError):
        report.stack = traceback.StackSummary.from_list(own)
    return "".join(report.format()).rstrip() + hint_for(error)


def hint_for(error: Exception) -> str:
    """Before Python 3.12, only the interpreter's own traceback offers the attribute meant."""
    if sys.version_info >= (3, 12) or not (isinstance(error, AttributeError) and error.name):
        return ""
    from difflib import get_close_matches  # Only a failure needs it.

    close = get_close_matches(error.name, dir(error.obj), n=1)
    return f"\nDid you mean: {close[0]!r}?" if close else ""


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    # Python's own lines are of interest only beneath the user's.
    packages = {frame.f_globals.get("__name__", "actorsim").partition(".")[0] for frame in frames}
    if packages <= LIBRARIES | sys.stdlib_module_names:
        return []
    return [
        summary
        for frame, summary in zip(frames, traceback.extract_tb(error.__traceback__), strict=True)
        if not is_ours(frame.f_globals.get("__name__", "actorsim"), summary.filename)
    ]


def is_ours(module: str, filename: str) -> bool:
    is_machinery = filename.startswith("<frozen") or Path(filename).name == "contextlib.py"
    return is_machinery or module.partition(".")[0] in LIBRARIES


@contextmanager
def wrong_usage(*kinds: type[Exception]) -> Iterator[None]:
    """Report these kinds of exception as mistakes in the command line, with status 2."""
    try:
        yield
    except kinds as error:
        raise click.UsageError(printable(str(error), keep="\n")) from None
