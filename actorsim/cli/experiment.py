"""`actorsim experiment`."""

from __future__ import annotations

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import click

from actorsim.cli.experiment_options import check_image, read_precision, read_sweeps
from actorsim.cli.experiment_summary import as_data, print_summary
from actorsim.cli.failures import reporting
from actorsim.cli.options import model_options, prepare_model
from actorsim.cli.outputs import OUTPUT, Outputs
from actorsim.cli.settings import read_settings
from actorsim.cli.terminal import print_json, printable, say
from actorsim.core import import_extra
from actorsim.experiments.plan import MAX_REPLICATIONS, REPLICATIONS, chosen, make_plan
from actorsim.experiments.pools import Borrowed, Pool, Processes
from actorsim.experiments.record import Record, UnknownName
from actorsim.experiments.results import Results
from actorsim.experiments.running import Experiment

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
@click.option("--sweep", multiple=True, metavar="NAME=A,B,C", help="Try each of these values.")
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
@click.option("--workers", type=COUNT, metavar="N", help="Processes; one per core by default.")
@click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@click.option("--metric", "shown", multiple=True, metavar="NAME", help="Show and plot only this.")
@click.option("--out", type=OUTPUT, metavar="FILE.csv", help="Write a row for each replication.")
@click.option("--plot", type=OUTPUT, metavar="FILE.png", help="Draw the sweeps and the series.")
def command(
    spec: str,
    system: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    replications: int,
    sweep: tuple[str, ...],
    precision: tuple[str, ...],
    max_replications: int | None,
    workers: int | None,
    dask: str | None,
    shown: tuple[str, ...],
    out: Path | None,
    plot: Path | None,
    **options: Any,
) -> None:
    """Run MODEL many times, and estimate what it measures with 95% intervals."""
    outputs = Outputs(spec, out, plot)
    if workers is not None and dask is not None:
        raise click.UsageError("give --workers or --dask, not both: a cluster has its own workers")
    with reporting():
        # What the model prints must not spoil the JSON.
        with redirect_stdout(sys.stderr if as_json else sys.stdout), outputs.watching():
            model = prepare_model(spec, system, **options)
            with wrong_usage(ValueError, ModuleNotFoundError):
                check_image(plot)
                texts, swept = read_sweeps(model, sweep)
                plan = make_plan(
                    params=read_settings(model, settings),
                    sweep=swept,
                    replications=replications,
                    precision=read_precision(precision),
                    max_replications=max_replications,
                    **options,
                )
            runs = Experiment(model, plan, watched=outputs.existing)
        outputs.refuse_inputs(model, plan.params | plan.sweep)
        with wrong_usage(UnknownName), ExitStack() as stack:
            pool = Processes(workers, as_json) if dask is None else connect(dask, stack)
            # A batch system ends a job with SIGTERM, and what has finished is worth the same then.
            usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, usual)
            try:
                runs.run(pool)
            finally:
                if runs.outcomes:
                    outputs.opened.update(*(each.opened for each in runs.outcomes.values()))
                    out, plot = (path and outputs.destination(path) for path in (out, plot))
                    deliver(runs.record(), shown, as_json, out, plot)
        if failed := runs.record().failed:
            job = failed[0].job
            values = [f"{name}={text}" for name, text in chosen(texts, job.choice).items()]
            again = run_command(spec, system, [*settings, *values], options | {"seed": job.seed})
            say(f"\nThe first failure:\n{failed[0].traceback}\nTo repeat it: {again}", err=True)
            sys.exit(1)
    if outputs.diverted:
        sys.exit(click.UsageError.exit_code)


@contextmanager
def wrong_usage(*kinds: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        raise click.UsageError(printable(str(error), keep="\n")) from None


def connect(address: str, stack: ExitStack) -> Pool:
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
    return Borrowed(client, None)


def deliver(
    record: Record, shown: tuple[str, ...], as_json: bool, out: Path | None, plot: Path | None
) -> None:
    results = Results(record)
    measured = bool(record.metrics or record.series_names)
    shown = shown if measured else ()
    with ExitStack() as afterwards:
        # The rows and the summary are each delivered, even if the other cannot be.
        afterwards.callback(show, record, shown, as_json)
        if out:
            results.to_csv(out)
    if out:
        say(f"Replications: {out}", err=as_json)
    if plot and measured:
        results.plot(*shown).savefig(plot)
        say(f"Plot: {plot}", err=as_json)


def show(record: Record, shown: tuple[str, ...], as_json: bool) -> None:
    """A misspelt name must not cost the results, so it is reported after all of them."""
    known = [*record.metrics, *record.series_names]
    names = shown if set(shown) <= set(known) else ()
    if as_json:
        print_json(as_data(record, names))
    else:
        print_summary(record, names)
    for name in shown:
        record.check(name, known)


def run_command(spec: str, system: str | None, settings: list[str], options: dict[str, Any]) -> str:
    words = ["actorsim", "run", spec]
    for name, value in {"system": system, **options, "warmup": options["warmup"] or None}.items():
        if value is not None:
            words += [f"--{name}", str(value).removesuffix(".0")]
    for setting in settings:
        words += ["--set", setting]
    return shlex.join(words)
