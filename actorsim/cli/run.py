"""`actorsim run`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import actorsim as sim
from actorsim.cli.failures import reporting
from actorsim.cli.loading import read_settings
from actorsim.cli.options import model_options, prepare_model
from actorsim.cli.summary import as_data, print_summary
from actorsim.cli.terminal import print_json, say
from actorsim.core import check_parameters

OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command("run")
@model_options
@click.option("--log", type=OUTPUT, metavar="FILE", help="Write the log, as JSON Lines.")
@click.option("--view", type=OUTPUT, metavar="FILE.html", help="Write a page that replays the run.")
@click.option("--shuffle", is_flag=True, help="Break ties in time by the seed.")
def command(
    spec: str,
    system: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    log: Path | None,
    view: Path | None,
    shuffle: bool,
    **options: Any,
) -> None:
    """Run MODEL once: file.py (its `main`), file.py:function or file.slam."""
    check_outputs(spec, log, view)
    with reporting(), TemporaryDirectory() as scratch:
        target = Path(scratch, "run.jsonl") if view and not log else log
        # What the model prints must not spoil the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            model = prepare_model(spec, system, **options)
            params = read_settings(model, settings)
            check_parameters(model, params)
            try:
                run = sim.run(model, params=params, log=target, shuffle=shuffle, **options)
            except Exception:
                # A run that failed is the one most worth looking at.
                if view and target:
                    with suppress(OSError, sim.LogError):
                        replay(sim.read_log(target), view, err=True)
                raise
        if as_json:
            print_json(as_data(run, options["every"]))
        else:
            print_summary(run, options["every"])
        if log:
            say(f"Log: {log}", err=as_json)
        if view:
            assert run.log is not None
            replay(run.log, view, err=as_json)


def replay(log: sim.Log, page: Path, err: bool) -> None:
    from actorsim.viewer import write_page

    write_page(log, page)
    say(f"Replay: {page}", err=err)


def check_outputs(spec: str, *outputs: Path | None) -> None:
    """Refuse, before a long run, a file that could not be written or that would destroy one."""
    taken = [Path(spec).resolve(), Path(spec.rpartition(":")[0]).resolve()]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{str(path)!r} is given twice: choose another file to write")
        if not path.parent.is_dir():
            raise click.UsageError(f"there is no folder {str(path.parent)!r}: create it first")
        taken.append(path.resolve())
