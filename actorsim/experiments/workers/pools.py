"""Where replications run: in this process, in processes of our own, or on a given executor."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from io import TextIOWrapper
from typing import Any

from actorsim.experiments.plan import count_of

# An executor does not say how many workers it has, so it is offered enough for a large one.
UNKNOWN_WIDTH = 256
# Sending a batch costs about 1 ms on loky and 6 ms on Dask.
BATCH_SECONDS = 0.1


class Pool:
    """Takes up to `width` calls at a time. The base class makes them in this process."""

    width = 1
    # Whether the loss of a worker fails only the call that it was making.
    isolates_calls = True
    batch_seconds = 0.0

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(call())
        return future

    def close(self) -> None:
        """Leave nothing of ours running."""


class ExecutorPool(Pool):
    """The caller's executor or Dask client, which stays open."""

    isolates_calls = False
    batch_seconds = BATCH_SECONDS

    def __init__(self, executor: Any, width: int | None) -> None:
        if hasattr(executor, "get_executor"):
            executor = executor.get_executor(pure=False)
        if not hasattr(executor, "submit"):
            raise TypeError(
                f"executor takes a concurrent.futures.Executor or a Dask client, not {executor!r}. "
                "For local processes, pass workers=."
            )
        self.executor: Executor = executor
        self.is_dask = type(executor).__module__.startswith("distributed.")
        self.width = UNKNOWN_WIDTH if width is None else count_of(width, "workers")

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        try:
            return self.executor.submit(for_dask(call) if self.is_dask else call)
        except BrokenExecutor as error:
            future: Future[Any] = Future()
            future.set_exception(error)
            return future


def for_dask(call: Callable[[], Any]) -> Callable[[], Any]:
    """Wrap `call` as bytes, since Dask's scheduler unpickles each task and may lack actorsim."""
    pickled = pickle.dumps(call)
    name = f"actorsim-{uuid.uuid4()}"

    # A local function is sent by value.
    def replications():  # type: ignore[no-untyped-def]
        from distributed import Event

        # Dask gives the task of a dead worker to another, and so would have it kill several.
        begun: Any = Event(name)  # type: ignore[no-untyped-call]
        if begun.is_set():
            raise ChildProcessError("the worker that began this replication died")
        begun.set()
        try:
            return pickle.loads(pickled)()
        finally:
            begun.clear()

    return replications


class Processes(Pool):
    """An executor for each worker, since the death of one worker breaks its whole executor."""

    batch_seconds = BATCH_SECONDS

    def __init__(self, width: int | None, print_to_stderr: bool = False) -> None:
        import loky

        self.width = loky.cpu_count() if width is None else count_of(width, "workers")
        self.print_to_stderr = print_to_stderr
        self.latest: dict[Any, Future[Any] | None] = {}

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        import loky

        for executor, future in list(self.latest.items()):
            if future is None or future.done():
                try:
                    return self.submit_to(executor, call)
                except BrokenExecutor:
                    executor.shutdown(kill_workers=True)
                    del self.latest[executor]
        settings = (os.getpid(), self.print_to_stderr)
        executor = loky.ProcessPoolExecutor(1, initializer=prepare_worker, initargs=settings)
        return self.submit_to(executor, call)

    def submit_to(self, executor: Executor, call: Callable[[], Any]) -> Future[Any]:
        # Listed before it starts a process, so that `close` finds it after a Ctrl-C.
        self.latest[executor] = None
        future = self.latest[executor] = executor.submit(call)
        return future

    def close(self) -> None:
        for executor in self.latest:
            executor.shutdown(kill_workers=True)
        self.latest.clear()


def prepare_worker(parent: int, print_to_stderr: bool) -> None:
    # Ctrl-C reaches every process of the terminal, and it is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # So does the closing of the terminal.
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    # A print must not fail a replication, whatever the code page of the output lacks.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if print_to_stderr:
        os.dup2(2, 1)
    if os.name == "posix":
        threading.Thread(target=exit_after, args=(parent,), daemon=True).start()


def exit_after(parent: int) -> None:
    """Exit once the parent has gone, since one that is killed cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def pool_for(workers: int | None, executor: Any) -> Pool:
    if executor is not None:
        return ExecutorPool(executor, workers)
    return Pool() if workers == 1 else Processes(workers)
