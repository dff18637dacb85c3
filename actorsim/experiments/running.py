"""`experiment`: from a model and a plan to results."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from actorsim.core import Model, check_model, check_parameters
from actorsim.experiments.batches import Feeder
from actorsim.experiments.packing import pack
from actorsim.experiments.plan import REPLICATIONS, Plan, make_plan
from actorsim.experiments.pools import Pool, pool_for
from actorsim.experiments.progress import progress_bar
from actorsim.experiments.record import Record
from actorsim.experiments.replication import Job, Outcome
from actorsim.experiments.report import gridlock_note
from actorsim.experiments.results import Results
from actorsim_clock.kernel import warn

if TYPE_CHECKING:
    from concurrent.futures import Executor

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
) -> Results:
    """Run `model` `replications` times for each combination of the values in `sweep`.

    Replication k has the same seed in every scenario. `workers` is one process per core by default,
    and 1 means this process. `precision` maps a metric to a share of its mean: replications are
    added, up to `max_replications` (1,000), until half of its interval is within that share.

    An exception that ends the experiment early, as Ctrl-C does, carries what finished as `results`.
    """
    plan = make_plan(
        params=params,
        sweep=sweep,
        replications=replications,
        precision=precision,
        max_replications=max_replications,
        seed=seed,
        until=until,
        warmup=warmup,
        every=every,
    )
    pool = pool_for(workers, executor)
    runs = Experiment(model, plan)
    try:
        runs.run(pool)
    except BaseException as error:
        vars(error)["results"] = Results(runs.record())
        error.add_note("The finished replications are in this exception's `results`.")
        raise
    record = runs.record()
    if record.gridlocked:
        warn(gridlock_note(record))
    return Results(record)


class Experiment:
    """It keeps what has finished, however `run` ends.

    Each outcome says which of the `watched` files its replication opened.
    """

    def __init__(self, model: Model[Any], plan: Plan, watched: tuple[str, ...] = ()) -> None:
        check_model(model)
        check_parameters(model, plan.params | plan.sweep)
        settings = {"until": plan.until, "warmup": plan.warmup, "every": plan.every}
        self.parcel = replace(pack(model, plan.params, plan.sweep, settings), watched=watched)
        self.plan = plan
        self.outcomes: dict[Job, Outcome] = {}
        self.planned = 0

    def record(self) -> Record:
        return Record(self.plan, self.outcomes.values(), len(self.outcomes) < self.planned)

    def run(self, pool: Pool) -> None:
        """Go in rounds, whose sizes depend on the results alone and not on the workers."""
        with closing(pool), progress_bar() as show:

            def keep(outcome: Outcome) -> None:
                self.outcomes[outcome.job] = outcome
                show(len(self.outcomes), self.planned)

            feeder = Feeder(pool, self.parcel, keep)
            done, wanted = 0, self.plan.replications
            while done < wanted:
                self.planned = wanted * len(self.plan.scenarios)
                show(len(self.outcomes), self.planned)
                feeder.run(self.jobs(range(done, wanted)))
                done, wanted = wanted, self.replications_needed(wanted)

    def jobs(self, replications: range) -> Iterator[Job]:
        """Across the scenarios first, so that an interrupted experiment has pairs to compare."""
        for replication in replications:
            for scenario, choice in enumerate(self.plan.choices):
                yield Job(scenario, replication, self.plan.first_seed + replication, choice)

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
