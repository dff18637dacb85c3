"""What the commands that read a log share: how they report a bad file or a bad filter."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

import actorsim as sim
from actorsim.cli.failures import reporting
from actorsim.cli.terminal import printable, warn
from actorsim_clock.kernel import suggestion

# This bounds the memory and the time that a suggestion takes.
NAMES_CONSIDERED = 10_000


class BadLog(click.ClickException):
    # Status 1 is kept for runs that differ.
    exit_code = 2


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
                warn(message)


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
