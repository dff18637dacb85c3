"""examples/hospital/."""

import runpy
import subprocess
import sys
from itertools import pairwise
from math import dist
from pathlib import Path

import pytest
import shapely

import actorsim as sim

FOLDER = Path(__file__).parents[2] / "examples" / "hospital"


@pytest.fixture
def main(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    yield runpy.run_path(str(FOLDER / "hospital.py"))["main"]
    del sys.modules["lift"], sys.modules["building"]


@pytest.mark.parametrize("shuffle", [False, True])
def test_all_five_rounds_finish_and_everything_is_delivered(main, shuffle):
    value = sim.run(main, shuffle=shuffle).value
    # Medicine and lunch in ward 7; lunch in ward 8, whose sample has gone.
    assert (value["finished"], value["in_ward_7"], value["in_ward_8"]) == (5, 2, 1)


def test_the_blocked_corridor_and_the_busy_lift_are_retried(main):
    run = sim.run(main, log=True)
    errors = {(record["tag"], record["recovery"]) for record in run.log.where(event="line_error")}
    assert errors == {("PathBlocked", "retry"), ("LiftBusy", "retry")}
    # While it is mopped, nobody stops nearer to the spill than a second's travel allows.
    stops = [r for r in run.log.where(event="motion", until=130) if r["actor"] != "cleaner"]
    assert min(dist(record["position"], (300, 330)) for record in stops) >= 30 - 14
    assert not [r for r in stops if r["position"][0] < 300 and r["position"][1] > 300]


def test_the_lift_carries_one_robot_at_a_time(main):
    log = sim.run(main, log=True).log
    arrivals = [record["t"] for record in log.where(event="emit") if record["tag"] == "DoorsOpen"]
    # Four robots go up and two come down; a trip is 160 dm at 16 dm/s, and 2 s for the doors.
    assert len(arrivals) == 6
    assert all(later - earlier >= 12 for earlier, later in pairwise(arrivals))


def test_no_robot_goes_through_a_wall_but_in_the_lift(main):
    log = sim.run(main, log=True).log
    walls = shapely.MultiLineString(sys.modules["building"].WALLS)
    paths = [
        shapely.LineString([record["position"], *(entry[1:] for entry in record["path"])])
        for record in log.where(event="motion")
        if "path" in record
    ]
    walks = [path for path in paths if not path.bounds[0] == path.bounds[2] == 450]
    assert len(walks) > 20
    assert min(walk.distance(walls) for walk in walks) == pytest.approx(4)


def test_with_a_dry_floor_nobody_is_turned_back(main):
    assert sim.run(main, params={"mopping": 0}).value["setbacks"] == 0


def test_if_the_corridor_stays_shut_only_the_linen_arrives(main):
    value = sim.run(main, params={"mopping": 2000}).value
    assert (value["finished"], value["setbacks"], value["in_ward_7"]) == (1, 30, 0)


def test_the_scripts_pass_the_check():
    scripts = sorted(FOLDER.glob("rounds/*.script"))
    command = [sys.executable, "-m", "actorsim", "check", *scripts, "-i", FOLDER / "lift.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("no faults")) == (0, 5)
