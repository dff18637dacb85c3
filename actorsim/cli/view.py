"""`actorsim view`."""

from __future__ import annotations

from pathlib import Path

import click

import actorsim as sim
from actorsim.cli.log_input import check_times, reading, unknown_names
from actorsim.cli.options import INPUT, filter_options
from actorsim.cli.outputs import OUTPUT, check_output
from actorsim.cli.terminal import say
from actorsim.core import FileKind
from actorsim.viewer import write_page


@click.command("view")
@click.argument("file", type=INPUT)
@click.option(
    "-o",
    "--output",
    type=OUTPUT,
    metavar="FILE.html",
    help="Where to write the page; beside the log by default.",
)
@filter_options
def command(
    file: Path,
    output: Path | None,
    actors: tuple[str, ...],
    since: float | None,
    until: float | None,
) -> None:
    """Write a page that replays the log FILE in a browser.

    The page is one file, and needs no server or network. It holds up to 500,000 records or 200 MB,
    so show a part of a larger log with `--since`, `--until` or `--actor`.
    """
    check_times(since, until)
    page = output or file.with_suffix(".html")
    with reading():
        log = sim.read_log(file)
        check_output(page, FileKind.PAGE)
        if unknown := unknown_names(log, "actor", actors):
            raise click.UsageError(unknown[0])
        write_page(log, page, actors=actors, since=since, until=until)
        say(f"Replay: {page}")
