"""What asyncio and anyio count on in a loop, wherever in a program they are called."""

import asyncio
import concurrent.futures
import gc
import sys
import threading
import time
import types
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass

import anyio
import pytest

import actorsim_clock as sim


async def in_context_manager(call):
    @asynccontextmanager
    async def manager():
        yield await call()

    async with manager() as value:
        return value


async def in_generator_clean_up(call):
    async def generator():
        try:
            yield
        finally:
            await call()

    started = generator()
    await anext(started, None)
    await started.aclose()


async def in_anext_with_default(call):
    async def generator():
        yield await call()

    return await anext(generator(), None)


async def in_awaitable(call):
    class Request:
        def __await__(self):
            return call().__await__()

    @types.coroutine
    def old_style():
        return (yield from Request().__await__())

    return await old_style()


async def in_stock_task(call):
    return await asyncio.Task(call())


WRAPPERS = [in_context_manager, in_generator_clean_up, in_anext_with_default, in_awaitable]


async def fail():
    raise ValueError("dry")


@pytest.mark.parametrize("wrap", [*WRAPPERS, in_stock_task])
async def test_anyio_thread_jobs_take_no_time_and_end_in_order(wrap):
    ended = []

    async def work(seconds):
        await wrap(lambda: anyio.to_thread.run_sync(time.sleep, seconds))
        ended.append((seconds, sim.now()))

    await sim.all_of(work(0.03), work(0), sim.sleep(5))
    assert ended == [(0.03, 0), (0, 0)]


async def test_an_abandoned_thread_job_holds_up_nothing():
    release = threading.Event()
    async with anyio.create_task_group() as group:
        group.start_soon(lambda: anyio.to_thread.run_sync(release.wait, abandon_on_cancel=True))
        for _ in range(5):
            await anyio.sleep(0)
        group.cancel_scope.cancel()
    await sim.sleep(1)
    assert await anyio.to_thread.run_sync(int, "7") == 7
    release.set()


@pytest.mark.parametrize("wrap", WRAPPERS)
async def test_an_interrupt_leaves_no_lock_held_and_no_orphan(wrap):
    lock, children = anyio.Lock(), []

    async def group():
        async with asyncio.TaskGroup() as tasks:
            children.append(tasks.create_task(asyncio.sleep(9)))

    async with lock:
        waiters = [sim.spawn(wrap, lock.acquire), sim.spawn(wrap, group)]
        await sim.sleep(1)
        for waiter in waiters:
            waiter.interrupt()
        errors = await asyncio.gather(*waiters, return_exceptions=True)
    assert [type(error) for error in errors] == [sim.Interrupted] * 2
    assert not lock.locked() and children[0].cancelled()


async def condition_whose_lock_is_taken():
    async def hold():
        async with condition:
            await asyncio.sleep(3)

    condition = asyncio.Condition()
    async with condition:
        asyncio.create_task(hold())
        await condition.wait()


async def group_with_slow_clean_up():
    async def child():
        try:
            await asyncio.sleep(9)
        finally:
            await asyncio.sleep(2)

    async with asyncio.TaskGroup() as group:
        group.create_task(child())


@pytest.mark.parametrize("wait", [condition_whose_lock_is_taken, group_with_slow_clean_up])
async def test_time_passes_while_anyio_cancels_in_vain_and_the_scope_still_holds(wait):
    with anyio.move_on_after(1) as scope:
        with suppress(asyncio.CancelledError):
            await wait()
        await asyncio.sleep(100)
    assert (sim.now(), scope.cancelled_caught) == (3, True)


@pytest.mark.parametrize("start", [0, 1e9])
@pytest.mark.parametrize("by_delay", [False, True])
async def test_a_timer_that_waits_to_be_strictly_late_ends(start, by_delay):
    await sim.sleep(start)
    loop, late, expiry = asyncio.get_running_loop(), asyncio.Event(), start + 5

    def look():
        if loop.time() > expiry:
            late.set()
        elif by_delay:
            loop.call_later(expiry - loop.time(), look)
        else:
            loop.call_at(expiry, look)

    look()
    await late.wait()
    assert 0 < sim.now() - expiry < 1e-6


def test_a_timer_that_polls_without_delay_is_still_a_livelock(run):
    async def main():
        def poll():
            loop.call_later(0, poll)

        loop = asyncio.get_running_loop()
        loop.call_later(1, poll)
        await sim.sleep(2)

    with pytest.raises(sim.Livelock):
        run(main, livelock_limit=1000)


def test_a_frozen_exception_comes_out_with_its_note(run):
    @dataclass(frozen=True)
    class Jam(Exception):
        machine: str

    async def jam():
        raise Jam("lathe")

    async def main():
        sim.spawn(jam)
        await sim.sleep(1)

    with closing(sim.VirtualLoop()) as loop, pytest.raises(Jam) as caught:
        loop.run_until_complete(main())
    assert caught.value.__notes__ == ["in jam at t=0"]


def test_a_failed_future_ends_the_run_unless_only_the_collector_finds_it(run, caplog):
    async def main(in_cycle):
        holder = [asyncio.get_running_loop().create_future()]
        holder[0].set_exception(ValueError("refused"))
        if in_cycle:
            holder.append(holder)
        del holder
        gc.collect()
        await sim.sleep(1)

    with pytest.raises(ValueError, match="refused"):
        run(lambda: main(False))
    run(lambda: main(True))
    assert "never retrieved" in caplog.text


@pytest.mark.parametrize("how", ["directly", "factory", "eager"])
def test_the_failure_of_a_stock_task_is_not_lost(run, how):
    if how == "eager" and sys.version_info < (3, 12):
        pytest.skip("eager tasks came with Python 3.12")
    kept = []

    async def main():
        loop = asyncio.get_running_loop()
        if how == "eager":
            loop.set_task_factory(asyncio.eager_task_factory)
        elif how == "factory":
            loop.set_task_factory(lambda loop, coro, **more: asyncio.Task(coro, loop=loop, **more))
        make = asyncio.Task if how == "directly" else loop.create_task
        kept.append(make(fail()))
        for _ in range(200):
            await make(asyncio.sleep(1))

    with pytest.raises(ValueError, match="dry"):
        run(main)


async def test_a_handler_hears_only_of_a_failed_task_that_nobody_can_ask():
    heard = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: heard.append(context))
    kept = asyncio.create_task(fail(), name="kept")
    asyncio.create_task(fail(), name="dropped")
    await sim.sleep(1)
    assert [(c["future"].get_name(), str(c["exception"])) for c in heard] == [("dropped", "dry")]
    assert [frame.f_code.co_name for frame in kept.get_stack()] == ["fail"]
    assert str(kept.exception()) == "dry"


async def test_a_task_passes_for_a_stock_one_and_takes_attributes():
    task = asyncio.current_task()
    task.request_id, task.context = 7, {}
    await sim.sleep(1)
    assert isinstance(task, asyncio.Task) and vars(task) == {"request_id": 7, "context": {}}


@pytest.mark.skipif(sys.version_info < (3, 14), reason="call graphs came with Python 3.14")
async def test_the_call_graph_shows_who_awaits_a_task():
    async def inner():
        return asyncio.format_call_graph()

    assert "who_awaits_a_task" in await asyncio.create_task(inner())


async def test_a_cancelled_job_does_not_start_and_a_jobs_cancellation_is_asyncios():
    def give_up():
        raise concurrent.futures.CancelledError

    loop, ran, release = asyncio.get_running_loop(), [], threading.Event()
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        first = loop.run_in_executor(pool, release.wait)
        loop.run_in_executor(pool, ran.append, 1).cancel()
        await sim.sleep(0)
        release.set()
        await first
    assert not ran
    with pytest.raises(asyncio.CancelledError):
        await asyncio.to_thread(give_up)


def test_run_until_complete_runs_the_other_done_callbacks():
    async def main():
        asyncio.current_task().add_done_callback(called.append)

    called = []
    with closing(sim.VirtualLoop()) as loop:
        loop.run_until_complete(main())
        assert len(called) == 1


async def test_a_threadsafe_call_from_the_loops_own_thread_keeps_its_turn():
    loop, calls = asyncio.get_running_loop(), []
    loop.call_soon_threadsafe(calls.append, 1)
    loop.call_soon(calls.append, 2)
    await asyncio.sleep(0)
    assert calls == [1, 2]


async def test_a_nested_run_until_complete_starts_nothing():
    with closing(asyncio.sleep(1)) as coroutine, pytest.raises(RuntimeError, match="running"):
        asyncio.get_running_loop().run_until_complete(coroutine)
    assert len(asyncio.all_tasks()) == 1


def test_a_closed_loop_starts_no_job():
    loop = sim.VirtualLoop()
    loop.close()
    with pytest.raises(RuntimeError, match="closed"):
        loop.run_in_executor(None, int)
