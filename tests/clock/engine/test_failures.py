"""No failure is lost, and no wait hangs silently."""

import asyncio
import inspect
import pickle
from contextlib import suppress

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock.kernel import blocked_tasks


async def fail_at(time, what="broken"):
    await sim.sleep_until(time)
    raise KeyError(what)


def test_a_spawned_failure_ends_the_run_at_the_end_of_its_instant(run):
    notes = []

    async def main():
        sim.spawn(fail_at, 3, name="pump")
        await sim.sleep(1)
        for delay in (2, 0, 1e-9):
            await sim.sleep(delay)
            notes.append(sim.now())

    with pytest.raises(KeyError) as failure:
        run(main)
    assert (failure.value.__notes__, notes) == (["in pump at t=3"], [3, 3])


async def test_a_failure_with_a_waiter_belongs_to_the_waiter():
    with pytest.raises(KeyError):
        await sim.spawn(fail_at, 1)
    tasks = [sim.spawn(fail_at, 2), sim.spawn(sim.sleep, 5)]
    await asyncio.wait(tasks)
    assert isinstance(tasks[0].exception(), KeyError)


@pytest.mark.parametrize("wait", [lambda task: task, sim.first])
def test_a_failure_whose_waiter_leaves_in_that_instant_ends_the_run_then(run, wait):
    async def watch(task):
        await wait(task)

    async def main():
        watcher = sim.spawn(watch, sim.spawn(fail_at, 1))
        await sim.sleep(0)
        await sim.sleep(1)
        watcher.cancel()
        await sim.sleep(1)
        notes.append("went on")

    notes = []
    with pytest.raises(KeyError):
        run(main)
    assert notes == []


def test_a_create_task_failure_is_raised_when_the_run_ends(run):
    notes = []

    async def main():
        asyncio.create_task(fail_at(1))
        await sim.sleep(5)
        notes.append(sim.now())

    with pytest.raises(KeyError, match="in fail_at at t=1"):
        run(main)
    assert notes == [5]


async def test_a_create_task_failure_may_be_retrieved_late():
    task = asyncio.create_task(fail_at(1))
    await sim.sleep(5)
    with pytest.raises(KeyError):
        await task


def test_further_failures_are_in_the_notes(run):
    async def main():
        await sim.all_of(*[sim.spawn(fail_at, 1, what) for what in "ab"])

    async def unwatched():
        for what in "abc":
            sim.spawn(fail_at, 1, what)
        await sim.sleep(9)

    with pytest.raises(KeyError, match=r"(?s)^'a'.*failed too.*'b'.*'c'"):
        run(unwatched)
    with pytest.raises(KeyError, match=r"(?s)^'b'.*failed too.*'a'"):
        run(main)


def test_a_failing_callback_ends_the_run(run):
    async def main():
        asyncio.get_running_loop().call_later(2, int, "x")
        await sim.sleep(9)

    with pytest.raises(ValueError, match="in the callback int at t=2"):
        run(main)


def test_a_failure_in_the_clean_up_of_a_losing_branch_ends_the_run(run):
    async def loser():
        try:
            await sim.sleep(9)
        finally:
            raise KeyError("clean-up")

    with pytest.raises(KeyError, match="clean-up"):
        run(lambda: sim.first(loser(), sim.sleep(1)))


async def test_a_cancelled_gather_that_nobody_awaits_is_no_failure():
    asyncio.gather(sim.sleep(5)).cancel()
    await sim.sleep(1)
    assert sim.now() == 1


async def test_spawn_explains_its_misuse():
    def simpy_style():
        yield

    with pytest.raises(TypeError, match=r"write spawn\(fail_at, ...\)"):
        sim.spawn(fail_at(1))
    with pytest.raises(TypeError, match="`await` where SimPy has `yield`"):
        sim.spawn(simpy_style)


def test_a_deadlock_lists_who_waits_for_what_and_where(run):
    async def consumer():
        await sim.sleep(2)
        await asyncio.Queue().get()

    async def main():
        await sim.first(sim.spawn(consumer), asyncio.Event().wait())

    with pytest.raises(sim.Deadlock) as deadlock:
        run(main)
    line = inspect.getsourcelines(consumer)[1] + 2
    assert deadlock.value.blocked[1] == (
        ("consumer", None, "asyncio's Queue.get", 2, f"{__file__}:{line}")
    )
    assert "main waits for the task consumer or asyncio's Event.wait" in str(deadlock.value)
    assert str(pickle.loads(pickle.dumps(deadlock.value))) == str(deadlock.value)


@pytest.mark.parametrize("start", [sim.spawn, lambda fn, n: asyncio.create_task(fn(n))])
@pytest.mark.parametrize("wait", [lambda task: task, asyncio.gather, sim.all_of])
def test_tasks_that_await_each_other_are_a_deadlock_and_are_cleared_away(run, start, wait):
    tasks = []

    async def await_other(n):
        await wait(tasks[1 - n])

    async def main():
        tasks.extend(start(await_other, n) for n in range(2))
        await tasks[0]

    with pytest.raises(sim.Deadlock) as deadlock:
        run(main)
    assert len(deadlock.value.blocked) == 3
    assert all(task.cancelled() for task in tasks)


async def test_a_task_with_a_time_to_go_on_is_not_blocked():
    async def await_sleeper():
        await sim.spawn(asyncio.sleep, 5)

    sim.spawn(await_sleeper)
    sim.spawn(sim.first, asyncio.Event().wait(), sim.sleep(5))
    sim.spawn(sim.all_of, asyncio.Event().wait(), sim.sleep(5), name="stuck")
    sim.spawn(sim.sleep_until, 1)
    await sim.sleep(1)
    assert [each.task for each in blocked_tasks(asyncio.get_running_loop().clock)] == ["stuck"]


async def at_once():
    """A wait that is over as it begins."""


@pytest.mark.parametrize(
    "wait", [lambda: sim.sleep(0), lambda: asyncio.sleep(0), lambda: sim.first(at_once()), sim.idle]
)
def test_a_clock_that_stops_advancing_names_the_culprit(run, wait):
    async def spin():
        while True:
            await wait()

    async def main():
        await sim.sleep(4)
        await sim.spawn(spin)

    with pytest.raises(sim.Livelock, match=r"(?s)t=4 after 500 steps.*spin, at .*py:\d") as stuck:
        run(main, livelock_limit=500)
    assert stuck.value.__context__ is None


def test_the_livelock_limit_is_for_each_instant(run):
    async def main():
        for _ in range(20):
            for _ in range(450):
                await sim.sleep(0)
            await sim.sleep(1)
        return sim.now()

    assert run(main, livelock_limit=500) == 20


def test_the_default_livelock_limit_grows_with_the_tasks(run, monkeypatch):
    monkeypatch.setattr("actorsim_clock.engine.progress.STEPS_PER_INSTANT", 200)

    async def main():
        return await sim.all_of(*[sim.spawn(sim.sleep, 0) for _ in range(1000)])

    assert len(run(main)) == 1000
    with pytest.raises(sim.Livelock):
        run(main, livelock_limit=200)


def test_a_livelock_limit_below_one_is_refused():
    with pytest.raises(ValueError, match="must be 1 or more"):
        sim.VirtualLoop(livelock_limit=0)


def test_anyio_redelivering_a_cancellation_for_ever_is_explained(run):
    async def scoped():
        with anyio.move_on_after(1):
            for _ in range(300):
                with suppress(asyncio.CancelledError):
                    await asyncio.sleep(2)

    with pytest.raises(sim.Livelock, match="An anyio cancel scope keeps cancelling"):
        run(scoped, livelock_limit=500)
