"""examples/rescue.py."""

import json
import os
import runpy
import subprocess
import sys
from math import dist
from pathlib import Path

import pytest

import actorsim as sim

PATH = Path(__file__).parents[2] / "examples" / "rescue.py"


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(PATH))


@pytest.mark.parametrize("seed", range(4))
def test_everyone_is_found_and_rescued_with_charge_to_spare(example, seed):
    run = sim.run(example["main"], seed=seed, log=True)
    assert run.value["found"] == run.value["rescued"] == 6
    assert sum(record["tag"] == "Aboard" for record in run.log.where(event="emit")) == 6
    assert min(record["value"] for record in run.log.where(event="attribute")) > 0
    assert run.blocked == []


@pytest.mark.parametrize("seed", range(4))
def test_the_rescuer_that_would_arrive_first_goes(example, seed):
    run = sim.run(example["main"], params={"survivors": 1}, seed=seed, log=True)
    spot = next(iter(run.log.where(actor="survivor-1", event="motion")))["position"]
    offers = {
        record["actor"]: record["message"]["arrival"]
        for record in run.log.where(event="send")
        if record["type"] == "Offer" and record["message"]["arrival"] != "inf"
    }
    assert len(offers) > 1
    best = min(offers, key=offers.get)
    assert {record["actor"] for record in run.log.where(event="line")} == {best}

    # The real flight starts when the offers are in, half a minute after they were worked out.
    [winch] = [record for record in run.log.where(event="line") if record["text"] == "Winch"]
    assert winch["t"] == pytest.approx(offers[best] + 0.5)
    motion = [r for r in run.log.where(actor=best, event="motion") if r["t"] == winch["t"]]
    assert dist(motion[0]["position"], spot) == 0


def test_with_no_rescuers_the_run_still_ends(example, capsys):
    run = sim.run(example["main"], params={"rescuers": 0, "survivors": 2})
    assert (run.value["found"], run.value["rescued"]) == (2, 0)
    assert capsys.readouterr().out.count("no rescuer can reach") == 2


@pytest.mark.slow
def test_the_command_tells_the_story_and_its_log_depends_on_the_seed_alone(tmp_path):
    def run(seed, hash_seed):
        log = tmp_path / f"{seed}-{hash_seed}.jsonl"
        command = [sys.executable, "-m", "actorsim", "run", PATH, "--log", log, "--seed", seed]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        # Rehearsals must stay silent.
        assert (done.stdout.count(" is aboard "), done.stderr) == (6, "")
        return log.read_bytes().splitlines()

    lines = run("0", "1")
    assert run("0", "2") == lines
    assert run("1", "1")[1:] != lines[1:]
    assert {"places", "rehearsal", "line"} <= {json.loads(line).get("event") for line in lines}
