"""Waits that a user builds from `lowlevel.Facility`."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

import actorsim as sim
from actorsim.lowlevel import Facility

run = pytest.mark.actorsim


class ReadWriteLock(Facility):
    def __init__(self, **options):
        self.held = {"read": 0, "write": 0}
        super().__init__(**options)

    @property
    def level(self):
        return sum(self.held.values())

    def reserve(self, mode):
        if self.held["write"] or (mode == "write" and self.held["read"]):
            return False
        self.held[mode] += 1
        return True

    def restore(self, mode):
        self.held[mode] -= 1

    @asynccontextmanager
    async def locked(self, mode, **options):
        await self.request(mode, **options)
        try:
            yield
        finally:
            self.restore(mode)
            self.settle()

    async def use(self, mode, time, **options):
        async with self.locked(mode, **options):
            began = sim.now()
            await sim.sleep(time)
        return began


@run
@pytest.mark.parametrize(("overtaking", "starts"), [(False, [0, 2, 4]), (True, [0, 2, 0])])
async def test_requests_are_served_in_order_unless_they_may_overtake(overtaking, starts):
    lock = ReadWriteLock(overtaking=overtaking)
    assert await sim.all_of(*(lock.use(mode, 2) for mode in ("read", "write", "read"))) == starts


def test_it_is_measured_logged_and_reported_like_our_own():
    async def model():
        lock = ReadWriteLock(name="lock")
        for mode, time in ("write", 4), ("read", 99), ("write", 1):
            sim.spawn(lock.use, mode, time)
        await sim.sleep(1)
        with suppress(TimeoutError):
            await lock.use("read", 1, timeout=5, priority=1)

    result = sim.run(model, until=10, log=True)
    figures = ("wait.mean", "queue.mean", "level.mean", "timeouts", "unserved")
    assert [result.metrics[f"lock.{name}"] for name in figures] == pytest.approx([2, 1.9, 1, 1, 1])
    assert [blocked.waiting_for for blocked in result.blocked] == ["'write' from lock"]
    assert [record.t for record in result.log.where(event="grant")] == [0, 4]


@pytest.mark.parametrize("overtaking", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_no_disturbance_loses_or_doubles_a_grant(seed, overtaking):
    async def model():
        lock, inside, chance = ReadWriteLock(overtaking=overtaking), [], sim.rng()

        async def visit(mode):
            async with lock.locked(mode, timeout=chance.choice([None, 0, 1])):
                inside.append(mode)
                try:
                    assert "write" not in inside or len(inside) == 1
                    await sim.sleep(chance.randrange(2))
                finally:
                    inside.remove(mode)

        async def live():
            for _ in range(40):
                with suppress(TimeoutError, sim.Interrupted, asyncio.CancelledError):
                    await sim.first(visit(chance.choice(["read", "write"])), sim.sleep(2))
                victim = chance.choice(tasks)
                if chance.random() < 0.5 and victim is not asyncio.current_task():
                    chance.choice([victim.cancel, victim.interrupt])()

        tasks = [sim.spawn(live) for _ in range(5)]
        await sim.idle()
        assert (lock.level, len(lock.waiting)) == (0, 0)

    sim.run(model, seed=seed, shuffle=True)


class Bucket(Facility):
    """Lets one request through in each unit of time."""

    next_at = 0

    def reserve(self, wanted):
        if sim.now() < self.next_at:
            self.settle(after=self.next_at - sim.now())
            return False
        self.next_at = sim.now() + 1
        return True

    def take(self, wanted):
        return sim.now()


@run
@pytest.mark.parametrize(("delay", "served_at"), [(0, 5), (2.25, 5), (7, 7.5)])
async def test_a_rehearsal_sees_the_queue_move_with_time_and_changes_nothing(delay, served_at):
    bucket, actor = Bucket(), sim.Actor()
    for _ in range(5):
        sim.spawn(bucket.request)
    await sim.sleep(0.5)

    async def queue(actor):
        await sim.sleep(delay)
        return await bucket.request()

    assert actor.rehearse(queue).value == served_at
    assert (bucket.next_at, list(bucket.waiting)) == (1, [None] * 4)
    assert await actor.start(queue) == served_at


@run
async def test_a_fault_in_reserve_reaches_the_task_that_asked():
    class Careless(Facility):
        is_open = False

        def reserve(self, wanted):
            return None if self.is_open else False

    gate = Careless()
    asker = sim.spawn(gate.request)
    await sim.sleep(1)
    gate.is_open = True
    gate.settle()
    with pytest.raises(TypeError, match="must return True or False, not None"):
        await asker


@run
async def test_a_delay_too_small_for_the_clock_still_moves_it():
    class Gate(Facility):
        def reserve(self, wanted):
            self.settle(after=1e-20)
            return sim.now() > 1

    await sim.sleep(1)
    await Gate().request()
    assert sim.now() == 1 + 2**-52


@run
@pytest.mark.parametrize("overtaking", [False, True])
async def test_hooks_may_settle_each_time_that_they_are_called(overtaking):
    class Topped(Facility):
        tokens = filled = asked = 0

        @property
        def level(self):
            self.tokens, self.filled = self.tokens + sim.now() - self.filled, sim.now()
            self.settle()
            return self.tokens

        def reserve(self, wanted):
            self.asked += 1
            assert self.asked < 1000
            if self.level < wanted:
                self.settle(after=wanted - self.tokens)
                return False
            self.tokens -= wanted
            return True

    bucket = Topped(name="bucket", overtaking=overtaking)
    await sim.all_of(bucket.request(3), bucket.request(3))
    assert sim.now() == 6
