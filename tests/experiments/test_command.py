import json
import os
import pty
import subprocess
import sys

import pytest

MODEL = """
    import actorsim as sim

    async def main(size: int = 1, spot: tuple[int, int] = (0, 0), word: str = ""):
        print("chatter")
        sim.Level("depth", initial=size, record=True)
        return {"total": size + sum(spot), "letters": len(word), "u": sim.rng().random()}
"""


@pytest.fixture(autouse=True)
def model(folder):
    folder.write(MODEL)


@pytest.mark.slow
def test_json_has_estimates_differences_and_series_whatever_the_model_prints(folder):
    options = ["--sweep", "size=1, 4", "--until", 2, "--every", 1, "--replications", 3]
    done = folder.experiment("model.py", *options, "--json", "--plot", "plot.png")
    first, second = json.loads(done.stdout)["scenarios"]
    assert done.stderr.count("chatter") == 6
    assert (first["params"], second["params"]) == ({"size": 1}, {"size": 4})
    assert second["estimates"]["total"] == {"mean": 4, "low": 4, "high": 4, "n": 3, "missing": 0}
    assert second["differences"]["total"]["mean"] == 3
    assert second["series"]["depth"]["times"] == [0, 1, 2]
    assert (folder.path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_swept_values_are_split_outside_brackets_and_converted_by_annotation(folder):
    sweeps = ["--sweep", "spot=(1,2),[3, 4]", "--sweep", "word=007,'a,b,c',it's"]
    folder.invoke("model.py", *sweeps, "--replications", 1, "--out", "out.csv")
    found = [(row["total"], row["letters"]) for row in folder.rows()]
    assert found == [(total, letters) for total in "48" for letters in "354"]


@pytest.mark.slow
@pytest.mark.parametrize("option", [("--metric", "totl"), ("--precision", "totl=5%")])
def test_a_misspelt_metric_gets_a_suggestion_and_costs_no_results(folder, option):
    done = folder.invoke("model.py", *option, "--replications", 2, "--out", "out.csv")
    assert done.exit_code == 2
    assert "Did you mean 'total'?" in done.stderr
    assert "letters" in done.stdout
    assert len(folder.rows()) == 2


@pytest.mark.slow
def test_progress_is_shown_on_a_terminal_only(folder):
    assert folder.invoke("model.py", "--replications", 1).stderr == ""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "actorsim", "experiment", "model.py", "--replications", "1"]
    environment = os.environ | {"TERM": "xterm"}
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        done = subprocess.run(
            command, cwd=folder.path, stdout=subprocess.PIPE, stderr=terminal, env=environment
        )
        assert b"runs" in screen.read(4096)
    assert b"\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep siz=1,2", "Did you mean 'size'?"),
        ("--sweep size=1,big", "'size' takes int, not 'big'"),
        ("--sweep size", "takes name=value"),
        ("--sweep size=1,,2", "empty value"),
        ("--sweep size=1 --sweep size=2", "swept twice"),
        ("--sweep size=1 --set size=2", "both set and swept"),
        ("--precision u=tight", "such as 0.05"),
        ("--workers 2 --dask somewhere", "not both"),
        ("--plot plot.txt", ".png"),
        ("--out model.py", "choose another file"),
        ("--out nowhere/out.csv", "no folder"),
    ],
)
def test_wrong_usage_is_refused_before_anything_runs(folder, options, message):
    done = folder.invoke("model.py", *options.split())
    assert done.exit_code == 2
    assert message in done.stderr
    assert "chatter" not in done.output
