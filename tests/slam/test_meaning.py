"""The rules of what a model does, each with a value worked out by hand."""

import math

import pytest

import actorsim as sim

# It sends PING to everyone at the time given.
PINGER = """message PING;
    agent Pinger[real t] attributes: real at = t;
        states: S { after at -> T { send PING; } } T {} end
"""


def agent(body, others="", **read):
    """A model of one agent `A`, with a measure of each expression of `read`."""
    lines = [f"measure {name} = sum{{ {value} : A }};" for name, value in read.items()]
    return f"{PINGER} agent A {body} end {' '.join(lines)} system s = A {others};"


def test_each_command_sees_the_ones_before_it(measures):
    body = """attributes: int a = 1; int b = 2; views: int both = a + b;
        states: S { after 1 -> T { a = b; b = a + both; } } T {}"""
    assert measures(agent(body, a="it.a", b="it.b")) == {"a": 2, "b": 6}


def test_assignments_of_one_block_are_simultaneous(measures):
    body = "attributes: real a = 1; real b = 10; on time { a = a + b * dt; b = b + a * dt; }"
    assert measures(agent(body, a="it.a", b="it.b"), until=2) == {"a": 21, "b": 12}


def test_the_agents_block_comes_before_the_states(measures):
    body = "attributes: real a = 1; states: S { on time { a = a * 10; } } on time { a = a + dt; }"
    assert measures(agent(body, a="it.a"), until=2) == {"a": 30}


@pytest.mark.parametrize("every", [None, 0.25])
@pytest.mark.parametrize("others", ["", "| Pinger(1) | Pinger(2.5)"])
def test_dt_runs_from_the_agents_own_last_event(measures, others, every):
    body = """attributes: real a = 0; states: S { on receive PING when false -> S; after 2 -> S; }
        on time { a = a + dt * dt; }"""
    assert measures(agent(body, others, a="it.a"), until=5, every=every) == {"a": 4 + 4 + 1}


def test_a_guard_sees_the_values_of_its_instant(measures):
    body = """attributes: real fuel = 10; real left = 0; on time { fuel = fuel - dt; }
        states: S { on receive PING when fuel < 8 -> T { left = fuel; } } T {}"""
    assert measures(agent(body, "| Pinger(1) | Pinger(3)", left="it.left"))["left"] == 7


def test_views_in_on_time_keep_their_value_from_the_last_event(measures):
    body = """attributes: real x = 0; real y = 0; real a = 0; views: real clock = now + 1;
        states: S { after 2 -> S; } on time { x = x + clock * dt; a = a + clock * dt; }"""
    found = measures(agent(body, x="it.x", a="it.a", clock="it.clock"), until=3, every=0.5)
    assert found == {"x": 1 * 2 + 3 * 1, "a": 5, "clock": 4}


def test_without_x_plus_the_assignment_is_taken_as_written_with_a_warning():
    body = "attributes: real x = 50; real y = 0; states: S { after 2 -> S; } on time { x = 3*dt; }"
    model = sim.parse_slam(agent(body, x="it.x"))
    assert [sim.run(model, until=t).metrics["x"] for t in (0, 1, 2, 2.5)] == [50, 3, 6, 1.5]
    [warning] = model.warnings
    assert "x = x + ..." in str(warning)


@pytest.mark.parametrize(
    "motion",
    ["x + v * dt", "dt * v + x", "x - -v * dt", "x + v * dt / 2 + dt", "x + (dt + dt)", "x + 2*dt"],
)
def test_steady_motion_is_the_actors_own(motion):
    body = f"attributes: real x = 1; int y = 5; real v = 2; on time {{ x = {motion}; }}"
    run = sim.run(sim.parse_slam(agent(body, x="it.x")), until=3, log=True)
    last = list(run.log.where(event="motion"))[-1]
    assert (last["t"], last["position"], last["velocity"]) == (0, [1, 5], [2, 0])
    assert run.metrics["x"] == 7


def test_motion_follows_states_turns_and_jumps(measures):
    body = """attributes: real x = 0; real y = 0; real v = 1; real toll = 0; states:
        S { on receive PING -> S { if true { v = 2; } } after 2 -> T { y = x; x = 100; }
            on time { x = x + v * dt; } }
        T { after 1 -> U; on time { toll = toll + y * dt; } }
        U { on time { y = y + dt; } }
        on time { y = y + 10 * dt; }"""
    found = measures(agent(body, "| Pinger(1)", x="it.x", y="it.y", toll="it.toll"), until=5)
    # At t=3, x is 1 + 2 * 2. The state's block sees the y that the agent's block has moved.
    assert found == {"x": 100, "y": 5 + 10 + 11, "toll": 15}


def test_a_curved_path_is_logged_at_events_and_still_found_between_them():
    body = """attributes: real x = 0; real y = 0; states: S { after 2 -> S; }
        on time { x = x + dt * dt; }"""
    text = agent(body) + "measure near = count{ A[distance(it.x, it.y, 5, 0) < 0.1] };"
    run = sim.run(sim.parse_slam(text), until=3, log=True)
    assert [record["position"] for record in run.log.where(event="motion")] == [[0, 0], [4, 0]]
    assert run.metrics["near"] == 1


def test_views_show_the_others_now_and_leave_the_agent_out(measures):
    text = """agent A[real speed] attributes: real a = 0; real v = speed;
        on time { a = a + v * dt; }
        views: real rest = sum{ it.a : A }; int others = count{ A }; bool alone = !exists{ any };
               bool fastest = forall{ A[it.v < v] }; end
        measure rest = sum{ it.rest : A[it.v == 1] }; measure others = sum{ it.others : A };
        measure fastest = sum{ it.v : A[it.fastest && !it.alone] };
        system s = A(1) | A(10) | A(100);"""
    assert measures(text, until=2) == {"rest": 220, "others": 6, "fastest": 100}


def test_a_send_leaves_the_sender_out(measures):
    text = """message M; agent A[int i] attributes: int id = i; int got = 0; states:
        S { after 0 -> T { send M; send M to A; send M to A[1 / (it.id - id) != 9]; } }
        T { on receive M -> T { got = got + 1; } } end
        measure got = sum{ it.got : A }; system s = A(1) | A(2);"""
    assert measures(text)["got"] == 6


def test_recipients_are_chosen_at_send_time(measures):
    text = """message M;
        agent Radio states: S { after 1 -> T { send M to Car[it.x < 2] in 10; } } T {} end
        agent Car[real at, real speed] attributes: real x = at; real v = speed; real got = 0;
            states: S { on receive M -> S { got = x; } } on time { x = x + v * dt; } end
        measure got = sum{ it.got : Car }; system s = Radio | Car(0, 1) | Car(5, -1);"""
    assert measures(text)["got"] == 11


def test_the_delay_is_drawn_for_each_recipient(measures):
    text = """message M; agent B states: S { after 0 -> T { send M in U[1, 3]; } } T {} end
        agent A attributes: real at = 0; states: S { on receive M -> S { at = now; } } end
        measure first = min{ it.at : A }; measure last = max{ it.at : A };
        system s = B | A # 200;"""
    found = measures(text)
    assert 1 <= found["first"] < 1.1 and 2.9 < found["last"] <= 3


def test_from_sees_the_sender_as_it_was_when_it_sent(measures):
    text = """message M;
        agent B attributes: int mood = 1; real x = 0; real y = 0; real fuel = 9;
            states: S { after 1 -> T { mood = 2; send M in 5; mood = 3; x = 50; } } T {}
            views: int burn = count{ A }; on time { x = x + dt; fuel = fuel - burn * dt; } end
        agent A attributes: int got = 0; states: S {
            on receive M from B[it.mood == 2 && it.x == 1 && it.fuel == 8] -> S { got = 1; } } end
        measure got = sum{ it.got : A }; system s = A | B;"""
    assert measures(text)["got"] == 1


def test_a_name_is_a_bound_variable_then_an_attribute_then_a_global(measures):
    text = """const a = 1; const b = 1; const c = 1; agent B attributes: int n = 321; end
        agent A attributes: int a = 2; int b = 2; int got = 0; states: S { after 0 -> T {
            let a = 3 in { got = count{ B[it.n == 100 * a + 10 * b + c] }; } } } T {} end
        measure got = sum{ it.got : A }; system s = A | B;"""
    assert measures(text)["got"] == 1


def test_the_first_handler_that_matches_runs(measures):
    body = """attributes: int got = 0; states: S {
        on receive PING when now > 5 -> S { got = 1; }
        on receive PING select { when false -> S { got = 2; } [0] -> S { got = 3; } }
        on receive PING -> S { got = 4; }
        on receive PING -> S { got = 5; } }"""
    assert measures(agent(body, "| Pinger(1)", got="it.got"))["got"] == 4


@pytest.mark.parametrize(("guard", "expected"), [("false", 0.7), ("true", 0.2 + 0.7)])
def test_only_a_message_that_matches_restarts_the_timeout(measures, guard, expected):
    body = f"""attributes: real at = 0;
        states: S {{ on receive PING when {guard} -> S; after 0.7 -> T {{ at = now; }} }} T {{}}"""
    assert measures(agent(body, "| Pinger(0.2)", at="it.at"))["at"] == expected


def test_an_unmatched_message_is_not_kept_for_a_later_state(measures):
    body = """attributes: int got = 0;
        states: S { after 2 -> T; } T { on receive PING -> T { got = got + 1; } }"""
    assert measures(agent(body, "| Pinger(1) | Pinger(3)", got="it.got"))["got"] == 1


def test_leaving_a_state_cancels_its_timeout():
    body = "states: S { on receive PING -> T; after 50 -> T; } T {}"
    assert sim.run(sim.parse_slam(agent(body, "| Pinger(1)"))).now == 1


def test_a_timeout_goes_before_mail_that_arrives_at_its_instant(measures):
    text = """message M; agent B states: S { after 0 -> T { send M in 2; } } T {} end
        agent A attributes: int order = 0; states: R { after 1 -> S; }
            S { on receive M -> U { order = 2; } after 1 -> T { order = 1; } }
            T { on receive M -> U { order = 10 * order + 2; } } U {} end
        measure order = sum{ it.order : A }; system s = B | A;"""
    assert measures(text)["order"] == 12


def test_a_timeout_until_a_set_time_is_exact(measures):
    body = """attributes: real at = 0;
        states: S { on receive PING -> S; after 0.9 - now -> T { at = now; } } T {}"""
    assert 0.2 + (0.9 - 0.2) != 0.9
    assert measures(agent(body, "| Pinger(0.2)", at="it.at"))["at"] == 0.9


@pytest.mark.parametrize("timeout", ["Exp[0] -> S;", "1 select { when false -> S; }"])
def test_a_timeout_that_cannot_act_leaves_the_agent_listening(measures, timeout):
    body = f"""attributes: real at = 0;
        states: S {{ on receive PING -> T {{ at = now; }} after {timeout} }} T {{}}"""
    assert measures(agent(body, "| Pinger(4)", at="it.at"))["at"] == 4


def test_a_predicate_is_noticed_between_events(measures):
    body = """attributes: real a = 0; on time { a = a + dt; }
        states: S { on receive LATE when false -> S; after 4 -> S; }"""
    text = agent(body, "| B") + """message LATE;
        agent B states: S { after 0 -> T { send LATE in 3; } } T {} end
        predicate past = exists{ A[it.a > 2] }; predicate never = false;"""  # fmt: skip
    expected = {"past.reached": 1, "past.time": pytest.approx(2), "never.reached": 0}
    assert measures(text, until=9, every=0.5) == expected


def test_the_log_has_each_state_and_the_models_own_names():
    body = "states: IDLE { on receive PING -> BUSY; } BUSY { after 2 -> BUSY; }"
    run = sim.run(sim.parse_slam(agent(body, "| Pinger(1)")), until=4, log=True)
    states = [(r["t"], r["state"]) for r in run.log.where(actor="A-1", event="state")]
    assert states == [(0, "IDLE"), (1, "BUSY"), (3, "BUSY")]
    assert [(r["actor"], r["type"]) for r in run.log.where(event="send")] == [("Pinger-1", "PING")]
    assert run.blocked == []


def test_every_samples_the_measures():
    model = sim.parse_slam(agent("attributes: real a = 1; on time { a = a + 2*dt; }", a="it.a"))
    assert sim.run(model, until=2, every=1).series("a") == ([0, 1, 2], [1, 3, 5])


@pytest.mark.parametrize(
    ("draw", "mean", "variance"),
    [("rnd", 0.5, 1 / 12), ("U[2, 8]", 5, 3), ("N[3, 2]", 3, 4), ("Exp[4]", 0.25, 1 / 16)],
)
def test_draws_follow_their_distributions(measures, draw, mean, variance):
    body = f"attributes: real a = {draw}; real square = (a - {mean}) ^ 2;"
    found = measures(agent(body, "# 2000", a="it.a / 2000", square="it.square / 2000"))
    assert found["a"] == pytest.approx(mean, abs=3.3 * math.sqrt(variance / 2000))
    assert found["square"] == pytest.approx(variance, rel=0.2)


def test_select_picks_among_enabled_cases_by_weight(measures):
    body = """attributes: int a = 0; int b = 0; states: S { after 1 select {
        [1] -> S { a = a + 1; } [50] when false -> S; [3] -> S { b = b + 1; } } }"""
    found = measures(agent(body, a="it.a", b="it.b"), until=2000)
    assert found["a"] + found["b"] == 2000
    assert found["a"] == pytest.approx(500, abs=3.3 * math.sqrt(2000 * 0.25 * 0.75))


def test_exponential_decay_meets_theory():
    model = sim.parse_slam("""
        agent Atom attributes: bool whole = true;
            states: S { after Exp[0.5] -> T { whole = false; } } T {} end
        measure left = count{ Atom[it.whole] }; system s = Atom # 1000;""")
    left = [sim.run(model, until=2, seed=seed).metrics["left"] for seed in range(5)]
    share = math.exp(-1)
    half_width = 1.96 * math.sqrt(1000 * share * (1 - share) / 5)
    assert sum(left) / 5 == pytest.approx(1000 * share, abs=half_width)
