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
