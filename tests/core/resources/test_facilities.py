"""Each kind of facility, with times worked out by hand."""

import asyncio
import math
from contextlib import AsyncExitStack, ExitStack

import pytest

import actorsim as sim

run = pytest.mark.actorsim


async def after(delay, fn, *args):
    await sim.sleep(delay)
    result = fn(*args)
    return await result if hasattr(result, "__await__") else result


async def use(resource, served, name, time, priority=0, timeout=None):
    try:
        async with resource.hold(priority, timeout):
            served.append((name, sim.now()))
            await sim.sleep(time)
    except (sim.Interrupted, TimeoutError) as error:
        served.append((name, sim.now(), type(error).__name__))
        return error


@run
async def test_an_event_gives_its_value_even_if_cleared_at_once():
    event = sim.Event()
    waiters = [sim.spawn(event.wait) for _ in range(2)]
    await sim.sleep(1)
    event.set(0)
    event.clear()
    assert await sim.all_of(*waiters) == [0, 0]
    with pytest.raises(TimeoutError):
        await event.wait(timeout=2)
    event.set("again")
    assert (await event.wait(), event.is_set(), sim.now()) == ("again", True, 3)


@run
async def test_a_store_gives_the_oldest_match_or_the_least():
    store = sim.Store(items=[None, 0, 5, 3, 4, 3.0])
    assert await store.get() is None
    assert type(await store.get(lambda x: x > 0, key=lambda x: x)) is int
    assert await store.get(lambda x: x > 0) == 5
    assert store.items == [0, 4, 3.0]


@run
async def test_a_get_that_matches_nothing_holds_up_no_other():
    store = sim.Store()
    picky, easy = sim.spawn(store.get, lambda x: x > 9), sim.spawn(store.get)
    await sim.sleep(1)
    await store.put(1)
    assert await easy == 1
    await store.put(10)
    assert await picky == 10


@run
async def test_a_failing_filter_fails_its_own_get_and_loses_nothing():
    store = sim.Store()
    faulty = asyncio.ensure_future(store.get(lambda x: 1 / x))
    await sim.sleep(1)
    await store.put(0)
    with pytest.raises(ZeroDivisionError):
        await faulty
    with pytest.raises(ZeroDivisionError):
        await store.get(lambda x: 1 / x)
    assert store.items == [0]


@run
async def test_a_full_store_makes_a_put_wait_until_there_is_room():
    store = sim.Store(1, items="a")
    sim.spawn(after, 2, store.get)
    sim.spawn(after, 5, setattr, store, "capacity", 2)
    await store.put("b")
    assert sim.now() == 2
    await store.put("c")
    assert (sim.now(), store.items) == (5, ["b", "c"])


@run
async def test_a_get_that_loses_a_race_swallows_no_later_item():
    store = sim.Store()
    assert await sim.first(store.get(), sim.sleep(1)) == (1, None)
    await store.put("kept")
    await sim.sleep(1)
    assert store.items == ["kept"]


@run
async def test_an_item_granted_to_a_cancelled_get_goes_back_to_its_place():
    store = sim.Store()
    getter = sim.spawn(store.get)
    await sim.sleep(1)
    await store.put("first")
    await store.put("second")
    getter.cancel()
    assert store.items == ["first", "second"]


@run
async def test_a_container_serves_in_order_and_restores_exactly():
    tank = sim.Container(0.3, 10)
    large, small = sim.spawn(tank.get, 5), sim.spawn(tank.get, 0.1)
    await sim.sleep(1)
    assert not small.done()
    large.cancel()
    small.cancel()
    assert tank.level == 0.3
    sim.spawn(after, 2, tank.get, 0.3)
    await tank.put(10)
    assert (sim.now(), tank.level) == (3, 10)


@run
async def test_a_container_can_be_filled_to_the_brim_and_emptied():
    for tenths in range(556):
        tank = sim.Container(tenths / 10, 55.6)
        await tank.put(tank.capacity - tank.level, timeout=0)
        assert tank.level == 55.6
        await tank.get(tank.level, timeout=0)


@run
async def test_a_resource_serves_by_priority_then_arrival():
    desk, served = sim.Resource(), []
    for name, priority in zip("abcd", (5, 2, 1, 2), strict=True):
        sim.spawn(use, desk, served, name, 1, priority)
    await sim.sleep(0.5)
    assert (desk.holders, desk.waiting) == (1, 3)
    await sim.idle()
    assert served == [("a", 0), ("c", 1), ("b", 2), ("d", 3)]


@run
async def test_a_timeout_covers_only_the_wait():
    desk, served = sim.Resource(), []
    sim.spawn(use, desk, served, "a", 10, 0, 1)
    sim.spawn(use, desk, served, "b", 1, 0, 3)
    await sim.idle()
    assert (served, sim.now()) == ([("a", 0), ("b", 3, "TimeoutError")], 10)


@run
async def test_preemption_evicts_the_least_urgent_and_latest_holder():
    desk, served = sim.Resource(3, preemptive=True), []
    tasks = [sim.spawn(use, desk, served, n, 10, p) for n, p in zip("abc", (2, 2, 1), strict=True)]
    sim.spawn(after, 1, use, desk, served, "equal", 1, 2)
    sim.spawn(after, 2, use, desk, served, "urgent", 1, 0)
    await sim.idle()
    assert sorted(served[3:5]) == [("b", 2, "Interrupted"), ("urgent", 2)]
    assert served[5:] == [("equal", 3)]
    assert tasks[1].result().cause == sim.Preempted(None, desk, 0)


@run
async def test_lowering_capacity_evicts_nobody_and_raising_it_admits_at_once():
    desk, served = sim.Resource(2), []
    for name, time in zip("abcd", (2, 4, 9, 9), strict=True):
        sim.spawn(use, desk, served, name, time)
    sim.spawn(after, 1, setattr, desk, "capacity", 1)
    sim.spawn(after, 6, setattr, desk, "capacity", 2)
    await sim.idle()
    assert served == [("a", 0), ("b", 0), ("c", 4), ("d", 6)]


@run
async def test_an_interrupted_holder_lets_go():
    desk, served = sim.Resource(), []
    holder = sim.spawn(use, desk, served, "a", 10)
    sim.spawn(use, desk, served, "b", 1)
    await after(3, holder.interrupt)
    await sim.idle()
    assert served == [("a", 0), ("a", 3, "Interrupted"), ("b", 3)]


@run
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: sim.Resource(-1), ValueError, "zero or more"),
        (lambda: sim.Resource(1.5), ValueError, "whole number"),
        (lambda: sim.Store(math.nan), ValueError, "zero or more"),
        (lambda: sim.Store(1, items=[1, 2]), ValueError, "do not fit"),
        (lambda: sim.Store().get(3), TypeError, "functions of an item"),
        (lambda: sim.Container(5, 3), ValueError, r"Container\(level, capacity\)"),
        (lambda: sim.Container().get(-1), ValueError, "zero or more"),
        (lambda: sim.Container().put(math.inf), ValueError, "finite"),
        (lambda: sim.Container(0, 3).get(4), ValueError, "could never fit"),
        (lambda: sim.Container(0, 3).put(4), ValueError, "could never fit"),
        (lambda: setattr(sim.Resource(), "capacity", -1), ValueError, "zero or more"),
        (lambda: sim.Resource().hold(timeout=-1), ValueError, "timeout must be zero or more"),
        (lambda: sim.Resource().hold(math.nan), ValueError, "NaN"),
        (lambda: sim.Resource().hold("high"), TypeError, "must be a number"),
        (lambda: sim.Resource().hold().__await__(), TypeError, "async with"),
        (lambda: ExitStack().enter_context(sim.Resource().hold()), TypeError, "async with"),
        (lambda: sim.Resource(record=True), TypeError, "need a name"),
        (lambda: sim.Tally("x", quantiles=[90]), ValueError, "from 0 to 1"),
        (lambda: sim.Tally("x").add(math.nan), ValueError, "finite"),
        (lambda: (sim.Tally("x"), sim.Store(name="x")), ValueError, "already measures"),
    ],
)
async def test_bad_input_is_refused_at_the_call(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


@pytest.mark.parametrize(
    ("make", "use"),
    [
        (sim.Resource, lambda kept: kept.hold()),
        (sim.Store, lambda kept: kept.get()),
        (sim.Container, lambda kept: kept.put(1)),
        (sim.Event, lambda kept: kept.set()),
        (lambda: sim.Tally("t"), lambda kept: kept.add(1)),
    ],
)
def test_something_kept_from_an_earlier_run_says_so(make, use):
    kept = sim.run(after, params={"delay": 0, "fn": make}).value

    async def again():
        use(kept)

    with pytest.raises(sim.OutsideRun, match="belongs to an earlier run"):
        sim.run(again)


@run
async def test_a_put_that_is_not_awaited_is_named():
    with pytest.warns(RuntimeWarning, match=r"'Store.put' was never awaited"):
        sim.Store().put(1)


def test_a_deadlock_names_the_resource_and_its_holder():
    async def twice(actor, lift):
        async with lift.hold(), lift.hold():
            pass

    async def model():
        await sim.Actor(name="porter").start(twice, sim.Resource(name="lift"))

    with pytest.raises(sim.Deadlock, match=r"lift.hold\(\) \(1 of 1 in use, held by porter\)"):
        sim.run(model)


@run
async def test_a_hold_in_a_race_is_refused_with_the_fix():
    with pytest.raises(TypeError, match=r"async with resource.hold.*pass timeout="):
        await sim.first(sim.Resource().hold(), sim.sleep(3))


def test_a_preemption_that_could_interrupt_nobody_is_refused():
    async def main():
        crane = sim.Resource(preemptive=True)
        async with AsyncExitStack() as stack:
            await sim.first(stack.enter_async_context(crane.hold(priority=1)), sim.sleep(1))
            await sim.spawn(crane.use, 1)

    with pytest.raises(RuntimeError, match="Enter the hold in the task that does the work"):
        sim.run(main)
