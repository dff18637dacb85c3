"""An actor that nobody disturbs does exactly what it rehearsed."""

import asyncio
import random
from contextlib import suppress
from functools import partial

import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim
HOLD = 4


class Van(sim.Actor):
    speed: float = 1
    charge: float = sim.linear(default=90, rate=-0.25, minimum=0, record=True)


class Yard:
    """Others who have asked for things, and decide nothing more."""

    def __init__(self, chance):
        self.dock = sim.Store(chance.randint(1, 3))
        self.tank = sim.Container(chance.randint(0, 5), 6)
        self.lift = sim.Resource(2, chance.random() < 0.5, planning_hold=HOLD)
        self.crane, self.hoist = (
            sim.Resource(1, chance.random() < 0.5),
            sim.Resource(planning_hold=HOLD),
        )
        if chance.random() < 0.4:
            self.crane.schedule([(0, 0), (3, 1)], period=7, preempt=chance.random() < 0.7)
        if chance.random() < 0.4:
            self.lift.schedule([(0, 2), (3.0625, 1)], period=7.5, preempt=chance.random() < 0.5)

    async def ask(self, chance):
        timeout = chance.choice([None, chance.uniform(1, 12)])
        waits = [
            lambda: self.dock.put(chance.randrange(9), timeout=timeout),
            lambda: self.dock.put(chance.randrange(9), timeout=timeout),
            lambda: self.dock.get(lambda item: item % 3 == 0, timeout=timeout),
            lambda: self.dock.get_batch(2, within=timeout or 6.03),
            lambda: self.tank.get(chance.randint(1, 6), timeout=timeout),
            lambda: self.tank.put(chance.randint(1, 6), timeout=timeout),
            lambda: self.ride(chance.randrange(3), HOLD, timeout),
            lambda: self.ride(chance.randrange(3), HOLD, timeout),
            lambda: self.ride_any(chance.randrange(3), timeout),
            lambda: self.ride_any(chance.randrange(3), timeout),
            lambda: self.crane.use(
                chance.uniform(1, 9), priority=chance.randrange(3), timeout=timeout
            ),
            lambda: self.crane.use(
                chance.uniform(1, 9), priority=chance.randrange(3), timeout=timeout
            ),
        ]
        await sim.sleep(chance.random())
        with suppress(TimeoutError):
            return await chance.choice(waits)()

    async def ride(self, priority, time, timeout):
        with suppress(sim.Interrupted):
            async with self.lift.hold(priority, timeout):
                await sim.sleep(time)

    async def ride_any(self, priority, timeout):
        with suppress(sim.Interrupted):
            async with sim.hold_any(self.hoist, self.lift, priority=priority, timeout=timeout):
                await sim.sleep(HOLD)


async def errands(van, yard, seed):
    chance, seen = random.Random(seed), []
    actions = [
        lambda: sim.sleep(chance.uniform(0, 4)),
        lambda: yard.dock.get(timeout=2.5),
        lambda: yard.dock.get(timeout=2.5),
        lambda: yard.dock.put(3, timeout=2.5),
        lambda: yard.tank.get(chance.randint(1, 4), timeout=2.5),
        lambda: yard.tank.put(chance.randint(1, 4), timeout=2.5),
        lambda: yard.ride(chance.randrange(3), 1.5, 9.25),
        lambda: yard.hoist.use(0.75, timeout=6.25),
        lambda: yard.crane.use(1.75, priority=chance.randrange(3), timeout=9.25),
        lambda: van.until(it.charge <= 89, timeout=1.75),
    ]
    for _ in range(10):
        try:
            result = await chance.choice(actions)()
        except TimeoutError:
            result = "timed out"
        look = chance.choice([lambda: list(yard.dock.items), lambda: yard.tank.level, int, int])
        seen.append((sim.now(), result, look(), van.charge))
    return seen, yard.lift.holders, yard.lift.waiting


@pytest.mark.slow
def test_among_others_who_have_already_asked():
    async def model(seed):
        chance = random.Random(seed)
        yard, van = Yard(chance), Van()
        for _ in range(chance.randrange(20)):
            sim.spawn(yard.ask, chance)
        await sim.sleep(1)

        async def through_another(van):
            return van.rehearse(errands, yard, seed).value

        rehearsed = van.rehearse(errands, yard, seed).value
        assert van.rehearse(through_another).value == rehearsed
        assert await van.start(errands, yard, seed) == rehearsed

    for seed in range(400):
        sim.run(model, params={"seed": seed})


def test_ties_go_as_they_really_will():
    async def ask(wait, delay):
        await sim.sleep(delay)
        with suppress(TimeoutError):
            await wait()

    async def errand(van, desk, dock, delay):
        await sim.sleep(delay + 0.5)
        items = list(dock.items)
        with suppress(TimeoutError):
            await desk.use(0.25, timeout=30)
        return items, sim.now()

    async def model(seed):
        chance, desk, dock = random.Random(seed), sim.Resource(), sim.Store(items=[1])
        desk.schedule([(0, 0), (chance.randint(4, 6), 1)], period=9, preempt=chance.random() < 0.5)
        for delay in range(4):
            work, timeout, within = (chance.randint(1, 7) for _ in range(3))
            waits = [partial(desk.use, work), partial(dock.get_batch, 2, within=within)]
            sim.spawn(ask, partial(chance.choice(waits), timeout=timeout), delay)
        await sim.sleep(4)
        van, delay = Van(), chance.randrange(8)
        rehearsed = van.rehearse(errand, desk, dock, delay).value
        assert await van.start(errand, desk, dock, delay) == rehearsed

    for seed in range(300):
        sim.run(model, params={"seed": seed})


class Door(sim.lowlevel.Facility):
    """It opens at t=5, and rings for whoever passes."""

    def __init__(self):
        self.bell = sim.Event()
        super().__init__()

    def reserve(self, wanted):
        if sim.now() < 5:
            self.settle(after=5 - sim.now())
        return sim.now() >= 5

    def take(self, wanted):
        self.bell.set()


@run
async def test_a_facility_that_is_never_touched_still_acts_on_time():
    door = Door()
    bell = door.bell
    sim.spawn(door.request)
    await sim.sleep(1)
    assert Van().rehearse(lambda van: bell.wait()).now == 5


async def enter(van, aisle, delay=0, **options):
    await sim.sleep(delay)
    async with aisle.hold(**options):
        return sim.now()


@run
async def test_with_a_planning_hold_the_others_let_go_in_turn():
    aisle = sim.Resource(planning_hold=25)
    for _ in range(3):
        sim.spawn(aisle.use, 1000)
    await sim.sleep(10)
    assert [Van().rehearse(enter, aisle, delay).value for delay in (0, 50, 70)] == [75, 75, 80]
    assert Van().rehearse(lambda van: enter(van, aisle, planning_time=2)).value == 12
    await sim.sleep(30)
    assert Van().rehearse(enter, aisle).value == 90


@run
@pytest.mark.parametrize(
    "wait",
    [
        lambda van, **times: sim.Event().wait(**times),
        lambda van, **times: sim.Store().get(**times),
        lambda van, **times: sim.Store().put(1, **times),
        lambda van, **times: sim.Store().get_batch(2, **times),
        lambda van, **times: sim.Container().get(1, **times),
        lambda van, **times: sim.Resource().hold(**times).__aenter__(),
        lambda van, **times: sim.Resource().use(0, **times),
        lambda van, **times: sim.hold_any(sim.Resource(), **times).__aenter__(),
        lambda van, **times: sim.lowlevel.Facility().request(**times),
        lambda van, **times: van.receive(**times),
        lambda van, **times: sim.expect("Tag", **times),
    ],
)
async def test_a_planning_time_longer_than_the_timeout_times_out(wait):
    async def attempt(van, planning_time):
        try:
            await wait(van, timeout=10, planning_time=planning_time)
        except TimeoutError:
            return "timed out", sim.now()
        return "served", sim.now()

    outcomes = [Van().rehearse(attempt, time).value for time in (4, 10, 30)]
    assert outcomes == [("served", 4), ("served", 10), ("timed out", 10)]


@run
async def test_a_clone_keeps_its_standing_rate_and_no_other():
    van = Van()
    with van.changing(charge=-1):
        await sim.sleep(8)
        assert van.charge == 80
        assert van.rehearse(lambda van: sim.sleep(8)).actor.charge == 78
    await van.until(it.charge <= 70)
    van.stop()
    await sim.sleep(100)
    assert (sim.now(), van.charge) == (148, 70)


LINES = ["Wait 1", "Repeat 2", "Go 4 0", "Repeat 3", "Wait 2", "End", "Go 0 0", "End", "Wait 1"]


@run
@pytest.mark.parametrize("asked_at", [0, 0.5, 1, 3, 6, 9.5, 15, 20, 29.5, 31])
async def test_a_running_script_is_rehearsed_from_where_it_is(asked_at):
    van, script = Van(position=(0, 0)), sim.Script(LINES)
    task = van.start(script.run)
    await sim.sleep(asked_at)
    assert van.rehearse(script.resume).now == max(30, asked_at)
    assert (await task, sim.now()) == (sim.ScriptState.DONE, max(30, asked_at))


@run
@pytest.mark.parametrize(("stopped_at", "ends"), [(3, 130), (7.5, 130.5), (22, 131), (29.5, 130.5)])
async def test_after_an_interrupt_a_script_resumes_by_beginning_its_line_again(stopped_at, ends):
    van, script = Van(position=(0, 0)), sim.Script(LINES)
    task = van.start(script.run)
    await sim.sleep(stopped_at)
    task.interrupt()
    with pytest.raises(sim.Interrupted):
        await task
    await sim.sleep(100)
    assert van.rehearse(script.resume).now == ends
    await van.start(script.resume)
    assert sim.now() == ends


@run
async def test_a_block_that_a_rehearsal_enters_too_still_ends_for_real():
    van = Van()
    block = van.changing(charge=-1)

    async def reuse(van):
        with block:
            await sim.sleep(4)

    with block:
        assert van.rehearse(reuse).actor.charge == 85
    await sim.sleep(4)
    assert van.charge == 89


@run
@pytest.mark.parametrize("asked_at", [0, 3, 12, 29])
async def test_a_script_that_is_running_keeps_its_timeouts_and_its_attempts(asked_at):
    def retry(error, van):
        return sim.Recovery.RETRY if error.attempt < 3 else sim.Recovery.SKIP

    van, script = Van(), sim.Script(["Receive timeout=10"], error_handlers={"Timeout": retry})
    running = van.start(script.run)
    await sim.sleep(asked_at)
    assert van.rehearse(script.resume).now == 30
    await running
    assert sim.now() == 30


@run
async def test_a_wait_that_has_failed_begins_again():
    async def retry(error, van):
        await sim.sleep(1)
        return sim.Recovery.RETRY

    van, script = Van(), sim.Script(["Wait 10"], error_handlers={"Jam": retry})
    van.start(script.run)
    await sim.sleep(6)
    sim.emit_error(van, "Jam")
    await sim.sleep(0.5)
    with pytest.raises(sim.ScriptError, match=r"line 1: .*'Wait 10'.* handler is under way"):
        van.rehearse(script.resume)
    await sim.sleep(2)
    assert van.rehearse(script.resume).now == 17


@run
async def test_an_instruction_that_would_lose_its_progress_in_a_rehearsal_is_refused():
    instructions = sim.Instructions.standard()

    @instructions.add("Load")
    async def load(van):
        await sim.sleep(10)

    @instructions.add("Park", resumable=True)
    async def park(van):
        await van.move((8, 0), speed=1)

    van = Van(position=(0, 0))
    script = sim.Script(["Load", "Park", "Load"], instructions=instructions)
    running = van.start(script.run)
    await sim.sleep(7)
    with pytest.raises(sim.ScriptError, match=r"line 1: .*'Load'.*count twice.*resumable=True"):
        van.rehearse(script.resume)
    assert van.rehearse(script.run).elapsed == 28
    await sim.sleep(7)
    assert van.rehearse(script.resume).now == 28
    await sim.sleep(7)
    running.interrupt()
    with pytest.raises(sim.Interrupted):
        await running
    assert van.rehearse(script.resume).now == 31
    await van.start(script.resume)
    assert sim.now() == 31


async def in_group(work):
    async with asyncio.TaskGroup() as group:
        group.create_task(work)


async def within_5(work):
    async with asyncio.timeout(5):
        await work()


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [
        (lambda work: within_5(lambda: asyncio.gather(work)), 11),
        (lambda work: within_5(lambda: asyncio.gather(sim.spawn(lambda: work))), 11),
        (lambda work: within_5(lambda: in_group(work)), 11),
        (lambda work: within_5(lambda: asyncio.gather(in_group(work))), 11),
        (lambda work: asyncio.wait_for(asyncio.gather(work), 5), 11),
        # These pass no cancellation on.
        (lambda work: within_5(lambda: asyncio.shield(work)), 61),
        (lambda work: within_5(lambda: asyncio.wait([asyncio.create_task(work)])), 61),
    ],
)
@pytest.mark.actorsim
async def test_a_deadline_reaches_the_tasks_of_gather_and_of_a_task_group(wrap, expected):
    async def rival():
        with suppress(TimeoutError):
            await wrap(dock.use(50))

    dock = sim.Resource()
    sim.spawn(dock.use, 10)
    sim.spawn(rival)
    await sim.sleep(1)
    assert sim.Actor().rehearse(lambda actor: dock.use(1)).now == expected
    await dock.use(1)
    assert sim.now() == expected
