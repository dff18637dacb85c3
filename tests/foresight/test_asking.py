"""What `foresee` and `choose` give."""

import asyncio
import os
from dataclasses import dataclass
from math import inf, nan

import anyio
import numpy as np
import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Van(sim.Actor):
    speed: float = 1
    arrived: bool = False

    async def drive(self):
        await sim.sleep(2)
        await self.move((6, 0), speed=self.speed)
        self.arrived = True


def driving_van():
    van = Van(position=(0, 0))
    van.start(van.drive)
    return van


async def arrival(van, speed=1):
    van.speed = speed
    await van.until(it.arrived)
    return sim.now()


@run
async def test_a_plain_measure_is_called_at_the_horizon_and_nothing_real_runs(foresee):
    van, ran = driving_van(), []
    asyncio.get_running_loop().call_soon(ran.append, True)

    def state():
        return sim.now(), van.position, ran, sim.foreseeing(), sim.rehearsing()

    assert await foresee(state, horizon=5, samples=2) == [(5, (3, 0), [True], True, False)] * 2
    assert state() == (0, (0, 0), [], False, False)


@run
async def test_an_async_measure_is_a_what_if_that_the_horizon_cuts_off(foresee):
    van = driving_van()
    assert await foresee(arrival, van, horizon=8) == [8]
    assert await foresee(arrival, van, horizon=7.9) == [None]
    assert await foresee(arrival, van, 3, horizon=inf) == [4]
    assert van.speed == 1


@run
async def test_a_function_that_gives_something_to_await_is_async_too(foresee):
    store = sim.Store(items=["nut"])
    assert await foresee(store.get) == ["nut"]
    assert await foresee(lambda: arrival(driving_van(), 2), samples=2) == [5, 5]
    assert store.items == ["nut"]


@run
async def test_actors_resources_and_local_classes_come_back_as_the_real_ones(foresee):
    @dataclass
    class Pair:
        van: Van
        desk: sim.Resource

    van, desk = driving_van(), sim.Resource()
    [(pair, index)] = await foresee(lambda: (Pair(van, desk), {van: 1}))
    assert (type(pair), index[van], van.arrived) == (Pair, 1, False)
    assert pair.van is van and pair.desk is desk
    with pytest.raises(TypeError, match="made in the future"):
        await foresee(Van)
    with pytest.raises(TypeError, match="Return plain data"):
        await foresee(lambda: lambda: 0)


@pytest.mark.parametrize("kind", [sim.Tally, sim.Level])
@run
async def test_a_measure_cannot_come_back_as_its_figures_would_be_the_real_ones(kind, foresee):
    measure = kind("waits")
    with pytest.raises(TypeError, match="with the real figures"):
        await foresee(lambda: [measure])


@run
async def test_large_values_pass_through_the_pipes(foresee):
    large = bytes(range(256)) * 12_000
    assert await foresee(lambda: large, samples=3, workers=2) == [large] * 3


@run
async def test_asyncio_and_anyio_go_on_in_the_callers_own_step():
    async with asyncio.timeout(9), anyio.create_task_group():
        task, seen = asyncio.current_task(), []
        values = await sim.foresee(lambda: seen, horizon=5)
        seen.append(asyncio.current_task() is task)
        with anyio.move_on_after(2):
            await asyncio.sleep(3)
        seen.append(sim.now())
    assert sim.foreseeing() or values == [[True, 2]]


def choice(costs, **settings):
    async def main():
        option = await sim.choose(range(len(costs)), cost=lambda: costs[option], **settings)
        return option

    settings.setdefault("horizon", 1)
    return sim.run(main, log=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("costs", "settings", "expected"),
    [
        ([3, 1, 2], {"default": 2}, 1),
        ([2, 1, 1], {}, 1),
        ([2, 1, 1], {"default": 2}, 2),
        ([1, 1], {"default": "neither"}, 0),
        ([None, 1e300], {}, 1),
        ([np.float32(2), -inf, True], {"samples": 2}, 1),
    ],
)
def test_the_least_cost_wins_and_then_the_default_and_then_the_first(costs, settings, expected):
    assert choice(costs, **settings).value == expected


def test_a_choice_among_infinite_costs_takes_the_default_and_warns():
    with pytest.warns(RuntimeWarning, match="could not rank"):
        assert choice([None, inf], default=1).value == 1


def test_a_default_that_is_an_array_wins_a_tie():
    async def main():
        options = np.eye(3)
        return await sim.choose(options, cost=sim.now, horizon=1, default=options[1])

    assert sim.run(main).value.tolist() == [0, 1, 0]


@pytest.mark.parametrize("is_new", [False, True])
def test_a_cost_can_read_a_tally_in_the_warm_up(is_new):
    async def main():
        tally = None if is_new else sim.Tally("spent")
        price = await sim.choose([5, 1], cost=lambda: tally.mean, horizon=1)
        tally = tally or sim.Tally("spent")
        tally.add(price)
        await sim.sleep(30)
        return price

    result = sim.run(main, warmup=20)
    assert (result.value, result.metrics["spent.count"]) == (1, 0)


def test_rates_and_motion_go_on_to_the_horizon_when_no_event_is_left():
    class Boat(sim.Actor):
        fuel: float = sim.linear(default=100, rate=-1)

    async def main():
        boat = Boat(position=(0, 0))
        with boat.moving((2, 0)):
            seen.extend(await sim.foresee(lambda: (boat.fuel, boat.position), horizon=10))
            await sim.Event().wait()

    seen = []
    sim.run(main, until=50)
    assert seen == [(90, (20, 0))]


def test_an_option_that_jams_the_model_does_not_win_by_ending_early():
    async def main(horizon):
        way = await sim.choose(["jammed", "open"], cost=sim.now, horizon=horizon)
        await (sim.Event().wait() if way == "jammed" else sim.sleep(5))
        return way

    assert sim.run(main, params={"horizon": 10}).value == "open"
    with pytest.raises(sim.Deadlock, match=r"in future 1 of choose.*jammed"):
        sim.run(main, params={"horizon": inf})


def test_a_later_choice_in_a_future_takes_its_default_and_a_later_look_is_empty():
    async def main():
        first = await sim.choose([1, 2], cost=lambda: abs(12 - first - second), horizon=1)
        second = await sim.choose([5, 10], cost=lambda: second, horizon=1, default=10)
        assert not sim.foreseeing() or await sim.foresee(sim.now, horizon=1) == []
        return first, second

    assert sim.run(main).value == (2, 5)


def test_the_record_has_each_options_mean_and_spread_and_uses_up_no_number():
    async def decide(van):
        def cost():
            return None if option is van else sim.rng().random()

        option = await sim.choose([van, (1, 2)], cost=cost, horizon=2, samples=2)
        van.log.info("after")

    async def main():
        await Van(name="van").start(decide)
        return await sim.foresee(lambda: sim.rng().random(), horizon=0, samples=2)

    result = sim.run(main, log=True)
    chose, looked = result.log.where(event="foresight")
    assert (chose.actor, chose.measure, chose.horizon, chose.samples) == ("van", "cost", 2, 2)
    assert (chose.default, chose.chosen, chose.options[1]["option"]) == (0, 1, [1, 2])
    assert chose.options[0] == {"option": "van", "mean": "inf", "spread": None}
    assert next(result.log.why(chose.seq)).event == "after"
    a, b = result.value
    assert looked.options == [pytest.approx({"mean": (a + b) / 2, "spread": abs(a - b) / 2**0.5})]
    assert "chosen" not in looked


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "until", "expected"),
    [("return", None, 10), ("return", 50, 10), ("stop", 50, 3), ("stop at once", None, 0)],
)
def test_a_future_ends_early_only_if_it_is_stopped(how, until, expected):
    async def main():
        sim.spawn(sim.sleep, 20)
        await sim.sleep(0)
        values = await sim.foresee(sim.now, horizon=10)
        if how != "stop at once":
            await sim.sleep(3)
        if how != "return":
            sim.stop()
        return values

    assert sim.run(main, until=until).value == [expected]


class Tank(sim.Actor):
    level: float = sim.linear(default=100, rate=-1)


async def look_and_return():
    tank, van = Tank(), driving_van()
    values = await sim.foresee(lambda: tank.level + van.arrived, horizon=30)
    await sim.sleep(1)
    return sum(values)


def in_a_simulation(model):
    with sim.Simulation(model) as simulation:
        simulation.advance(1)
        return simulation.value


def in_a_runner(model):
    with asyncio.Runner(loop_factory=sim.VirtualLoop) as runner:
        return runner.run(model())


def in_a_run(model):
    return sim.run(model).value


def in_an_experiment(model):
    return sim.experiment(model, replications=1, workers=1).estimate("value").mean


@pytest.mark.parametrize("drive", [in_a_run, in_a_simulation, in_a_runner, in_an_experiment])
def test_rates_and_tasks_go_on_to_the_horizon_after_the_model_returns(drive):
    assert drive(look_and_return) == 71


@run
async def test_they_go_on_after_a_test_returns():
    assert await look_and_return() == 71 or sim.foreseeing()


@pytest.mark.parametrize("drive", [in_a_run, in_a_runner])
def test_a_model_that_fails_in_a_future_is_an_error_though_other_tasks_go_on(drive):
    async def main():
        sim.spawn(sim.sleep, 99)
        [_] = await sim.foresee(sim.now, horizon=30)

    with pytest.raises(ValueError, match=r"(?s)not enough values.*in future 1"):
        drive(main)


@pytest.mark.parametrize(("horizon", "expected"), [(7, None), (20, 8), (inf, 8)])
def test_an_async_measure_outlasts_the_model(horizon, expected):
    async def main():
        values = await sim.foresee(arrival, driving_van(), horizon=horizon)
        await sim.sleep(1)
        return values

    assert in_a_run(main) == [expected]


def test_an_option_is_judged_where_the_run_would_end():
    async def main():
        tank = Tank()
        tank.level = await sim.choose([20, 31], cost=lambda: abs(tank.level), horizon=30)
        return tank.level

    # At the horizon, 31 would be the nearer to zero.
    assert in_a_run(main) == 20


async def time_of_rest():
    await sim.idle()
    return sim.now()


@pytest.mark.parametrize("cost", [sim.now, time_of_rest])
def test_an_option_that_fails_in_a_call_of_a_simulation_is_an_error(cost):
    async def decide():
        await sim.sleep(1 / await sim.choose([1, 0], cost=cost, horizon=9))

    async def main():
        pass

    with sim.Simulation(main) as simulation:
        with pytest.raises(ZeroDivisionError, match="with the option 0"):
            simulation.call(decide)
        assert simulation.call(sim.foresee, sim.now, horizon=9) == [9]


def test_a_call_that_fails_is_nothing_to_the_models_own_futures():
    async def main():
        await sim.sleep(1)
        return await sim.choose([1, 2], cost=lambda: 0, horizon=9, default=2)

    with sim.Simulation(main, until=20) as simulation:
        with pytest.raises(TimeoutError):
            simulation.call(lambda: sim.Event().wait(timeout=5))
        assert (simulation.value, simulation.now) == (2, 5)


def test_a_simulation_can_be_asked_between_its_steps():
    async def main():
        return driving_van()

    with sim.Simulation(main, every=1) as simulation:
        simulation.advance(3)
        van = simulation.value
        assert simulation.call(sim.foresee, arrival, van, horizon=99) == [8]
        assert simulation.call(sim.foresee, sim.now, horizon=99) == [102]
        # It runs out of events at 8.
        assert simulation.call(sim.foresee, sim.now, horizon=inf) == [8]
        assert simulation.call(sim.foresee, time_of_rest, horizon=99) == [8]
        assert (simulation.now, van.position) == (3, (1, 0))


def test_a_future_does_not_return_into_asyncios_runner():
    async def main():
        sim.spawn(sim.sleep, 20)
        values = await sim.foresee(sim.now, horizon=10)
        await sim.sleep(3)
        return values

    with asyncio.Runner(loop_factory=sim.VirtualLoop) as runner:
        assert runner.run(main()) == [10]


class Jammed(Exception):
    def __init__(self, van, where):
        super().__init__(f"jammed at {where}")
        self.van = van


@run
async def test_an_exception_reaches_the_caller_with_its_traceback(foresee):
    async def jam(van):
        await sim.sleep(4)
        raise Jammed(van, "the gate")

    van = Van()
    task = van.start(jam)
    with pytest.raises(Jammed, match="at the gate") as caught:
        await foresee(sim.now, samples=3)
    task.cancel()
    assert caught.value.van is van
    assert 'raise Jammed(van, "the gate")' in str(caught.value.__cause__)
    assert "at t=4" in caught.value.__notes__[0]
    assert "in future 1 of foresee() from t=0" in caught.value.__notes__[1]


@pytest.mark.parametrize("error", [SystemExit(3), asyncio.CancelledError(), KeyboardInterrupt()])
def test_what_ends_a_future_does_not_pass_for_the_end_of_the_real_caller(error):
    async def main():
        if await sim.choose([0, 1], cost=sim.now, horizon=1):
            raise error

    with pytest.raises(
        RuntimeError, match=rf"(?s)ended with .*{type(error).__name__}.*the option 1"
    ):
        sim.run(main)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"options": []}, "at least one option"),
        ({"options": 3}, "a list of options"),
        ({"options": {"a", "b"}}, r"sorted\(options\)"),
        ({"cost": 3}, r"not backlog\(\)"),
        ({"cost": lambda: nan}, "NaN"),
        ({"cost": lambda: "3"}, "must give a number"),
        ({"horizon": -1}, "horizon"),
        ({"samples": 0}, "1 or more"),
        ({"samples": 10**9}, "at most"),
        ({"workers": 1.5}, "whole number"),
        ({"max_seconds": 0}, "above 0"),
    ],
)
@run
async def test_mistakes_are_named(mistake, message):
    settings = {"options": [1], "cost": sim.now, "horizon": 1} | mistake
    with pytest.raises((TypeError, ValueError), match=message):
        await sim.choose(settings.pop("options"), **settings)
        await sim.sleep(9)


@run
async def test_it_is_refused_in_a_rehearsal_and_without_fork(foresee, monkeypatch):
    async def look(van):
        await foresee(sim.now)

    with pytest.raises(RuntimeError, match="inside a rehearsal"):
        Van().rehearse(look)
    monkeypatch.delattr(os, "fork")
    with pytest.raises(NotImplementedError, match=r"needs os\.fork"):
        await foresee(sim.now)
