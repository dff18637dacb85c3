"""Each spelling of each construct, with a value worked out by hand."""

import math
import re

import pytest

import actorsim as sim

NOBODY = " agent Nobody end system s = Nobody;"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3", 7),
        ("(1 + 2) * 3", 9),
        ("10 - 4 - 3", 3),
        ("2 ^ 3 ^ 2", 512),
        ("-2 ^ 2", -4),
        ("2 ^ -1", 0.5),
        ("2 * 3 ^ 2", 18),
        ("+3 - -2", 5),
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("7 / -2", -3),
        ("7.0 / 2", 3.5),
        ("12 / 2 / 3", 2),
        ("7 % 3", 1),
        ("-7 % 3", -1),
        ("7.5 % -2", 1.5),
        ("1e3 + .5 + 2. + 25E-2 + 007", 1009.75),
        ("1 < 2 && 2 <= 2 && 3 > 2 && 3 >= 3 && 1 != 2 && 2 == 2.0 ? 1 : 0", 1),
        ("true || false && false ? 1 : 0", 1),
        ("true | false & false ? 1 : 0", 1),
        ("!true || true ? 1 : 0", 1),
        ("1 < 2 == 3 < 4 ? 1 : 0", 1),
        ("false ? 1 : false ? 2 : 3", 3),
        ("(true ? 1 : 2.0) / 2", 0.5),
        ("false && 1 / 0 > 0 ? 1 : 0", 0),
        ("abs(-3) / 2 + abs(-0.5)", 1.5),
        ("sqrt(16) + exp(0) + log(exp(2)) + log10(1000)", 10),
        ("floor(-1.5) * 100 + ceil(1.2) * 10 + int(-1.9)", -181),
        ("min(7, 9) / 2 + max(1, 3.0) / 2", 4.5),
        ("atan2(1, 0)", math.pi / 2),
        ("sin(PI / 6) + cos(PI) + tan(PI / 4)", 0.5),
        ("asin(1) + acos(1) + atan(1)", 0.75 * math.pi),
        ("sinh(log(2)) + cosh(log(2)) + tanh(log(2))", 2.6),
        ("asinh(0.75) + acosh(1.25) + atanh(0.6)", 3 * math.log(2)),
        ("distance(1, 2, 4, 6)", 5),
        ("now", 0),
    ],
)
def test_expression(measures, expression, expected):
    assert measures(f"measure m = {expression};" + NOBODY)["m"] == pytest.approx(expected)


def test_declarations_come_in_any_order_among_comments(measures):
    text = """
        system s = A(b); // a /* in a line comment opens nothing
        measure m = sum{ it.v : A }
        /* a // in a block
           hides nothing */ const b = a * 2;
        predicate p = a == 3
        agent A[int start]: attributes: int v = start; end
        param a = 3;
    """
    assert measures(text) == {"m": 6, "p.reached": 1, "p.time": 0}


@pytest.mark.parametrize(
    ("head", "created"),
    [
        ("A[int a, real b]:", "A(2, 3)"),
        ("A(int a, real b):", "A[2, 3]"),
        ("A[int a, real b]", "A(2, 3)"),
        ("A:", "A()"),
        ("A[]", "A"),
        ("A()", "A"),
    ],
)
def test_agent_heads(measures, head, created):
    text = f"""const a = 2; const b = 3.0; agent {head} attributes: real v = b / a; end
        measure m = sum{{ it.v : A }}; system s = {created};"""
    assert measures(text)["m"] == 1.5


@pytest.mark.parametrize("section", ["behaviour:", "behavior:", "states:"])
@pytest.mark.parametrize("dynamics", ["on time { v = v + dt; }", "on time: v = v + dt; }"])
def test_sections(measures, section, dynamics):
    text = f"""agent A: attributes: real v = 0; views: real twice = 2 * v;
        {section} S {{ after 1 -> T {{ v = v + 10; }} }} T {{ {dynamics} }} {dynamics} end
        measure m = sum{{ it.twice : A }}; system s = A;"""
    assert measures(text, until=3)["m"] == 2 * (1 + 10 + 2 * 2)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("state S", "init state T", 2), ("S", "init T", 2), ("S", "T", 1), ("state S", "T", 1)],
)
def test_the_initial_state_is_the_marked_one_or_else_the_first(measures, first, second, expected):
    text = f"""agent A attributes: int v = 0; states:
        {first} {{ after 1 -> Z {{ v = 1; }} }} {second} {{ after 1 -> Z {{ v = 2; }} }} Z {{}}
        end measure m = sum{{ it.v : A }}; system s = A;"""
    assert measures(text)["m"] == expected


def acting(action):
    return f"""agent A attributes: int v = 1; int done = 0;
        states: S {{ after 1 {action} }} T {{ after 1 -> U {{ done = 100; }} }} U {{}} end
        measure m = sum{{ it.v + it.done : A }}; system s = A;"""


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("-> T { v = 5; }", 105),
        ("-> T;", 101),
        ("{ v = 5; } -> T", 105),
        ("{ v = 5; } -> T;", 105),
        ("{ v = 5; -> T; }", 105),
        ("select { [1] when v > 1 -> U; [2] when v == 1 -> T { v = 5; } }", 105),
        ("select { [0] -> U; { v = 5; } -> T }", 105),
        ("-> U { if v == 1 { v = 2; } else { v = 3; } }", 2),
        ("-> U { if (v == 0) { v = 2; } else { v = 3; } }", 3),
        ("-> U { if v == 0 { v = 2; } }", 1),
        ("-> U { if v == 0 {} else if v == 1 { v = 4; } else if v > 0 { v = 5; } else {} }", 4),
        ("-> U { let a = v + 1 in { v = 10; let a = a * 3 in { v = v + a; } v = v + a; } }", 18),
    ],
)
def test_actions_and_commands(measures, action, expected):
    assert measures(acting(action))["m"] == expected


@pytest.mark.parametrize(
    ("send", "handler", "expected"),
    [
        ("PING", "PING -> S { v = now; }", 1),
        ("PING[] in 2", "PING[] -> S { v = now; }", 3),
        ("PING to B in 0.5", "PING from A -> S { v = now; }", 1.5),
        ("PING to A", "PING -> S { v = now; }", 0),
        ("PING", "PING from B -> S { v = now; }", 0),
        ("DATA[7, 2, true, false]", "DATA[?r, ?n, _, _] -> S { v = r / n; }", 3.5),
        ("DATA[7, 2, true, false]", "DATA[_, _, ?a, ?b] when a && !b -> S { v = 1; }", 1),
        ("DATA[7, 2, true, false]", "DATA[_, ?n, _, _] from A[it.id == n] -> S { v = 1; }", 1),
        ("DATA[7, 3, true, false]", "DATA[_, ?n, _, _] from A[it.id == n] -> S { v = 1; }", 0),
    ],
)
def test_messages_and_handlers(measures, send, handler, expected):
    text = f"""message PING; message DATA of real * int * bool * boolean;
        agent A attributes: int id = 2; states: S {{ after 1 -> T {{ send {send}; }} }} T {{}} end
        agent B attributes: real v = 0; states: S {{ on receive {handler} }} end
        measure m = sum{{ it.v : B }}; system s = A | B;"""
    assert measures(text)["m"] == expected


ZOO = """
    agent Cat[int a] attributes: int age = a; bool wild = a > 2; end
    agent Dog[real a] attributes: real age = a; end
    agent Rock end
    system s = Cat(1) | Cat(3) | Cat(5) | Dog(3) # 2 | Rock # 4;
"""


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Cat", 3),
        ("Cat[it.age > 1]", 2),
        ("Cat[3 <= it.age && it.age < 5]", 1),
        ("Cat[it.wild]", 2),
        ("Cat[!it.wild]", 1),
        ("Cat[it.age != 3]", 2),
        ("any", 9),
        ("_", 9),
        ("[it.age == 3]", 3),
        ("[it.age / 2 == 1]", 1),
        ("[it.wild]", 2),
        ("[true]", 9),
        ("Cat | Dog", 5),
        ("Cat | Cat[it.wild]", 3),
        ("Cat[it.age == 1] || Cat[it.age == 5]", 2),
        ("Cat & Dog", 0),
        ("Cat & [it.age > 1] & [it.age < 5]", 1),
        ("!Cat", 6),
        ("!Cat[it.wild]", 7),
        ("!any", 0),
        ("Rock | Cat & [it.wild]", 6),
        ("!(Cat | Rock)", 2),
        ("Cat[it.age > mean{ it.age : Dog }]", 1),
    ],
)
def test_patterns(measures, pattern, expected):
    assert measures(f"{ZOO} measure m = count{{ {pattern} }};")["m"] == expected


@pytest.mark.parametrize(
    ("aggregate", "expected"),
    [
        ("exists{ Cat[it.age > 4] } ? 1 : 0", 1),
        ("exists { Cat[it.age > 5] | Dog[it.age > 5] } ? 1 : 0", 0),
        ("forall{ Cat[it.age > 0] } ? 1 : 0", 1),
        ("forall{ Cat[it.wild] } ? 1 : 0", 0),
        ("sum{ it.age : Cat } / 2", 4),
        ("sum{ it.age : Cat | Dog } / 2", 7.5),
        ("sum{ it.wild ? 10 : 1 : Cat }", 21),
        ("min{ it.age : [it.age > 1] }", 3),
        ("max{ it.age : Cat | Dog }", 5),
        ("mean{ it.age * it.age : Cat | Dog }", 53 / 5),
        ("sum{ it.age : Cat[false] }", 0),
        ("min{ it.age : Cat[false] }", math.nan),
        ("max{ it.age : Cat & Dog }", math.nan),
        ("mean{ it.age : Cat[false] }", math.nan),
        ("min(1, max{ it.age : Cat[false] })", math.nan),
    ],
)
def test_aggregates(measures, aggregate, expected):
    value = measures(f"{ZOO} measure m = {aggregate};")["m"]
    assert value == pytest.approx(expected, nan_ok=True)


CONFIGURED = """
    agent A[real start] attributes: real v = start; states: S {} T { after 1 -> S { v = 100; } } end
    measure total = sum{ it.v : A }; measure spread = max{ it.v : A } - min{ it.v : A };
    const n = 2;
    system plain = A(1) # n | A(10) | A@T(0) # (n + 1) | A(5) # 0;
    system sized[int n, real v] = A(v) # n; end
    system drawn = A(rnd) # 2;
"""


def test_configurations():
    model = sim.parse_slam(CONFIGURED)
    assert sim.run(model).metrics["total"] == 312
    assert sim.run(model.system("sized", 4, 2)).metrics["total"] == 8
    assert sim.run(model.system("drawn")).metrics["spread"] > 0
    assert sim.run(model).metrics["total"] == 312


def test_the_words_of_draws_and_aggregates_stay_free_as_names(measures):
    text = """const N = 2; const min = 1; const step = 3; message U of int;
        agent Exp[int sum] attributes: int count = sum; int max = 5; bool near = true;
        states: S { after step { if near { count = count + N; } -> T; } }
                T { after count { if count < max { count = min(count, N) + min; } } -> V }
                V { after min -> W { send U[1] to Exp[it.count > 0]; } } W {} end
        measure count = sum{ it.count : Exp } + now * 10; system s = Exp[2] # N;"""
    assert measures(text)["count"] == 2 * 3 + 80


@pytest.mark.parametrize(
    "word",
    re.findall(r"\w+", "__class__ import lambda None self me name start position v0 time end to é"),
)
def test_any_word_is_just_a_name(word):
    text = f"""param {word} = 1; message {word} of int;
        agent {word} attributes: int {word} = {word} + 1; states: state {word} {{
            on receive {word}[?n] -> {word} {{ {word} = {word} * n; }}
            after 2 -> {word} {{ send {word}[{word}] to {word} in 1; }} }} end
        measure {word} = sum{{ it.{word} : {word} }}; system {word} = {word} # 2;"""
    run = sim.run(sim.parse_slam(text).system(word), params={word: 4}, until=3, log=True)
    assert run.metrics == {word: 50}
    assert {record["type"] for record in run.log if "type" in record} == {word}
