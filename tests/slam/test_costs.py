"""Views and predicates do no work twice, and give what working them out afresh would."""

import math
import random

import pytest

import actorsim as sim
from actorsim.slam import runtime
from actorsim.slam.model import compile_text


@pytest.fixture
def calls(monkeypatch):
    """The arguments of each call of `abs` in a model."""
    seen = []
    monkeypatch.setitem(runtime.NAMESPACE, "call_abs", lambda x: seen.append(x) or abs(x))
    compile_text.cache_clear()
    yield seen
    compile_text.cache_clear()


@pytest.mark.parametrize(
    ("step", "agents", "expected"),
    [("v{0} + v{0}", 1, 2**40), ("v{0} + sum{{ it.v{0} : A }}", 2, 2 * 2**40)],
)
def test_a_view_is_worked_out_once_for_each_agent(measures, calls, step, agents, expected):
    views = "".join(f"int v{n + 1} = {step.format(n)};" for n in range(40))
    text = f"""agent A: attributes: int a = 1; views: int v0 = abs(a); {views} end
        measure m = sum{{ it.v40 : A }}; system s = A # {agents};"""
    assert measures(text)["m"] == expected
    assert len(calls) == agents


def test_an_inner_aggregate_is_worked_out_once(measures, calls):
    text = """agent A: attributes: int a = 1; end system s = A # 3;
        measure m = sum{ sum{ sum{ sum{ abs(it.a) : A } : A } : A } : A };"""
    assert (measures(text)["m"], len(calls)) == (3**4, 3)


def test_an_inner_aggregate_with_chance_is_drawn_for_each_candidate(measures):
    text = """agent B end measure n = sum{ it.n : A }; system s = A | B | C # 400; agent C end
        agent A: attributes: int n = 0;
            states: S { after 1 -> T { n = count{ C[exists{ B[rnd < 0.5] }] }; } } T {} end"""
    assert measures(text)["n"] == pytest.approx(200, abs=40)


def test_a_view_follows_each_command(measures):
    text = """agent A: attributes: int a = 1; int b = 0; views: int v = a; int w = v + v;
            states: S { after 1 -> T { b = w; a = 10; b = b + w; } } T {} end
        measure b = sum{ it.b : A }; system s = A;"""
    assert measures(text)["b"] == 22


def test_a_predicate_looks_only_at_the_agents_that_had_events(measures, calls):
    text = """agent A: attributes: int a = 0; views: bool up = abs(a) > 0;
            states: S { after rnd -> T { a = 1; } } T {} end
        predicate all = forall{ A[it.up] } && count{ A[abs(it.a) > 0] } > 0; system s = A # 200;"""
    assert measures(text)["all.reached"] == 1
    assert len(calls) == 3 * 200


AGGREGATES = {
    "count{ [it.a > 0] }": lambda values: sum(value > 0 for value in values),
    "(exists{ [it.a > 2] } ? 1 : 0)": lambda values: any(value > 2 for value in values),
    "sum{ int(it.a) : any }": lambda values: sum(map(int, values)),
    "sum{ it.a : any }": math.fsum,
    "mean{ it.a : any }": lambda values: math.fsum(values) / len(values),
    "min{ it.a : [it.a > 0] }": lambda values: min((v for v in values if v > 0), default=math.nan),
    "max{ it.twice : any }": lambda values: 2 * max(values),
}


@pytest.mark.parametrize("seed", range(12))
def test_predicates_hold_when_a_replay_in_python_says_so(measures, seed):
    rng = random.Random(seed)
    values, history, states = [0.0] * 3, [[0.0] * 3], [[], [], []]
    for time in range(1, 16):
        who = rng.randrange(3)
        values[who] = rng.choice([0.0, 0.1, 0.2, 0.3, -1.5, 2.5, 1e15])
        history.append(list(values))
        n = len(states[who])
        states[who].append(f"S{n} {{ after {time} - now -> S{n + 1} {{ a = {values[who]}; }} }}")
    text = "system s = A0 | A1 | A2;" + "".join(
        f"agent A{who} attributes: real a = 0; views: real twice = 2 * a; "
        f"states: {' '.join(own)} S{len(own)} {{}} end "
        for who, own in enumerate(states)
    )
    expected = {}
    for number, (aggregate, oracle) in enumerate(AGGREGATES.items()):
        series = [float(oracle(moment)) for moment in history]
        target = rng.choice([value for value in series if not math.isnan(value)])
        text += f"predicate p{number} = {aggregate} == {target!r};"
        expected |= {f"p{number}.reached": 1, f"p{number}.time": series.index(target)}
    assert measures(text) == expected


CHANGES = """agent A[real v]: attributes: real a = v;
    states: S { after 1 -> T { a = 2; } } T {} end system s = A(2) | A(0);"""


def test_a_predicate_outlives_an_infinite_share(measures):
    text = CHANGES + "predicate p = sum{ it.a == 0 ? 1e308 * 10 : it.a : A } == 4;"
    assert measures(text)["p.time"] == 1


def test_a_predicate_fails_only_where_reading_it_in_order_would(measures):
    assert measures(CHANGES + "predicate p = exists{ A[1 / it.a > 0] };")["p.time"] == 0
    later = CHANGES + "predicate p = now >= %s && count{ A[1 / it.a > 0] } > 1;"
    assert measures(later % 2, until=3)["p.time"] == 2
    with pytest.raises(sim.SlamError, match=r"at t=0\.5: division by zero"):
        measures(later % 0.5)
    with pytest.raises(sim.SlamError, match="the predicate p, at t=0: division by zero"):
        measures(CHANGES + "predicate p = count{ A[1 / it.a > 0] } > 1;")
