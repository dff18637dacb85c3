"""Holding several units, any of several resources, and batches of items."""

import asyncio
import random
from contextlib import suppress

import pytest
import simpy

import actorsim as sim

run = pytest.mark.actorsim


@pytest.mark.parametrize("seed", range(5))
def test_amounts_are_served_as_simpy_serves_a_container(seed):
    chance = random.Random(seed)
    jobs = [(chance.uniform(0, 99), chance.randint(1, 7), chance.uniform(0, 3)) for _ in range(80)]
    ours, theirs = {}, {}

    def their_job(n, arrival, amount, time):
        yield env.timeout(arrival)
        yield pool.get(amount)
        theirs[n] = env.now
        yield env.timeout(time)
        pool.put(amount)

    async def our_job(cores, n, arrival, amount, time):
        await sim.sleep(arrival)
        async with cores.hold(amount=amount):
            ours[n] = sim.now()
            await sim.sleep(time)

    async def model():
        cores = sim.Resource(8, name="cores")
        await sim.all_of(*(our_job(cores, n, *job) for n, job in enumerate(jobs)))

    env = simpy.Environment()
    pool = simpy.Container(env, 8, 8)
    for n, job in enumerate(jobs):
        env.process(their_job(n, *job))
    env.run()
    result = sim.run(model)
    assert ours == theirs
    work = sum(amount * time for _, amount, time in jobs)
    assert result.metrics["cores.utilisation"] == pytest.approx(work / 8 / result.now)


async def job(resource, time, **options):
    try:
        async with resource.hold(**options):
            await sim.sleep(time)
    except sim.Interrupted:
        return "evicted", sim.now()
    return "done", sim.now()


@run
@pytest.mark.parametrize(
    ("capacity", "amount", "evicted", "served_at"),
    [(6, 1, [2], 1), (6, 4, [1, 2], 1), (6, 5, [], 9), (4, 1, [1, 2], 1), (2, 1, [], 9)],
)
async def test_holders_are_evicted_only_if_that_makes_room(capacity, amount, evicted, served_at):
    beds = sim.Resource(6, preemptive=True)
    holders = [sim.spawn(lambda p=p: job(beds, 9 - p / 5, priority=p, amount=2)) for p in (0, 5, 5)]
    await sim.sleep(1)
    beds.capacity = capacity
    async with beds.hold(priority=1, amount=amount):
        assert sim.now() == served_at
    outcomes = await sim.all_of(*holders)
    assert [n for n, (outcome, _) in enumerate(outcomes) if outcome == "evicted"] == evicted


@run
@pytest.mark.parametrize(
    ("amount", "fix"), [(0, "from 1 up"), (1.5, "whole number"), (4, "never been above 3")]
)
async def test_a_bad_amount_is_refused(amount, fix):
    with pytest.raises(ValueError, match=fix):
        await sim.Resource(3).use(1, amount=amount)


async def visit(resources, time, **options):
    async with sim.hold_any(*resources, **options) as resource:
        began = sim.now()
        await sim.sleep(time)
    return resources.index(resource), began


@run
async def test_hold_any_takes_the_leftmost_that_is_free_or_else_the_first_to_come_free():
    lifts = [sim.Resource(), sim.Resource()]
    visits = await sim.all_of(*(visit(lifts, time) for time in (5, 2, 3, 1, 1)))
    assert visits == [(0, 0), (1, 0), (1, 2), (0, 5), (1, 5)]


@run
async def test_hold_any_evicts_nobody_while_another_is_free_and_never_two():
    beds = [sim.Resource(preemptive=True) for _ in range(3)]
    others = [sim.spawn(lambda bed=bed: job(bed, 9, priority=5)) for bed in beds[:2]]
    await sim.sleep(1)
    assert await sim.all_of(visit(beds, 2), visit(beds, 2)) == [(2, 1), (0, 1)]
    assert await sim.all_of(*others) == [("evicted", 1), ("done", 9)]


def test_any_of_several_single_servers_is_one_resource_with_that_many():
    async def model(pooled):
        servers = [sim.Resource(3)] if pooled else [sim.Resource() for _ in range(3)]
        visits = []
        for _ in range(300):
            await sim.sleep(sim.rng().expovariate(1))
            visits.append(sim.spawn(visit, servers, sim.rng().expovariate(0.37)))
        return [began for _, began in await sim.all_of(*visits)]

    assert sim.run(model, params={"pooled": False}).value == (
        sim.run(model, params={"pooled": True}).value
    )


@run
async def test_a_batch_comes_when_it_is_full_or_its_time_is_up():
    store = sim.Store()

    async def supply():
        for item in range(7):
            await sim.sleep(1)
            await store.put(item)

    sim.spawn(supply)
    batches = [(await store.get_batch(3, within=4.5), sim.now()) for _ in range(4)]
    assert batches == [([0, 1, 2], 3), ([3, 4, 5], 6), ([6], 10.5), ([], 15)]


@run
async def test_a_batch_that_waits_holds_nothing():
    store = sim.Store(4, items="ab")
    batch = sim.spawn(store.get_batch, 3)
    await sim.sleep(1)
    assert (await store.get(), await store.get_batch(5, within=0)) == ("a", ["b"])
    with pytest.raises(ValueError, match="could never be in"):
        store.get_batch(5)
    for item in "cde":
        await store.put(item)
    batch.cancel()
    assert store.items == ["c", "d", "e"]


@pytest.mark.parametrize("seed", range(20))
def test_a_wait_that_does_not_return_takes_nothing(seed):
    async def model():
        chance, store, put, got = sim.rng(), sim.Store(5), [], []
        pools = [sim.Resource(3, preemptive=n > 0, name=f"pool{n}") for n in range(3)]
        pools[0].schedule([(0, 3), (2, 1)], period=3, preempt=True)
        inside = dict.fromkeys(pools, 0)

        async def hold_one(timeout):
            amount, some = chance.randint(1, 3), chance.sample(pools, 2)
            options = {"priority": chance.randrange(3), "amount": amount, "timeout": timeout}
            async with sim.hold_any(*some, **options) as pool:
                inside[pool] += amount
                try:
                    await sim.sleep(chance.randrange(2))
                finally:
                    inside[pool] -= amount

        async def work(timeout):
            await chance.choice(pools).use(1, priority=1, amount=2, timeout=timeout)

        async def give(timeout):
            await store.put(item := chance.random(), timeout=timeout)
            put.append(item)

        async def take(timeout):
            got.extend(await store.get_batch(3, within=chance.choice([None, 1]), timeout=timeout))

        async def live():
            for _ in range(50):
                with suppress(TimeoutError, sim.Interrupted, asyncio.CancelledError):
                    await chance.choice([hold_one, work, give, give, take])(chance.randrange(3))
                assert all(pool.holders <= 3 for pool in pools)
                victim = chance.choice(tasks)
                if chance.random() < 0.4 and victim is not asyncio.current_task():
                    chance.choice([victim.cancel, victim.interrupt])()

        tasks = [sim.spawn(live) for _ in range(6)]
        await sim.idle()
        assert sorted([*got, *store.items]) == sorted(put)
        assert {(pool.holders, pool.waiting, inside[pool]) for pool in pools} == {(0, 0, 0)}

    sim.run(model, seed=seed, shuffle=seed % 2, log=True)


def test_those_who_still_wait_at_the_end_are_counted():
    async def model():
        desk, shelf = sim.Resource(name="desk"), sim.Store(1, name="shelf")
        for _ in range(5):
            sim.spawn(desk.use, 4)
            sim.spawn(shelf.put, "box")

    metrics = sim.run(model, until=5).metrics
    assert (metrics["desk.unserved"], metrics["shelf.unserved"]) == (3, 4)


@run
@pytest.mark.parametrize("seed", range(10))
async def test_batches_and_single_gets_are_served_as_by_a_scan_of_one_queue(seed):
    chance, store = random.Random(seed), sim.Store()
    # A size of 0 stands for a get of one even item.
    sizes = [chance.randrange(5) for _ in range(30)]

    async def take(size):
        return await store.get_batch(size) if size else [await store.get(lambda n: n % 2 == 0)]

    tasks = [sim.spawn(take, size) for size in sizes]
    await sim.sleep(1)
    queue, items, expected = dict(enumerate(sizes)), [], {}
    for item in range(200):
        await store.put(item)
        for place, size in queue.items():
            if len(items) + 1 >= size if size else item % 2 == 0:
                expected[place], items = ([*items, item], []) if size else ([item], items)
                del queue[place]
                break
        else:
            items.append(item)
    await sim.sleep(1)
    assert {n: task.result() for n, task in enumerate(tasks) if task.done()} == expected


@pytest.mark.actorsim
async def test_a_get_whose_actor_has_ceased_to_match_queues_again_beside_a_batch():
    class Taxi(sim.Actor):
        free: bool = True

    rank, taxi = sim.Store(), Taxi()
    get, batch = sim.spawn(rank.get, sim.it.free), sim.spawn(rank.get_batch, 1)
    await sim.sleep(1)
    await rank.put(taxi)
    taxi.free = False
    assert (await batch, get.done()) == ([taxi], False)
