import math
from pathlib import Path

import actorsim as sim

DECAY = Path(__file__).with_name("decay.slam").read_text(encoding="utf-8")


def test_a_slam_model_agrees_with_theory():
    model = sim.parse_slam(DECAY)
    results = sim.experiment(model, until=1, every=0.5, replications=300, workers=1)
    times, left = results.series("left")
    checks = [(results.estimate("gone.reached"), (1 - math.exp(-1)) ** 2)]
    checks += [(each, 2 * math.exp(-time)) for time, each in zip(times, left, strict=True)]
    assert len(checks) == 4
    for estimate, truth in checks:
        assert abs(estimate.mean - truth) <= estimate.high - estimate.low
    assert results.estimate("gone.time").n == round(300 * results.estimate("gone.reached").mean)
