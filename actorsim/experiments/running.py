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
    """Run `model` `replications` times for each combination of the values in `sweep`.

    `scenarios` maps names to parameters. Or `design`, a DataFrame or a list of dicts, has a row of
    parameters for each scenario. Either may be the path of a CSV file. Each is combined with the
    sweep. A `journal` keeps each replication as it finishes, so that the same call again does only
    what is missing.

    Replication k has the same seed in every scenario. `workers` is one process per core by default,
    and 1 means this process. `precision` maps a metric to a share of its mean: replications are
    added, up to `max_replications` (1,000), until half of its interval is within that share.

    An exception that ends the experiment early, as Ctrl-C does, carries what finished as `results`.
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
