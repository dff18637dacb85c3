"""What a thread may do with the objects of a run."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import anyio.to_thread
import pytest

import actorsim as sim

pytestmark = pytest.mark.parametrize(
    "to_thread", [asyncio.to_thread, partial(anyio.to_thread.run_sync, abandon_on_cancel=True)]
)


class Van(sim.Actor):
    load: int = 0


class Ping(sim.Message):
    pass


CHANGES = {
    "assign": lambda: partial(setattr, Van(), "load", 1),
    "send": lambda: partial(Van().send, Ping(), to=Van()),
    "stop": lambda: Van().stop,
    "event": lambda: sim.Event().set,
    "tally": lambda: partial(sim.Tally("waits").add, 1),
    "capacity": lambda: partial(setattr, sim.Resource(1), "capacity", 2),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_is_refused_unless_it_goes_through_the_loop(to_thread, kind):
    async def main():
        change = CHANGES[kind]()
        with pytest.raises(sim.OutsideRun, match="can only be read from another thread"):
            await to_thread(change)
        await to_thread(asyncio.get_running_loop().call_soon_threadsafe, change)

    sim.run(main)


def test_a_job_reads_and_draws_as_the_run_would(to_thread):
    def plan(van):
        return van.load, van.rng.random()

    async def main(in_thread):
        van = Van(load=3)
        return await to_thread(plan, van) if in_thread else plan(van)

    threaded, inline = (sim.run(main, params={"in_thread": b}).value for b in (True, False))
    assert threaded == inline


@pytest.mark.parametrize("pauses", [(0, 0.02, 0.02), (0.02, 0, 0)])
def test_the_losers_of_a_race_log_nothing_however_quick_they_are(to_thread, pauses):
    def plan(van, number):
        time.sleep(pauses[number])
        van.log.info("planned", number=number)

    async def main():
        van = Van()
        await sim.first(*[to_thread(plan, van, number) for number in range(3)])
        await sim.sleep(1)
        await to_thread(time.sleep, 0.04)

    assert [r["number"] for r in sim.run(main, log=True).log.where(event="planned")] == [0]


def test_a_job_that_timed_out_keeps_what_it_had_logged_by_then(to_thread):
    go, ended = threading.Event(), threading.Event()

    def control(van, loop):
        van.log.info("step")
        asyncio.run_coroutine_threadsafe(asyncio.sleep(4), loop).result()
        go.wait()
        van.log.info("step")
        ended.set()

    async def main():
        with suppress(TimeoutError):
            async with asyncio.timeout(3):
                await to_thread(control, Van(), asyncio.get_running_loop())
        await sim.sleep(2)
        await to_thread(lambda: (go.set(), ended.wait()))

    assert [r["t"] for r in sim.run(main, log=True).log.where(event="step")] == [0]


def test_an_entry_from_a_jobs_own_pool_is_refused_rather_than_lost(to_thread):
    def plan(van):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(van.log.info, "part").result()

    async def main():
        await to_thread(plan, Van())

    with pytest.raises(sim.OutsideRun, match="not one of the run's jobs"):
        sim.run(main, log=True)


@pytest.mark.parametrize("pauses", [(0, 0.01, 0.02), (0.02, 0.01, 0)])
def test_a_job_reads_what_the_tasks_of_earlier_jobs_have_changed(to_thread, pauses):
    def plan(vans, pause):
        time.sleep(pause)
        return min(vans, key=lambda van: van.load)

    async def order(vans, pause):
        van = await to_thread(plan, vans, pause)
        van.load += 1
        return vans.index(van)

    async def main():
        vans = [Van() for _ in range(3)]
        return await sim.all_of(*[order(vans, pause) for pause in pauses * 2])

    assert sim.run(main).value == [0, 1, 2, 0, 1, 2]


def test_it_reads_after_the_rest_of_its_instant_and_never_from_a_rehearsal(to_thread):
    async def overload(van, level):
        van.load = 9
        level.set(9)
        time.sleep(0.02)

    async def main():
        van, level = Van(), sim.Level("stock", 0)
        reads = [sim.spawn(to_thread, getattr, *at) for at in [(level, "value"), (van, "load")]]
        for _ in range(9):
            await sim.sleep(0)
        van.rehearse(overload, level)
        van.load = 1
        level.set(1)
        return await sim.all_of(*reads)

    assert sim.run(main).value == [1, 1]


def test_it_reads_what_its_own_calls_have_changed(to_thread):
    async def load(van, delay):
        await sim.sleep(delay)
        asyncio.current_task().add_done_callback(lambda _: slowly_load(van))

    def slowly_load(van):
        time.sleep(0.01)
        van.load += 1

    def control(van, loop):
        loads = [van.load]
        loop.call_soon_threadsafe(slowly_load, van)
        loads.append(van.load)
        started = asyncio.run_coroutine_threadsafe(load(van, 2), loop)
        loads.append(van.load)
        started.result()
        return [*loads, van.load]

    async def main():
        return await to_thread(control, Van(), asyncio.get_running_loop())

    assert sim.run(main).value == [0, 1, 1, 2]


@pytest.mark.parametrize("run_goes_on", [False, True])
def test_a_cancelled_job_is_not_left_waiting_to_read(to_thread, run_goes_on):
    began, has_read = threading.Event(), threading.Event()

    def plan(van):
        began.set()
        return van.load, has_read.set()

    async def main():
        job = sim.spawn(to_thread, plan, Van())
        while not began.wait(0.001):
            await sim.sleep(0)
        assert not has_read.wait(0.02)
        if run_goes_on:
            job.cancel()
            assert await to_thread(has_read.wait, 10)
        sim.stop()

    sim.run(main)
    assert has_read.wait(10)
