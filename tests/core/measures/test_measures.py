import math
import random
import statistics
from math import nextafter

import numpy as np
import pytest
from scipy import stats

import actorsim as sim


def figures(result, name):
    prefix = f"{name}."
    return {k.removeprefix(prefix): v for k, v in result.metrics.items() if k.startswith(prefix)}


def test_a_tally_agrees_with_numpy_even_far_from_zero():
    chance = random.Random(1)
    data = [1e9 + chance.random() for _ in range(500)]

    async def model():
        tally = sim.Tally("x", quantiles=(0, 0.5, 0.9, 0.999, 1))
        tally.add(-5)
        await sim.sleep(1)
        for x in data:
            tally.add(x)

    found = figures(sim.run(model, warmup=1), "x")
    expected = {f"p{p}": np.percentile(data, p) for p in (0, 50, 90, 99.9, 100)}
    expected |= {"mean": np.mean(data), "std": statistics.stdev(data), "count": 500}
    assert found == pytest.approx({**expected, "min": min(data), "max": max(data)}, abs=1e-5)


def test_no_data_gives_nan():
    async def model():
        sim.Tally("x", quantiles=[0.5])
        sim.Resource(name="idle")

    result = sim.run(model)
    assert result.metrics["x.count"] == 0
    for metric in ("x.mean", "x.min", "x.max", "x.std", "x.p50", "idle.utilisation"):
        assert math.isnan(result.metrics[metric])


async def stock():
    level = sim.Level("stock", 100, record=True, quantiles=(0.25, 0.5, 0.9))
    for delay, value in [(1, 2), (2, 6), (3, 0)]:
        await sim.sleep(delay)
        level.set(value)


def test_a_level_is_weighted_by_time_from_the_warm_up_to_the_end():
    # From t=2 to 10: 2 for 1, 6 for 3, and 0 for 4.
    result = sim.run(stock, warmup=2, until=10)
    assert figures(result, "stock") == pytest.approx(
        {"mean": 2.5, "std": math.sqrt(112 / 8 - 2.5**2), "min": 0, "max": 6, "count": 2}
        | {"p25": 0, "p50": 0, "p90": 6}
    )
    assert result.series("stock") == ([0, 1, 3, 6], [100, 2, 6, 0])


def test_every_samples_on_a_decimal_grid_that_includes_the_end():
    assert sim.run(stock, until=6, every=3).series("stock") == ([0, 3, 6], [100, 6, 0])
    assert sim.run(stock, until=0.3, every=0.1).series("stock")[0] == [0, 0.1, 0.2, 0.3]
    with pytest.raises(KeyError, match="Did you mean 'stock'"):
        sim.run(stock).series("stok")


def test_a_named_resource_reports_on_itself():
    async def visit(desk, time, timeout=None):
        try:
            async with desk.hold(timeout=timeout):
                await sim.sleep(time)
        except TimeoutError:
            pass

    async def model():
        desk = sim.Resource(2, name="desk", record=True)
        for args in [(4,), (6,), (2,), (1, 1)]:
            sim.spawn(visit, desk, *args)
        await sim.sleep(2)
        desk.capacity = 1

    # Two hold until 4 and 6, and the third from 6 to 8. There is room for 2 until 4, then for 1.
    result = sim.run(model, until=10)
    desk = figures(result, "desk")
    assert desk["utilisation"] == pytest.approx(12 / 14)
    assert (desk["wait.mean"], desk["wait.count"], desk["timeouts"]) == (2, 3, 1)
    assert (desk["queue.mean"], desk["queue.max"]) == (pytest.approx(0.7), 2)
    assert result.series("desk.queue") == ([0, 0, 0, 1, 6], [0, 1, 2, 1, 0])


def test_utilisation_is_zero_once_capacity_has_been_infinite():
    async def model():
        desk = sim.Resource(name="desk")
        async with desk.hold():
            for capacity in (1, math.inf, 1):
                desk.capacity = capacity
                await sim.sleep(1)

    assert sim.run(model).metrics["desk.utilisation"] == 0


def test_a_bounded_store_reports_on_both_its_queues():
    async def model():
        belt = sim.Store(1, name="belt", items=["a"])
        sim.spawn(belt.put, "b")
        await sim.sleep(3)
        await belt.get()
        await sim.sleep(1)

    belt = figures(sim.run(model), "belt")
    assert (belt["put_wait.mean"], belt["put_queue.mean"]) == (3, 0.75)
    assert (belt["wait.mean"], belt["level.mean"]) == (0, 1)


@pytest.mark.parametrize("every", [None, 0.5, 7])
@pytest.mark.parametrize("until", [None, 9])
def test_sampling_changes_no_gauge_or_milestone(every, until):
    async def model():
        sim.gauge("clock", sim.now)
        sim.milestone("late", lambda: sim.now() > 1)
        sim.milestone("last", lambda: sim.now() >= 7)
        sim.milestone("never", lambda: sim.now() > 7)
        await sim.sleep(4)
        await sim.sleep(3)

    result = sim.run(model, every=every, until=until)
    reached = {"late.reached": 1, "late.time": nextafter(1, 2), "last.reached": 1, "last.time": 7}
    after = {"never.reached": 1, "never.time": nextafter(7, 8)} if until else {"never.reached": 0}
    assert result.metrics == {"clock": until or 7, **reached, **after}
    if every:
        times = [n * every for n in range(int((until or 7) / every) + 1)]
        assert result.series("clock") == (times, times)


def assert_covered(model, theory, **options):
    runs = [sim.run(model, seed=seed, **options).metrics for seed in range(12)]
    for metric, exact in theory.items():
        sample = [metrics[metric] for metrics in runs]
        low, high = stats.t.interval(0.95, 11, statistics.mean(sample), stats.sem(sample))
        assert low < exact < high, metric
        assert high - low < 0.3 * exact, f"the interval of {metric} is too wide to mean much"


@pytest.mark.slow
def test_three_servers_meet_erlangs_formula():
    async def customer(servers):
        async with servers.hold():
            await sim.sleep(sim.rng("service").expovariate(1))

    async def model():
        servers = sim.Resource(3, name="servers")
        while True:
            await sim.sleep(sim.rng("arrivals").expovariate(2))
            sim.spawn(customer, servers)

    theory = {"wait.mean": 4 / 9, "queue.mean": 8 / 9, "utilisation": 2 / 3}
    assert_covered(model, {f"servers.{k}": v for k, v in theory.items()}, warmup=50, until=3000)


def test_machine_repair_meets_its_birth_and_death_chain():
    async def machine(repairers, down):
        while True:
            await sim.sleep(sim.rng().expovariate(0.1))
            down.set(down.value + 1)
            async with repairers.hold():
                await sim.sleep(sim.rng().expovariate(1))
            down.set(down.value - 1)

    async def model():
        repairers, down = sim.Resource(2), sim.Level("down")
        for _ in range(10):
            sim.spawn(machine, repairers, down)

    assert_covered(model, {"down.mean": 1.038638}, warmup=50, until=3000)


@pytest.mark.parametrize("read", [lambda: {"a": 1}, lambda: "high", lambda: 1 / 0, 3])
def test_a_bad_gauge_is_named_at_its_first_sample(read):
    async def main():
        sim.gauge("fire", read)
        await sim.sleep(1)
        pytest.fail("the run went on")

    with pytest.raises((TypeError, ZeroDivisionError), match="gauge 'fire'"):
        sim.run(main, every=10)
