"""Large numbers, Ctrl-C, threads, and libraries that know nothing of the clock."""

import asyncio
import gc
import itertools
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import aiolimiter
import pytest
import tenacity

import actorsim_clock as sim


@pytest.mark.slow
async def test_a_million_cancelled_timers_do_not_pile_up():
    loop, fired = asyncio.get_running_loop(), []
    for n in range(100):
        loop.call_at(5, fired.append, n)
    before = sys.getallocatedblocks()
    for _ in range(1_000_000):
        loop.call_later(1e6, print).cancel()
    assert sys.getallocatedblocks() - before < 10_000
    await sim.idle()
    assert (sim.now(), fired) == (5, list(range(100)))


@pytest.mark.slow
async def test_lost_races_do_not_pile_up():
    watched = sim.spawn(sim.sleep, 1e9)
    gc.collect()
    before = sys.getallocatedblocks()
    for _ in range(10_000):
        await sim.first(sim.sleep(1e6), watched, sim.sleep(1))
    gc.collect()
    assert sys.getallocatedblocks() - before < 10_000


def test_a_delay_too_small_for_a_large_time_is_a_livelock_not_a_hang(run):
    async def main():
        await sim.sleep(1e12)
        while sim.now() < 1e12 + 1:
            await sim.sleep(1e-6)

    with pytest.raises(sim.Livelock, match=r"stuck at t=1e\+12"):
        run(main, livelock_limit=1000)


@pytest.mark.slow
def test_100_000_tasks_begin_wake_and_are_cancelled_in_order(run):
    notes = []

    async def worker(n):
        await sim.sleep(1)
        notes.append(n)
        try:
            await sim.sleep(9)
        finally:
            notes.append(n)

    async def main():
        for n in range(100_000):
            sim.spawn(worker, n)
        await sim.sleep(2)

    run(main)
    assert notes == 2 * list(range(100_000))


def thread_state():
    with pytest.raises(sim.OutsideRun):
        sim.now()
    return asyncio._get_running_loop(), sys.get_asyncgen_hooks(), signal.getsignal(signal.SIGINT)


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("where", ["task", "callback", "branch"])
@pytest.mark.parametrize("with_runner", [False, True])
def test_ctrl_c_cleans_up_and_leaves_the_thread_as_it_was(run, where, with_runner):
    notes, before = [], thread_state()

    async def press():
        await sim.sleep(1)
        ctrl_c()

    async def main():
        try:
            if where == "task":
                sim.spawn(press)
            elif where == "callback":
                asyncio.get_running_loop().call_later(1, ctrl_c)
            else:
                await sim.first(press(), sim.sleep(5))
            await sim.sleep(9)
        finally:
            notes.append(sim.now())

    with pytest.raises(KeyboardInterrupt) as caught:
        if with_runner:
            run(main)
        else:
            with closing(sim.VirtualLoop()) as loop:
                loop.run_until_complete(main())
    assert (notes, thread_state()) == ([1], before)
    assert not isinstance(caught.value.__context__, Exception)
    assert run(lambda: asyncio.sleep(1, "works")) == asyncio.run(asyncio.sleep(0, "works"))


@pytest.fixture
def no_collector():
    """Python drops an exception that strikes in a finaliser."""
    gc.disable()
    yield
    gc.enable()


@pytest.mark.filterwarnings("ignore:.*never awaited")
def test_ctrl_c_at_any_call_inside_the_clock_comes_out_as_itself(no_collector):
    async def worker():
        await sim.first(asyncio.sleep(1), sim.sleep_until(2))

    async def main():
        sys.setprofile(count_down)
        await sim.all_of(sim.spawn(worker), sim.spawn(worker))
        sys.setprofile(None)

    def count_down(frame, event, argument):
        nonlocal calls_left
        calls_left -= event == "call"
        if calls_left == 0:
            raise KeyboardInterrupt

    before = thread_state()
    for strike_at in itertools.count(1):
        calls_left, interrupted = strike_at, False
        try:
            with closing(sim.VirtualLoop()) as loop:
                loop.run_until_complete(main())
        except KeyboardInterrupt:
            interrupted = True
        assert (interrupted, thread_state()) == (calls_left == 0, before)
        if not interrupted:
            break
    assert strike_at > 10
    del loop
    gc.collect()


def test_loops_in_several_threads_do_not_disturb_each_other(run):
    def history(seed, meet=lambda: None):
        async def walker(notes):
            for _ in range(30):
                await asyncio.wait_for(sim.sleep(sim.rng().random()), 2)
                meet()
                notes.append((sim.now(), hash(asyncio.current_task())))

        async def main():
            notes = []
            await sim.all_of(*[sim.spawn(walker, notes) for _ in range(3)])
            return notes

        return run(main, seed=seed)

    in_step = threading.Barrier(4, timeout=60)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(history, range(4), [in_step.wait] * 4))
    assert together == [history(seed) for seed in range(4)]


async def test_aiolimiter_runs_in_simulated_time():
    limiter = aiolimiter.AsyncLimiter(4, time_period=64)

    async def request():
        async with limiter:
            return sim.now()

    # A burst fills the bucket, which then leaks one request every 16.
    assert await asyncio.gather(*[request() for _ in range(7)]) == [0, 0, 0, 0, 16, 32, 48]


async def test_tenacity_runs_in_simulated_time():
    attempts = []

    @tenacity.retry(wait=tenacity.wait_exponential(60), stop=tenacity.stop_after_attempt(5))
    async def call():
        attempts.append(sim.now())
        raise ConnectionError

    with pytest.raises(tenacity.RetryError):
        await call()
    assert attempts == [0, 60, 180, 420, 900]
