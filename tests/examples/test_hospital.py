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
    del sys.modules["building"]


@pytest.mark.parametrize("shuffle", [False, True])
def test_all_five_rounds_finish_and_everything_is_delivered(main, shuffle):
    value = sim.run(main, shuffle=shuffle).value
    # Medicine and lunch in ward 7; lunch in ward 8, whose sample has gone.
    assert (value["finished"], value["in_ward_7"], value["in_ward_8"]) == (5, 2, 1)


def test_the_blocked_corridor_is_retried(main):
    run = sim.run(main, log=True)
    errors = {(record["tag"], record["recovery"]) for record in run.log.where(event="line_error")}
    assert errors == {("PathBlocked", "retry")}
    # While it is mopped, robots are stopped at the very edge of the wet floor.
    stops = [r for r in run.log.where(event="motion", until=130) if r["actor"] != "cleaner"]
    assert min(dist(record["position"], (300, 90, 40)) for record in stops) == pytest.approx(30)
    assert not [r for r in stops if r["position"][0] < 300 and r["position"][2] > 0]


def test_the_lift_carries_one_robot_at_a_time(main):
    run = sim.run(main, log=True)
    booked = [(r["t"], r["rides"]) for r in run.log.where(event="lift")]
    rides = sorted(
        {
            tuple(ride)
            for (_, rides), (until, _) in pairwise([*booked, (run.now, [])])
            for ride in rides
            if ride[0] < until
        }
    )
    # Four robots go up and two come down; a ride is 40 dm at 10 dm/s, and 4 s at each end.
    assert [end - start for start, end, _ in rides] == pytest.approx([12] * 6)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(rides))
    assert run.metrics["fleet.lift.wait.count"] == 6


def test_no_robot_goes_through_a_wall(main):
    log = sim.run(main, log=True).log
    walls = shapely.MultiLineString(sys.modules["building"].WALLS)
    paths = [
        shapely.LineString([record["position"][:2], *(at[1:3] for at in record["path"])])
        for record in log.where(event="motion")
        if "path" in record
    ]
    assert len(paths) > 20
    # A door is 20 dm wide.
    assert min(path.distance(walls) for path in paths) == pytest.approx(10)


def test_with_a_dry_floor_nobody_is_turned_back(main):
    assert sim.run(main, params={"mopping": 0}).value["setbacks"] == 0


def test_if_the_corridor_stays_shut_only_the_linen_arrives(main):
    value = sim.run(main, params={"mopping": 2000}).value
    assert (value["finished"], value["setbacks"], value["in_ward_7"]) == (1, 30, 0)


def test_the_scripts_pass_the_check():
    scripts = sorted(FOLDER.glob("rounds/*.script"))
    command = [sys.executable, "-m", "actorsim", "check", *scripts]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("no faults")) == (0, 5)
