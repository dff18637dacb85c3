"""A swarm and a chain of births and deaths, each in SLAM and in Python."""

import math
from pathlib import Path
from typing import Any

import actorsim as sim

BOTS = 10_000
UNTIL = 2.0
RANGE = math.sqrt(10 / math.pi)
SPEED = 0.2
CHAIN_TIME = 20_000


class Ping(sim.Message):
    pass


class Bot(sim.Actor):
    heard: int = 0

    async def roam(self, heading: float, leg: float) -> None:
        uniform = self.rng.uniform
        neighbours = Bot.where().within(RANGE, of=self)
        while True:
            with self.moving((SPEED * math.cos(heading), SPEED * math.sin(heading))):
                await sim.sleep(leg)
            self.send(Ping(), to=neighbours)
            heading, leg = uniform(0, 2 * math.pi), uniform(0.5, 1.5)

    async def listen(self) -> None:
        while True:
            await self.receive(Ping)
            self.heard += 1


async def swarm(bots: int) -> None:
    # The stream from which SLAM draws a new Bot's values.
    uniform = sim.rng("slam/Bot").uniform
    side = math.sqrt(bots)
    for _ in range(bots):
        bot = Bot(position=(uniform(0, side), uniform(0, side)))
        bot.start(bot.roam, uniform(0, 2 * math.pi), uniform(0.5, 1.5))
        bot.start(bot.listen)
    sim.gauge("heard", lambda: Bot.where().sum(sim.it.heard))
    sim.gauge("busiest", lambda: Bot.where().max(sim.it.heard))


def answer(model: Any, scale: float) -> tuple[float, float]:
    """The pings heard in all, and the most by one bot."""
    metrics = sim.run(model, params={"bots": max(2, round(BOTS * scale))}, until=UNTIL).metrics
    return metrics["heard"], metrics["busiest"]


def in_slam(scale: float) -> tuple[float, float]:
    return answer(sim.load_slam(Path(__file__).with_name("swarm.slam")), scale)


def in_python(scale: float) -> tuple[float, float]:
    return answer(swarm, scale)


class Colony(sim.Actor):
    size: int = 0

    async def live(self) -> None:
        chance = self.rng
        while True:
            rate = 10.0 + self.size
            await sim.sleep(chance.expovariate(rate))
            self.size += 1 if not self.size or chance.random() * rate < 10.0 else -1


async def chain(crowded: int = 1000) -> None:
    colony = Colony()
    colony.start(colony.live)
    sim.gauge("size", lambda: colony.size)
    sim.milestone("overcrowded", lambda: colony.size >= crowded)


def chain_in_slam(scale: float) -> dict[str, float]:
    model = sim.load_slam(Path(__file__).with_name("chain.slam"))
    return sim.run(model, until=CHAIN_TIME * scale).metrics


def chain_in_python(scale: float) -> dict[str, float]:
    return sim.run(chain, until=CHAIN_TIME * scale).metrics
