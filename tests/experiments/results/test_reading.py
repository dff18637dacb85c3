"""Intervals that claim no more than the data shows, warnings, warm-up, tables and summaries."""

import math
import random
import warnings
from contextlib import suppress
from itertools import combinations, product

import pytest
from scipy import stats

import actorsim as sim
from actorsim.experiments.results.estimates import difference_of
from actorsim.experiments.results.warmup import best_cut


def experiment(model, **options):
    return sim.experiment(model, **{"workers": 1, "replications": 3} | options)


@pytest.mark.parametrize("nothing", [False, 0, 0.0, 7.5])
def test_what_never_varied_reaches_no_precision(nothing):
    async def model():
        return {"hit": nothing}

    results = experiment(model, precision={"hit": 0.05}, max_replications=8)
    assert "NOT reached in 8" in results.summary()
    estimate = results.estimate("hit")
    if isinstance(nothing, float):
        assert "did not vary" in str(estimate)
    else:
        assert estimate.high == pytest.approx(
            stats.binomtest(0, 8).proportion_ci(method="wilson").high
        )


def test_paired_yes_or_no_never_has_an_interval_of_no_width_and_covers_the_truth():
    z2 = stats.norm.ppf(0.975) ** 2
    # With no discordant pair, the score test of a difference d is n d / (1 - d) = z^2.
    alike = difference_of([(False, False)] * 30, 0.95)
    assert (alike.low, alike.high) == pytest.approx((-z2 / (30 + z2), z2 / (30 + z2)))
    covered = 0
    for gains, losses in product(range(11), repeat=2):
        rest = 30 - gains - losses
        pairs = [(True, False)] * gains + [(False, True)] * losses + [(True, True)] * rest
        found = difference_of(pairs, 0.95)
        if found.low <= 0.05 - 0.01 <= found.high:
            covered += stats.multinomial.pmf([gains, losses, rest], 30, [0.05, 0.01, 0.94])
    assert covered > 0.95


async def draw(size=1, speed=1):
    u = sim.rng().random()
    return {"u": u, **{f"aisle{n}.wait": u + size * speed + n for n in range(4)}}


def test_a_difference_that_never_varied_is_pointed_out():
    summary = experiment(draw, sweep={"size": [1, 2]}).summary("u")
    assert "No spread in a difference, which does not rule out a rarer outcome: u." in summary


def test_confidence_sets_every_interval():
    results = experiment(draw, confidence=0.8, replications=6)
    wanted = stats.ttest_1samp(results.to_pandas().u, 0).confidence_interval(0.8)
    estimate = results.estimate("u")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(wanted))
    assert "80% interval" in str(estimate)
    assert "80% intervals" in results.summary()


def test_shuffle_breaks_ties_differently_in_each_replication():
    async def race():
        order = []

        async def runner(number):
            await sim.sleep(1)
            order.append(number)

        await sim.all_of(*(runner(number) for number in range(2)))
        return order[0]

    assert experiment(race, replications=20).estimate("value").mean == 0
    assert 0 < experiment(race, replications=20, shuffle=True).estimate("value").mean < 1


def test_a_warning_is_given_once_with_its_count_and_a_list_is_not_lost_in_silence():
    async def model(loud):
        if loud:
            warnings.warn(f"late by {sim.rng().random()}", UserWarning, stacklevel=1)
        return {"waits": [1, 2], "n": 2}

    with pytest.warns(UserWarning, match=r"late by .* \(3 runs\)") as caught:
        results = experiment(model, sweep={"loud": [False, True]})
    assert len(caught) == 1
    counts = {text[:7]: runs for text, runs in results.warnings.items()}
    assert counts == {"'waits'": 6, "late by": 3}
    assert "'waits' is left out" in results.summary()


class Robot(sim.Actor):
    mode: str = sim.attribute(default="idle", measured=True)


def test_a_state_that_a_replication_never_met_has_a_share_of_0_there(tmp_path):
    async def model(robots):
        broken = sim.rng().random() < 0.5
        for _ in range(robots):
            Robot(mode="broken" if broken else "idle")
        await sim.sleep(1)
        return {"broken": broken}

    for _ in range(2):
        options = {"replications": 10, "journal": tmp_path / "runs.journal"}
        results = experiment(model, sweep={"robots": [0, 1]}, **options)
        share = results.estimate("Robot.mode.broken", robots=1)
        assert 0 < share.mean == results.estimate("broken", robots=1).mean < 1
        assert results.estimate("Robot.mode.broken", robots=0).missing == 10


def test_the_cut_is_that_of_the_definition_of_mser():
    chance = random.Random(1)
    for _ in range(30):
        batches = [10 * 0.7**k + chance.gauss(0, 1) for k in range(40)]
        errors = [stats.tvar(batches[d:], ddof=0) / (40 - d) for d in range(36)]
        assert best_cut(batches) == errors.index(min(errors))


async def settling(until):
    sim.gauge("level", lambda: 10 * (sim.now() < until) + math.cos(math.pi * sim.now() / 2))
    sim.gauge("growth", sim.now)


def test_warm_up_advice_is_where_the_series_settles_or_that_the_run_is_too_short():
    results = experiment(settling, sweep={"until": [40, 300]}, until=400, every=2)
    assert results.suggest_warmup("level", until=40) == 40
    for series, until in ("level", 300), ("growth", 40):
        with pytest.raises(ValueError, match=r"too short.*has not settled"):
            results.suggest_warmup(series, until=until)
    with pytest.raises(ValueError, match="too short to tell"):
        experiment(settling, params={"until": 1}, until=20, every=1).suggest_warmup("level")


def test_a_slow_rise_that_mser_takes_for_noise_has_not_settled():
    async def model(slope):
        # By batches, the wave has a variance of 1, and the rise adds 0.03: MSER cuts nothing.
        wave, level = (1, -1, -1, 1), sim.Level("level", record=True)
        for time in range(100):
            level.set(wave[time // 5 % 4] + slope * time + sim.rng().gauss(0, 0.1))
            await sim.sleep(1)

    results = experiment(model, sweep={"slope": [0, 0.006]}, until=99.5, every=1, replications=10)
    assert results.suggest_warmup("level", slope=0) <= 5
    with pytest.raises(ValueError, match="has not settled"):
        results.suggest_warmup("level", slope=0.006)


async def single_queue(load):
    # An M/M/1 queue's length is a walk that is reflected at 0, so it needs no tasks.
    length, chance = 0, sim.rng()
    sim.gauge("length", lambda: length)
    while True:
        await sim.sleep(5)
        for _ in range(round(5 * (1 + load))):
            length = max(length + (1 if chance.random() < load / (1 + load) else -1), 0)


@pytest.mark.slow
@pytest.mark.parametrize("load", [0.5, 0.95, 1])
def test_a_queue_gets_a_warm_up_only_if_it_relaxes_within_the_run(load):
    # The relaxation time is 1 / (1 - sqrt(load)) ** 2, which is 12, 1,560 and infinite.
    accepted = 0
    for seed in range(8):
        options = {"until": 1000, "every": 5, "replications": 30, "seed": seed}
        results = experiment(single_queue, params={"load": load}, **options)
        with suppress(ValueError):
            accepted += results.suggest_warmup("length") < 500
    assert accepted == (8 if load == 0.5 else 0)


@pytest.mark.parametrize("replications", [1, 3])
def test_a_surge_in_the_middle_of_a_run_is_not_taken_for_luck(replications):
    async def model():
        sim.gauge("level", lambda: 40 <= sim.now() < 60)

    results = experiment(model, until=99, every=1, replications=replications)
    with pytest.raises(ValueError, match="has not settled"):
        results.suggest_warmup("level")


def test_a_name_that_is_measured_gets_its_figures_or_the_way_to_record_it():
    async def model():
        await sim.Resource(name="techs", record=True).use(1)
        await sim.Resource(name="bench").use(1)

    results = experiment(model, every=1)
    for ask in results.estimate, results.best:
        with pytest.raises(KeyError, match=r"its figures: techs\.wait\.mean, "):
            ask("techs.wait")
    with pytest.raises(KeyError, match="record=True"):
        results.suggest_warmup("bench.queue")


def test_a_precision_is_not_reached_on_the_few_runs_that_gave_a_value():
    async def model():
        return sim.rng().gauss(10, 0.01) if sim.rng().random() < 0.1 else math.nan

    options = {"replications": 30, "precision": {"value": 0.05}}
    few = experiment(model, max_replications=30, **options)
    assert 2 <= few.estimate("value").n < 10
    assert "NOT reached" in few.summary()
    assert experiment(model, **options).estimate("value").n >= 10


@pytest.mark.parametrize("count", [2, 5, 6])
def test_a_difference_with_no_spread_is_marked_only_if_the_sign_test_agrees(count):
    async def model(size):
        return size

    summary = experiment(model, sweep={"size": [2, 3]}, replications=count).summary()
    assert ("0  *" in summary) == (stats.binomtest(count, count).pvalue < 0.05)


def test_rounding_is_not_a_difference():
    assert difference_of([(0.1 * 3, 0.3), (0.1 * 6, 0.6)] * 5, 0.95).high == 0
    assert difference_of([(1e9 + 0.001, 1e9)] * 2, 0.95).mean == pytest.approx(0.001, rel=1e-3)
    assert difference_of([(math.inf, 1.0)], 0.95).mean == math.inf


def test_a_compact_table_gives_both_ends_of_an_uneven_interval():
    async def model(size):
        return {"always": True, "never": False}

    summary = experiment(model, sweep={"size": range(7)}, replications=10).summary()
    low, high = stats.binomtest(0, 10).proportion_ci(method="wilson")
    assert summary.count(f"0.00 ({low:.2f} to {high:.2f})") == 7
    assert summary.count(f"1.00 ({1 - high:.2f} to 1.00)") == 7


def test_a_table_has_the_rows_of_every_run_with_their_scenario_and_replication():
    async def model(size=1):
        table = sim.Table("rows")
        for _ in range(size):
            await sim.sleep(1)
            table.add(size=-size, **{"extra": 1} if size > 1 else {})

    options = {"scenarios": {"a": {}}, "sweep": {"size": [1, 2]}, "replications": 2}
    assert experiment(model, **options).table("rows").to_csv(index=False).split() == [
        "scenario,param.size,replication,t,size,extra",
        "a,1,0,1.0,-1,", "a,1,1,1.0,-1,",
        "a,2,0,1.0,-2,1.0", "a,2,0,2.0,-2,1.0", "a,2,1,1.0,-2,1.0", "a,2,1,2.0,-2,1.0",
    ]  # fmt: skip


def test_many_estimates_are_one_table_whose_marks_follow_the_comparison():
    results = experiment(draw, sweep={"size": [1, 2, 3], "speed": [1, 2]}, replications=6)

    def marked(**options):
        rows = results.summary("aisle?.*", **options).splitlines()[2:8]
        assert [row.count("±") for row in rows] == [4] * 6
        return ["*" in row for row in rows]

    assert marked() == [False] + [True] * 5
    assert marked(compare="speed") == [False, True] * 3
    assert marked(compare="size") == [False] * 2 + [True] * 4
    assert results.compare("aisle0.wait", {"size": 3}, {"size": 1}, speed=2).mean == pytest.approx(
        4
    )
    with pytest.raises(ValueError, match="Did you mean 'speed'"):
        results.summary(compare="sped")


@pytest.mark.parametrize("count", [3, 6, 40])
def test_the_labels_of_a_plot_do_not_collide(count):
    named = {f"a scenario with a long name, {n}": {"size": n} for n in range(count)}
    figure = experiment(draw, scenarios=named, replications=2).plot("aisle0*", "u")
    figure.draw_without_rendering()
    texts = [text for axes in figure.axes for text in (*axes.get_xticklabels(), axes.title)]
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
