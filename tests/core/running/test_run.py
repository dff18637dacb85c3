import asyncio
import gc
import math
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import actorsim as sim


async def ticker(ticks):
    try:
        while True:
            await sim.sleep(1)
            ticks.append(sim.now())
    finally:
        ticks.append("cleaned up")


def test_without_until_the_run_ends_when_the_model_returns():
    ticks = []

    async def model(time):
        sim.spawn(ticker, ticks)
        await sim.sleep(time)
        return "result"

    result = sim.run(model, params={"time": 2.5}, seed=7)
    assert (result.value, result.now, result.seed, result.log) == ("result", 2.5, 7, None)
    assert ticks == [1, 2, "cleaned up"]


@pytest.mark.parametrize(("until", "last"), [(3, 3), (3.5, 3)])
def test_until_includes_its_instant_and_outlasts_the_model(until, last):
    ticks = []

    async def model():
        sim.spawn(ticker, ticks)

    assert sim.run(model, until=until).now == until
    assert ticks[-2:] == [last, "cleaned up"]


def test_stop_ends_the_run_at_once():
    async def model():
        await sim.sleep(2)
        sim.stop()
        await sim.sleep(1)
        return "too late"

    result = sim.run(model, until=10, log=True)
    assert (result.now, result.value, list(result.log)[-1].outcome) == (2, None, "stopped")


def test_behaviours_that_never_began_get_a_warning():
    async def model():
        sim.spawn(ticker, [])

    with pytest.warns(RuntimeWarning, match=r"(?s)ticker.*await sim.idle\(\)") as caught:
        sim.run(model)
    assert caught[0].filename == __file__


def test_the_clean_up_does_not_change_the_list_that_the_model_returned():
    async def model():
        ticks = []
        sim.spawn(ticker, ticks)
        return ticks

    assert sim.run(model, until=2).value == [1, 2]


def test_a_run_that_ends_within_its_warm_up_says_so():
    with pytest.warns(RuntimeWarning, match="before its warm-up of 50"):
        sim.run(tunable, warmup=50)


def test_names_and_limits_do_not_depend_on_the_build():
    async def model():
        sim.Actor().rehearse(lambda actor: sim.sleep(1), max_steps=10**20)
        tasks = [sim.spawn(sim.sleep, 1), sim.spawn(sim.Store().put, 1)]
        await sim.all_of(*tasks)
        return [task.get_name() for task in tasks]

    assert sim.run(model, livelock_limit=10**20).value == ["sleep", "wait"]


def test_a_deadlock_does_not_hide_the_failure_behind_it():
    async def producer():
        raise KeyError("the cause")

    async def model():
        asyncio.create_task(producer())
        await asyncio.Queue().get()

    with pytest.raises(KeyError, match="the cause"):
        sim.run(model)


def test_the_clean_up_is_neither_logged_nor_measured():
    async def model():
        actor, tally, level = sim.Actor(), sim.Tally("t"), sim.Level("l", record=True)
        try:
            await sim.sleep(9)
        finally:
            await sim.sleep(1)
            tally.add(1)
            level.set(1)
            actor.log.info("late")

    result = sim.run(model, until=5, log=True)
    assert (result.now, result.metrics["t.count"], result.series("l")) == (5, 0, ([0], [0]))
    assert not list(result.log.where(event="late"))


async def stuck():
    async def wait_for_mail(actor):
        await sim.sleep(2)
        await actor.receive()

    await sim.Actor(name="clerk").start(wait_for_mail)


def test_a_wait_that_nothing_will_end_is_a_deadlock_or_is_listed():
    with pytest.raises(
        sim.Deadlock, match=r"clerk .* mail of type Message since t=2, at .*test_run"
    ):
        sim.run(stuck)
    with pytest.raises(sim.Deadlock):
        sim.run(stuck, every=1)
    assert [(b.actor, b.since) for b in sim.run(stuck, until=5).blocked] == [
        (None, 0),
        ("clerk", 2),
    ]


def test_a_behaviours_failure_ends_the_run_with_its_actor_and_time():
    async def crash(actor):
        await sim.sleep(3)
        raise KeyError("engine")

    async def model():
        sim.Actor(name="scout").start(crash)
        await sim.sleep(99)

    with pytest.raises(KeyError) as caught:
        sim.run(model)
    assert caught.value.__notes__ == ["in scout (crash) at t=3"]


def test_a_model_that_ends_by_cancellation_is_not_taken_for_finished():
    async def model():
        task = sim.spawn(sim.sleep, 1)
        task.cancel()
        await task

    with pytest.raises(RuntimeError, match="awaited a task that was cancelled"):
        sim.run(model)


async def tunable(tank: float = 1, *, size: int = 2):
    return tank


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sim.run(lambda: 1), sim.ModelError, "is not async: write `async def"),
        (lambda: sim.run(tunable()), sim.ModelError, r"write run\(tunable, params"),
        (lambda: sim.run("model.py"), sim.ModelError, "a model is an async function"),
        (lambda: sim.run(tunable, params={"tnak": 1}), sim.ModelError, "Did you mean 'tank'"),
        (lambda: sim.run(ticker), sim.ModelError, "needs a value for 'ticks'"),
        (lambda: sim.run(tunable, seed=1.5), TypeError, "seed must be a whole number"),
        (lambda: sim.run(tunable, until=-1), ValueError, "until must be zero or more"),
        (lambda: sim.run(tunable, until=math.inf), ValueError, r"sim.idle\(\)"),
        (lambda: sim.run(tunable, until=1, warmup=2), ValueError, "nothing would be measured"),
        (lambda: sim.run(tunable, every=0), ValueError, "above 0"),
        (lambda: sim.run(tunable, every=1e-9, until=1), ValueError, "more than 10,000,000"),
        (lambda: sim.run(tunable, log=1), TypeError, "log= takes True"),
        (lambda: sim.sleep(1), sim.OutsideRun, r"call sim.run\(main\)"),
    ],
)
def test_a_mistake_is_named_with_its_fix(call, error, message):
    with pytest.raises(error, match=message):
        call()


async def busy():
    class Ping(sim.Message):
        n: float

    async def chat(actor, desk):
        for _ in range(20):
            async with desk.hold():
                await sim.sleep(actor.rng.random())
            actor.rehearse(rest)
            actor.send(Ping(sim.rng().random()), loss=0.1)

    async def rest(actor):
        await sim.sleep(actor.rng.random())

    desk = sim.Resource(name="desk")
    await sim.all_of(*[sim.Actor().start(chat, desk) for _ in range(3)])


def test_it_works_while_another_loop_is_running():
    async def host():
        result = sim.run(tunable, params={"tank": 5})
        await asyncio.sleep(0)
        return result.value

    assert asyncio.run(host()) == 5
    assert sim.run(host).value == 5


def test_runs_in_several_threads_do_not_disturb_each_other():
    together = threading.Barrier(4)

    def logged(seed):
        return list(sim.run(busy, seed=seed, log=True).log)

    def racing(seed):
        together.wait()
        return [logged(seed) for _ in range(5)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(racing, range(4))) == [[logged(seed)] * 5 for seed in range(4)]


@pytest.mark.slow
def test_ten_thousand_runs_leave_nothing_behind():
    alive = weakref.WeakSet()

    async def model():
        actor = sim.stage().actor = sim.Actor(position=(0, 0))
        alive.update([asyncio.get_running_loop(), actor.rng])
        actor.start(lambda actor: actor.move((9, 9), speed=1))
        sim.spawn(sim.Store(name="store").get)
        await asyncio.sleep(1)

    def objects_after(count):
        for _ in range(count):
            sim.run(model)
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(10)
    assert objects_after(10_000) - before < 100
    assert not alive


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_a_model_may_be_annotated_with_names_that_only_type_checkers_know():
    async def main(floor: OnlyForMypy = 3):  # noqa: F821
        return floor

    assert sim.run(main, params={"floor": 4}).value == 4


def test_start_and_spawn_pass_keywords_on():
    async def echo(*args, **keywords):
        return len(args), keywords

    async def main():
        task = sim.spawn(echo, 1, name="echo", fn=2)
        return task.get_name(), await task, await sim.Actor().start(echo, name="n", self=3)

    assert sim.run(main).value == ("echo", (1, {"fn": 2}), (1, {"name": "n", "self": 3}))
