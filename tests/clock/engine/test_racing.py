"""`first` and `all_of`, and the reserve-then-commit protocol of a wait."""

import asyncio

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock.engine.waits import Wait


class Grant(Wait):
    """A wait that notes each of its hooks."""

    def __init__(self, ready=False):
        super().__init__(asyncio.get_running_loop().clock)
        self.ready, self.hooks = ready, []

    def begin(self):
        self.hooks.append("begin")
        if self.ready:
            self.wake()

    def commit(self):
        self.hooks.append("commit")
        return "granted"

    def withdraw(self):
        self.hooks.append("withdraw")

    def describe(self):
        return "a grant"


async def fail_after(delay):
    await sim.sleep(delay)
    raise KeyError(delay)


async def test_first_gives_the_index_and_value_of_the_earliest():
    assert await sim.first(sim.sleep(3), asyncio.sleep(2, "b"), sim.sleep(4)) == (1, "b")
    await sim.idle()
    assert sim.now() == 2


async def test_a_tie_goes_to_the_left():
    assert await sim.first(sim.sleep(1), sim.sleep(1)) == (0, None)


async def test_arguments_right_of_an_instant_winner_never_begin():
    grants = [Grant(), Grant(ready=True), Grant(ready=True)]
    assert await sim.first(*[grant.wait() for grant in grants]) == (1, "granted")
    assert [grant.hooks for grant in grants] == [["begin", "withdraw"], ["begin", "commit"], []]


async def test_a_loser_granted_in_the_same_instant_takes_nothing():
    left, right = Grant(), Grant()
    race = sim.spawn(sim.first, left.wait(), right.wait())
    await sim.sleep(1)
    right.wake()
    left.wake()
    assert await race == (1, "granted")
    assert (left.hooks, right.hooks) == (["begin", "withdraw"], ["begin", "commit"])


@pytest.mark.parametrize("sleep", [sim.sleep, asyncio.sleep])
async def test_a_losing_coroutine_keeps_its_effects_and_has_unwound(sleep):
    notes = []

    async def loser():
        try:
            await sleep(1)
            notes.append("effect")
            await sleep(9)
        finally:
            notes.append("unwound")

    await sim.first(loser(), sim.sleep(2))
    assert notes == ["effect", "unwound"]


async def test_a_loser_that_waits_to_clean_up_does_not_delay_the_caller():
    async def loser():
        try:
            await sim.sleep(9)
        finally:
            await sim.sleep(3)

    await sim.first(loser(), sim.sleep(1))
    assert sim.now() == 1
    await sim.idle()
    assert sim.now() == 4


async def test_a_losing_task_runs_on():
    task = sim.spawn(asyncio.sleep, 5, "value")
    assert await sim.first(task, sim.sleep(1)) == (1, None)
    assert await sim.first(task, sim.sleep(9)) == (0, "value")
    assert await sim.first(task, sim.sleep(0)) == (0, "value")


async def test_all_of_gives_the_values_in_the_order_of_its_arguments():
    task = sim.spawn(asyncio.sleep, 2, "c")
    assert await sim.all_of(asyncio.sleep(3, "a"), asyncio.sleep(1, "b"), task) == ["a", "b", "c"]
    assert (await sim.all_of(), sim.now()) == ([], 3)


@pytest.mark.parametrize("combine", [sim.first, sim.all_of])
async def test_a_failure_reaches_the_caller_and_withdraws_the_rest(combine):
    with pytest.raises(KeyError):
        await combine(sim.sleep(5), fail_after(1), fail_after(1))
    await sim.idle()
    assert sim.now() == 1


async def test_races_nest_and_hold_timeouts_and_scopes():
    async def limited():
        with anyio.move_on_after(2):
            await sim.first(sim.sleep(8), sim.sleep(9))
        return "moved on"

    both = sim.all_of(limited(), sim.first(sim.sleep(1), sim.sleep(7)))
    assert await sim.first(sim.sleep(6), both) == (1, ["moved on", (0, None)])
    await sim.idle()
    assert sim.now() == 2


async def test_a_race_works_in_a_stock_task():
    assert await asyncio.Task(sim.first(sim.sleep(2), sim.sleep(1))) == (1, None)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.Task(sim.all_of(sim.sleep(5))), 1)
    await sim.idle()
    assert sim.now() == 2


async def test_wrong_arguments_are_explained():
    with pytest.raises(TypeError, match=r"spread a list: all_of\(\*waits\)"):
        await sim.all_of(sim.sleep(1), [])
    with pytest.raises(ValueError, match="at least one wait"):
        await sim.first()


@pytest.mark.parametrize("disturb", ["cancel", "interrupt"])
@pytest.mark.parametrize("wrap", [lambda wait: wait, sim.first, sim.all_of])
async def test_a_wait_disturbed_after_its_grant_takes_nothing(disturb, wrap):
    grant = Grant()
    task = asyncio.create_task(wrap(grant.wait()))
    await sim.sleep(1)
    grant.wake()
    getattr(task, disturb)()
    assert grant.hooks == ["begin", "withdraw"]
    with pytest.raises((asyncio.CancelledError, sim.Interrupted)):
        await task
    assert grant.hooks == ["begin", "withdraw"]


async def test_a_task_that_is_about_to_be_interrupted_begins_no_wait():
    grant = Grant(ready=True)
    asyncio.current_task().interrupt()
    with pytest.raises(sim.Interrupted):
        await grant.wait()
    assert grant.hooks == []


@pytest.mark.parametrize("start", [asyncio.create_task, asyncio.Task])
async def test_a_timeout_withdraws_unless_the_grant_came_first(start):
    late, in_time = Grant(), Grant()
    asyncio.get_running_loop().call_at(1, in_time.wake)
    assert await start(in_time.wait(timeout=1)) == "granted"
    with pytest.raises(TimeoutError, match="waiting for a grant"):
        await start(late.wait(timeout=1))
    assert (late.hooks, sim.now()) == (["begin", "withdraw"], 2)


async def test_a_grant_that_is_taken_back_does_not_resume_the_task():
    grant = Grant()
    task = sim.spawn(grant.wait)
    await sim.sleep(1)
    grant.wake()
    grant.unwake()
    await sim.sleep(1)
    assert not task.done()
    grant.wake()
    assert await task == "granted"
