"""A child loop runs inside one step of its parent, and leaves no trace in it."""

import asyncio
import copy
import gc
import weakref

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock.kernel import State, advance, latest, raise_failures


def rehearse(behaviour, *, max_steps=1000, seed="plan"):
    loop = asyncio.get_running_loop().child(seed, max_steps)
    with loop as clock:
        try:
            task = sim.spawn(behaviour)
            advance(clock, goal=task)
        finally:
            loop.shut_down()
    raise_failures(clock, run_is_over=True)
    return task.result()


async def time_after(delay):
    with anyio.move_on_after(delay):
        await asyncio.sleep(99)
    return sim.now(), sim.rehearsing()


async def test_a_child_starts_at_its_parents_time_and_gives_the_running_task_back():
    me, loop = asyncio.current_task(), asyncio.get_running_loop()
    await sim.sleep(2)
    async with asyncio.timeout(1):
        assert rehearse(lambda: time_after(5)) == (7, True)
    assert (asyncio.current_task(), asyncio.get_running_loop()) == (me, loop)
    assert await time_after(1) == (3, False)


async def test_children_nest():
    async def nest(depth):
        await sim.sleep(1)
        return rehearse(lambda: nest(depth - 1)) if depth else sim.now()

    assert rehearse(lambda: nest(30)) == 31


def test_a_loop_runs_inside_a_task_of_a_stock_loop():
    async def notebook_cell():
        me, loop = asyncio.current_task(), sim.VirtualLoop()
        result = loop.run_until_complete(time_after(5))
        loop.close()
        await asyncio.sleep(0)
        return result, asyncio.current_task() is me

    assert asyncio.run(notebook_cell()) == ((5, False), True)


async def test_an_abandoned_task_cleans_up_inside_the_child():
    notes = []

    async def abandoned():
        try:
            await sim.sleep(50)
        finally:
            await sim.sleep(5)
            notes.append(sim.rehearsing())

    async def plan():
        sim.spawn(abandoned)
        await sim.sleep(1)
        return asyncio.get_running_loop()

    assert (rehearse(plan).time(), notes) == (1, [True])


async def test_a_child_that_used_anyio_is_freed():
    async def plan():
        await time_after(1)
        anyio.to_thread.current_default_thread_limiter()
        return weakref.ref(asyncio.get_running_loop())

    freed = rehearse(plan)
    gc.collect()
    assert freed() is None


@pytest.mark.parametrize(
    "touch",
    [
        lambda queue, task, timer: queue.put_nowait(1),
        lambda queue, task, timer: task.cancel(),
        lambda queue, task, timer: task.interrupt(),
        lambda queue, task, timer: timer.cancel(),
        lambda queue, task, timer: task.get_loop().call_later(1, print),
        lambda queue, task, timer: task,
        lambda queue, task, timer: sim.first(task),
    ],
)
async def test_reaching_into_the_parent_is_a_leak_even_if_caught(touch):
    queue = asyncio.Queue()
    task = sim.spawn(queue.get)
    timer = asyncio.get_running_loop().call_later(5, int)
    await sim.sleep(1)

    async def plan():
        with pytest.raises(sim.RehearsalLeak):
            await touch(queue, task, timer)

    with pytest.raises(sim.RehearsalLeak, match="of the real run"):
        rehearse(plan)
    await sim.idle()
    assert (sim.now(), task.done()) == (5, False)


async def test_an_endless_child_meets_max_steps():
    async def patrol():
        while True:
            await sim.sleep(1)

    with pytest.raises(sim.EndlessRehearsal, match=r"(?s)max_steps=300.*patrol, at "):
        rehearse(patrol, max_steps=300)


async def test_a_planning_time_counts_only_in_a_child():
    async def wait():
        value = await sim.sleep(9, planning_time=2)
        return value, await sim.sleep(9, planning_time=1, planning_value="x"), sim.now()

    assert rehearse(wait) == (sim.PLANNING, "x", 3)
    assert await wait() == (None, None, 18)


async def test_a_child_neither_uses_up_nor_foresees_a_stream_held_in_a_variable():
    stream = sim.rng("held")
    before = stream.getstate()

    async def draw():
        return stream.random(), stream.gauss(), stream.randrange(10**9)

    rehearsed = rehearse(draw)
    assert rehearsed == rehearse(draw) != rehearse(draw, seed="other")
    assert stream.getstate() == before
    assert await draw() != rehearsed


class Shelf(State):
    def __init__(self, clock, items):
        super().__init__(clock)
        self.items = items

    def describe(self):
        return "the shelf"


async def test_state_is_copied_once_on_first_touch():
    table = sim.shared([1, 2])
    shelf = Shelf(asyncio.get_running_loop().clock, [table, ["own"]])

    async def plan():
        assert latest(shelf) is shelf
        shelf.for_write().items[1].append("changed")
        return copy.copy(latest(shelf).items)

    rehearsed = rehearse(plan)
    assert rehearsed[0] is table
    assert (rehearsed[1], shelf.for_write().items[1]) == (["own", "changed"], ["own"])


async def test_a_value_that_cannot_be_copied_is_named():
    shelf = Shelf(asyncio.get_running_loop().clock, [(n for n in [1])])

    async def plan():
        shelf.for_write()

    with pytest.raises(sim.RehearsalLeak, match=r"the shelf\.items cannot be copied"):
        rehearse(plan)


def test_state_of_an_earlier_run_can_only_be_read(run):
    async def make():
        return Shelf(asyncio.get_running_loop().clock, [1])

    shelf = run(make)
    assert shelf.for_read().items == [1]
    with pytest.raises(sim.OutsideRun, match="belongs to an earlier run"):
        shelf.for_write()
