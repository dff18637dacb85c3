"""Forking a number of processes, a few at a time, and leaving none behind."""

from __future__ import annotations

import ctypes
import faulthandler
import gc
import os
import select
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, NoReturn

# The exit status of a child whose output describes a failure.
FAILED = 86
CHUNK = 1 << 16
TICK_MILLISECONDS = 200
# A longer time overflows the system's timer.
LONGEST = 1e8
PR_SET_PDEATHSIG = 1
prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
# `catch_warnings` must not overlap itself in two threads.
WARNINGS_LOCK = threading.Lock()


class Exit(NamedTuple):
    status: int
    output: bytes


class Child:
    """What a forked process knows of itself."""

    def __init__(self, number: int, pipe: int, parent: int, max_seconds: float) -> None:
        self.number = number
        self.pipe = pipe
        if prctl is not None:
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
        # A collection would copy every page, and run the finalisers of the parent's garbage.
        gc.freeze()
        # At the time limit the stack goes to the parent and the process dies, even in C code.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, pipe, all_threads=False, chain=True)
        signal.setitimer(signal.ITIMER_REAL, min(max_seconds, LONGEST))

    def leave(self, output: bytes, has_failed: bool) -> NoReturn:
        """Exit without any of the clean-up that belongs to the parent."""
        status = 1
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
            rest = memoryview(output)
            while rest:
                rest = rest[os.write(self.pipe, rest) :]
            status = FAILED if has_failed else 0
        finally:
            os._exit(status)


class Running(NamedTuple):
    number: int
    pid: int
    chunks: list[bytes]


class Children:
    """The children that are running, by the pipe on which each will answer."""

    def __init__(self) -> None:
        self.parent = os.getpid()
        self.running: dict[int, Running] = {}
        self.poll = select.poll()

    def start(self, number: int, max_seconds: float) -> Child | None:
        # Ctrl-C must not come before the child is listed. In the child it stays blocked.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        pid = None
        try:
            source, sink = os.pipe()
            try:
                pid = fork()
            except OSError as error:
                os.close(source)
                os.close(sink)
                error.add_note("A future could not be started. Try fewer workers=.")
                raise
            if pid == 0:
                return Child(number, sink, self.parent, max_seconds)
            self.running[source] = Running(number, pid, [])
            self.poll.register(source, select.POLLIN)
            os.close(sink)
        except BaseException:
            if pid == 0:
                os._exit(1)
            raise
        finally:
            if pid != 0:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return None

    def next_exit(self, tick: Callable[[], None] | None) -> tuple[int, Exit]:
        while True:
            if not (ready := self.poll.poll(tick and TICK_MILLISECONDS)) and tick:
                tick()
            for pipe, _ in ready:
                child = self.running[pipe]
                if not (chunk := os.read(pipe, CHUNK)):
                    return child.number, Exit(self.reap(pipe), b"".join(child.chunks))
                child.chunks.append(chunk)

    def kill_from(self, number: int) -> None:
        for pipe, child in list(self.running.items()):
            if child.number >= number:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(child.pid, signal.SIGKILL)
                    self.reap(pipe)

    def reap(self, pipe: int) -> int:
        try:
            return os.waitstatus_to_exitcode(os.waitpid(self.running[pipe].pid, 0)[1])
        except ChildProcessError as error:
            error.add_note("Futures cannot be used in a program that ignores or handles SIGCHLD.")
            raise
        finally:
            del self.running[pipe]
            self.poll.unregister(pipe)
            os.close(pipe)


def fan_out(
    count: int, width: int, max_seconds: float, tick: Callable[[], None] | None = None
) -> list[Exit] | Child:
    """Fork `count` times. In the parent, how each child ended, up to the first that failed.

    That is the first by number and not by time, so the result does not depend on `width`.
    The parent calls `tick` now and then while it waits.
    """
    children = Children()
    exits: dict[int, Exit] = {}
    started = 0
    with ctrl_c_raises(children.parent):
        try:
            while started < count or children.running:
                if started < count and len(children.running) < width:
                    if child := children.start(started, max_seconds):
                        children.running.clear()
                        return child
                    started += 1
                    continue
                number, exits[number] = children.next_exit(tick)
                if exits[number].status != 0 or not exits[number].output:
                    count = number + 1
                    children.kill_from(count)
        finally:
            children.kill_from(0)
    return [exits[number] for number in range(count)]


def fork() -> int:
    if sys.version_info < (3, 12):
        return os.fork()
    # Python warns that another thread may hold a lock. A future that meets one is timed out.
    with WARNINGS_LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
        return os.fork()


@contextmanager
def ctrl_c_raises(parent: int) -> Iterator[None]:
    """The handler of `asyncio.Runner` only cancels a task, which would wait for every future."""
    handler = signal.getsignal(signal.SIGINT)
    is_swapped = callable(handler) and threading.current_thread() is threading.main_thread()
    if is_swapped:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if is_swapped and os.getpid() == parent:
            signal.signal(signal.SIGINT, handler)
