import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from gymnasium.utils.env_checker import check_env

import actorsim as sim

EXAMPLE = Path(__file__).parents[2] / "examples" / "environment.py"
example = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def test_gymnasium_accepts_the_environment():
    check_env(example.ShopEnv(), skip_render_check=True)


def test_a_days_rewards_are_the_costs_of_the_same_day_in_one_run():
    env = example.ShopEnv()
    env.reset(seed=3)
    steps = [env.step(1) for _ in example.ARRIVALS_PER_HOUR]
    assert [terminated for _, _, terminated, _, _ in steps] == [False] * 7 + [True]
    whole = sim.run(example.shop, seed=env.simulation.finish().seed, until=480)
    cost = 8 * example.WAGE + example.COST_OF_WAITING * 480 * whole.metrics["tills.queue.mean"]
    assert sum(reward for _, reward, *_ in steps) == pytest.approx(-cost)
