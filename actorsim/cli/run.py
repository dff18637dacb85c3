"""`actorsim run`."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import actorsim as sim
from actorsim.cli.failures import reporting
from actorsim.cli.options import model_options, prepare_model
from actorsim.cli.outputs import OUTPUT, Outputs
from actorsim.cli.settings import read_settings
from actorsim.cli.summary import as_data, choose, names_in, print_summary
from actorsim.cli.terminal import print_json, say
from actorsim.core import check_pace, check_parameters, replacing


@click.command("run")
@model_options
@click.option("--log", type=OUTPUT, metavar="FILE", help="Write the log, as JSON Lines.")
@click.option("--view", type=OUTPUT, metavar="FILE.html", help="Write a page that replays the run.")
@click.option("--pace", type=float, metavar="T", help="Take a second for this much simulated time.")
def command(
    spec: str,
    system: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    log: Path | None,
    view: Path | None,
    shuffle: bool,
    shown: tuple[str, ...],
    pace: float | None,
    **options: Any,
) -> None:
    """Run MODEL once: file.py (its `main`), file.py:function or file.slam."""
    try:
        check_pace(pace)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    outputs = Outputs(spec, log, view)
    with reporting(), TemporaryDirectory() as scratch:
        logged = LogFile(outputs, log, Path(scratch, "run.jsonl") if view else None)
        # What the model prints must not spoil the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            with outputs.watching():
                model = prepare_model(spec, system, **options)
            params = read_settings(model, settings)
            check_parameters(model, params)
            outputs.refuse_inputs(model, params)
            try:
                with logged.writing() as target, outputs.watching():
                    run = sim.run(
                        model, params=params, log=target, shuffle=shuffle, pace=pace, **options
                    )
            except Exception:
                # A run that failed is the one most worth looking at.
                if view and logged.path:
                    with suppress(OSError, sim.LogError):
                        replay(sim.read_log(logged.path), outputs.destination(view), err=True)
                raise
        names, unknown = choose(shown, names_in(run))
        if as_json:
            print_json(as_data(run, options["every"], names))
        else:
            print_summary(run, options["every"], names)
        if log:
            say(f"Log: {logged.path}", err=as_json)
        if view and logged.path:
            replay(sim.read_log(logged.path), outputs.destination(view), err=as_json)
    if unknown:
        raise unknown
    if outputs.diverted:
        sys.exit(click.UsageError.exit_code)


class LogFile:
    """Where the log of a run goes. `path` is None until there is one to read."""

    def __init__(self, outputs: Outputs, given: Path | None, otherwise: Path | None) -> None:
        self.outputs = outputs
        self.given = given
        self.path = None if given else otherwise

    @contextmanager
    def writing(self) -> Iterator[Path | None]:
        """An old file stays until the run is over, since the model may yet read it."""
        if self.given is None:
            yield self.path
            return
        path = self.outputs.absolute[self.given]
        if str(path) not in self.outputs.existing:
            try:
                yield path
            finally:
                self.path = self.outputs.destination(self.given)
            return
        failure = None
        with replacing(path) as draft:
            try:
                yield draft
            except BaseException as error:
                if isinstance(error, OSError) and error.filename == str(draft):
                    error.__notes__ = ["The run was stopped, and the previous log is unchanged."]
                    raise
                # The log of a run that failed is whole, and is kept.
                failure = error
            if draft.exists():
                self.path = self.outputs.destination(self.given)
                if self.path.absolute() != path:
                    shutil.move(draft, self.path)
        if failure is not None:
            raise failure


def replay(log: sim.Log, page: Path, err: bool) -> None:
    from actorsim.viewer import write_page

    write_page(log, page)
    say(f"Replay: {page}", err=err)
