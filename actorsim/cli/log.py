"""`actorsim log`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import click

import actorsim as sim
from actorsim.cli.log_input import LOG_FILE, check_times, filter_options, reading, unknown_names
from actorsim.cli.log_lines import Columns, exact
from actorsim.cli.terminal import say
from actorsim.core import Record

BATCH = 1000


@click.command("log")
@click.argument("file", type=LOG_FILE)
@filter_options
@click.option("--event", "events", multiple=True, metavar="E", help="Only this event; repeats.")
@click.option("--why", type=click.IntRange(0), metavar="SEQ", help="Follow this record back.")
@click.option(
    "--depth",
    type=click.IntRange(0, sys.maxsize - 1),
    default=20,
    metavar="N",
    help="How many causes --why follows; 20 by default.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
def command(
    file: Path,
    actors: tuple[str, ...],
    events: tuple[str, ...],
    since: float | None,
    until: float | None,
    why: int | None,
    depth: int,
    as_json: bool,
) -> None:
    """Print the records of the log FILE."""
    check_times(since, until)
    if why is not None and (actors or events or since is not None or until is not None):
        raise click.UsageError("--why follows one record through the whole log: drop the filters")
    with reading():
        log = sim.read_log(file)
        try:
            if why is not None:
                print_causes(log, why, depth, as_json)
            elif not print_records(
                log.where(actors or None, events or None, since, until), as_json
            ):
                hints = unknown_names(log, "actor", actors) + unknown_names(log, "event", events)
                say(
                    "\n".join(f"No record matches: {h}" for h in hints) or "No record matches.",
                    True,
                )
        except BrokenPipeError:
            # The reader, such as `head`, has what it wants. Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_causes(log: sim.Log, seq: int, depth: int, as_json: bool) -> None:
    chain = log.why(seq)
    print_records(islice(chain, depth + 1), as_json)
    if earlier := next(chain, None):
        say(f"It goes further back: use --why {earlier['seq']}, or a larger --depth.", err=True)


def print_records(records: Iterable[Record], as_json: bool) -> int:
    """Returns how many there were."""
    columns = Columns()
    count = 0
    for batch in batches(records):
        if as_json:
            click.echo("\n".join(map(exact, batch)).encode())
        else:
            lines = columns.lines(batch)
            click.echo("\n".join(lines if count else [columns.heading(), *lines]))
        count += len(batch)
    return count


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Every record before a damaged line comes out, and then the error."""
    batch: list[Record] = []
    try:
        for record in records:
            batch.append(record)
            if len(batch) == BATCH:
                yield batch
                batch = []
    except sim.LogError:
        yield from filter(None, [batch])
        raise
    yield from filter(None, [batch])
