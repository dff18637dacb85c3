"""`task.interrupt(cause)` raises `Interrupted` where the task waits."""

import asyncio

import anyio
import pytest

import actorsim_clock as sim


async def cause_of(wait):
    try:
        await wait()
    except sim.Interrupted as interrupt:
        return interrupt.cause, sim.now()


async def interrupted_at_one(wait):
    task = sim.spawn(cause_of, wait)
    await sim.sleep(1)
    task.interrupt("why")
    return await task


@pytest.mark.parametrize(
    "wait",
    [
        lambda: sim.sleep(5),
        lambda: sim.sleep_until(5),
        lambda: asyncio.sleep(5),
        lambda: asyncio.Queue().get(),
        lambda: anyio.Event().wait(),
        lambda: sim.first(sim.sleep(5), asyncio.sleep(6)),
        lambda: asyncio.wait_for(sim.sleep(5), 6),
        sim.idle,
    ],
)
async def test_any_wait_is_interrupted_and_leaves_nothing_scheduled(wait):
    assert await interrupted_at_one(wait) == ("why", 1)
    await sim.idle()
    assert sim.now() == 1


async def test_an_awaited_task_or_future_is_not_cancelled():
    task, future = sim.spawn(asyncio.sleep, 5, "value"), asyncio.Future()
    assert await interrupted_at_one(lambda: task) == ("why", 1)
    assert await interrupted_at_one(lambda: future) == ("why", 2)
    assert (await task, future.done()) == ("value", False)


async def test_a_finished_task_is_left_alone():
    task = sim.spawn(asyncio.sleep, 1, "value")
    await task
    task.interrupt()
    await sim.idle()
    assert task.result() == "value"


async def test_a_task_that_has_not_begun_is_interrupted_at_its_first_wait():
    task = sim.spawn(cause_of, lambda: sim.sleep(5))
    task.interrupt("early")
    assert await task == ("early", 0)


async def test_a_task_may_interrupt_itself():
    asyncio.current_task().interrupt("me")
    assert await cause_of(lambda: sim.sleep(5)) == ("me", 0)


@pytest.mark.parametrize("sleep", [sim.sleep, sim.sleep_until, asyncio.sleep])
async def test_several_interrupts_arrive_in_order_one_to_a_wait(sleep):
    async def victim():
        return [await cause_of(lambda: sleep(5)) for _ in range(3)]

    task = sim.spawn(victim)
    await sim.sleep(1)
    task.interrupt("a")
    task.interrupt("b")
    assert await task == [("a", 1), ("b", 1), None]


async def test_cancellation_goes_before_an_interrupt():
    task = sim.spawn(cause_of, lambda: sim.sleep(5))
    await sim.sleep(1)
    task.interrupt()
    task.cancel()
    await sim.idle()
    assert task.cancelled()


async def test_an_item_that_asyncio_has_handed_over_is_not_lost():
    queue = asyncio.Queue()

    async def victim():
        return await queue.get(), await cause_of(queue.get)

    task = sim.spawn(victim)
    await sim.sleep(1)
    task.interrupt("why")
    queue.put_nowait("item")
    assert await task == ("item", ("why", 1))


@pytest.mark.parametrize(
    "kind",
    [
        asyncio.Lock,
        asyncio.Semaphore,
        anyio.Lock,
        lambda: anyio.Semaphore(1),
        lambda: anyio.CapacityLimiter(1),
    ],
)
async def test_an_interrupted_waiter_does_not_come_to_hold_a_lock(kind):
    lock = kind()
    async with lock:
        assert await interrupted_at_one(lock.acquire) == ("why", 1)
    async with asyncio.timeout(1), lock:
        assert sim.now() == 1


async def test_an_interrupt_at_the_checkpoint_of_a_free_anyio_lock_leaves_it_free():
    lock = anyio.Lock()
    task = sim.spawn(cause_of, lock.acquire)
    task.interrupt("why")
    assert (await task, lock.locked()) == (("why", 0), False)


@pytest.mark.parametrize("kind", [asyncio.Condition, anyio.Condition])
async def test_a_notified_waiter_gets_its_lock_back_before_it_is_interrupted(kind):
    condition = kind()

    async def listen():
        async with condition:
            await condition.wait()
            await sim.sleep(9)

    task = sim.spawn(cause_of, listen)
    await sim.sleep(1)
    async with condition:
        condition.notify()
        await sim.sleep(1)
        task.interrupt("why")
        await sim.sleep(1)
    assert (await task, condition.locked()) == (("why", 3), False)


@pytest.mark.parametrize("sleep", [sim.sleep, asyncio.sleep, anyio.sleep])
async def test_an_interrupted_sleep_does_not_pass_for_a_cancellation(sleep):
    asyncio.current_task().interrupt()
    with pytest.raises(sim.Interrupted) as caught:
        await sleep(1)
    assert not isinstance(caught.value, asyncio.CancelledError)


async def asyncio_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(sim.sleep(5))


async def anyio_group():
    async with anyio.create_task_group() as group:
        group.start_soon(anyio.sleep, 5)


@pytest.mark.parametrize("group", [asyncio_group, anyio_group])
async def test_an_interrupted_task_group_leaves_no_orphans(group):
    assert await interrupted_at_one(group) == ("why", 1)
    await sim.idle()
    assert sim.now() == 1


@pytest.mark.parametrize("behaviour", [lambda: sim.sleep(5), asyncio_group, anyio_group])
def test_an_interrupt_that_is_not_caught_is_a_failure(run, behaviour):
    async def main():
        task = sim.spawn(behaviour)
        await sim.sleep(1)
        task.interrupt("why")
        await sim.sleep(1)

    with pytest.raises(sim.Interrupted, match="why"):
        run(main)
