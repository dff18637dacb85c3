"""`experiment`: from a model and a plan to results."""

from __future__ import annotations

import builtins
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actorsim.core import BadMeasure, Model, progress_bar
from actorsim.experiments.journal import Journal
from actorsim.experiments.outcomes import NOTE, Outcome
from actorsim.experiments.plan import CONFIDENCE, REPLICATIONS, Job, Plan
from actorsim.experiments.results.record import Record
from actorsim.experiments.results.results import Results
from actorsim.experiments.workers.batches import Dispatcher
from actorsim.experiments.workers.packing import pack
from actorsim.experiments.workers.parameters import Parameters
from actorsim.experiments.workers.pools import Pool, pool_for

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas
    from distributed import Client

# Each look at the interval is a chance to stop on a spread that is low by luck, so take few.
LEAST_GROWTH = 1.2
MOST_GROWTH = 2.0


def experiment(
    model: Model[Any],
    /,
    *,
    params: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    replications: int = REPLICATIONS,
    seed: int = 0,
    until: float | None = None,
    warmup: float = 0,
    every: float | None = None,
    workers: int | None = None,
    executor: Executor | Client | None = None,
    precision: Mapping[str, float] | None = None,
    max_replications: int | None = None,
    scenarios: Mapping[str, Mapping[str, Any]] | str | os.PathLike[str] | None = None,
    design: pandas.DataFrame | Iterable[Mapping[str, Any]] | str | os.PathLike[str] | None = None,
    confidence: float = CONFIDENCE,
    shuffle: bool = False,
    journal: str | os.PathLike[str] | None = None,
) -> Results:
    """Run a model many times in each scenario, and estimate its metrics.

    A replication's metrics are its `Run.metrics`, and the numbers in the dict that the model
    returns. Nested dicts give dotted names, a bare number is called "value", and anything else is
    left out with a note. A model that `until` cuts off returns nothing, so it needs measures.

    Replication k has the same seed in every scenario, and the results do not depend on the
    workers. A replication that raises, or that kills its worker, goes into `Results.failures`, and
    the others are kept. An exception that ends the experiment, as Ctrl-C does, carries what has
    finished as its `results`; in a notebook, that is `sys.last_value.results`. On a cluster, a
    replication that has begun then runs to its end.

    **What reaches a worker.** The model is sent by value, with what it uses from its own file or
    notebook and from the modules beside it. A script needs no `__main__` guard, and a cluster
    needs no shared disk unless the model opens files as it runs.

    - Each replication gets a fresh copy, so a model cannot report through a global or a closure.
      Classes arrive as they are, without running a metaclass or `__init_subclass__` again. Context
      variables and caches keep their contents.
    - Installed packages are not copied, and what the model changes in them carries over. Keep
      large data in one to load it only once for each worker.
    - A set keeps its order, but members that the model adds may come in another order than in
      `run`, so sort them.
    - A `random.Random` or numpy generator that is a global or a parameter is reseeded for each
      replication. `run` does not reseed it, so use `rng` if you need to repeat one replication.
    - Settings on the installed packages that the model uses are sent if they are numbers, text,
      containers of those, or your own functions. A worker with another system or folder of
      packages takes only those that your files name.
    - The caller's settings hold for `decimal`, `warnings`, `logging` (levels, files and standard
      streams), structlog, numpy's errors and printing, pandas, the locale, and the limits on
      recursion and on an int's digits. Log files are appended to. Make any other setting inside
      the model, including an environment variable for an executor.

    A model is refused before anything runs if it cannot be pickled, or if its copy would differ.
    The usual causes are an open file or a lock, an attribute that `__getstate__` drops, arrays
    that overlap, and a call of `import_module`.

    Args:
        model: An async function or a SLAM model.
        params: The parameters that every scenario shares.
        sweep: Up to 100,000 values to try for each parameter. Each combination is a scenario.
        replications: How many times to run each scenario. There can be 10,000,000 runs in all.
        seed: The seed from which those of the replications derive.
        until: As for `run`.
        warmup: As for `run`.
        every: As for `run`. It gives `Results.series` its sample times.
        workers: The number of processes, by default one for each core. 1 means this process. With
            an `executor`, it is how many tasks that is given at a time, by default 256.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, which is left open. Threads
            take turns, so give it one process for each core.
        precision: A share of the mean for each of some metrics. Replications are added in rounds,
            to every scenario alike, until half of each interval is within its share. Start from
            about 30 replications, as fewer can stop on a spread that is low by luck. A metric that
            never varies does not reach a precision, and a mean near 0 may not.
        max_replications: Where `precision` gives up, by default 1,000. The summary then says so.
        scenarios: The parameters of each scenario, by its name, or the path of a CSV file. They
            override `params` and are combined with the sweep. The name then acts as a swept
            parameter called `scenario`.
        design: Like `scenarios`, but a DataFrame, a list of dicts or a CSV file with a row for
            each. An empty or NaN cell leaves its parameter as it is, and text and numbers are
            converted to the parameter's type. A named index counts as a column. A column called
            `scenario` or `name` names the rows, unless the model has that parameter; otherwise
            they are numbered from 0. Rows may repeat.
        confidence: The level of every interval.
        shuffle: As for `run`.
        journal: A file that keeps each replication as it finishes, so that a later call runs
            only what is missing. That call may add replications, swept values or scenarios.

    Raises:
        ModelError: The model does not take these parameters, or cannot be copied.
        ValueError: A setting or a cell is wrong, the journal is of another experiment, or a
            future of `rare` failed.
    """
    plan = Plan(
        model,
        params=params,
        sweep=sweep,
        replications=replications,
        precision=precision,
        max_replications=max_replications,
        seed=seed,
        until=until,
        warmup=warmup,
        every=every,
        scenarios=scenarios,
        design=design,
        confidence=confidence,
        shuffle=shuffle,
    )
    pool = pool_for(workers, executor)
    runs = Experiment(model, plan)
    if journal is not None:
        runs.open_journal(Path(journal))
    try:
        runs.run(pool)
        for warning in runs.record().warnings:
            if warning.kind != NOTE:
                warnings.warn(str(warning), getattr(builtins, warning.kind), stacklevel=2)
    except BaseException as error:
        vars(error)["results"] = Results(runs.record())
        error.add_note("The finished replications are in this exception's `results`.")
        raise
    finally:
        if runs.journal:
            runs.journal.close()
    return Results(runs.record())


class Experiment:
    """An experiment under way, which keeps the finished replications however `run` ends."""

    def __init__(self, model: Model[Any], plan: Plan) -> None:
        self.parameters = Parameters(plan)
        self.packed = pack(model, plan.params, self.parameters.objects, plan.settings)
        self.plan = plan
        self.outcomes: dict[Job, Outcome] = {}
        self.planned = 0
        self.journal: Journal | None = None

    def open_journal(self, path: Path, provisional: bool = False) -> None:
        self.journal = Journal(path, self.parameters, self.packed, provisional)
        self.packed = replace(self.packed, lists_inputs=True)

    def record(self) -> Record:
        general = self.journal.warnings if self.journal else []
        return Record(self.plan, self.outcomes.values(), len(self.outcomes) < self.planned, general)

    def run(self, pool: Pool) -> None:
        """Go in rounds, whose sizes depend on the results alone and not on the workers."""
        with closing(pool), progress_bar("runs") as show:

            def keep(outcome: Outcome) -> None:
                if outcome.is_fatal:
                    # The runs that meet such an error are not a fair sample to leave out.
                    kind, _, message = outcome.error.partition(": ")
                    if kind != BadMeasure.__name__:
                        where = self.plan.place_of(outcome.job)
                        message = f"the run of {where} failed:\n{outcome.traceback}"
                    raise BadMeasure(message)
                is_new = outcome.job not in self.outcomes
                self.outcomes[outcome.job] = outcome
                if self.journal and is_new:
                    self.journal.add(outcome)
                show(len(self.outcomes), self.planned)

            def run_again(jobs: list[Job]) -> dict[Job, Outcome]:
                fresh: dict[Job, Outcome] = {}

                def note(outcome: Outcome) -> None:
                    fresh[outcome.job] = outcome
                    show(len(fresh), len(jobs))

                Dispatcher(pool, self.packed, self.parameters, note).run(jobs)
                return fresh

            if self.journal:
                self.journal.verify(run_again)
            earlier = {each.job: each for each in self.journal.outcomes} if self.journal else {}
            dispatcher = Dispatcher(pool, self.packed, self.parameters, keep)
            done, wanted = 0, self.plan.replications
            while done < wanted:
                self.planned = wanted * len(self.plan.scenarios)
                this_round = range(done, wanted)
                self.outcomes |= {
                    job: each for job, each in earlier.items() if job.replication in this_round
                }
                show(len(self.outcomes), self.planned)
                dispatcher.run(job for job in self.jobs(this_round) if job not in earlier)
                done, wanted = wanted, self.replications_needed(wanted)

    def jobs(self, replications: range) -> Iterator[Job]:
        """Scenarios vary fastest, so that an interrupted experiment has pairs to compare."""
        for replication in replications:
            for scenario in self.plan.scenarios:
                yield self.plan.job(scenario, replication)

    def replications_needed(self, done: int) -> int:
        if not self.plan.precision:
            return done
        record = self.record()
        if any(all(outcome.error for outcome in outcomes) for outcomes in record.by_scenario):
            return done
        for metric in self.plan.precision:
            record.check(metric, record.metrics)
        excess = max(record.widest(name) / share for name, share in self.plan.precision.items())
        if excess <= 1:
            return done
        # An interval narrows with the square root of the count.
        growth = min(max(excess * excess, LEAST_GROWTH), MOST_GROWTH)
        return min(math.ceil(done * growth), self.plan.max_replications)
