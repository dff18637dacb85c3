"""A predicate over values that change between events is solved for, or says that it is not."""

import math

import pytest

import actorsim as sim

# The robot goes along y = 3 with x = t - 10. The ball's height is 20 t - 5 t^2.
WORLD = """
agent Robot:
  attributes: real x = -10; real y = 3; int team = 1;
  views: real range = distance(x, y, 0, 0); bool escorting = exists{ Post[it.x < x] };
  behaviour: init state M { after 100 -> S; on time { x = x + dt; } } state S {}
end
agent Post[real at]: attributes: real x = at; real y = 0; end
agent Ball: attributes: real h = 0; real v = 20;
  on time { h = h + v * dt - 5 * dt ^ 2; v = v - 10 * dt; }
end
system s = Robot | Post(20) | Post(30) | Ball;
"""


def metrics_of(predicates, world=WORLD, **settings):
    text = "".join(f"predicate {name} = {each};" for name, each in predicates.items())
    return sim.run(sim.parse_slam(world + text), until=80, **settings).metrics


TIMES = {
    "exists{ Robot[it.x > 40 && it.x < 41] }": 50,
    "exists{ Robot[distance(it.x, it.y, 0, 0) <= 5] }": 6,
    "exists{ Robot[it.team == 1 && it.range < 5] }": 6,
    "exists{ Robot[it.range <= 3] }": 10,
    "exists{ Robot[it.range < 2.9] }": None,
    "exists{ Robot[it.x == 0.1] }": 10.1,
    "exists{ Robot[now > it.range] }": 109 / 20,
    "exists{ Robot[it.escorting] }": 30,
    "exists{ Robot[it.team >= 70 - now] }": 69,
    "exists{ Robot[floor(it.x) % 7 == 5 && ceil(it.x) > 10] }": 22,
    "exists{ Robot[int(it.x) == -3] }": 6,
    "exists{ Robot[floor(it.x * 10) % 7 == 9] }": None,
    "exists{ Robot[floor(it.x * 10) == 600] }": 70,
    "exists{ Ball[it.h >= 15] }": 1,
    "exists{ Ball[it.h >= 20] }": 2,
    "exists{ Ball[it.h > 20.001] }": None,
    "forall{ Ball[it.v < 0 && it.h < 0] }": 4,
    "count{ Post[it.x < now] } == 2": 30,
    "sum{ it.x : Post[it.x < now] } > 45": 30,
    "now > 12 && exists{ Robot[it.range < 5] }": 12,
    "now > 15 && exists{ Robot[it.range < 5] }": None,
    "max{ it.x : any[true] & Robot } > 7": 17,
    "min{ it.range : Robot } < 5": 6,
    "mean{ it.x : Robot | Post } >= 20": 20,
    "sqrt(now) > 3": 9,
    "now == 1 / 3.0": 1 / 3,
    "exists{ Robot[it.x > 75] }": None,
}


@pytest.mark.parametrize("predicate", TIMES)
def test_the_first_time_is_exact(predicate):
    assert metrics_of({"p": predicate}).get("p.time") == pytest.approx(TIMES[predicate], abs=1e-7)


def test_predicates_do_not_disturb_each_other_and_samples_do_not_disturb_them():
    metrics = metrics_of({f"p{n}": each for n, each in enumerate(TIMES)}, every=7)
    found = [metrics.get(f"p{n}.time") for n in range(len(TIMES))]
    assert found == pytest.approx(list(TIMES.values()), abs=1e-7)


def test_a_turn_puts_off_what_was_foreseen():
    world = """agent R: attributes: real x = 0; real y = 0; real v = 1;
      behaviour: init state M { after 10 -> M { v = -2 * v; } on time { x = x + v * dt; } } end
      system s = R;"""
    # It is at 10, -10 and 30 after each leg.
    found = metrics_of({"one": "exists{ R[it.x > 14] }", "all": "max{ it.x : R } > 14"}, world)
    assert (found["one.time"], found["all.time"]) == pytest.approx((26, 26))


@pytest.mark.parametrize(
    ("predicate", "time"), [("exists{ Robot[exp(it.x) > 1000] }", 20), ("log(now + 1) > 4.39", 80)]
)
def test_what_cannot_be_solved_is_sampled_or_else_refused(predicate, time):
    assert metrics_of({"p": predicate}, every=5).get("p.time") == time
    with pytest.raises(sim.SlamError, match=r"predicate p cannot be solved.*every="):
        metrics_of({"p": predicate})


def test_a_quotient_and_a_sum_with_a_distance_are_solved():
    world = """agent R: attributes: real x = 0; real y = 0; on time { x = x + dt; } end
      system s = R;"""
    quotient, total = "100 / (it.x + 11) < 4", "distance(it.x, it.y, 0, 3) + it.x > 9"
    found = metrics_of({"q": f"exists{{ R[{quotient}] }}", "t": f"exists{{ R[{total}] }}"}, world)
    assert (found["q.time"], found["t.time"]) == pytest.approx((14, 4))


def test_an_event_costs_the_same_however_many_others_move(monkeypatch):
    from actorsim.core.sensing.probes import Probe

    calls, read = [], Probe.read
    monkeypatch.setattr(Probe, "read", lambda *args: calls.append(1) or read(*args))
    world = """agent R: attributes: real x = 0; real y = 0; on time { x = x + dt; } end
      agent Tick: behaviour: init state T { after 1 -> T; } end system s = R # 50 | Tick;"""
    assert metrics_of({"p": "exists{ R[it.x > 70.5] }"}, world)["p.time"] == pytest.approx(70.5)
    # Fifty at each of 70 events would be 3,500.
    assert 50 <= len(calls) < 1000


def test_it_agrees_with_dense_samples_of_the_same_condition():
    world = """agent R: attributes: real x = U[-50, 50]; real y = U[-50, 50]; real a = U[0, 7];
      behaviour: init state M { after Exp[0.2] -> M { a = U[0, 7]; }
        on time { x = x + 3 * cos(a) * dt; y = y + 3 * sin(a) * dt; } } end
      measure near = count{ R[distance(it.x, it.y, 0, 0) < 20] }; system s = R # 12;
      predicate p = count{ R[distance(it.x, it.y, 0, 0) < 20] } >= 3;"""
    reached = 0
    for seed in range(6):
        run = sim.run(sim.parse_slam(world), until=30, every=0.05, seed=seed)
        first = next(
            (t for t, near in zip(*run.series("near"), strict=True) if near >= 3), math.inf
        )
        assert first - 0.05 <= run.metrics.get("p.time", math.inf) <= first
        reached += 0 < first < math.inf
    assert reached >= 2
