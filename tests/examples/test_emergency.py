"""examples/emergency.py, against queueing theory."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import actorsim as sim

PATH = Path(__file__).parents[2] / "examples" / "emergency.py"
DAY = 24 * 60
MEAN_TREATMENT = 0.1 * 45 + 0.3 * 30 + 0.6 * 15


@pytest.fixture(scope="module")
def main():
    return runpy.run_path(str(PATH))["main"]


def test_with_five_doctors_everyone_is_seen_and_littles_law_holds(main):
    metrics = sim.run(main, params={"by_day": 5, "by_night": 5, "days": 100}).metrics
    seen_per_minute = metrics["doctors.wait.count"] / (100 * DAY)
    assert metrics["doctors.timeouts"] == 0
    # Of 14,400 patients, the standard error is 0.8% in the count and 1.4% in the work.
    assert seen_per_minute == pytest.approx(6 / 60, rel=0.03)
    assert metrics["doctors.utilisation"] == pytest.approx(6 / 60 * MEAN_TREATMENT / 5, rel=0.05)
    in_queue = seen_per_minute * metrics["doctors.wait.mean"]
    assert metrics["doctors.queue.mean"] == pytest.approx(in_queue, rel=0.01)


def test_those_who_give_up_have_queued_for_as_long_as_their_patience(main):
    run = sim.run(main, params={"days": 30})
    metrics = run.metrics
    patients = run.table("patients")
    grades = list(patients.grade[~patients.seen])
    assert len(grades) == metrics["doctors.timeouts"] > 0
    waited = metrics["doctors.wait.count"] * metrics["doctors.wait.mean"]
    waited += sum({2: 240, 3: 120}[grade] for grade in grades)
    # Those who are left in the queue at the end have not yet been counted.
    _, lengths = run.series("doctors.queue")
    uncounted = metrics["doctors.queue.mean"] * 30 * DAY - waited
    assert -1e-6 <= uncounted <= lengths[-1] * 240 + 1e-6


def test_arrivals_follow_the_hour_of_the_day(main):
    patients = sim.run(main, params={"by_day": 9, "by_night": 9, "days": 50}).table("patients")
    by_quarter = patients.groupby(patients.hour // 6).size()
    # The least is 900, with a standard error of 30.
    assert list(by_quarter) == pytest.approx([50 * 36 * x for x in (0.5, 1.2, 1.3, 1)], rel=0.1)


@pytest.mark.slow
def test_as_a_script_it_finds_that_more_doctors_shorten_the_wait():
    done = subprocess.run([sys.executable, PATH], capture_output=True, text=True, check=True)
    [row] = [line for line in done.stdout.splitlines() if line.startswith("doctors.wait.mean")]
    base, *others = map(float, re.findall(r"([\d.]+) ±", row))
    assert row.count("*") == 2
    assert max(others) < base
