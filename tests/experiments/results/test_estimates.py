import math

import numpy
import pytest
from scipy import stats

import actorsim as sim


def run(model, **options):
    return sim.experiment(model, workers=1, **options)


async def draw(shift=0.0, scale=1.0):
    return {"x": shift + scale * sim.rng().gauss(0, 1)}


def bounds(estimate):
    return estimate.low, estimate.high


def test_the_interval_is_students():
    results = run(draw, replications=7)
    values = results.to_pandas()["x"]
    estimate = results.estimate("x")
    assert estimate.mean == pytest.approx(values.mean())
    assert bounds(estimate) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (estimate.n, estimate.missing) == (7, 0)


@pytest.mark.slow
def test_about_95_percent_of_intervals_cover_the_true_mean():
    async def total_of_naps():
        for _ in range(12):
            await sim.sleep(sim.rng().random())
        return {"time": sim.now()}

    estimates = [run(total_of_naps, replications=4, seed=s).estimate("time") for s in range(200)]
    covered = sum(each.low <= 6 <= each.high for each in estimates)
    # 99% of Binomial(200, 0.95). A normal quantile in place of Student's would cover about 171.
    assert 181 <= covered <= 197


def test_a_comparison_is_paired():
    results = run(draw, sweep={"scale": [1, 2]}, replications=9)
    a, b = (group["x"].to_numpy() for _, group in results.to_pandas().groupby("scale"))
    difference = results.compare("x", {"scale": 1}, {"scale": 2})
    assert difference.mean == pytest.approx((a - b).mean())
    assert bounds(difference) == pytest.approx(stats.ttest_rel(a, b).confidence_interval())


def test_every_scenario_has_the_same_seeds_and_no_two_experiments_share_one():
    frame = run(draw, sweep={"shift": [0, 1], "scale": [1, 2, 3]}, replications=4).to_pandas()
    assert len(frame) == 24
    assert frame.groupby("replication")["seed"].nunique().tolist() == [1] * 4
    assert frame["seed"].nunique() == 4
    assert not set(frame["seed"]) & set(run(draw, seed=1).to_pandas()["seed"])


def test_a_scenario_is_found_by_its_values():
    results = run(draw, params={"scale": 0}, sweep={"shift": numpy.arange(3)}, replications=2)
    assert [results.estimate("x", **each).mean for each in results.scenarios] == [0, 1, 2]
    assert results.estimate("x", shift=2, scale=0).mean == 2


def test_absent_and_nan_values_are_counted_and_break_their_pairs():
    async def patchy(cut):
        u = sim.rng().random()
        return {"absent": u, "nan": u, "none": u} if u < cut else {"nan": math.nan, "none": None}

    results = run(patchy, sweep={"cut": [0.4, 1]})
    below = int((results.to_pandas().query("cut == 1")["nan"] < 0.4).sum())
    assert 0 < below < 30
    for metric in ("absent", "nan", "none"):
        assert results.estimate(metric, cut=0.4).n == below
        assert results.estimate(metric, cut=0.4).missing == 30 - below
        difference = results.compare(metric, {"cut": 1}, {"cut": 0.4})
        assert difference == sim.Estimate(0, 0, 0, below, 30 - below)


def test_one_replication_gives_a_mean_and_says_that_there_is_no_interval():
    results = run(draw, params={"shift": 3, "scale": 0}, replications=1)
    assert str(results.estimate("x")) == "3 (no interval; n=1, missing=0)"
    assert "there is no interval" in results.summary()


@pytest.mark.parametrize("value", [0.1, 1e200, math.inf])
def test_a_constant_is_its_own_mean(value):
    estimate = run(draw, params={"shift": value, "scale": 0}, replications=3).estimate("x")
    assert estimate.mean == value
    assert bounds(estimate) == (value, value) or math.isinf(value)


def test_outputs_are_the_metrics_and_the_numbers_returned():
    async def model():
        sim.Tally("wait").add(2)
        return {"text": "a", "list": [1], "numpy": numpy.int64(3), "by": {"ward": 4}}

    async def bare():
        return 5

    results = run(model, replications=2)
    means = {name: results.estimate(name).mean for name in results.metric_names}
    assert means.items() >= {"numpy": 3, "by.ward": 4, "wait.mean": 2}.items()
    assert not {"text", "list"} & set(means)
    assert run(bare, replications=2).estimate("value").mean == 5


def test_an_output_cannot_hide_a_metric():
    async def model():
        sim.Tally("wait").add(2)
        return {"wait.mean": 3}

    assert "both returns and measures 'wait.mean'" in run(model, replications=1).failures[0].error


async def alarm(rate=1.0):
    level = sim.Level("rung", record=True)
    sim.milestone("rang", lambda: level.value == 1)
    await sim.sleep(sim.rng().expovariate(rate))
    level.set(1)


def test_a_milestone_has_wilsons_interval_and_a_first_passage_time():
    results = run(alarm, until=1, replications=200)
    reached, when = results.estimate("rang.reached"), results.estimate("rang.time")
    wilson = stats.binomtest(when.n, 200).proportion_ci(method="wilson")
    assert bounds(reached) == pytest.approx(tuple(wilson))
    assert when.missing == 200 - when.n
    # Within twice the interval of theory: P(T <= 1), and the mean of T given that.
    for estimate, truth in ((reached, 1 - 1 / math.e), (when, (math.e - 2) / (math.e - 1))):
        assert abs(estimate.mean - truth) < estimate.high - estimate.low


def test_a_milestone_that_is_never_reached_is_not_thought_impossible():
    results = run(alarm, params={"rate": 1e-12}, until=1, replications=10)
    assert bounds(results.estimate("rang.reached")) == (0, pytest.approx(0.27753, abs=1e-5))
    assert results.estimate("rang.time").missing == 10


def test_a_series_has_an_estimate_at_each_sample_time():
    results = run(alarm, until=2, every=0.5, replications=50)
    passages = results.to_pandas()["rang.time"]
    times, levels = results.series("rung")
    assert times == [0, 0.5, 1, 1.5, 2]
    shares = [(passages <= time).mean() for time in times]
    assert [each.mean for each in levels] == pytest.approx(shares)
    assert [each.mean for each in results.series("rang.reached")[1]] == pytest.approx(shares)
    student = stats.ttest_1samp((passages <= 1) * 1.0, 0).confidence_interval()
    assert bounds(levels[2]) == pytest.approx(student)


def test_a_run_that_has_ended_is_missing_from_later_samples():
    results = run(alarm, every=1, replications=20)
    ends = results.to_pandas()["rang.time"]
    times, levels = results.series("rung")
    assert [each.missing for each in levels] == [(ends < time).sum() for time in times]


def test_warmup_reaches_each_replication():
    async def model():
        level = sim.Level("stock", initial=100)
        await sim.sleep(5)
        level.set(2)

    assert run(model, until=9, warmup=5, replications=2).estimate("stock.mean").mean == 2


def test_precision_adds_replications_and_is_the_same_for_any_workers():
    options = {"sweep": {"shift": [10, 20]}, "replications": 5, "precision": {"x": 0.02}}
    results = run(draw, **options)
    estimate = results.estimate("x", shift=10)
    assert estimate.high - estimate.mean <= 0.02 * estimate.mean
    # Theory asks for (1.96 / 0.2) ** 2 = 96.
    assert 60 < results.replications == estimate.n < 200
    assert "Precision of 2% for x reached" in results.summary()
    assert sim.experiment(draw, workers=2, **options).to_csv() == results.to_csv()


def test_precision_gives_up_at_the_maximum_and_says_so():
    results = run(draw, precision={"x": 0.01}, max_replications=45)
    assert results.replications == 45
    assert "NOT reached in 45 replications" in results.summary()


def test_a_misspelt_precision_loses_nothing():
    with pytest.raises(KeyError, match=r"Did you mean 'rang\.time'") as caught:
        run(alarm, precision={"rang.tim": 0.1})
    assert caught.value.results.replications == 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": {"shif": [1]}}, "Did you mean 'shift'"),
        ({"params": {"scal": 1}}, "Did you mean 'scale'"),
        ({"sweep": {"shift": "12"}}, "takes a list"),
        ({"sweep": {"shift": {1, 2}}}, "takes a list"),
        ({"sweep": {"shift": 1}}, "takes a list"),
        ({"sweep": {"shift": []}}, "no values"),
        ({"sweep": {"shift": [1, 1.0]}}, "twice"),
        ({"sweep": ["shift"]}, "takes a dict"),
        ({"sweep": {"shift": [1]}, "params": {"shift": 1}}, "both set and swept"),
        ({"sweep": {"shift": range(10**12)}}, "limit is 100,000"),
        ({"replications": 10**9}, "limit is 10,000,000"),
        ({"replications": 0}, "above 0"),
        ({"replications": 2.5}, "whole number"),
        ({"workers": -1}, "above 0"),
        ({"executor": 4}, "pass workers="),
        ({"precision": 0.05}, "takes a dict"),
        ({"precision": {"x": 5}}, "for 5%, write 0.05"),
        ({"precision": {"x": 0.1}, "max_replications": 9}, "begin with fewer"),
        ({"max_replications": 99}, "needs a precision"),
        ({"until": 1, "warmup": 2}, "nothing would be measured"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sim.experiment(draw, **options)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda results: results.estimate("X", shift=0), "Did you mean 'x'"),
        (lambda results: results.summary("X"), "Did you mean 'x'"),
        (lambda results: results.plot("X"), "Did you mean 'x'"),
        (lambda results: results.estimate("x"), "say which, as in shift=0"),
        (lambda results: results.estimate("x", shif=0), "Did you mean 'shift'"),
        (lambda results: results.estimate("x", shift=2), r"Choose from: \[0, 1\]"),
        (lambda results: results.compare("x", 0, 1), "a scenario is a dict"),
        (lambda results: results.series("x", shift=0), "given every="),
    ],
)
def test_bad_questions_get_a_suggestion(ask, message):
    with pytest.raises((KeyError, TypeError, ValueError), match=message):
        ask(run(draw, sweep={"shift": [0, 1]}, replications=2))
