"""`Results.best`, against Nelson's rule worked out apart, and against known answers."""

from math import inf, nan
from random import Random

import numpy
import pytest
from scipy import stats

import actorsim as sim
from actorsim.experiments.outcomes import Outcome
from actorsim.experiments.plan import Plan
from actorsim.experiments.results.record import Record


async def model(x=0, load=1):
    return {"cost": (x - load) ** 2 + sim.rng(f"own {x}").gauss(0, 0.1) + sim.rng().gauss(0, 50)}


def results_of(table, skewed=()):
    """The results in which scenario x has the costs `table[x]`."""
    unused = dict.fromkeys(["params", "precision", "max_replications", "until", "every"])
    settings = {"seed": 0, "warmup": 0, "confidence": 0.95, "shuffle": False, **unused}
    sweep = {"x": range(len(table))}
    plan = Plan(model, sweep=sweep, scenarios=None, design=None, replications=1, **settings)
    outcomes = [
        Outcome(plan.job(x, k), {"cost": cost}, skewed=skewed)
        for x, row in enumerate(table)
        for k, cost in enumerate(row)
    ]
    return sim.Results(Record(plan, outcomes, False, []))


def kept(table, **options):
    best = results_of(table).best("cost", **options)
    return [each["x"] for each in (best.scenario, *best.rivals)]


def test_common_luck_cancels_and_the_answer_has_every_parameter():
    named = {f"plan {x}": {"x": x} for x in range(4)}
    results = sim.experiment(model, scenarios=named, sweep={"load": [1, 3]}, workers=1)
    best = results.best("cost", load=3)
    assert (best.scenario, best.rivals) == ({"load": 3, "x": 3}, [])
    assert (best.name, best.rival_names) == ("plan 3", [])
    assert best.estimate == results.estimate("cost", **best.scenario)
    assert results.best("cost", maximise=True).scenario["x"] == 0


def test_the_subset_is_that_of_nelsons_rule():
    luck, sizes = numpy.random.default_rng(1), set()
    for _ in range(40):
        table = luck.normal(0, luck.uniform(0.2, 2, (6, 1)), (6, 8)) + luck.uniform(0, 2, (6, 1))
        gaps = table[:, None] - table[None]
        allowed = stats.t.ppf(1 - 0.05 / 5, 7) * gaps.std(axis=2, ddof=1) / 8**0.5
        expected = [
            x for x in table.mean(axis=1).argsort() if (gaps.mean(axis=2) <= allowed)[x].all()
        ]
        assert kept(table.tolist()) == kept((-table).tolist(), maximise=True) == expected
        sizes.add(len(expected))
    assert len(sizes) > 3


@pytest.mark.slow
def test_the_true_best_is_kept_as_often_as_is_claimed_when_the_others_are_as_good():
    luck, held = Random(1), 0
    for _ in range(1000):
        common = [luck.gauss(0, 5) for _ in range(10)]
        held += 0 in kept([[each + luck.gauss() for each in common] for _ in range(5)])
    assert 940 <= held <= 985


def test_a_mean_that_leaves_out_runs_neither_wins_nor_is_ruled_out():
    good, bad = [1.0, 1.1, 1.2, 0.9], [9.0, 9.2, 9.1, 9.4]
    assert kept([[0.0, 0.1, nan, 0.0], bad, good, [*bad[:3], nan], [*good[:3], inf]]) == [2, 0, 3]
    with pytest.raises(ValueError, match="no scenario has 'cost' in every replication"):
        kept([[1.0, nan], [nan, 2.0]])


def test_too_few_replications_rule_nothing_out():
    assert kept([[2.0], [1.0]]) == kept([[2.0] * 5, [1.0] * 5]) == [1, 0]
    assert kept([[2.0] * 6, [1.0] * 6]) == [1]


def test_the_interval_of_a_rare_chance_is_clopper_and_pearsons_for_plain_hits():
    for hits in 0, 1, 7, 40:
        results = results_of([[1.0] * hits + [0.0] * (40 - hits)], skewed=("cost",))
        estimate = results.estimate("cost")
        expected = stats.binomtest(hits, 40).proportion_ci(method="exact")
        assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_a_rare_chance_that_was_never_seen_is_not_taken_for_the_least():
    results = results_of([[0.0] * 100, [1e-4] * 30 + [0.0] * 70], skewed=("cost",))
    assert results.best("cost").rivals == [{"x": 1}]
    change = results.compare("cost", {"x": 0}, {"x": 1})
    assert change.low < change.mean < 0 < change.high
