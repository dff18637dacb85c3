import pytest

import actorsim as sim


async def shop(tills=1, rate=10, open_late=False):
    return {"sales": tills * rate + 100 * open_late + sim.rng().random()}


NAMED = {"base": {}, "more": {"tills": 3}, "late": {"open_late": True}}


def test_scenarios_override_params_and_combine_with_a_sweep():
    options = {"params": {"tills": 2}, "sweep": {"rate": [10, 20]}, "replications": 3}
    results = sim.experiment(shop, scenarios=NAMED, workers=1, **options)
    means = [int(results.estimate("sales", **each).mean) for each in results.scenarios]
    assert means == [20, 40, 30, 60, 120, 140]
    assert results.scenarios[3] == {"scenario": "more", "rate": 20}
    assert results.compare("sales", "more", "base", rate=20).mean == pytest.approx(20)
    assert list(results.to_pandas().columns[:4]) == ["replication", "seed", "scenario", "rate"]
    assert list(results.estimates("s*")["mean"].astype(int)) == means


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenarios": {"a": {}, "b": {"till": 1}}}, "Did you mean 'tills'"),
        ({"scenarios": NAMED, "sweep": {"tills": [1]}}, "both swept and set by 'more'"),
        ({"scenarios": {}}, "is empty"),
        ({"scenarios": {"a": 3}}, "takes a dict"),
        ({"scenarios": ["a"]}, "takes a dict"),
        ({"confidence": 95}, "write 0.99"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises((ValueError, TypeError, sim.ModelError), match=message):
        sim.experiment(shop, workers=1, **options)
