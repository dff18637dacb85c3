"""`actorsim experiment`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from actorsim.cli.experiment_options import check_image, read_precision, read_share
from actorsim.cli.experiment_summary import View, as_data, print_summary
from actorsim.cli.failures import interrupted_by, reporting, wrong_usage
from actorsim.cli.options import INPUT, model_options, prepare_model
from actorsim.cli.outputs import OUTPUT, Output, checked_outputs
from actorsim.cli.settings import read_settings, read_sweeps
from actorsim.cli.summary import choose_metrics
from actorsim.cli.terminal import print_json, printable, say, warn
from actorsim.core import BadMeasure, FileKind, import_extra, is_stream
from actorsim.experiments.design import SCENARIO
from actorsim.experiments.journal import JournalError
from actorsim.experiments.plan import (
    CONFIDENCE,
    MAX_REPLICATIONS,
    REPLICATIONS,
    Plan,
    parameters_for,
)
from actorsim.experiments.results.record import Record, UnknownName
from actorsim.experiments.results.results import Results
from actorsim.experiments.results.selection import contenders
from actorsim.experiments.running import Experiment
from actorsim.experiments.workers.pools import ExecutorPool, Pool, Processes

COUNT = click.IntRange(min=1)
CONNECT_SECONDS = 10


@click.command("experiment")
@model_options
@click.option(
    "--replications",
    type=COUNT,
    default=REPLICATIONS,
    metavar="N",
    help=f"Runs of each scenario; {REPLICATIONS} by default.",
)
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Try each of these values. Repeat it to try every combination.",
)
@click.option(
    "--scenarios",
    type=INPUT,
    metavar="FILE.csv",
    help="Try each row: a scenario's parameters, and its name if it has one.",
)
@click.option(
    "--best",
    metavar="METRIC",
    help="Find the scenario with the least of this metric. Add --metric for the usual tables.",
)
@click.option("--maximise", is_flag=True, help="With --best, find the greatest.")
@click.option(
    "--compare",
    metavar="NAME",
    help="Take differences along this swept parameter, within each level of the others.",
)
@click.option(
    "--confidence",
    default=str(CONFIDENCE),
    metavar="SHARE",
    help=f"The level of the intervals; {CONFIDENCE} by default.",
)
@click.option(
    "--precision",
    multiple=True,
    metavar="METRIC=0.05",
    help="Add replications until half the interval is within this share of the mean.",
)
@click.option(
    "--max-replications",
    type=COUNT,
    metavar="N",
    help=f"Where --precision gives up; {MAX_REPLICATIONS} by default.",
)
@click.option(
    "--workers", type=COUNT, metavar="N", help="How many processes to use; one per core by default."
)
@click.option(
    "--dask",
    metavar="ADDRESS",
    help="Run on the workers of this Dask scheduler. Needs the dask extra.",
)
@click.option(
    "--journal",
    "journal_path",
    type=OUTPUT,
    metavar="FILE",
    help="Keep each finished replication in this file, and resume from it.",
)
@click.option(
    "--out", "out_path", type=OUTPUT, metavar="FILE.csv", help="Write a row for each replication."
)
@click.option(
    "--plot",
    "plot_path",
    type=OUTPUT,
    metavar="FILE.png",
    help="Draw the metrics of --best and --metric, or else the main ones and the series. "
    "Needs the plot extra.",
)
def command(
    spec: str,
    system: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    replications: int,
    sweep: tuple[str, ...],
    scenarios: Path | None,
    best: str | None,
    maximise: bool,
    compare: str | None,
    confidence: str,
    shuffle: bool,
    journal_path: Path | None,
    precision: tuple[str, ...],
    max_replications: int | None,
    workers: int | None,
    dask: str | None,
    shown: tuple[str, ...],
    out_path: Path | None,
    plot_path: Path | None,
    **options: Any,
) -> None:
    """Run a model many times, and print estimates with intervals.

    MODEL and the values of `--set` and `--sweep` are as for `actorsim run`. A comma inside
    brackets or quotes does not split a sweep, as in `--sweep "depot=(0,0),(5,5)"`.

    If a replication fails, the others are kept, and the command prints the first traceback and
    exits with 1. To repeat a replication, give `actorsim run` its seed and the same settings.

    After Ctrl-C, SIGTERM or a closed terminal, the command prints what has finished and writes it
    to `--out`. Without `--journal`, `--out` keeps a journal beside its file until the experiment
    is complete, so repeat the command to go on. It starts afresh if the data or the results have
    changed.
    """
    out, plot, journal = checked_outputs(
        (out_path, FileKind.ROWS), (plot_path, FileKind.PLOT), (journal_path, None)
    )
    # The model may change the working folder.
    scenarios = scenarios and scenarios.absolute()
    if workers is not None and dask is not None:
        raise click.UsageError("give --workers or --dask, not both: a cluster has its own workers")
    if maximise and best is None:
        raise click.UsageError("--maximise needs a metric: write --best METRIC --maximise")
    with reporting():
        # What the model prints must not spoil the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            model = prepare_model(spec, system, **options)
            with wrong_usage(ValueError, ModuleNotFoundError):
                check_image(plot_path)
                swept_texts, swept = read_sweeps(model, sweep)
                plan = Plan(
                    model,
                    scenarios=scenarios,
                    design=None,
                    confidence=read_share(confidence, "--confidence", "0.99"),
                    shuffle=shuffle,
                    params=read_settings(model, settings),
                    sweep=swept,
                    replications=replications,
                    precision=read_precision(precision),
                    max_replications=max_replications,
                    **options,
                )
                plan.baseline_of(0, compare)
            runs = Experiment(model, plan)
        view = View(shown, compare, best, maximise, as_json)
        with wrong_usage(UnknownName, JournalError, BadMeasure), ExitStack() as stack:
            pool = Processes(workers, as_json) if dask is None else connect(dask, stack)
            stack.enter_context(journalled(runs, journal, out))
            # Finished runs are also delivered if a batch system or a closed terminal ends the rest.
            stack.enter_context(interrupted_by("SIGTERM", "SIGHUP"))
            try:
                runs.run(pool)
            finally:
                if runs.outcomes:
                    misspelt = deliver(runs.record(), view, out, plot)
        if misspelt:
            raise misspelt
        if failed := runs.record().failed:
            job, row_texts = failed[0].job, plan.row_texts
            names = {SCENARIO: list(row_texts)} if row_texts else {}
            typed = parameters_for(names | swept_texts, row_texts, plan.choices[job.scenario])
            values = [*settings, *(f"{name}={text}" for name, text in typed.items())]
            again = run_command(spec, system, values, options | {"seed": job.seed})
            again += " --shuffle" * shuffle
            say(f"\nThe first failure:\n{failed[0].traceback}\nTo repeat it: {again}", err=True)
            sys.exit(1)


@contextmanager
def journalled(runs: Experiment, named: Output | None, out: Output | None) -> Iterator[None]:
    """With `--out` and no journal, there is a provisional one until the rows have been written."""
    if named:
        runs.open_journal(named.path)
    elif out and not is_stream(out.path):
        try:
            runs.open_journal(out.path, provisional=True)
        except (OSError, JournalError) as error:
            warn(f"no replication is kept on disk until the end: {error}")
    if (journal := runs.journal) is None:
        yield
        return
    if journal.outcomes:
        say(f"Resuming: {journal.name} has {len(journal.outcomes)} finished runs.", err=True)
    try:
        yield
    except BaseException as error:
        # A mistake in an option comes to light only after the rows have been written.
        if runs_kept := journal.close(needed=not isinstance(error, UnknownName)):
            say(
                f"{journal.name} has {runs_kept} finished runs: repeat the command to go on.",
                err=True,
            )
        raise
    journal.close(needed=False)


def connect(address: str, stack: ExitStack) -> Pool:
    """The workers of a Dask scheduler, whose connection `stack` closes."""
    with wrong_usage(ModuleNotFoundError):
        distributed = import_extra("distributed", "dask")
    try:
        client = stack.enter_context(distributed.Client(address, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise click.ClickException(
            printable(f"cannot reach a Dask scheduler at {address}: {error}. Check the address.")
        ) from None
    if not client.nthreads():
        say(f"Waiting for a worker to join {address}.", err=True)
    return ExecutorPool(client, None)


def deliver(
    record: Record, view: View, out: Output | None, plot: Output | None
) -> click.UsageError | None:
    """Write the rows, the summary and the plot. Return the error of a `--metric` or `--best`."""
    as_json, found = view.as_json, []
    results = Results(record)
    known = [*record.metrics, *record.series_names]
    names, misspelt = choose_metrics(view.metrics if known else (), known)
    if view.best is not None and known:
        try:
            record.check(view.best, record.metrics)
            found = contenders(record, view.best, view.maximise, record.plan.scenarios)
        except (UnknownName, ValueError) as error:
            misspelt = click.UsageError(printable(f"--best: {error}"))
    # The files come first, as a closed pipe ends the command. A full disk costs no summary.
    written = []
    try:
        if out:
            results.to_csv(out.path)
            written.append(f"Replications: {out.name}")
        if plot and known and not misspelt:
            results.plot(*filter(None, [view.best]), *names).savefig(plot.path)
            written.append(f"Plot: {plot.name}")
    finally:
        show(record, view._replace(metrics=names), found)
        for line in written:
            say(line, err=as_json)
    return misspelt


def show(record: Record, view: View, found: list[int]) -> None:
    if view.as_json:
        print_json(as_data(record, view, found))
    else:
        print_summary(record, view, found)
    for warning in record.warnings:
        warn(str(warning))


def run_command(spec: str, system: str | None, settings: list[str], options: dict[str, Any]) -> str:
    """The command line that repeats one replication."""
    words = ["actorsim", "run", spec]
    for name, value in {"system": system, **options, "warmup": options["warmup"] or None}.items():
        if value is not None:
            words += [f"--{name}", str(value).removesuffix(".0")]
    for setting in settings:
        words += ["--set", setting]
    return shlex.join(words)
