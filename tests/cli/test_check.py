"""`actorsim check`."""

import sys

import pytest

LIBRARY = '''
import actorsim as sim

doors = sim.Instructions()
spare = sim.Instructions()

@doors.add("Open")
def open_door(robot, door: int):
    """Open a door."""
    raise SystemExit("a check must run nothing")
'''


@pytest.fixture
def check(cli, write):
    write(LIBRARY, "doors.py")
    write("Open 3\nGo home\n", "good.script")

    def check(*arguments):
        done = cli("check", *arguments)
        return done.exit_code, done.output

    yield check
    sys.modules.pop("doors", None)


def test_every_faulty_line_of_every_file_is_reported(check, tmp_path):
    (tmp_path / "bad.txt").write_text("Opn 3\nWait 1\n\nOpen \x1b[2J\n")
    assert check("bad.txt", "good.script", "--instructions", "doors.py") == (
        1,
        "bad.txt, line 1: there is no instruction 'Opn'. Did you mean 'Open'?\n"
        "bad.txt, line 4: door must be a whole number, not '\\x1b[2J'. Usage: Open door\n"
        "good.script: no faults\n",
    )


def test_wildcards_work_where_the_shell_leaves_them(check, tmp_path):
    (tmp_path / "a[1].script").write_text("Wait 1")
    assert check("*.script", "a[1].script", "-i", "doors") == (
        0,
        "a[1].script: no faults\ngood.script: no faults\na[1].script: no faults\n",
    )
    status, output = check("*.slam")
    assert status == 2 and "'*.slam' does not exist" in output


@pytest.mark.parametrize(("module", "status"), [("doors", 0), ("doors.py:spare", 1)])
def test_instructions_come_from_a_module_or_one_of_its_names(check, module, status):
    assert check("good.script", "-i", module)[0] == status


def test_the_instructions_are_listed_with_their_help(check):
    status, output = check("--list", "-i", "doors.py:doors")
    assert status == 0
    assert output.startswith("Wait time\n    Let time pass.\n")
    assert output.endswith("Open door\n    Open a door.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a script"),
        (["missing.script"], "does not exist"),
        (["doors.py"], "give it with --instructions"),
        (["--list", "-i", "door.py"], "Did you mean 'doors.py'?"),
        (["--list", "-i", "no.such"], "there is no module no.such"),
        (["--list", "-i", "json"], "json has no instructions"),
        (["--list", "-i", "doors:door"], "Did you mean 'doors'?"),
    ],
)
def test_wrong_usage_gets_a_message(check, arguments, message):
    status, output = check(*arguments)
    assert (status, message in output) == (2, True), output


@pytest.mark.parametrize(
    ("text", "status", "report"),
    [("agent {", 1, "model.slam:1:7: error"), ("", 0, "warning")],
)
def test_a_slam_model_fails_on_errors_and_not_on_warnings(check, tmp_path, text, status, report):
    (tmp_path / "model.slam").write_text(text)
    got, output = check("model.slam")
    assert (got, report in output) == (status, True), output
