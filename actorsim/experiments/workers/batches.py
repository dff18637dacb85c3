"""Sending jobs to a pool, in batches long enough to repay their cost and short enough to share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import replace
from functools import partial
from typing import Any

from actorsim.experiments.outcomes import Outcome
from actorsim.experiments.plan import Job
from actorsim.experiments.workers.packed import PackedModel
from actorsim.experiments.workers.parameters import Parameters
from actorsim.experiments.workers.pools import Pool
from actorsim.experiments.workers.replication import failed, run_batch


def lost(job: Job, error: BaseException) -> Outcome:
    return replace(failed(job, error), error=f"{type(error).__name__}: its worker gave no result")


class Dispatcher:
    """Passes each outcome to `keep`. Timing decides which jobs share a batch, never a result."""

    def __init__(
        self,
        pool: Pool,
        packed: PackedModel,
        parameters: Parameters,
        keep: Callable[[Outcome], None],
    ) -> None:
        self.pool = pool
        self.packed = packed
        self.parameters = parameters
        self.keep = keep
        self.runs: Counter[int] = Counter()
        self.seconds: defaultdict[int, float] = defaultdict(float)

    def run(self, jobs: Iterable[Job]) -> None:
        to_retry = self.send(self.batches(jobs), self.pool.width)
        # Each is retried alone, so that only the job that kills its worker is failed.
        self.send(([job] for job in to_retry), self.pool.width if self.pool.isolates_calls else 1)

    def kind_of(self, job: Job) -> int:
        """Jobs of a kind are timed together. A design has too few runs of each row to time it."""
        return 0 if self.parameters.plan.is_design else job.scenario

    def batches(self, jobs: Iterable[Job]) -> Iterator[list[Job]]:
        batch: list[Job] = []
        seconds, enough = 0.0, self.pool.batch_seconds
        for job in jobs:
            # A few quick runs are little proof that the rest are quick, so batches grow slowly.
            kind = self.kind_of(job)
            cost = max(self.seconds[kind], enough) / max(self.runs[kind], 1)
            # A long job goes alone: it would hold up the other results of its batch.
            if batch and seconds + cost >= enough:
                yield batch
                batch, seconds = [], 0.0
            batch.append(job)
            seconds += cost
        if batch:
            yield batch

    def send(self, batches: Iterable[list[Job]], width: int) -> list[Job]:
        """Run `width` batches at a time. Give the jobs that another's crash may have lost."""
        pending: dict[Future[Any], list[Job]] = {}
        to_retry: list[Job] = []

        def collect_until(room: int) -> None:
            while len(pending) > room:
                done = [future for future in pending if future.done()]
                for future in done or wait(pending, return_when=FIRST_COMPLETED).done:
                    batch = pending[future]
                    error = CancelledError() if future.cancelled() else future.exception()
                    if error is None:
                        self.accept(future.result())
                    elif len(batch) == 1 and (self.pool.isolates_calls or width == 1):
                        self.keep(lost(batch[0], error))
                    else:
                        to_retry.extend(batch)
                    del pending[future]

        try:
            for batch in batches:
                jobs = {job: self.parameters.of(job.scenario) for job in batch}
                pending[self.pool.submit(partial(run_batch, self.packed, jobs))] = batch
                collect_until(width - 1)
            collect_until(0)
        finally:
            # After Ctrl-C, keep what has finished and cancel the rest.
            for future in pending:
                if not future.cancel() and future.done() and future.exception() is None:
                    self.accept(future.result())
        return sorted(to_retry)

    def accept(self, timed: list[tuple[Outcome, float]]) -> None:
        for outcome, seconds in timed:
            self.runs[self.kind_of(outcome.job)] += 1
            self.seconds[self.kind_of(outcome.job)] += seconds
            self.keep(outcome)
