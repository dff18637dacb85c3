"""Bad models get every fault at once, each with its place and its fix."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

import actorsim as sim

PRELUDE = "const limit = 3; param rate = 0.5; message PING; message DATA of int * real;\n"
MEMBERS = "attributes: int n = 0; real fuel = 1; views: bool low = fuel < 1;"


def in_agent(text):
    return f"agent Robot[int seed] {MEMBERS} {text} end"


def in_state(text):
    return in_agent(f"states: IDLE {{ {text} }}")


def in_action(text):
    return in_state(f"after 1 -> IDLE {{ {text} }}")


# The $ shows where the fault must point.
BAD = [
    (in_action("n = $limt;"), "Did you mean 'limit'?"),
    (in_action("$fule = 1;"), "Did you mean 'fuel'?"),
    (in_action("n = $seed;"), "only for initial values"),
    (in_action("$low = true;"), "'low' is a view"),
    (in_action("$limit = 1;"), "'limit' is a constant"),
    (in_action("$rate = 1;"), "'rate' is a parameter"),
    (in_action("let a = 1 in { $a = 2; }"), "bound by 'let'"),
    (in_action("let zz = 1 in { } n = $zz;"), "unknown name 'zz'"),
    (in_action("n = $fuel;"), "must be an int, and this is a real. Convert it with int("),
    (in_action("if $n { }"), "must be a bool"),
    (in_action("n = 1 + $low;"), "must be a number"),
    (in_action("n = low ? 1 : $true;"), "must be a number"),
    (in_action("if 1 < n $< 3 { }"), "do not chain"),
    (in_action("fuel = $sqr(2);"), "Did you mean 'sqrt'?"),
    (in_action("fuel = $atan2(2);"), "atan2(y, x) takes 2 values, not 1"),
    (in_action("fuel = $U(0, 1);"), "square brackets"),
    (in_action("fuel = $N[1];"), "N[mean, sigma] takes 2 values"),
    (in_action("fuel = $dt;"), "only in 'on time'"),
    (in_action("fuel = $it.fuel;"), "only in a pattern"),
    (in_action("fuel = $self.fuel;"), "only 'it'"),
    (in_action("n = $99999999999999999999;"), "does not fit in an int"),
    (in_action("fuel = $1e999;"), "too large"),
    (in_action("send $PNG;"), "Did you mean 'PING'?"),
    (in_action("send $DATA[1];"), "DATA[int, real] carries 2 values, not 1"),
    (in_action("send DATA[$1.5, 1];"), "value 1 of DATA must be an int"),
    (in_action("send PING to $Robt[it.n > 0];"), "Did you mean 'Robot'?"),
    (in_action("send PING to Robot[it.$fule > 0];"), "Did you mean 'fuel'?"),
    (in_action("send PING to [it.$fule > 0];"), "Did you mean 'fuel'?"),
    (in_action("send PING to Robot[$it.n];"), "must be a bool"),
    (in_action("send PING in $low;"), "a delay must be a number"),
    (in_state("after 1 -> $IDEL;"), "Did you mean 'IDLE'?"),
    (in_state("after 1 -> IDLE; $after 2 -> IDLE;"), "one 'after'"),
    (in_state("on receive $PING[?a] -> IDLE;"), "PING carries no values, not 1"),
    (in_state("on receive DATA[?a, ?$a] -> IDLE;"), "declared already"),
    (in_state("on receive PING from Robot[$it.low] -> IDLE;"), "only the sender's attributes"),
    (in_agent("states: A {} $A {}"), "declared already"),
    (in_agent("states: init A {} $init B {}"), "A is the initial state already"),
    (in_agent("real $n = 1;"), "declared already"),
    (in_agent("$float f = 1;"), "The types are int, real and bool"),
    (in_agent("real $now = 1;"), "has a meaning in SLAM"),
    (in_agent("real luck = $rnd;"), "chance cannot be used in a view"),
    (in_agent("int $a = b; int b = a;"), "(a -> b -> a)"),
    (in_agent("int $a = count{ Robot[it.a > 0] };"), "(a -> a)"),
    (in_agent("on time { fuel = fuel + $N[0, 1] * dt; }"), "chance cannot be used in 'on time'"),
    (in_agent("on time { fuel = $count{ Robot }; }"), "Declare it as a view"),
    (in_agent("on time { fuel = 1; $fuel = 2; }"), "assigned twice"),
    (in_agent("on time { } $on time { }"), "join the two"),
    ("agent A attributes: int a = $b; int b = 1; end", "only earlier attributes"),
    ("measure m = $Exp[1];", "chance cannot be used in a measure"),
    ("predicate p = $rnd < 1;", "chance cannot be used in a measure or a predicate"),
    ("predicate p = $1;", "must be a bool"),
    ("measure m = 1; predicate $m = true;", "declared already"),
    ("measure m = 1; measure k = $m;", "is a result of the run"),
    (in_agent("") + " measure m = count{ Robot[$low] };", "write it.low"),
    (in_agent("") + " predicate p = forall{ $Robot };", "forall takes one form"),
    ("param $limit = 1;", "declared already, on line 1"),
    ("const $a = b + 1; const b = a;", "(a -> b -> a)"),
    ("const a = $rnd;", "fixed before the run"),
    ("const a = $now;", "'now' has no value"),
    ("const a = 1 $/ (limit - 3);", "division by zero"),
    (in_agent("") + " system s = $Robot();", "Robot(int seed) takes 1 value, not 0"),
    (in_agent("") + " system s = Robot($0.5);", "must be an int"),
    (in_agent("") + " system s = Robot@$IDLE(1);", "Robot has no state 'IDLE'"),
    (in_agent("") + " system s = Robot(1) # $rate;", "the number of agents must be an int"),
    (in_agent("") + " system s = Robot(1) # $1000001;", "1,000,000 agents"),
    (in_action("n = 1$ "), "a ';' is missing"),
    (in_action("n = $;"), "expected an expression, not ';'"),
    (in_action("if n $= 1 { }"), "To compare, write =="),
    (in_action("if low $and low { }"), "Write &&"),
    (in_state("on $recieve PING -> IDLE;"), "Did you mean 'receive'?"),
    (in_agent("behavoiur$: A {}"), "meant to be 'behaviour'"),
    (in_agent("states: A { $state B {}"), "Is a '}' missing before it?"),
    ("$agnet A end", "Did you mean 'agent'?"),
    ("agent A states: S { }$", "stops short: expected 'attributes', "),
    ("$# a note", "A comment starts with //"),
    ("$/* a note", "close it with */"),
]


@pytest.mark.parametrize(("text", "words"), BAD, ids=[words for _, words in BAD])
def test_one_mistake_is_one_fault(faults, text, words):
    [fault] = faults(PRELUDE + text.replace("$", ""))
    assert words in fault.message
    assert (fault.line, fault.column) == (2, text.index("$") + 1)


def test_the_report_has_every_fault_and_warning_in_order():
    text = """agent A
\tattributes: real x = 0
\tviews: bool near = exists{ B[it.x < reach] };
\ton time { x = 2 * dt; }
end"""
    with pytest.raises(sim.SlamError) as caught:
        sim.parse_slam(text)
    assert str(caught.value).splitlines()[:3] == [
        "<text>:2:24: error: a ';' is missing here",
        "   attributes: real x = 0",
        "                         ^",
    ]
    found = [(fault.line, fault.column, fault.severity) for fault in caught.value.faults]
    assert found == [(2, 24, "error"), (3, 29, "error"), (3, 38, "error"), (4, 12, "warning")]


def test_a_syntax_error_hides_none_in_other_declarations(faults):
    found = faults("const a = ;\nagent A\n  states: S {\nend\nmessage M of;\nmeasure m = a;")
    assert [fault.line for fault in found] == [1, 4, 5]


def test_the_report_keeps_control_characters_from_the_terminal(faults):
    [fault] = faults("const a = \x1b[2J;")
    assert "\x1b" not in str(fault)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fuel = 1 +\n fuel $/ n;", "division by zero"),
        ("n = 1 $% n;", "division by zero"),
        ("fuel = sqrt(4) + $sqrt(n - 1);", "sqrt(-1) is not defined"),
        ("fuel = (-8) $^ 0.5;", "is not defined"),
        ("fuel = $exp(1000);", "exp(1000) is too large"),
        ("n = 4000000000 $* 4000000000;", "does not fit in an int"),
        ("n = $floor(mean{ it.n : Robot });", "nan does not fit in an int"),
        ("fuel = $Exp[-1];", "zero or more, not -1"),
        ("fuel = $N[0, -1];", "zero or more, not -1"),
        ("send PING in $-2;", "zero or more, not -2"),
    ],
)
def test_a_failure_at_run_time_names_the_place_the_agent_and_the_time(measures, command, words):
    text = PRELUDE + in_action(command) + " system s = Robot(1);"
    with pytest.raises(sim.SlamError) as caught:
        measures(text.replace("$", ""), until=5)
    [fault] = caught.value.faults
    assert fault.message.startswith("Robot-1, at t=1: ") and words in fault.message
    before = text[: text.index("$")].split("\n")
    assert (fault.line, fault.column) == (len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("states: S { after 1 - 2 * now -> S; }", "A-1, at t=1: a delay or a timeout"),
        ("states: S { after 1 select { [-1] -> S; } }", "A-1, at t=1: a weight"),
        ("views: real v = 1 / (now - 3); end measure m = sum{ it.v : A }; agent B", "A-1, at t=3"),
        ("end measure m = log(0); agent B", "the measure m, at t=3: log(0)"),
        ("attributes: int a = 1 / 0;", "a new A, at t=0: division by zero"),
        ("attributes: real x = 1e308 * 10; real y = 0;", "must be finite"),
    ],
)
def test_failures_outside_commands_are_explained_too(measures, body, words):
    with pytest.raises(sim.SlamError, match=rf"<text>:2:\d+: error: .*{re.escape(words)}"):
        measures(f"system s = A;\nagent A {body} end", until=3)


@pytest.mark.parametrize(("count", "words"), [(-1, "cannot be -1"), (600_000, "1,000,000")])
def test_a_bad_population_is_refused_before_anyone_is_created(measures, count, words):
    text = "param n = 1; agent A attributes: int a = 1 / 0; end system s = A # n | A # n;"
    with pytest.raises(sim.SlamError, match=words):
        measures(text, params={"n": count})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("// " + "x" * 500_000, "500,000 characters"),
        ("const a = " + "-" * 5000 + "1;", "more than 90 deep"),
        ("const a = 1" + " + 1" * 5000 + ";", "more than 90 deep"),
        (in_action("if low {" * 500 + "}" * 500), "more than 90 deep"),
        (in_action("if low {} else " * 501 + "{}"), "500 branches"),
        (
            "".join(f"agent A{n} end " for n in range(1000))
            + f"predicate p = {'exists{[' * 3}true{']}' * 3};",
            "200,000 terms",
        ),
    ],
    ids=["size", "unary", "chain", "blocks", "branches", "patterns"],
)
def test_input_past_a_limit_is_refused(faults, text, words):
    [fault] = faults(text)
    assert words in fault.message and len(str(fault)) < 500


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("(" * 3000 + "2" + ")" * 3000, 2),
        ("1" + " + 1" * 80, 81),
        ("1 / (" * 80 + "2.0" + ")" * 80, 2),
        ("int(" * 80 + "2" + ")" * 80, 2),
        ("sum{ 1 : A[0 < " * 25 + "1" + "] }" * 25, 1),
    ],
    ids=["brackets", "chain", "quotients", "calls", "aggregates"],
)
def test_input_within_the_limits_runs(measures, value, expected):
    assert measures(f"agent A end system s = A; measure m = {value};")["m"] == expected


@pytest.mark.parametrize(
    "commands",
    ["if n == 0 {" * 80 + "n = 7;" + "}" * 80, "if n > 0 {} else " * 500 + "{ n = 7; }"],
    ids=["blocks", "branches"],
)
def test_commands_within_the_limits_run(measures, commands):
    text = in_action(commands) + " measure m = sum{ it.n : Robot }; system s = Robot(1);"
    assert measures(text, until=1)["m"] == 7


EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.slam"))
WORDS = [
    re.findall(r"\w+[\[{]?|->|[<>=!]=|&&|\|\||\S", re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text))
    for path in EXAMPLES
    for text in [re.sub(r"(drones|people) = \d+", r"\1 = 5", path.read_text(encoding="utf-8"))]
]


@st.composite
def mutants(draw):
    words = list(draw(st.sampled_from(WORDS)))
    for _ in range(draw(st.integers(1, 2))):
        place = draw(st.integers(0, len(words) - 1))
        # A word of the same sort mostly gets past the parser, and on to the checker and the run.
        alike = [w for w in words if w[0].isalnum() == words[place][0].isalnum() and w != "400"]
        strays = ["", "0", "-1", "1e308", "true", "now", "dt", "rnd", "it", "any", "\0", "/*"]
        words[place] = draw(st.sampled_from(alike) | st.sampled_from(strays)) or "\n"
    return " ".join(words).replace(" . ", ".")


@pytest.mark.slow
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
@given(mutants())
def test_a_mutated_model_gives_a_result_or_a_slam_error(text):
    try:
        run = sim.run(sim.parse_slam(text), until=10, livelock_limit=5000)
    except sim.Livelock:
        reject()  # A valid model, whose timeouts of zero go round for ever.
    except sim.SlamError as error:
        assert all(fault.source == text.split("\n")[fault.line - 1] for fault in error.faults)
        assert not re.search(r"Token|Terminal|\$END|__ANON|LSQB|\bv\d+\b", str(error))
    else:
        assert run.now == 10


@pytest.mark.parametrize(
    ("delay", "warns"),
    [
        ("Exp[twice]", True),
        ("1 + Exp[age]", True),
        ("Exp[steady]", False),
        ("twice + Exp[1]", False),
    ],
)
def test_a_rate_that_can_change_during_its_wait_gets_a_warning(delay, warns):
    model = sim.parse_slam(f"""
        agent A:
          attributes: real age = 0; real k = 1;
          views: int crowd = count{{ A }}; int twice = 2 * crowd; real steady = 2 * k;
          on time {{ age = age + dt; }}
          behaviour: init state S {{ after {delay} -> T; }} state T {{ }}
        end
        system s = A;""")
    assert ["read once" in each.message for each in model.warnings] == [True] * warns


@pytest.mark.parametrize(("action", "word"), [("-> S { spawn A(); }", "spawn"), ("none", "none")])
def test_what_only_sibilla_has_is_refused_by_name(action, word):
    with pytest.raises(sim.SlamError, match=f"'{word}' is not supported"):
        sim.parse_slam(f"agent A: behaviour: state S {{ after 1 {action} }} end system s = A;")
