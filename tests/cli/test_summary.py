import json
import os
from types import SimpleNamespace

import pytest

from actorsim.cli import main

MODEL = """
import actorsim as sim

async def main():
    for number in range(16):
        await sim.Resource(name=f"aisle[{number}]").use(1)
    sim.Tally("picks").add(3)
    sim.Table("rows").add(x=1)
    return {"orders": 2}
"""


@pytest.fixture
def command(cli, write):
    write(MODEL)
    return lambda verb, *words: cli(verb, "model.py", *words)


def test_many_facilities_get_a_row_each(command):
    rows = {row[0]: row[1:] for row in map(str.split, command("run").stdout.splitlines()) if row}
    assert len(rows) < 25
    assert dict(zip(rows["facility"], rows["aisle[15]"], strict=True))["wait.mean"] == "0"
    assert dict(zip(rows["facility"], rows["aisle[0]"], strict=True))["utilisation"] == "0.0625"
    assert (rows["orders"], rows["picks"][0]) == (["2"], "3")


def test_both_commands_choose_metrics_by_wildcards(command):
    options = ["--metric", "aisle[1?].wait.max", "--metric", "p*.mean", "--json"]
    wanted = [*(f"aisle[{number}].wait.max" for number in range(10, 16)), "picks.mean"]
    assert list(json.loads(command("run", *options).stdout)["metrics"]) == wanted
    done = command("experiment", *options, "--replications", "1", "--workers", "1")
    assert list(json.loads(done.stdout)["scenarios"][0]["estimates"]) == wanted
    assert command("run", "--metric", "ord*").stdout.split()[-4:] == [
        "result",
        "value",
        "orders",
        "2",
    ]


def test_the_name_of_a_measure_chooses_all_of_its_metrics(command):
    wanted = {f"picks.{figure}" for figure in ("mean", "std", "min", "max", "count")}
    options = ["--metric", "picks", "--json"]
    assert set(json.loads(command("run", *options).stdout)["metrics"]) == wanted
    done = command("experiment", *options, "--replications", "1", "--workers", "1")
    assert set(json.loads(done.stdout)["scenarios"][0]["estimates"]) == wanted


def test_a_pattern_that_matches_nothing_costs_no_results(command):
    done = command("run", "--metric", "order", "--json")
    assert (done.exit_code, json.loads(done.stdout)["tables"]) == (
        2,
        {"rows": {"t": [16], "x": [1]}},
    )
    assert "Did you mean 'orders'?" in done.stderr


def test_a_pattern_does_not_become_the_names_of_files_on_windows(write, monkeypatch, capsys):
    write(MODEL)
    write("", "plan.mean")
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(
        "sys.argv", ["actorsim", "run", "model.py", "--metric", "p*.mean", "--json"]
    )
    main(standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["metrics"] == {"picks.mean": 3}
