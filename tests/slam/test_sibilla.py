"""Where a text would mean something else in Sibilla."""

import pytest

import actorsim as sim

MODEL = """const n = 4; message M;
agent A attributes: real x = 3; states: S {{ after 1 -> T; }} T {{}} end // A
system s = A # n // n
;
{}
"""


@pytest.mark.parametrize(
    "line",
    [
        "measure m = 3 // 4",
        "measure m = 3. //.5",
        "measure m = n//n",
        "measure m = (n + 1) // (n - 1) + 2",
        "measure m = count{A} // count{A[it.x > 1]}",
        "measure m = n // -sqrt(2)",
        "measure m = n // PI measure k = 1",
        "measure m = n\n    // n",
        "const c = 8 // 2\n;",
        "measure m = sum{ it.x // it.x\n : A }",
    ],
)
def test_a_comment_that_could_be_a_division_gets_a_warning(line):
    [warning] = sim.parse_slam(MODEL.format(line)).warnings
    assert "write a / b" in warning.message
    assert warning.source[warning.column - 1 :].startswith("//")


@pytest.mark.parametrize(
    "line",
    [
        "measure m = n; // 4",
        "measure m = n // n is the size",
        "measure m = n // metres",
        "measure m = n\n// k\nmeasure k = 1",
        "measure m = n + // n\n 1",
        "measure m = n /* n // 2 */",
        "agent B states: S { } // S\n end",
    ],
)
def test_an_ordinary_comment_gets_none(line):
    assert sim.parse_slam(MODEL.format(line)).warnings == []


@pytest.mark.parametrize("line", ["const c = 8 // 2;", "const c = (8 // 2);"])
def test_the_syntax_error_that_a_division_leaves_is_explained(faults, line):
    assert any("write a / b" in fault.message for fault in faults(MODEL.format(line)))


GROUPING = """const a = 7; const b = 5; const c = 3; const p = false; const q = true;
agent A attributes: int n = 1; end agent B end system s = A | B;
{}
"""


def counting(text):
    return f"measure m = count{{ {text} }}"


def value(text):
    return f"measure m = {text}"


def truth(text):
    return f"measure m = ({text}) ? 1 : 0"


@pytest.mark.parametrize(
    ("form", "text", "here", "there", "values"),
    [
        (value, "a + b % c", "a + (b % c)", "(a + b) % c", (9, 0)),
        (value, "a % b * c", "(a % b) * c", "a % (b * c)", (6, 7)),
        (value, "2 ^ c ^ 2", "2 ^ (c ^ 2)", "(2 ^ c) ^ 2", (512, 64)),
        (value, "-a + b", "(-a) + b", "-(a + b)", (-2, -12)),
        (value, "a - +b + c", "(a - (+b)) + c", "a - (+(b + c))", (5, -1)),
        (value, "30 / -b * c", "(30 / (-b)) * c", "30 / (-(b * c))", (-18, -2)),
        (value, "-a < b ? c : 1", "((-a) < b) ? c : 1", "-((a < b) ? c : 1)", (3, -1)),
        (truth, "!q && p", "(!q) && p", "!(q && p)", (0, 1)),
        (truth, "p == p || q", "(p == p) || q", "p == (p || q)", (1, 0)),
        (truth, "q ? q : p ? p : q", "q ? q : (p ? p : q)", "(q ? q : p) ? p : q", (1, 0)),
        (counting, "A | B & B", "A | (B & B)", "(A | B) & B", (2, 1)),
        (counting, "A & A | B", "(A & A) | B", "A & (A | B)", (2, 1)),
        (counting, "!A & A", "(!A) & A", "!(A & A)", (0, 1)),
    ],
)
def test_operators_that_sibilla_groups_otherwise_get_a_warning(form, text, here, there, values):
    model = sim.parse_slam(GROUPING.format(form(text)))
    [warning] = model.warnings
    assert warning.line == 3
    assert f"means {here}, but in Sibilla it means {there}. Add brackets" in warning.message
    assert sim.run(model).metrics["m"] == values[0]
    for bracketed, expected in zip((here, there), values, strict=True):
        model = sim.parse_slam(GROUPING.format(form(bracketed)))
        assert model.warnings == []
        assert sim.run(model).metrics["m"] == expected


@pytest.mark.parametrize(
    "line",
    [
        # The same value.
        value("a * b % c + 1"),
        value("-a * b / c"),
        value("-a % b"),
        value("a + -b ^ 2"),
        value("+a + b"),
        value("!p ? a : b"),
        value("p ? -a : b + c"),
        value("((-a)) + abs(-b) + c"),
        truth("!p == q"),
        truth("p && q || p && !q"),
        counting("A & !B"),
        # No model for Sibilla has these, as their types do not fit there.
        truth("a < b && b < c"),
        truth("!p && a < b"),
        truth("-a < b"),
        value("p ? a : q ? b : c"),
    ],
)
def test_other_operators_get_none(line):
    assert sim.parse_slam(GROUPING.format(line)).warnings == []


@pytest.mark.parametrize(
    "line",
    [
        value("2 * (-a + b)"),
        value("p ? -a + b : c"),
        counting("[-it.n + abs(a) > 0 ? true : false] | [(-a + b) > 0]"),
        "agent C states: S { after -a + 9 -> S; } end",
        "system t = A # (a + b % c);",
    ],
)
def test_the_warning_comes_once_wherever_the_operators_stand(line):
    [warning] = sim.parse_slam(GROUPING.format(line)).warnings
    assert "Add brackets" in warning.message


def test_a_chain_that_is_far_deeper_in_sibilla_gets_it_too():
    chain = " + ".join([" * ".join(["-1.0"] * 40)] * 40)
    [warning] = sim.parse_slam(GROUPING.format(value(chain))).warnings
    assert "Add brackets" in warning.message
