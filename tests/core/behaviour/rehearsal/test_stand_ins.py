"""In a rehearsal, the others give up, race and are preempted just as they really will be."""

import asyncio
import random
from contextlib import suppress
from functools import partial
from math import inf

import anyio
import pytest

import actorsim as sim

run = pytest.mark.actorsim


class Tokens(sim.lowlevel.Facility):
    def __init__(self, free):
        self.free = free
        super().__init__()

    def reserve(self, wanted):
        is_enough = wanted <= self.free
        self.free -= wanted * is_enough
        return is_enough

    def restore(self, wanted):
        self.free += wanted

    async def give(self, amount):
        self.free += amount
        self.settle()


class Works:
    def __init__(self, chance):
        self.machines = [sim.Resource(chance.randint(1, 2), chance.random() < 0.5) for _ in "ab"]
        self.stores = [sim.Store(chance.randint(1, 2)) for _ in "ab"]
        self.tank, self.tokens, self.bell = sim.Container(1, 4), Tokens(0), sim.Event()
        for machine in self.machines:
            if chance.random() < 0.4:
                shifts = [(0, 1), (chance.randint(2, 5), 0), (6, 2)]
                machine.schedule(shifts, period=8, preempt=chance.random() < 0.8)

    async def ring(self):
        self.bell.set()
        self.bell.clear()

    def look(self, which):
        """It touches one facility, so that the others may be touched later."""
        machine, store = self.machines[which % 2], self.stores[which % 2]
        looks = [
            lambda: (machine.holders, machine.waiting),
            lambda: list(store.items),
            lambda: self.tokens.free if which % 2 else self.tank.level,
        ]
        return looks[which // 2]()


async def under_timeout(time, wait):
    async with asyncio.timeout(time):
        await wait()


async def under_wait_for(time, wait):
    await asyncio.wait_for(patiently(wait), time)


async def under_scope(scope, time, wait):
    with scope(time):
        await wait()


async def first(*waits):
    await sim.first(*[wait() for wait in waits])


async def all_of(*waits):
    await sim.all_of(*[wait() for wait in waits])


async def patiently(wait):
    with suppress(TimeoutError, sim.Interrupted):
        await wait()


async def keep(hold):
    async with hold():
        await sim.sleep(inf)


def request(chance, works):
    machine, store = chance.choice(works.machines), chance.choice(works.stores)
    timeout = chance.choice([None, None, chance.randint(1, 8)])
    queueing = {"priority": chance.randrange(3), "timeout": timeout}
    use = partial(machine.use, chance.randint(1, 6), **queueing)
    return chance.choice(
        [
            *[use] * 5,
            partial(keep, partial(machine.hold, **queueing)),
            partial(keep, partial(sim.hold_any, *works.machines, **queueing)),
            partial(store.get, timeout=timeout),
            partial(store.get, timeout=timeout),
            partial(store.put, chance.randrange(99), timeout=timeout),
            partial(store.put, chance.randrange(99), timeout=timeout),
            partial(store.get_batch, 2, within=chance.randint(1, 8)),
            partial(works.tank.get, chance.randint(1, 4), timeout=timeout),
            partial(works.tank.put, chance.randint(1, 4), timeout=timeout),
            partial(works.tokens.request, chance.randint(1, 2), timeout=timeout),
            partial(works.bell.wait, timeout=timeout),
        ]
    )


def impatient(chance, works, depth):
    """A random wait, under up to `depth` races and deadlines."""
    if not depth:
        return request(chance, works)
    time, inner = chance.randint(1, 9), lambda: impatient(chance, works, chance.randrange(depth))
    pauses = [
        partial(sim.sleep, time),
        partial(asyncio.sleep, time),
        partial(anyio.sleep, time),
        lambda: sim.sleep_until(sim.now() + time),
        lambda: sim.Actor(position=(0, 0)).move((time, 0), speed=1),
        lambda: sim.Actor().receive(timeout=time),
        lambda: sim.spawn(sim.sleep, time),
    ]
    pause = chance.choice(pauses)
    return chance.choice(
        [
            lambda: partial(first, inner(), pause),
            lambda: partial(first, pause, inner()),
            lambda: partial(first, inner(), inner()),
            lambda: partial(first, inner(), inner(), pause),
            lambda: partial(
                first, partial(all_of, *[partial(patiently, inner()) for _ in "ab"]), pause
            ),
            lambda: partial(under_timeout, time, inner()),
            lambda: partial(under_wait_for, time, inner()),
            lambda: partial(under_scope, anyio.move_on_after, time, inner()),
            lambda: partial(under_scope, anyio.fail_after, time, inner()),
        ]
    )()


async def errands(actor, works, seed):
    chance, seen = random.Random(seed), []
    for _ in range(8):
        machine, store = chance.choice(works.machines), chance.choice(works.stores)
        actions = [
            *[partial(sim.sleep, chance.randrange(4))] * 4,
            partial(machine.use, chance.randint(1, 2), priority=chance.randrange(3), timeout=7),
            partial(machine.use, 1, priority=-1, timeout=2),
            partial(store.put, 100, timeout=2),
            partial(store.get, timeout=2),
            partial(works.tank.put, 2, timeout=1),
            partial(works.tank.get, 1, timeout=1),
            partial(works.tokens.give, 2),
            works.ring,
        ]
        try:
            result = await chance.choice(actions)()
        except TimeoutError:
            result = "timed out"
        seen.append(
            (sim.now(), result, works.look(chance.randrange(6)) if chance.random() < 0.3 else 0)
        )
    return seen, [works.look(which) for which in range(6)]


async def ask_midway(actor, works, seed):
    """Disturb the others, and then rehearse, in the same instant or after it."""
    chance = random.Random(seed)
    await sim.sleep(chance.randrange(4))
    if chance.random() < 0.5:
        sim.spawn(patiently, partial(chance.choice(works.machines).use, 2, priority=-1))
        await sim.sleep(0)
    for _ in range(chance.randrange(3)):
        await sim.sleep(0)
    return actor.rehearse(errands, works, seed).value


async def do(actor, wait):
    await patiently(wait)


async def hand_out(actor, wait):
    sim.spawn(patiently, wait)


async def among_impatient_others(seed):
    chance = random.Random(seed)
    works, actor = Works(chance), sim.Actor()
    for _ in range(3):
        for _ in range(chance.randrange(5)):
            wait = impatient(chance, works, chance.randrange(4))
            whose = chance.choice([None, None, sim.Actor(), actor])
            if whose is None:
                sim.spawn(patiently, wait)
            else:
                whose.start(hand_out if whose is actor else do, wait)
        await sim.sleep(1)

    async def ask_and_do(actor):
        rehearsed = await ask_midway(actor, works, seed)
        return rehearsed, await actor.start(errands, works, seed)

    nested = actor.rehearse(ask_and_do).value
    rehearsed, real = await actor.start(ask_and_do)
    assert rehearsed == real, seed
    assert nested == (real, real), seed


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 600), marks=pytest.mark.slow)])
def test_the_actor_does_what_it_rehearsed_among_others_who_give_up(seeds):
    for seed in seeds:
        sim.run(among_impatient_others, params={"seed": seed})


async def job(actor, machine):
    await machine.use(1, timeout=90)
    return sim.now()


async def rehearsed_and_real(behaviour, *args):
    actor = sim.Actor()
    return actor.rehearse(behaviour, *args).value, await actor.start(behaviour, *args)


async def shielded(time, wait):
    with anyio.move_on_after(time), anyio.CancelScope(shield=True):
        await wait()


async def in_task_group(time, wait):
    with anyio.move_on_after(time):
        async with anyio.create_task_group() as group:
            group.start_soon(wait)


async def against_a_loop(time, wait):
    async def tick():
        while True:
            await sim.sleep(time)

    await sim.first(wait(), tick())


async def against_a_wrapped_sleep(time, wait):
    async def lose_patience():
        await sim.sleep(time)
        return "too slow"

    await sim.first(wait(), lose_patience())


async def rescheduled(time, wait):
    async with asyncio.timeout(time) as timeout:
        timeout.reschedule(70)
        await wait()


@run
@pytest.mark.parametrize(
    ("limit", "ends"),
    [
        (under_timeout, 11),
        (under_wait_for, 11),
        (partial(under_scope, anyio.move_on_after), 11),
        (in_task_group, 11),
        (against_a_wrapped_sleep, 11),
        (against_a_loop, 61),
        (shielded, 61),
        (rescheduled, 61),
    ],
)
async def test_another_leaves_the_queue_only_if_it_really_will(limit, ends):
    machine = sim.Resource()
    sim.spawn(machine.use, 10)
    sim.spawn(patiently, partial(limit, 2, partial(machine.use, 50)))
    await sim.sleep(1)
    assert await rehearsed_and_real(job, machine) == (ends, ends)


@run
async def test_a_deadline_ends_the_holds_within_it_and_no_others():
    outer, inner = sim.Resource(), sim.Resource()

    async def work():
        async with asyncio.timeout(20), outer.hold():
            with anyio.move_on_after(5):
                await keep(inner.hold)
            await sim.sleep(inf)

    async def both(actor):
        return [await job(actor, inner), await job(actor, outer)]

    sim.spawn(patiently, work)
    await sim.sleep(1)
    assert await rehearsed_and_real(both) == ([6, 21], [6, 21])


@run
async def test_one_who_races_two_stores_takes_from_only_one():
    left, right = sim.Store(), sim.Store()

    async def stock(actor):
        await left.put("a")
        await sim.sleep(1)
        await right.put("b")
        await sim.sleep(1)
        return list(left.items), list(right.items)

    sim.spawn(sim.first, left.get(), right.get())
    await sim.sleep(1)
    assert await rehearsed_and_real(stock) == (([], ["b"]), ([], ["b"]))


@run
async def test_work_that_was_preempted_in_this_instant_queues_again():
    machine = sim.Resource()
    machine.schedule([(0, 1), (8, 0), (24, 1)], preempt=True)
    sim.spawn(machine.use, 12)
    await sim.sleep_until(8)
    assert await rehearsed_and_real(job, machine) == (29, 29)


@run
async def test_a_holder_who_only_sleeps_still_blocks_a_rehearsal_with_a_horizon():
    machine = sim.Resource()

    async def hog():
        async with machine.hold():
            await sim.sleep(1000)

    sim.spawn(hog)
    await sim.sleep(1)
    assert sim.Actor().rehearse(lambda actor: machine.use(1), horizon=5).outcome == "blocked"


async def left_running(start, work):
    start(work)
    await sim.sleep(inf)


async def in_group(work):
    async with asyncio.TaskGroup() as group:
        group.create_task(work())


@run
@pytest.mark.parametrize(
    ("way", "ends"),
    [
        (lambda work: work(), 2),
        (lambda work: sim.first(work(), sim.sleep(50)), 2),
        (lambda work: asyncio.wait_for(work(), 50), 2),
        (lambda work: asyncio.gather(work()), 2),
        (lambda work: asyncio.create_task(work()), 2),
        (in_group, 2),
        (sim.spawn, 6),
        (lambda work: sim.spawn(first, work, sim.Event().wait), 6),
        (lambda work: sim.spawn(in_group, work), 6),
        (lambda work: sim.all_of(sim.spawn(work)), 6),
        (partial(left_running, lambda work: asyncio.create_task(work())), 6),
    ],
)
async def test_a_rehearsal_replaces_behaviours_and_leaves_their_jobs(way, ends):
    actor, machine = sim.Actor(), sim.Resource()

    async def behave(actor):
        await way(partial(machine.use, 5))

    async def ask(other):
        return actor.rehearse(job, machine).value

    actor.start(behave)
    await sim.sleep(1)
    assert actor.rehearse(job, machine).value == ends
    assert sim.Actor().rehearse(ask).value == ends


@run
async def test_a_job_that_rehearses_its_own_actor_is_replaced_too():
    machine = sim.Resource()

    async def plan(actor):
        async with machine.hold():
            return actor.rehearse(job, machine).value

    async def behave(actor):
        return await sim.spawn(plan, actor)

    assert await sim.Actor().start(behave) == 1


@run
async def test_the_first_facility_may_be_made_in_a_rehearsal():
    async def outer(actor):
        machine = sim.Resource()
        machine.schedule([(0, 0), (3, 1)])
        sim.spawn(patiently, partial(under_timeout, 5, partial(machine.use, 50)))
        await sim.sleep(1)
        return await rehearsed_and_real(job, machine)

    assert sim.Actor().rehearse(outer).value == (6, 6)
