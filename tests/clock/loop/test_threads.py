"""Work in a thread takes no simulated time, and a thread that the clock does not wait for fails."""

import asyncio
import concurrent.futures
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random

import anyio.from_thread
import anyio.to_thread
import pytest

import actorsim_clock as sim
from actorsim_clock.foreign import UnsupportedVersion, anyio_threads

NOT_WAITING = "the clock was not waiting for that thread"


async def with_own_limiter(fn, *args):
    return await anyio.to_thread.run_sync(fn, *args, limiter=anyio.CapacityLimiter(1))


@pytest.fixture(params=[asyncio.to_thread, anyio.to_thread.run_sync, with_own_limiter])
def to_thread(request):
    return request.param


async def time_after(wait):
    await wait
    return sim.now()


def in_thread(fn, *args):
    thread = threading.Thread(target=fn, args=args, name="own")
    thread.start()
    return thread


async def test_thread_work_takes_no_time_and_meets_no_timeout_or_deadlock(to_thread):
    await to_thread(time.sleep, 0.01)
    async with asyncio.timeout(1e-9):
        await to_thread(time.sleep, 0.01)
    assert sim.now() == 0


async def test_threads_report_in_the_order_that_they_began(to_thread):
    second_is_over, notes = threading.Event(), []

    def slow():
        second_is_over.wait()
        time.sleep(0.01)

    async def work(job):
        await to_thread(job)
        notes.append(job)

    await sim.all_of(work(slow), work(second_is_over.set))
    assert notes == [slow, second_is_over.set]


async def test_more_jobs_than_tokens_keep_their_order():
    limiter, notes = anyio.CapacityLimiter(3), []

    async def work(number):
        for lap in range(2):
            await anyio.to_thread.run_sync(time.sleep, (7 - number) % 4 / 1000, limiter=limiter)
            notes.append((lap, number, sim.now()))

    await sim.all_of(*map(work, range(10)), sim.sleep(1))
    assert notes == [(lap, number, 0) for lap in range(2) for number in range(10)]


async def test_time_passes_for_a_job_that_still_waits_for_a_token():
    limiter = anyio.CapacityLimiter(1)
    async with limiter:
        job = sim.spawn(time_after, anyio.to_thread.run_sync(time.sleep, 0.01, limiter=limiter))
        await sim.sleep(3)
    assert await sim.all_of(job, sim.sleep(1)) == [3, None]


async def test_anyios_files_take_no_time(tmp_path):
    path = anyio.Path(tmp_path, "notes")
    with anyio.fail_after(1e-9):
        await path.write_text("dry")
        assert await path.read_text() == "dry"


async def test_a_job_may_need_what_an_earlier_ones_task_goes_on_to_do(to_thread):
    items = queue.SimpleQueue()

    async def produce():
        items.put(await to_thread(abs, -4))

    assert await sim.all_of(produce(), to_thread(items.get)) == [None, 4]


async def test_a_thread_that_waits_for_simulated_time_delays_no_other(to_thread):
    loop = asyncio.get_running_loop()

    def wait_for_the_run():
        for delay in 2, 3:
            asyncio.run_coroutine_threadsafe(asyncio.sleep(delay), loop).result()

    jobs = to_thread(wait_for_the_run), to_thread(time.sleep, 0.01)
    assert await sim.all_of(*map(time_after, jobs)) == [5, 0]


async def test_a_job_that_starts_a_task_and_works_on_still_takes_no_time(to_thread):
    loop = asyncio.get_running_loop()

    def job():
        started = asyncio.run_coroutine_threadsafe(time_after(asyncio.sleep(5)), loop)
        time.sleep(0.02)
        return started

    started = await to_thread(job)
    assert sim.now() == 0
    await sim.sleep(6)
    assert started.result() == 5


async def test_what_a_job_sends_comes_before_its_result_in_every_instant(to_thread):
    loop, notes = asyncio.get_running_loop(), []
    for _ in range(3):
        job = sim.spawn(to_thread, loop.call_soon_threadsafe, notes.append, sim.now())
        for _ in range(9):
            await sim.sleep(0)
            time.sleep(0.001)
        await job
        notes.append("result")
        await sim.sleep(1)
    assert notes == [0, "result", 1, "result", 2, "result"]


async def test_the_calls_of_several_jobs_come_in_the_order_of_the_jobs(to_thread):
    loop, notes = asyncio.get_running_loop(), []

    async def step(number):
        notes.append((sim.now(), number))
        await sim.sleep(1)

    def job(number):
        for _ in range(2):
            time.sleep((3 - number) / 300)
            asyncio.run_coroutine_threadsafe(step(number), loop).result()

    await sim.all_of(*[to_thread(job, number) for number in range(4)])
    assert notes == [(now, number) for now in range(2) for number in range(4)]


@pytest.mark.parametrize("seed", range(12))
def test_a_run_does_not_depend_on_how_long_its_jobs_take(run, seed):
    async def main(pauses):
        loop, limiter, notes = asyncio.get_running_loop(), anyio.CapacityLimiter(2), []
        ways = [asyncio.to_thread, partial(anyio.to_thread.run_sync, limiter=limiter)]

        async def step(name, delay):
            notes.append((sim.now(), name))
            await sim.sleep(delay)

        def job(name, plan):
            for delay, waits in plan:
                time.sleep(pauses.choice([0, 0, 0.002]))
                started = asyncio.run_coroutine_threadsafe(step(name, delay), loop)
                if waits:
                    started.result()

        async def worker(name):
            luck = sim.rng(name)
            for _ in range(3):
                plan = [(luck.randrange(3), luck.randrange(2)) for _ in range(luck.randrange(4))]
                await luck.choice(ways)(job, name, plan)
                await step(name.upper(), luck.randrange(2))

        await sim.all_of(*map(worker, "abcde"))
        return notes

    first, second = (run(partial(main, Random(n)), seed=seed, shuffle=seed % 2) for n in (1, 2))
    assert first == second


def test_a_pool_whose_threads_all_wait_for_the_run_is_refused(run, monkeypatch):
    async def main(count):
        loop = asyncio.get_running_loop()

        def job():
            asyncio.run_coroutine_threadsafe(asyncio.sleep(5), loop).result()

        return await time_after(sim.all_of(*[asyncio.to_thread(job) for _ in range(count)]))

    assert run(lambda: main(32)) == 5
    monkeypatch.setattr("actorsim_clock.loop.threads.SECONDS_TO_START", 0.2)
    with pytest.raises(RuntimeError, match="every thread of its executor is waiting"):
        run(lambda: main(33))


@pytest.mark.parametrize(
    "abandonable", [asyncio.to_thread, partial(anyio.to_thread.run_sync, abandon_on_cancel=True)]
)
def test_a_job_that_timed_out_may_not_call_during_another(run, abandonable):
    go, has_called = threading.Event(), threading.Event()

    def job(loop):
        asyncio.run_coroutine_threadsafe(asyncio.sleep(4), loop).result()
        go.wait()
        loop.call_soon_threadsafe(int)
        has_called.set()

    async def main():
        with suppress(TimeoutError):
            async with asyncio.timeout(3):
                await abandonable(job, asyncio.get_running_loop())
        await asyncio.to_thread(time.sleep, 0.01)
        assert sim.now() == 3
        await sim.sleep(2)
        await asyncio.to_thread(lambda: (go.set(), has_called.wait()))

    with pytest.raises(RuntimeError, match="a job whose await was cancelled"):
        run(main)


async def test_a_cancel_scope_ends_a_job_that_waits_for_the_run():
    def job():
        with suppress(concurrent.futures.CancelledError):
            while True:
                anyio.from_thread.run(anyio.sleep, 2)

    with anyio.move_on_after(5):
        await anyio.to_thread.run_sync(job)
    assert sim.now() == 5


async def test_a_thread_of_ones_own_may_call_while_a_job_waits_for_it(to_thread):
    loop, notes = asyncio.get_running_loop(), []

    def own():
        loop.call_soon_threadsafe(lambda: notes.append(sim.now()))
        asyncio.run_coroutine_threadsafe(asyncio.sleep(2), loop).result()
        loop.call_soon_threadsafe(lambda: notes.append(sim.now()))

    for _ in range(2):
        await to_thread(in_thread(own).join)
        await sim.sleep(1)
    assert notes == [0, 2, 3, 5]


def test_a_result_from_any_other_thread_fails_the_run(run):
    async def main():
        loop = asyncio.get_running_loop()
        result = loop.create_future()
        in_thread(loop.call_soon_threadsafe, result.set_result, 1).join()
        await result

    with pytest.raises(RuntimeError, match=f"the thread 'own' sent .*set_result.*{NOT_WAITING}"):
        run(main)


def test_even_if_it_comes_while_the_clock_waits_for_something_else(run, to_thread):
    async def main():
        loop, go = asyncio.get_running_loop(), threading.Event()
        thread = in_thread(lambda: go.wait() and loop.call_soon_threadsafe(int))
        await to_thread(int)
        await sim.sleep(1)
        await to_thread(lambda: (go.set(), thread.join()))

    with pytest.raises(RuntimeError, match=NOT_WAITING):
        run(main)


def test_or_only_after_the_run_has_given_up_on_it(run):
    async def main():
        loop, answered = asyncio.get_running_loop(), asyncio.Event()
        with suppress(TimeoutError):
            await asyncio.wait_for(answered.wait(), 10)
        in_thread(loop.call_soon_threadsafe, answered.set).join()

    with pytest.raises(RuntimeError, match=NOT_WAITING):
        run(main)


async def test_wrap_future_is_refused_however_soon_its_thread_ends():
    with ThreadPoolExecutor(1) as pool:
        (future := pool.submit(abs, -1)).result()
    with pytest.raises(RuntimeError, match="a thread that the clock is not waiting for"):
        asyncio.wrap_future(future)
    assert await asyncio.to_thread(future.result) == 1


@pytest.mark.parametrize("wait", [asyncio.Future, lambda: asyncio.Event().wait()])
def test_if_it_has_yet_to_come_the_deadlock_says_why(run, wait):
    async def main():
        await wait()

    with pytest.raises(sim.Deadlock, match=NOT_WAITING.replace("was", "is")):
        run(main)


@pytest.mark.parametrize(
    "abandonable", [asyncio.to_thread, partial(anyio.to_thread.run_sync, abandon_on_cancel=True)]
)
@pytest.mark.parametrize("calls", [False, True])
def test_an_abandoned_job_frees_its_token_and_may_end_but_not_call(run, abandonable, calls):
    began, go, ended = threading.Event(), threading.Event(), threading.Event()

    def job(loop):
        began.set()
        go.wait()
        if calls:
            loop.call_soon_threadsafe(int)
        ended.set()

    async def main():
        async with anyio.create_task_group() as group:
            group.start_soon(abandonable, job, asyncio.get_running_loop())
            while not began.wait(0.001):
                await sim.sleep(0)
            group.cancel_scope.cancel()
        await sim.sleep(1)
        assert anyio.to_thread.current_default_thread_limiter().borrowed_tokens == 0
        await asyncio.to_thread(lambda: (go.set(), ended.wait(), time.sleep(0.01)))
        return sim.now()

    if calls:
        with pytest.raises(RuntimeError, match=NOT_WAITING):
            run(main)
    else:
        assert run(main) == 1


async def test_an_interrupt_during_a_job_comes_at_once_in_simulated_time(to_thread):
    task = sim.spawn(to_thread, time.sleep, 0.02)
    for _ in range(9):
        await sim.sleep(0)
    task.interrupt("jam")
    with pytest.raises(sim.Interrupted, match="jam"):
        await sim.all_of(task, sim.sleep(5))
    assert sim.now() == 0
    assert await to_thread(abs, -1) == 1


def test_an_anyio_whose_jobs_are_not_recognised_fails_and_only_when_it_has_one(run, monkeypatch):
    async def main():
        job = sim.spawn(anyio.to_thread.run_sync, int)
        while not job.done():
            await sim.sleep(1)

    monkeypatch.setattr(anyio_threads, "future_of_job", lambda task, awaited: None)
    assert run(lambda: time_after(anyio.sleep(2))) == 2
    with pytest.raises(RuntimeError, match=NOT_WAITING):
        run(main)


def test_so_does_one_whose_results_are_not(run, monkeypatch):
    send = sim.VirtualLoop.call_soon_threadsafe
    monkeypatch.setattr(
        sim.VirtualLoop, "call_soon_threadsafe", lambda loop, *call: send(loop, partial(*call))
    )
    with pytest.raises(UnsupportedVersion, match="use an earlier anyio"):
        run(lambda: anyio.to_thread.run_sync(int))
