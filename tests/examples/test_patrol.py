"""examples/patrol.py."""

import runpy
from pathlib import Path

import pytest
from geographiclib.geodesic import Geodesic

import actorsim as sim

PATH = Path(__file__).parents[2] / "examples" / "patrol.py"


def test_ships_are_inspected_from_within_radar_range_and_the_reserve_is_kept():
    example = runpy.run_path(str(PATH))
    run = sim.run(example["main"], params={"sorties": 2}, log=True)
    assert run.value["least_fuel"] >= example["RESERVE"]
    rides = list(run.log.where(event="attach"))
    assert len(rides) == run.value["inspected"] > 3
    for ride in rides:
        assert sum(x * x for x in ride.offset) ** 0.5 == pytest.approx(example["EYESIGHT"])

    # The first ship is met at the very edge of the radar's range.
    chase = next(iter(run.log.where(event="chase")))
    [*_, aircraft] = run.log.where(actor=chase.actor, event="motion", until=chase.t)
    [*_, ship] = run.log.where(actor=chase.target, event="motion", until=chase.t)
    [[arrival, *port]] = ship.path
    line = Geodesic.WGS84.InverseLine(*ship.position, *port)
    there = line.Position(line.s13 * chase.t / arrival)
    gap = Geodesic.WGS84.Inverse(*aircraft.position, there["lat2"], there["lon2"])["s12"]
    assert gap == pytest.approx(example["RADAR"], abs=1e-3)
