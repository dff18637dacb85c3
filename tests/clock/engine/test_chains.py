"""Chains of tasks that are longer than any stack, and crowds that wait for one task."""

import asyncio
import subprocess
import sys
from dataclasses import dataclass

import pytest

import actorsim_clock as sim

LONG = 3000
LINKS = {
    "await": lambda task: task,
    "gather": asyncio.gather,
    "shield": asyncio.shield,
    "first": sim.first,
}


async def follow(link, task):
    await link(task)


@pytest.mark.parametrize("link", ["await", "gather"])
async def test_a_cancellation_reaches_the_far_end_of_a_chain_once(link):
    tasks = [sim.spawn(sim.sleep, 9)]
    for _ in range(LONG):
        tasks.append(sim.spawn(follow, LINKS[link], tasks[-1]))
    await sim.sleep(1)
    tasks[-1].cancel()
    assert {task.cancelling() for task in tasks} == {1}
    await sim.sleep(1)
    assert all(task.cancelled() for task in tasks)


@pytest.mark.parametrize("size", [2, 32, 33, 100, LONG])
async def test_a_cancellation_goes_once_round_a_circle(size):
    async def member(n):
        await tasks[(n + 1) % size]

    tasks = [sim.spawn(member, n) for n in range(size)]
    await sim.sleep(1)
    tasks[0].cancel()
    assert [task.cancelling() for task in tasks] == [2] + [1] * (size - 1)
    await sim.sleep(1)
    assert all(task.cancelled() for task in tasks)


async def test_two_ways_to_one_chain_are_no_circle():
    async def stubborn():
        try:
            await sim.sleep(9)
        except asyncio.CancelledError:
            await sim.sleep(2)

    task = sim.spawn(stubborn)
    for _ in range(100):
        task = sim.spawn(follow, LINKS["await"], task)
    both = asyncio.gather(*[sim.spawn(follow, LINKS["await"], task) for _ in range(2)])
    await sim.sleep(1)
    both.cancel()
    await asyncio.wait([both])
    assert (sim.now(), both.exception().__class__) == (3, asyncio.CancelledError)


async def nest(depth, pause, left):
    try:
        if pause:
            await sim.sleep(pause)
        if not depth:
            return await sim.sleep(5) or 0
        return (await sim.first(nest(depth - 1, pause, left), sim.sleep(1e9)))[1] + 1
    finally:
        left.append(depth)


@pytest.mark.parametrize("pause", [0, 1])
async def test_a_result_comes_up_through_deeply_nested_races(pause):
    left = []
    assert await nest(LONG, pause, left) == LONG
    assert (sim.now(), left) == (5 + pause * (LONG + 1), list(range(LONG + 1)))


@pytest.mark.slow
@pytest.mark.parametrize("how", ["cancel", "interrupt"])
async def test_deeply_nested_races_are_all_withdrawn(how):
    left = []
    task = sim.spawn(nest, LONG, 0, left)
    await sim.sleep(1)
    getattr(task, how)()
    await asyncio.gather(task, return_exceptions=True)
    await sim.idle()
    assert (sim.now(), sorted(left)) == (1, list(range(LONG + 1)))


async def test_races_that_nest_without_end_are_a_recursion_error():
    async def again():
        await sim.first(again())

    with pytest.raises(RecursionError, match="nested 10,000 deep"):
        await again()


@pytest.mark.slow
@pytest.mark.parametrize("link", [*LINKS, "nested"])
def test_a_deadlock_at_the_end_of_a_chain_is_reported(run, link):
    async def extend(depth):
        if not depth:
            await asyncio.Event().wait()
        elif link == "nested":
            await sim.first(extend(depth - 1))
        else:
            await LINKS[link](sim.spawn(extend, depth - 1))

    with pytest.raises(sim.Deadlock) as caught:
        run(lambda: extend(LONG))
    assert len(caught.value.blocked) == (1 if link == "nested" else LONG + 1)
    assert len(str(caught.value)) < 10_000


FREEING = """
import asyncio, sys, threading, actorsim_clock as sim
# Python 3.13 frees 10,000 levels of any object before it breaks a chain, which takes more stack.
scale = 8 if sys.version_info[:2] == (3, 13) else 1
async def same(value): return value
async def main():
    task = timer = None
    for _ in range(30_000 * scale):
        task = sim.spawn(same, task)
        timer = asyncio.get_running_loop().call_soon(timer.when if timer else int)
    await task
threading.stack_size(512 * 1024 * scale)
threading.Thread(target=lambda: print(sim.VirtualLoop().run_until_complete(main()))).start()
"""


def test_long_chains_of_tasks_and_callbacks_can_be_freed():
    ended = subprocess.run([sys.executable, "-c", FREEING], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "None\n", "")


async def test_removing_one_of_many_done_callbacks_compares_it_with_few():
    compared, called = [], []

    @dataclass(frozen=True)
    class Hashable:
        n: int

        def __eq__(self, other):
            compared.append(other)
            return self.n == other.n

        def __call__(self, task):
            called.append(self.n)

    @dataclass
    class Unhashable:
        n: int
        __call__ = Hashable.__call__

    task = sim.spawn(sim.sleep, 1)
    for callback in [*map(Hashable, [*range(1000), 7]), Unhashable(-1), Unhashable(-2)]:
        task.add_done_callback(callback)
    removed = [task.remove_done_callback(Hashable(n)) for n in range(1, 1000, 2)]
    assert removed == [1 + (n == 7) for n in range(1, 1000, 2)]
    assert task.remove_done_callback(Unhashable(-1)) == 1
    assert len(compared) < 1000
    await task
    assert called == [*range(0, 1000, 2), -2]


def test_a_loop_works_though_its_subclass_skips_the_initialiser():
    class Loop(sim.VirtualLoop):
        def __init__(self):
            pass

    with asyncio.Runner(loop_factory=Loop) as runner:
        assert runner.run(asyncio.sleep(3, "slept")) == "slept"
