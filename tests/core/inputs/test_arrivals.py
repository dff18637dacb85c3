import asyncio
from collections import Counter

import pandas
import pytest
from scipy import stats

import actorsim as sim


def times_of(rates, until, start=0, **options):
    times = []

    async def main():
        await sim.sleep(start)
        async for time in sim.arrivals(rates, **options):
            assert time == sim.now()
            times.append(time)

    sim.run(main, until=until)
    return times


def test_a_constant_rate_gives_exponential_gaps():
    gaps = pandas.Series(times_of(2, until=2000)).diff().dropna()
    assert stats.kstest(gaps, stats.expon(scale=0.5).cdf).pvalue > 0.01


def test_each_step_has_a_poisson_count_of_its_own_rate():
    rates = [0, 3, 0, 0.2, 1]
    times = times_of(pandas.Series(rates), until=10_007, start=7, every=2)
    counts = Counter(int(time // 2) for time in times)
    for step, rate in enumerate(rates):
        sample = pandas.Series([counts[cycle * 5 + step] for cycle in range(1, 1000)])
        mean = 2 * rate
        assert sample.mean() == pytest.approx(mean, abs=3 * (mean / 999) ** 0.5)
        assert sample.var() == pytest.approx(mean, rel=0.2)
    assert min(times) >= 7


def test_a_rare_arrival_costs_no_steps_on_the_way():
    assert 60 < len(times_of([0, 2e-12], until=1e14, every=1)) < 140


def test_no_rate_gives_nobody():
    assert times_of([0, 0], until=100) == []


def test_a_wait_that_times_out_takes_no_arrival():
    times = []

    async def main():
        stream = sim.arrivals(1)
        while True:
            try:
                async with asyncio.timeout(0.1):
                    times.append(await anext(stream))
            except TimeoutError:
                pass

    sim.run(main, until=50)
    assert times == times_of(1, until=50)


def test_tasks_that_share_arrivals_get_each_once_and_rehearsals_take_none():
    times = []

    async def main():
        stream = sim.arrivals(1)

        async def look_ahead(actor):
            return [await anext(stream) for _ in range(3)]

        async def take(actor):
            async for time in stream:
                times.append(time)
                assert actor.rehearse(look_ahead).value[0] > time

        await sim.all_of(sim.Actor().start(take), sim.Actor().start(take))

    sim.run(main, until=50)
    assert times == times_of(1, until=50)


def test_a_body_that_waits_is_refused():
    async def main():
        async for _ in sim.arrivals(1):
            await sim.sleep(5)

    with pytest.raises(RuntimeError, match=r"was missed.*sim\.spawn"):
        sim.run(main, until=50)


@pytest.mark.parametrize(
    ("rates", "every", "message"),
    [
        ([], 1, "are empty"),
        ([1, -1], 1, "zero or more"),
        ([1, float("nan")], 1, "finite"),
        (["3"], 1, "must be a number"),
        ({0: 3, 60: 5}, 1, "not a dict"),
        (pandas.DataFrame({0: [1]}), 1, "one column"),
        (1, 0, "above 0"),
    ],
)
def test_bad_rates_are_refused(rates, every, message):
    with pytest.raises((TypeError, ValueError), match=message):
        times_of(rates, until=1, every=every)
