"""`actorsim log`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import click

import actorsim as sim
from actorsim.cli.log_input import check_times, reading, unknown_names
from actorsim.cli.log_lines import Columns, exact
from actorsim.cli.options import INPUT, filter_options
from actorsim.cli.terminal import say
from actorsim.core import Record

BATCH_SIZE = 1000


@click.command("log")
@click.argument("file", type=INPUT)
@filter_options
@click.option("--event", "events", multiple=True, metavar="E", help="Only this event. Repeatable.")
@click.option(
    "--resource",
    "resources",
    multiple=True,
    metavar="R",
    help="Only this resource, store, container or event. Repeatable.",
)
@click.option(
    "--type", "types", multiple=True, metavar="T", help="Only messages of this class. Repeatable."
)
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=VALUE",
    help="Only records with this value, as in message.room=7. Repeatable.",
)
@click.option(
    "--why",
    type=click.IntRange(0),
    metavar="SEQ",
    help="Follow this record back through its causes.",
)
@click.option(
    "--depth",
    type=click.IntRange(0, sys.maxsize - 1),
    default=20,
    metavar="N",
    help="How many causes --why follows; 20 by default.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print whole records as JSON Lines, with no header."
)
def command(
    file: Path,
    actors: tuple[str, ...],
    events: tuple[str, ...],
    resources: tuple[str, ...],
    types: tuple[str, ...],
    fields: tuple[str, ...],
    since: float | None,
    until: float | None,
    why: int | None,
    depth: int,
    as_json: bool,
) -> None:
    """Print the records of the log FILE.

    A record must match every kind of filter that is given, and any one value of a repeated filter.
    The table rounds numbers and shortens long lists.
    """
    check_times(since, until)
    values = field_values(fields)
    names = {"actor": actors, "event": events, "resource": resources, "type": types}
    if why is not None and (any(names.values()) or fields or (since, until) != (None, None)):
        raise click.UsageError("--why follows one record through the whole log: drop the filters")
    with reading():
        log = sim.read_log(file)
        chosen = {field: given or None for field, given in names.items()}
        try:
            if why is not None:
                print_causes(log, why, depth, as_json)
            elif not print_records(
                log.where(since=since, until=until, fields=values, **chosen), as_json
            ):
                hints = [f"No record matches: {hint}" for hint in hints_for(log, names)]
                say("\n".join(hints) or "No record matches.", err=True)
        except BrokenPipeError:
            # The reader, such as `head`, has what it wants. Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def hints_for(log: sim.Log, names: dict[str, tuple[str, ...]]) -> Iterator[str]:
    for field, wanted in names.items():
        # Actors have a type too, which --type does not choose by.
        records = log.where(event="send") if field == "type" else log
        yield from unknown_names(records, field, wanted)


def field_values(fields: Iterable[str]) -> dict[str, list[object]]:
    """What was typed stands for that text, and for any number, truth or null that it spells."""
    values: dict[str, list[object]] = {}
    for field in fields:
        name, equals, text = (part.strip() for part in field.partition("="))
        if not (name and equals):
            raise click.UsageError(f"--field takes NAME=VALUE, as in reason=lost, not {field!r}")
        values.setdefault(name, []).append(text)
        with suppress(ValueError, RecursionError):
            values[name].append(json.loads(text.lower() if text.isalpha() else text))
    return values


def print_causes(log: sim.Log, seq: int, depth: int, as_json: bool) -> None:
    chain = log.why(seq)
    print_records(islice(chain, depth + 1), as_json)
    if earlier := next(chain, None):
        say(f"It goes further back: use --why {earlier['seq']}, or a larger --depth.", err=True)


def print_records(records: Iterable[Record], as_json: bool) -> int:
    """Print the records, and return how many there were."""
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
    """Give every record before a damaged line, and only then raise its error."""
    batch: list[Record] = []
    try:
        for record in records:
            batch.append(record)
            if len(batch) == BATCH_SIZE:
                yield batch
                batch = []
    except sim.LogError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
