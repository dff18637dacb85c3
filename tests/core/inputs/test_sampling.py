from collections import Counter
from functools import partial

import numpy
import pandas
import pytest
from scipy import stats

import actorsim as sim

SERVICE = sim.sampler(stats.gamma(2, scale=5), "service")


def drawn(make, count=1, seed=0):
    async def main():
        draw = make()
        return [draw() for _ in range(count)]

    return sim.run(main, seed=seed).value


def shuffled(generator):
    items = list(range(20))
    generator.shuffle(items)
    return items


MAKERS = {
    "bound method": lambda: sim.numpy_rng("a").normal,
    "by name": lambda: lambda: sim.numpy_rng("a").integers(10**9),
    "in place": lambda: partial(shuffled, sim.numpy_rng()),
    "bits": lambda: partial(lambda source: source.bit_generator.random_raw(), sim.numpy_rng()),
    "through scipy": lambda: partial(stats.norm.rvs, random_state=sim.numpy_rng()),
    "global sampler": lambda: SERVICE,
    "observations": lambda: sim.sampler(range(10_000), "a"),
    "multivariate": lambda: sim.sampler(stats.multivariate_normal([0, 1]), "a"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_draws_follow_the_seed_alone(make):
    assert drawn(make, 40) == drawn(make, 40) != drawn(make, 40, seed=1)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_rehearsal_neither_uses_up_nor_foresees_draws(make):
    async def main():
        draw, actor = make(), sim.Actor()

        async def look_ahead(actor):
            return [draw() for _ in range(3)]

        real = [draw()]
        rehearsed = actor.rehearse(look_ahead).value
        assert rehearsed == actor.rehearse(look_ahead).value
        return real + [draw() for _ in range(39)], rehearsed

    real, rehearsed = sim.run(main).value
    assert real == drawn(make, 40)
    assert not any(value in real for value in rehearsed)


def test_streams_do_not_disturb_each_other():
    async def main(others):
        for _ in range(others):
            sim.rng("service").random(), sim.numpy_rng("service").random()
        return SERVICE()

    assert sim.run(main, params={"others": 3}).value == drawn(lambda: SERVICE)[0]


@pytest.mark.parametrize("distribution", [stats.lognorm(0.5, scale=3), stats.Normal(mu=1, sigma=2)])
def test_a_sampler_follows_its_distribution(distribution):
    values = drawn(lambda: sim.sampler(distribution, "a"), 3000)
    assert {type(value) for value in values} == {float}
    assert stats.kstest(values, distribution.cdf).pvalue > 0.01


def test_samplers_made_afresh_for_each_draw_do_not_repeat_themselves():
    uniform = stats.uniform()
    values = drawn(lambda: lambda: sim.sampler(uniform, "a")(), 300)
    assert stats.kstest(values, "uniform").pvalue > 0.01


def test_observations_are_drawn_evenly_whatever_their_index():
    column = pandas.Series(["a", "b", "b"], index=[7, 8, 9])
    counts = Counter(drawn(lambda: sim.sampler(column, "a"), 3000))
    assert stats.chisquare([counts["a"], counts["b"]], [1000, 2000]).pvalue > 0.01


def test_a_rehearsal_gets_a_copy_of_an_observation():
    async def main():
        draw = sim.sampler([["box"]], "orders")

        async def unpack(actor):
            draw().clear()

        sim.Actor().rehearse(unpack)
        return draw()

    assert sim.run(main).value == ["box"]


def test_replications_of_a_global_sampler_differ():
    async def main():
        return SERVICE()

    estimate = sim.experiment(main, replications=50, workers=1).estimate("value")
    assert estimate.low < 10 < estimate.high


@pytest.mark.parametrize(
    ("distribution", "message"),
    [
        (stats.gamma, "with its parameters"),
        (5, "with its parameters"),
        (stats.norm(0, -1), "out of range"),
        (stats.norm(numpy.arange(16)), "arrays as parameters"),
        (numpy.array([1, numpy.nan]), "1 of the observations are NaN"),
        ([], "empty"),
        ({"a", "b"}, "not a set"),
    ],
)
def test_what_cannot_be_sampled_is_refused(distribution, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sim.sampler(distribution, "a")


@pytest.mark.parametrize(
    "observations",
    [
        pandas.Series([1.5, None]).convert_dtypes(),
        pandas.Series(pandas.to_timedelta([1, None], unit="s")),
        pandas.Series(["a", None], dtype=object),
        numpy.ma.array([1.0, 2.0], mask=[False, True]),
        list(numpy.ma.array([1.0, 2.0], mask=[False, True])),
        list(numpy.array(["2020-01-01", "NaT"], dtype="datetime64[D]")),
        numpy.array([[1, 2], [3, numpy.nan]]),
        [1, numpy.float32("nan")],
        [1, None],
    ],
)
def test_missing_observations_of_every_kind_are_refused(observations):
    with pytest.raises(ValueError, match="1 of the observations are NaN or missing"):
        sim.sampler(observations, "service")


@pytest.mark.actorsim
async def test_none_may_be_one_choice_among_objects():
    draw = sim.sampler([None, "left"], "turns")
    assert {draw() for _ in range(50)} == {None, "left"}
