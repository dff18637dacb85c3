"""`actorsim run`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import actorsim as sim
from actorsim.cli.failures import reporting, wrong_usage
from actorsim.cli.options import model_options, prepare_model
from actorsim.cli.outputs import OUTPUT, Output, checked_outputs
from actorsim.cli.settings import read_settings
from actorsim.cli.summary import as_data, choose_metrics, names_in, print_summary
from actorsim.cli.terminal import print_json, say
from actorsim.core import FileKind, check_pace, check_parameters, is_stream, replacing

OLD_LOG_KEPT = "The run was stopped, and the previous log is unchanged."


@click.command("run")
@model_options
@click.option(
    "--log", "log_path", type=OUTPUT, metavar="FILE", help="Write the log, even if the run fails."
)
@click.option(
    "--view",
    "page_path",
    type=OUTPUT,
    metavar="FILE.html",
    help="Write a page that replays the run, even if it fails.",
)
@click.option("--pace", type=float, metavar="T", help="Take a second for this much simulated time.")
def command(
    spec: str,
    system: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    log_path: Path | None,
    page_path: Path | None,
    shuffle: bool,
    shown: tuple[str, ...],
    pace: float | None,
    **options: Any,
) -> None:
    """Run a model once, and print its results.

    MODEL is `file.py` (its `main`), `file.py:function` or `file.slam`. A Python model can import
    the files beside it.

    A value of `--set` is converted by the parameter's annotation, or else by its default's type.
    With neither, it is a Python literal, or else text. Write a bool as `true`, `yes`, `on` or `1`,
    or their opposites; an enum, `Literal` or sentinel by name or value, in any case; a tuple, list
    or set as `1,2` or `[fifo, lifo]`; a dict or dataclass as `"{'a': 1}"`; and a date as
    `2025-01-31`. A union takes the first that fits of a choice, `none`, an int, a float, other
    types, a path and text.

    With more than three named resources, stores or containers, each gets one row of its main
    figures. `--metric "*"` shows everything. `--json` includes the model's tables.
    """
    with wrong_usage(ValueError):
        check_pace(pace)
    log, page = checked_outputs((log_path, FileKind.LOG), (page_path, FileKind.PAGE))
    if log and page and is_stream(log.path):
        raise click.UsageError(
            f"--view reads the log again, so {log.name!r} cannot be it: name a file"
        )
    with reporting(), TemporaryDirectory() as scratch:
        # A replay is made from a log, so there is one even if none was asked for.
        log_file = log.path if log else Path(scratch, "run.jsonl")
        # What the model prints must not spoil the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            model = prepare_model(spec, system, **options)
            params = read_settings(model, settings)
            check_parameters(model, params)
            try:
                with log_target(log_file) if log or page else nullcontext() as target:
                    run = sim.run(
                        model, params=params, log=target, shuffle=shuffle, pace=pace, **options
                    )
            except Exception as error:
                # A run that failed is the one most worth looking at.
                if page and OLD_LOG_KEPT not in getattr(error, "__notes__", ()):
                    with suppress(OSError, sim.LogError):
                        write_replay(log_file, page)
                        say(f"Replay: {page.name}", err=True)
                raise
        names, misspelt = choose_metrics(shown, names_in(run))
        # The replay comes first, as a closed pipe ends the command. A full disk costs no summary.
        try:
            if page:
                write_replay(log_file, page)
        finally:
            if as_json:
                print_json(as_data(run, options["every"], names))
            else:
                print_summary(run, options["every"], names)
            if log:
                say(f"Log: {log.name}", err=as_json)
        if page:
            say(f"Replay: {page.name}", err=as_json)
    if misspelt:
        raise misspelt


@contextmanager
def log_target(path: Path) -> Iterator[Path]:
    """Give the file to log to: a draft if there is an old log, which a full disk must not cost."""
    if not path.exists() or is_stream(path):
        yield path
        return
    failure = None
    with replacing(path, FileKind.LOG) as draft:
        try:
            yield draft
        except BaseException as error:
            if isinstance(error, OSError) and error.filename == str(draft):
                error.__notes__ = [OLD_LOG_KEPT]
                raise
            # The log of a run that failed is whole, so it does replace the old one.
            failure = error
    if failure is not None:
        raise failure


def write_replay(log: Path, page: Output) -> None:
    from actorsim.viewer import write_page

    write_page(sim.read_log(log), page.path)
