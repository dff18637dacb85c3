"""examples/warehouse.py."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import actorsim as sim

EXAMPLE = Path(__file__).parents[2] / "examples" / "warehouse.py"
warehouse = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def shift(robots, duration, **settings):
    return sim.run(warehouse.main, params={"robots": robots, "duration": duration}, **settings)


@pytest.mark.slow
def test_throughput_levels_off_as_the_aisles_fill():
    few, some, many = (shift(robots, 150) for robots in (10, 40, 70))
    rates = [run.value["orders_per_hour"] for run in (few, some, many)]
    assert rates[1] > 1.5 * rates[0]
    assert rates[2] < 1.15 * rates[1]
    assert many.metrics["aisles.delay.mean"] > 5 * few.metrics["aisles.delay.mean"]


def test_a_robot_reaches_its_shelf_when_its_best_rehearsal_said():
    log = shift(12, 100, log=True).log
    promised, seen, kept = {}, set(), 0
    for record in log.where(event=["rehearsal", "go_end"]):
        if record["event"] == "go_end" and (times := promised.pop(record["actor"], None)):
            # At first the others are idle, and a detour round one is given up when it leaves.
            is_first = record["actor"] not in seen
            assert record["t"] <= min(times) if is_first else record["t"] == min(times)
            kept += not is_first
            seen.add(record["actor"])
        elif record.get("outcome") == "done":
            promised.setdefault(record["actor"], []).append(record["ended"])
    assert kept > 25


def test_robots_recharge_before_they_run_flat():
    metrics = shift(3, 2000).metrics
    # A full battery is down to its reserve after 80 / 0.05 = 1,600 s.
    assert metrics["battery_left.count"] >= 3
    assert 10 < metrics["battery_left.min"] <= metrics["battery_left.max"] < warehouse.RESERVE
