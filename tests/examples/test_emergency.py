"""examples/emergency.py, against queueing theory."""

import runpy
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
    run = sim.run(main, params={"days": 30}, log=True)
    metrics = run.metrics
    grades = [record["grade"] for record in run.log.where(event="gave up")]
    assert len(grades) == metrics["doctors.timeouts"] > 0
    waited = metrics["doctors.wait.count"] * metrics["doctors.wait.mean"]
    waited += sum({2: 240, 3: 120}[grade] for grade in grades)
    # Those who are left in the queue at the end have not yet been counted.
    _, lengths = run.series("doctors.queue")
    uncounted = metrics["doctors.queue.mean"] * 30 * DAY - waited
    assert -1e-6 <= uncounted <= lengths[-1] * 240 + 1e-6


def test_as_a_script_it_accounts_for_thirteen_days_of_patients(capsys):
    runpy.run_path(str(PATH), run_name="__main__")
    words = capsys.readouterr().out.replace(",", "").split()
    seen, gave_up = int(words[1]), int(words[4])
    assert seen + gave_up == pytest.approx(13 * 24 * 6, abs=4 * (13 * 24 * 6) ** 0.5)
