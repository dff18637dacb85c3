"""What the commands that read a log share: their options, and how they report a bad file."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

import actorsim as sim
from actorsim.cli.failures import reporting
from actorsim.cli.terminal import printable, say
from actorsim_clock.kernel import suggestion

LOG_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# Bounds the memory and the time that a suggestion takes.
NAMES_CONSIDERED = 10_000

FILTERS = [
    click.option("--actor", "actors", multiple=True, metavar="A", help="Only this actor; repeats."),
    click.option("--since", type=float, metavar="T", help="From this time on."),
    click.option("--until", type=float, metavar="T", help="Up to and including this time."),
]


class BadLog(click.ClickException):
    # Status 1 is kept for runs that differ.
    exit_code = 2


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(FILTERS):
        command = option(command)
    return command


def check_times(since: float | None, until: float | None) -> None:
    if any(time is not None and math.isnan(time) for time in (since, until)):
        raise click.UsageError("--since and --until take a time, not nan")
    if since is not None and until is not None and since > until:
        raise click.UsageError(f"--since {since:g} is after --until {until:g}: swap them")


@contextmanager
def reading() -> Iterator[None]:
    """Turn the block's warnings and its errors about a log into plain messages."""
    with reporting(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RuntimeWarning)
        try:
            yield
        except sim.LogError as error:
            raise BadLog(printable(str(error))) from None
        finally:
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                say(f"Warning: {message}", err=True)


def unknown_names(log: sim.Log, field: str, wanted: Sequence[str]) -> list[str]:
    """A sentence for each of `wanted` that no record has as its `field`."""
    missing = dict.fromkeys(wanted)
    known: dict[str, None] = {}
    for record in log:
        if not missing:
            break
        name = str(record.get(field, ""))
        missing.pop(name, None)
        if name and len(known) < NAMES_CONSIDERED:
            known[name] = None
    return [
        printable(f"the log has no {field} {name!r}. {suggestion(name, known)}") for name in missing
    ]
