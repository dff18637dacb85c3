"""Patterns go to the core's indexes, and select what a scan would."""

import pytest

import actorsim as sim

CROWD = """
    agent Bot attributes: real x = U[0, 40]; real y = U[0, 40]; real v = N[0, 1];
            int team = int(U[0, 20]); bool on = rnd < 0.1; real r = U[-1, 6]; int seen = 0;
        states: S {{ after U[1, 2] -> S {{
            seen = seen + count{{ Bot[{condition}] }}; v = N[0, 1]; team = (team + 1) % 20; }} }}
        on time {{ x = x + v * dt; y = y - v * dt; }}
    end
    measure seen = sum{{ it.seen : Bot }}; system s = Bot # 60;
"""


@pytest.mark.parametrize(
    ("condition", "index"),
    [
        ("distance(it.x, it.y, x, y) < 5", "the grid"),
        ("2 * 3 >= distance(x, y, it.x, it.y)", "the grid"),
        ("it.v != 0 && distance(it.x, it.y, x + 1, 20) < abs(r)", "a scan"),
        ("it.v != 0 && distance(it.x, it.y, x + 1, 20) < 8 / 2", "the grid"),
        ("distance(it.x, it.y, x, y) <= r", "the grid"),
        ("distance(it.x, it.y, x, y) < it.r", "a scan"),
        ("distance(it.y, it.x, x, y) < 5", "a scan"),
        ("distance(it.x, it.y, x, y) > 30", "a scan"),
        ("it.team == team", "the hash index"),
        ("it.on", "the hash index"),
        ("v < it.v && it.v <= v + 0.5", "the sorted index"),
        ("it.x < x", "a scan"),
    ],
)
def test_an_index_serves_and_agrees_with_a_scan(measures, monkeypatch, condition, index):
    scanned = measures(CROWD.format(condition=f"({condition}) || false"), until=5)
    plans, count = [], sim.Pattern.count

    def spy(pattern):
        plans.append(pattern.explain())
        return count(pattern)

    monkeypatch.setattr(sim.Pattern, "count", spy)
    assert measures(CROWD.format(condition=condition), until=5) == scanned
    assert scanned["seen"] > 0
    assert sum(index in plan for plan in plans) > len(plans) / 2


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [("< 5", 1), ("<= 5", 2), ("< 0", 0), ("<= 0", 1), ("<= -1", 0), ("< 1e308 * 10", 2)],
)
def test_only_less_or_equal_takes_in_the_boundary(measures, comparison, expected):
    text = f"""agent P[int a, int b] attributes: int x = a; int y = b; end
        measure m = count{{ P[distance(it.x, it.y, 0, 0) {comparison}] }};
        system s = P(0, 0) | P(3, 4);"""
    assert measures(text)["m"] == expected


def test_nobody_is_near_a_centre_that_is_not_a_number(measures):
    text = """agent P attributes: real x = 0; real y = 0; end system s = P;
        measure m = count{ P[distance(it.x, it.y, mean{ it.x : P[false] }, 0) < 5] };"""
    assert measures(text)["m"] == 0


def test_a_guard_protects_the_comparison_after_it(measures):
    text = """const n = 0; agent P attributes: int a = 1; end system s = P;
        measure m = count{ P[n != 0 && it.a == 1 / n] };"""
    assert measures(text)["m"] == 0


def test_chance_in_a_pattern_is_drawn_for_each_agent(measures):
    text = """message M; agent B states: S { after 0 -> T { send M to A[rnd < 0.25]; } } T {} end
        agent A attributes: int got = 0; states: S { on receive M -> S { got = 1; } } end
        measure got = sum{ it.got : A }; system s = B | A # 400;"""
    assert measures(text)["got"] == pytest.approx(100, abs=29)


def test_an_agent_is_guarded_like_any_actor():
    model = sim.parse_slam("agent P attributes: int a = 1; end system s = P;")

    async def main():
        await model()
        [agent] = sim.Actor.where()
        with pytest.raises(AttributeError, match="P has no attribute 'stray'"):
            agent.stray = 1
        return getattr(agent, "__dict__", {})

    assert sim.run(main).value == {}
