"""`actorsim run`."""

import json
import re
from pathlib import Path

import pytest

MODEL = """
from __future__ import annotations
import enum
from pathlib import Path
from typing import Literal
import actorsim as sim
from beside import STEP

class Mode(enum.Enum):
    FAST = "fast"

async def main(tank: float = 120, label: str = "x"):
    level = sim.Level("stock", 4, record=True)
    print("hello")
    await sim.sleep(STEP)
    level.set(0)
    await sim.sleep(STEP)
    return {"fuel": tank, label: 1}

async def typed(
    n: int = 0, x: float = 0, on: bool = False, text: str = "", mode: Mode = Mode.FAST,
    size: Literal[1, 2] = 1, limit: float | None = 1, point: tuple[float, float] = (0, 0),
    file: Path | None = None, bare=1, hidden: Sequence[float] = (),
):
    return {name: repr(value) for name, value in locals().items()}

async def crash():
    await sim.sleep(2)
    await sim.sleep(-1)

async def stuck():
    await sim.Event(name="go").wait()

def plain():
    pass
"""


@pytest.fixture
def run(cli, write):
    write(MODEL)
    write("STEP = 2", "beside.py")
    write("async def main(:\n", "broken.py")
    return lambda *words: cli("run", *words)


def test_the_summary_has_the_time_the_result_and_the_metrics(run):
    done = run("model.py", "--set", "tank=1.5", "--seed", "3", "--every", "2")
    rows = [line.split() for line in done.stdout.splitlines()]
    assert done.exit_code == 0
    assert rows[:5] == [["hello"], ["t", "stock"], ["0", "4"], ["2", "0"], ["4", "0"]]
    assert "Ended at t=4 (seed 3)." in done.stdout
    assert ["fuel", "1.5"] in rows
    assert ["measure", "mean", "std", "min", "max", "count"] in rows
    assert ["stock", "2", "2", "0", "4", "1"] in rows


def test_json_is_not_spoilt_by_what_the_model_prints(run):
    data = json.loads(run("model.py", "--json", "--until", "8", "--log", "out.jsonl").stdout)
    assert (data["now"], data["value"]["fuel"], data["metrics"]["stock.mean"]) == (8, 120, 1)


def test_a_users_text_stays_text(run):
    assert "\\x1b[2J[bold]" in run("model.py", "--set", "label=\x1b[2J[bold]").stdout


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("n=3", "3"),
        ("n=1_000", "1000"),
        ("x=3", "3.0"),
        ("x=inf", "inf"),
        ("x=.5", "0.5"),
        ("on=True", "True"),
        ("text=007", "'007'"),
        ("text=None", "'None'"),
        ("mode=fast", "<Mode.FAST: 'fast'>"),
        ("size=2", "2"),
        ("limit=none", "None"),
        ("point=1,2", "(1.0, 2.0)"),
        ("bare=1.5", "1.5"),
        ("file=7", repr(Path("7"))),
        ("hidden=1,2", "(1, 2)"),
    ],
)
def test_a_setting_is_converted_by_its_annotation(run, setting, value):
    done = run("model.py:typed", "--json", "--set", setting)
    assert json.loads(done.stdout)["value"][setting.partition("=")[0]] == value


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["modle.py"], 2, "there is no file modle.py. Did you mean 'model.py'?"),
        (["model.py:mian"], 2, "Did you mean 'main'?"),
        (["model.py:plain"], 2, "plain is not async"),
        (["model.py", "--set", "tnak=1"], 2, "Did you mean 'tank'?"),
        (["model.py", "--set", "tank"], 2, "takes name=value"),
        (["model.py:typed", "--set", "n=1.5"], 2, "'n' must be a whole number, not '1.5'"),
        (["model.py:typed", "--set", "mode=slow"], 2, "must be one of FAST, not 'slow'"),
        (["model.py", "--log", "model.py"], 2, "choose another file"),
        (["model.py", "--log", "nowhere/log"], 2, "no folder 'nowhere'"),
        (["model.py", "--system", "x"], 2, "for SLAM models"),
        (["model.py:stuck"], 1, "stuck waits for go.wait() since t=0, at model.py:"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(run, words, status, message):
    done = run(*words)
    assert (done.exit_code, message in done.stderr, "Traceback" in done.stderr) == (
        status,
        True,
        False,
    )


def test_a_models_exception_gets_its_own_traceback(run):
    done = run("model.py:crash")
    assert done.exit_code == 1
    assert done.stderr.count('  File "') == 1
    for text in ("await sim.sleep(-1)", "must be zero or more", "in crash at t=2"):
        assert text in done.stderr
    assert run("broken.py").stderr.startswith('  File "broken.py", line 1')


def test_a_misspelt_attribute_gets_a_hint(run, write):
    write("import actorsim as sim\nasync def main():\n    sim.Actor().knowlege", "typo.py")
    assert re.search(r"Did you mean\W+knowledge'", run("typo.py").stderr)


def test_a_slam_model_takes_parameters_and_a_system(run, write):
    text = """param n = 2; param lambda = 0.5; param on = true; param twice = 2 * n;
        agent A end measure m = on ? count{ A } * lambda + twice : -1;
        system few = A # n; system many[int k] = A # (k * n);"""
    write(text, "tunable.slam")
    done = run("tunable.slam", "--set", "lambda=2", "--set", "n=3", "--system", "many(5)", "--json")
    assert json.loads(done.stdout)["metrics"] == {"m": 36}


def test_a_pace_follows_the_wall_clock(run, monkeypatch):
    slept = []
    monkeypatch.setattr("time.monotonic", lambda: 1000 + sum(slept))
    monkeypatch.setattr("time.sleep", slept.append)
    assert run("model.py", "--pace", 2).exit_code == 0
    assert sum(slept) == 2
    assert "must be above 0" in run("model.py", "--pace", 0).stderr


@pytest.mark.slow
def test_gridlocks_are_given_as_data(spawn, write):
    write("""
        import actorsim as sim

        async def main():
            traffic = sim.Traffic(sim.Map.from_grid(["....."]), name="aisle")

            async def go(robot, goal):
                await traffic.go(robot, (goal, 0), speed=1)

            for name, x, goal in ("a", 0, 2), ("b", 2, 0):
                robot = sim.Actor(name=name, position=(x, 0))
                traffic.add(robot)
                robot.start(go, goal)
    """)
    out, err = spawn("run", "model.py", "--until=9", "--json").communicate()
    [gridlock] = json.loads(out)["gridlocks"]
    assert gridlock["blocked"][0]["waiting_for"] == "aisle.go(a, (2, 0)), with b in the way"
    assert "gridlock" in err


@pytest.mark.slow
def test_a_warning_cannot_control_the_terminal(write, spawn):
    write("import warnings\nasync def main(): warnings.warn('ann' + chr(27) + '[2J')")
    assert r"ann\x1b[2J" in spawn("run", "model.py").communicate()[1]
