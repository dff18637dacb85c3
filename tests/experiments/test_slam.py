import math

import actorsim as sim

DECAY = """
param lambda = 1.0;
agent Atom:
  attributes: bool whole = true;
  behaviour:
    init state WHOLE { after Exp[lambda] -> SPLIT { whole = false; } }
    state SPLIT { }
end
measure left = count{ Atom[it.whole] };
predicate gone = count{ Atom[it.whole] } == 0;
system pair = Atom() # 2;
system crowd[int n] = Atom() # n;
"""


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
