"""examples/dry_drone.py."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "dry_drone.py"


def chance_of_ten_gales():
    """Twenty calm legs leave 40, and each leg in a gale takes 4 of that."""
    chances = {(0, False): 1.0}
    for _ in range(20):
        before, chances = chances, Counter()
        for (count, is_gale), chance in before.items():
            gale = 0.2 if is_gale else 0.02
            chances[count + 1, True] += chance * gale
            chances[count, False] += chance * (1 - gale)
    return sum(chance for (count, _), chance in chances.items() if count >= 10)


@pytest.mark.slow
def test_a_chance_of_one_in_a_million_is_placed_by_a_hundred_runs():
    # In a process of its own, as forking one as large as pytest's takes several times as long.
    words = ["experiment", EXAMPLE, "--replications=100", "--workers=1", "--json"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "actorsim", *words]))
    estimate = report["scenarios"][0]["estimates"]["dry.probability"]
    assert 0 < estimate["low"] < chance_of_ten_gales() < estimate["high"] < 1e-4
