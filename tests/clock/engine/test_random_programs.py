"""Tasks that wait in every way, and disturb each other at random, keep the rules."""

import asyncio
from contextlib import closing, suppress

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock.engine.waits import Wait


class Turn(Wait):
    """Stays in `queue` from its beginning to its one end."""

    def __init__(self, queue):
        super().__init__(asyncio.get_running_loop().clock)
        self.queue = queue

    def begin(self):
        self.queue.append(self)

    def commit(self):
        self.queue.remove(self)

    withdraw = commit

    def describe(self):
        return "a turn"


class Crowd:
    def __init__(self):
        self.random = sim.rng()
        self.queue, self.history, self.lock = [], [], anyio.Lock()
        self.tasks = [sim.spawn(self.live, n) for n in range(6)]

    async def live(self, n):
        for _ in range(15):
            try:
                await self.act(depth=2)
                self.history.append((sim.now(), n))
            except* (sim.Interrupted, asyncio.CancelledError):
                self.history.append((sim.now(), n, "disturbed"))

    async def act(self, depth):
        choose = self.random.choice
        if self.random.random() < 0.3:
            victim = choose(self.tasks)
            choose([victim.interrupt, victim.cancel])()
        if self.queue:
            choose(self.queue).wake()
        nested = [self.race, self.timeout, self.scope, self.group, self.tidy, self.task]
        action = choose([self.sleep, self.turn, self.locked, *(nested if depth else [])])
        await action(depth - 1)

    async def sleep(self, depth):
        began, delay = sim.now(), self.random.randrange(3)
        await self.random.choice([sim.sleep, asyncio.sleep])(delay)
        assert sim.now() == began + delay

    async def turn(self, depth):
        began = sim.now()
        try:
            await Turn(self.queue).wait(timeout=2)
        except TimeoutError:
            assert sim.now() == began + 2

    async def locked(self, depth):
        async with self.lock:
            await self.sleep(depth)

    async def race(self, depth):
        await self.random.choice([sim.first, sim.all_of])(self.act(depth), self.act(depth))

    async def timeout(self, depth):
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self.act(depth)

    async def scope(self, depth):
        with anyio.move_on_after(1):
            await self.act(0)

    async def group(self, depth):
        async with asyncio.TaskGroup() as group:
            group.create_task(self.act(depth))
            await self.act(depth)

    async def tidy(self, depth):
        try:
            await self.act(depth)
        finally:
            await self.sleep(depth)

    async def task(self, depth):
        await sim.spawn(self.act, depth)


def history(seed, shuffle, cut_short):
    async def main():
        crowd = Crowd()
        await (sim.sleep(4) if cut_short else sim.idle())
        assert cut_short or all(task.done() for task in crowd.tasks)
        return crowd

    with closing(sim.VirtualLoop(seed=seed, shuffle=shuffle)) as loop:
        crowd = loop.run_until_complete(main())
    assert (crowd.queue, crowd.lock.locked(), loop.clock.tasks) == ([], False, {})
    return crowd.history


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("cut_short", [False, True])
def test_every_sleep_is_exact_every_wait_ends_once_and_the_run_repeats(shuffle, cut_short):
    for seed in range(15):
        assert history(seed, shuffle, cut_short) == history(seed, shuffle, cut_short) != []
