"""Time is exact, and moves only to what is scheduled."""

import asyncio
import math
import socket
import sys

import anyio
import pytest

import actorsim_clock as sim

SLEEPS = [sim.sleep, asyncio.sleep, anyio.sleep]


@pytest.mark.parametrize("sleep", SLEEPS)
@pytest.mark.parametrize("start", [2 * 86_400, 2**24, 1.7e9, 1e12])
async def test_sleeps_are_exact_at_large_times(sleep, start):
    await sleep(start)
    for _ in range(8):
        await sleep(2**-10)
    assert sim.now() == start + 2**-7


async def test_neighbouring_floats_are_different_instants():
    later = math.nextafter(1e12, math.inf)
    task = sim.spawn(sim.sleep_until, later)
    await sim.sleep_until(1e12)
    await sim.sleep(0)
    assert (sim.now(), task.done()) == (1e12, False)
    await task
    assert sim.now() == later


async def test_sleep_until_lands_on_the_very_time():
    assert 0.2 + (0.9 - 0.2) != 0.9
    await sim.sleep(0.2)
    await sim.sleep_until(0.9)
    assert sim.now() == 0.9


@pytest.mark.parametrize("bad", [-1, -1e-300, math.nan])
async def test_a_negative_or_nan_delay_is_refused(bad):
    with pytest.raises(ValueError, match="must be zero or more"):
        sim.sleep(bad)
    with pytest.raises(ValueError, match="needs a time from now on"):
        sim.sleep_until(bad)


async def test_a_delay_that_is_no_number_is_refused():
    with pytest.raises(TypeError, match="must be a number of time units, not '1'"):
        sim.sleep("1")


async def test_nan_through_asyncio_does_not_jam_the_clock():
    with pytest.raises(ValueError, match="NaN"):
        await asyncio.sleep(math.nan)
    await sim.sleep(1)
    assert sim.now() == 1


@pytest.mark.parametrize("sleep", [*SLEEPS, sim.sleep_until])
def test_an_endless_sleep_is_never_scheduled(run, sleep):
    with pytest.raises(sim.Deadlock) as deadlock:
        run(lambda: sleep(math.inf))
    assert deadlock.value.now == 0


async def test_cancelled_timers_do_not_drag_the_clock_forward():
    asyncio.get_running_loop().call_later(50, print).cancel()
    sleeper = sim.spawn(sim.sleep, 70)
    await sim.sleep(1)
    sleeper.cancel()
    await sim.idle()
    assert sim.now() == 1


async def test_idle_returns_once_nothing_else_is_scheduled():
    sim.spawn(asyncio.Event().wait)
    sim.spawn(sim.sleep, 7)
    await sim.all_of(sim.idle(), sim.idle())
    assert sim.now() == 7


async def test_sleep_works_wherever_a_coroutine_does():
    async def nap():
        await sim.sleep(1)

    await asyncio.gather(sim.sleep(1), sim.sleep(0.5))
    await asyncio.wait_for(sim.sleep(1), 2)
    await asyncio.create_task(sim.sleep(1))
    await asyncio.Task(sim.sleep(1))
    await asyncio.Task(nap())
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.Task(nap()), 0.5)
    await sim.idle()
    assert sim.now() == 5.5


@pytest.mark.skipif(sys.version_info < (3, 12), reason="eager tasks came with Python 3.12")
async def test_sleep_works_in_an_eager_task():
    async def nap():
        await sim.sleep(1)

    asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
    await asyncio.create_task(nap())
    assert sim.now() == 1


async def test_a_forgotten_await_is_pointed_out():
    with pytest.warns(RuntimeWarning, match="coroutine 'sleep' was never awaited") as caught:
        sim.sleep(2)
    assert caught[0].filename == __file__


async def test_a_sleep_cannot_be_awaited_twice():
    nap = sim.sleep(1)
    await nap
    with pytest.raises(RuntimeError, match="already awaited"):
        await nap


@pytest.mark.parametrize(
    "call", [sim.now, sim.stop, sim.idle, sim.rng, lambda: sim.sleep(1), lambda: sim.spawn(print)]
)
def test_outside_a_run_the_error_names_the_fix(call):
    with pytest.raises(sim.OutsideRun, match=r"only inside a run.*sim\.run\(main\)"):
        call()


async def test_sockets_and_subprocesses_are_refused_with_the_reason():
    one, other = socket.socketpair()
    with one, other, pytest.raises(NotImplementedError, match="run on the wall clock"):
        await asyncio.open_connection(sock=one)
    with pytest.raises(NotImplementedError, match="run on the wall clock"):
        await anyio.run_process([sys.executable, "-V"])
