"""By time, then first scheduled, first run; never by address."""

import asyncio
import os
import subprocess
import sys

import anyio
import pytest

import actorsim_clock as sim

COUNT = 40


async def note_after(wait, notes, what):
    await wait
    notes.append(what)


async def note_cancellation(notes, what, sleep=asyncio.sleep):
    try:
        await sleep(99)
    finally:
        notes.append(what)


async def test_timers_of_equal_time_fire_in_the_order_scheduled():
    fired = []
    for n in range(COUNT):
        asyncio.get_running_loop().call_at(2 - n % 2, fired.append, n)
    await sim.sleep(3)
    assert fired == [*range(1, COUNT, 2), *range(0, COUNT, 2)]


@pytest.mark.parametrize("sleep", [sim.sleep, sim.sleep_until, asyncio.sleep])
async def test_sleepers_of_equal_time_wake_in_the_order_that_they_lay_down(sleep):
    woken = []
    await asyncio.gather(*[note_after(sleep(1), woken, n) for n in range(COUNT)])
    assert woken == list(range(COUNT))


async def test_what_was_scheduled_earlier_runs_before_what_this_instant_schedules():
    notes = []

    async def early():
        await sim.sleep(1)
        await sim.sleep(0)
        notes.append("early, again")

    await sim.all_of(early(), note_after(sim.sleep(1), notes, "late"))
    assert notes == ["late", "early, again"]


async def test_a_task_first_runs_when_its_starter_next_waits():
    notes = []

    async def child():
        notes.append("child")

    sim.spawn(child)
    notes.append("starter")
    await sim.sleep(0)
    assert notes == ["starter", "child"]


@pytest.mark.parametrize("disturb", ["interrupt", "cancel"])
async def test_a_task_disturbed_when_due_does_not_jump_the_queue_later(disturb):
    notes = []

    async def victim():
        with pytest.raises((sim.Interrupted, asyncio.CancelledError)):
            await sim.sleep(1)
        asyncio.get_running_loop().call_soon(notes.append, "scheduled first")
        await note_after(sim.sleep(0), notes, "scheduled second")

    task = sim.spawn(victim)
    await sim.sleep(1)
    getattr(task, disturb)()
    await task
    assert notes == ["scheduled first", "scheduled second"]


async def test_tasks_and_futures_hash_by_creation_number():
    loop = asyncio.get_running_loop()
    made = [sim.spawn(sim.sleep, 0), loop.create_future(), loop.create_task(sim.sleep(0))]
    assert [hash(asyncio.current_task()), *map(hash, made)] == [1, 2, 3, 4]


async def test_an_asyncio_task_group_cancels_in_creation_order():
    notes = []
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(1), asyncio.TaskGroup() as group:
            for n in range(COUNT):
                group.create_task(note_cancellation(notes, n))
    assert notes == list(range(COUNT))


async def test_an_anyio_scope_cancels_in_creation_order_through_nested_scopes():
    notes = []

    async def in_own_scope(n):
        with anyio.CancelScope():
            await note_cancellation(notes, n, (anyio.sleep, sim.sleep, sim.sleep_until)[n % 3])

    with anyio.move_on_after(1):
        async with anyio.create_task_group() as group:
            for n in range(COUNT):
                group.start_soon(in_own_scope, n)
    assert notes == list(range(COUNT))


def test_async_generators_are_shut_down_in_the_order_that_they_began(run):
    closed, kept = [], []

    async def generate(n):
        try:
            yield
        finally:
            closed.append(n)

    async def main():
        kept.extend(generate(n) for n in range(COUNT))
        for generator in kept:
            await anext(generator)

    run(main)
    assert closed == list(range(COUNT))


async def test_closing_the_send_side_of_an_anyio_stream_wakes_receivers_in_order():
    notes = []
    send, receive = anyio.create_memory_object_stream()

    async def drain(n):
        with pytest.raises(anyio.EndOfStream):
            await receive.receive()
        notes.append(n)

    with receive:
        tasks = [sim.spawn(drain, n) for n in range(COUNT)]
        await sim.sleep(1)
        send.close()
        await sim.all_of(*tasks)
    assert notes == list(range(COUNT))


@pytest.mark.parametrize("as_completed", [asyncio.as_completed], ids=["imported before the run"])
async def test_as_completed_starts_coroutines_in_the_order_given(as_completed):
    began = []
    coroutines = [note_after(sim.sleep(0), began, n) for n in range(COUNT)]
    order = sim.rng().sample(range(COUNT), COUNT)
    for finishing in as_completed([coroutines[n] for n in order * 2], timeout=1):
        await finishing
    assert began == order


SETS_OF_TASKS = """
import asyncio, os, anyio, actorsim_clock as sim
ballast = [asyncio.Event() for _ in range(int(os.environ["PYTHONHASHSEED"]) * 777)][::3]

async def nap(n):
    with anyio.CancelScope():
        try:
            return await asyncio.sleep(sim.rng("naps").randrange(3), n)
        finally:
            print(n, end=" ")

async def main():
    done, pending = await asyncio.wait([sim.spawn(nap, n) for n in range(40)], timeout=1.5)
    print([task.result() for task in done])
    print([await task for task in asyncio.as_completed(done | pending)])
    with anyio.move_on_after(0.5):
        async with anyio.create_task_group() as group:
            for n in range(40):
                group.start_soon(nap, n)

for shuffle in (False, True):
    anyio.run(main, backend_options={"loop_factory": lambda: sim.VirtualLoop(shuffle=shuffle)})
"""


def test_sets_of_tasks_have_one_order_in_every_process():
    def output(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", SETS_OF_TASKS], env=environment)

    assert output("1") == output("2") != b""


async def arrivals():
    notes = []
    await sim.all_of(*[sim.spawn(note_after, sim.sleep(1 + n // 10), notes, n) for n in range(20)])
    return notes


def test_shuffle_breaks_ties_by_the_seed_and_keeps_time_in_order(run):
    one, again, other = (run(arrivals, shuffle=True, seed=seed) for seed in (1, 1, 2))
    assert one == again != other
    assert one[:10] != sorted(one[:10]) == list(range(10))


def test_shuffle_keeps_callbacks_in_order_as_asyncio_promises(run):
    async def main():
        notes = []
        for n in range(COUNT):
            sim.spawn(sim.sleep, 0)
            asyncio.get_running_loop().call_soon(notes.append, n)
        await sim.idle()
        return notes

    assert run(main, shuffle=True) == list(range(COUNT))


async def test_names_and_reports_hold_no_address_and_no_count_of_the_process():
    task = asyncio.create_task(arrivals())
    assert (task.get_name(), repr(task)) == ("arrivals", "<Task arrivals pending>")
    await task
