"""Holding the clock still while anyio has work in a thread.

anyio hands a job to one of its own threads without telling the loop. It does keep, for each loop,
the set of those threads and of the idle ones, and each thread reports through the loop.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from actorsim_clock.foreign import require

BACKEND = "anyio._backends._asyncio"


class Internals(NamedTuple):
    variables_by_loop: Any
    workers: Any
    idle_workers: Any
    report: Any


@cache
def internals() -> Internals:
    backend = import_module(BACKEND)
    return Internals(
        require(import_module("anyio.lowlevel"), "_run_vars"),
        require(backend, "_threadpool_workers"),
        require(backend, "_threadpool_idle_workers"),
        require(backend, "WorkerThread._report_result"),
    )


def check_anyio() -> None:
    """A model may import anyio at any time, so this is called at the end of each run."""
    if sys.modules.get("anyio"):
        internals()
        require(sys.modules[BACKEND], "CancelScope._deliver_cancellation")


def is_report(callback: object) -> bool:
    """Whether this is one of anyio's threads saying that its job is over."""
    return (
        getattr(callback, "__self__", None) is threading.current_thread()
        and BACKEND in sys.modules
        and getattr(callback, "__func__", None) is internals().report
    )


def notice_job(loop: Any, awaited: Any) -> None:
    """Call after a step that ended by awaiting a plain future, which may be that of a job."""
    if BACKEND in sys.modules:
        names = internals()
        variables = names.variables_by_loop.get(loop)
        if variables and variables.get(names.workers):
            busy = variables[names.workers].difference(variables[names.idle_workers])
            loop.anyio_jobs().notice(busy, awaited)


def forget_threads(loop: Any) -> None:
    """In a fork, anyio must not hand work to the idle threads that it had."""
    if BACKEND in sys.modules:
        names = internals()
        variables = names.variables_by_loop.get(loop, {})
        for threads in (names.workers, names.idle_workers):
            variables.get(threads, []).clear()


class AnyioJobs:
    """Keeps back each thread's report until its job's turn, however soon the thread ends."""

    def __init__(self, threads: Any) -> None:
        self.threads = threads
        self.known: set[object] = set()
        self.abandoned: set[object] = set()
        self.reports: dict[object, tuple[Callable[..., object], tuple[Any, ...]]] = {}

    def notice(self, busy: set[object], future: Any) -> None:
        for worker in busy - self.known:
            self.add(worker, future)
        for worker in [*self.abandoned]:
            self.finish(worker)

    def add(self, worker: object, future: Any) -> None:
        self.known.add(worker)
        job = (lambda: worker in self.reports or future.done(), lambda: self.finish(worker))
        self.threads.jobs.append(job)

    def keep(self, report: Callable[..., object], args: tuple[Any, ...]) -> None:
        """From the worker's thread."""
        self.reports[threading.current_thread()] = (report, args)
        self.threads.inbox.put(None)

    def finish(self, worker: object) -> None:
        self.abandoned.add(worker)
        if worker in self.reports:
            report, args = self.reports.pop(worker)
            self.abandoned.remove(worker)
            self.known.remove(worker)
            report(*args)
