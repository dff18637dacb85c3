"""What is left at the end of a run is cancelled in creation order, and drained."""

import asyncio
import gc
import threading
import time
import weakref
from contextlib import closing

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock.kernel import Stop, advance


def run_and_close(model):
    """Unlike `asyncio.Runner`, this leaves all the clearing away to the loop."""
    with closing(sim.VirtualLoop()) as loop:
        loop.run_until_complete(model())
    return loop


def test_leftovers_are_cancelled_in_creation_order_whatever_they_wait_for():
    notes = []

    async def leftover(n, wait):
        try:
            while True:
                await wait()
        except asyncio.CancelledError:
            notes.append(n)
            raise

    async def main():
        waits = [
            lambda: tasks[-1],
            lambda: sim.sleep(9),
            lambda: sim.first(sim.sleep(9)),
            lambda: asyncio.sleep(0),
            asyncio.Event().wait,
            lambda: sim.sleep(0),
        ]
        tasks = [sim.spawn(leftover, n, wait) for n, wait in enumerate(waits)]
        await sim.sleep(0)

    run_and_close(main)
    assert notes == list(range(6))


def test_a_long_chain_of_waiting_tasks_is_cleared_away():
    tasks = []

    async def link(n):
        await (sim.spawn(link, n - 1) if n else sim.sleep(9))

    async def main():
        tasks.append(sim.spawn(link, 5000))
        await sim.sleep(1)

    run_and_close(main)
    assert tasks[0].cancelled()


@pytest.mark.parametrize("start", [sim.spawn, lambda fn: asyncio.Task(fn())])
def test_clean_up_may_wait_and_the_time_of_the_end_stands(start):
    notes = []

    async def tidy():
        try:
            await sim.sleep(9)
        finally:
            await sim.sleep(100)
            notes.append("tidied")

    async def main():
        start(tidy)
        await sim.sleep(1)

    assert (run_and_close(main).time(), notes) == (1, ["tidied"])


def test_clean_up_that_waits_for_ever_is_cancelled_again():
    tasks = []

    async def tidy():
        try:
            await sim.sleep(9)
        finally:
            await asyncio.Event().wait()

    async def main():
        tasks.append(sim.spawn(tidy))
        await sim.sleep(1)

    run_and_close(main)
    assert tasks[0].cancelled()


@pytest.mark.parametrize("start", [sim.spawn, lambda fn, n: asyncio.Task(fn(n))])
def test_a_failure_in_clean_up_is_raised_and_cuts_no_other_short(start):
    notes = []

    async def tidy(delay):
        try:
            await sim.sleep(9)
        finally:
            await sim.sleep(delay)
            notes.append(1 / delay)

    async def main():
        start(tidy, 0)
        start(tidy, 2)
        await sim.sleep(1)

    with pytest.raises(ZeroDivisionError):
        run_and_close(main)
    assert notes == [0.5]


@pytest.mark.slow
@pytest.mark.parametrize("swallowed", [asyncio.CancelledError, BaseException])
def test_a_task_that_swallows_cancellation_is_named_and_left_behind(swallowed):
    async def stubborn():
        while True:
            try:  # noqa: SIM105 (as modellers write it)
                await sim.sleep(1)
            except swallowed:
                pass

    async def main():
        sim.spawn(stubborn)
        await sim.sleep(1)

    with pytest.warns(RuntimeWarning, match=r"(?s)went on:\n  stubborn, at .*Let CancelledError"):
        assert run_and_close(main).is_closed()
    gc.collect()


def test_stop_ends_the_advance_as_soon_as_the_caller_waits():
    notes = []

    async def main():
        await sim.sleep(2)
        sim.stop()
        notes.append("same step")
        await sim.sleep(0)
        notes.append("next step")

    with pytest.raises(RuntimeError, match="stopped at t=2"):
        run_and_close(main)
    assert notes == ["same step"]


def test_advancing_to_a_time_includes_the_events_at_that_time():
    notes = []
    with closing(sim.VirtualLoop()) as loop, loop as clock:
        for when in (1, 2, 2, 2.000001):
            loop.call_at(when, notes.append, when)
        assert advance(clock, 2) is Stop.TIME
    assert notes == [1, 2, 2]


def test_anyio_worker_threads_do_not_keep_the_process_alive():
    workers = []

    async def main():
        workers.append(await anyio.to_thread.run_sync(threading.current_thread))
        sim.stop()

    run_and_close(main)
    # From 4.17 they are daemons, in a pool that outlasts any loop.
    workers[0].join(timeout=0 if workers[0].daemon else 10)
    alive = workers[0].is_alive() and not workers[0].daemon
    if alive:
        workers[0].stop()
    assert not alive


def test_a_closed_loop_is_freed_though_anyio_kept_variables_for_it():
    async def main():
        async with anyio.create_task_group() as group:
            group.start_soon(anyio.sleep, 1)
        return await anyio.to_thread.run_sync(threading.current_thread)

    with closing(sim.VirtualLoop()) as loop:
        loop.run_until_complete(main())
    freed = weakref.ref(loop)
    del loop
    # The thread may take a moment to let go of its job, and may live on in anyio's pool.
    for _ in range(100):
        time.sleep(0.01)
        gc.collect()
        if freed() is None:
            break
    assert freed() is None


def test_a_closed_loop_takes_no_more_work():
    loop = sim.VirtualLoop()
    loop.close()
    for schedule in (loop.call_soon, loop.call_soon_threadsafe):
        with pytest.raises(RuntimeError, match="closed"):
            schedule(print)


def test_a_leftover_keeps_none_of_its_locals_once_it_is_cancelled():
    class Cargo:
        pass

    held = weakref.WeakSet()

    async def leftover():
        cargo = Cargo()
        held.add(cargo)
        await sim.sleep(9)

    async def main():
        task = sim.spawn(leftover)
        await sim.sleep(1)
        assert len(held) == 1
        return task

    with closing(sim.VirtualLoop()) as loop:
        task = loop.run_until_complete(main())
    gc.collect()
    assert task.cancelled()
    assert not held
