"""A model as a Gymnasium environment: each hour, an agent decides how many tills to open.

    pip install gymnasium && python examples/environment.py

The model knows nothing of the agent. `sim.Simulation` runs it an hour at a time.
"""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import actorsim as sim

HOUR = 60.0
ARRIVALS_PER_HOUR = [10, 20, 45, 70, 60, 25, 40, 15]
SERVICE_TIME = 4.0
MOST_TILLS = 6
WAGE = 12.0  # for each till, each hour
COST_OF_WAITING = 0.5  # for each minute that a customer waits

Observation = NDArray[np.float32]


async def customer(tills: sim.Resource) -> None:
    await tills.use(sim.rng("service").expovariate(1 / SERVICE_TIME))


async def customers(tills: sim.Resource) -> None:
    for hour, rate in enumerate(ARRIVALS_PER_HOUR):
        time = hour * HOUR
        while (time := time + sim.rng("arrivals").expovariate(rate / HOUR)) < (hour + 1) * HOUR:
            await sim.sleep_until(time)
            sim.spawn(customer, tills)


async def shop() -> sim.Resource:
    tills = sim.Resource(name="tills")
    sim.spawn(customers, tills)
    return tills


class ShopEnv(gym.Env[Observation, np.int64]):
    """It observes the hour and the queue. The action is how many tills to open."""

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(MOST_TILLS, start=1)
        high = np.array([len(ARRIVALS_PER_HOUR), 1000], np.float32)
        self.observation_space = gym.spaces.Box(np.zeros_like(high), high)
        self.simulation: sim.Simulation[sim.Resource] | None = None
        self.waited = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        day = len(ARRIVALS_PER_HOUR) * HOUR
        self.simulation = sim.Simulation(shop, seed=int(self.np_random.integers(2**63)), until=day)
        self.simulation.advance(0)
        self.waited = 0.0
        return observe(self.simulation), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        simulation = self.simulation
        if simulation is None:
            raise gym.error.ResetNeeded("call reset() before step()")
        simulation.call(setattr, simulation.value, "capacity", int(action))
        simulation.advance(simulation.now + HOUR)
        before, self.waited = self.waited, simulation.metrics["tills.queue.mean"] * simulation.now
        cost = WAGE * int(action) + COST_OF_WAITING * (self.waited - before)
        return observe(simulation), -cost, simulation.ended, False, {}

    def close(self) -> None:
        if self.simulation is not None:
            self.simulation.finish()


def observe(simulation: sim.Simulation[sim.Resource]) -> Observation:
    return np.array([simulation.now / HOUR, simulation.value.waiting], np.float32)


if __name__ == "__main__":
    env = ShopEnv()
    for tills in range(1, MOST_TILLS + 1):
        env.reset(seed=1)
        rewards = [env.step(np.int64(tills))[1] for _ in ARRIVALS_PER_HOUR]
        print(f"with {tills} open all day, the reward is {sum(rewards):.0f}")
    env.close()
