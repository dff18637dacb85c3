"""Mesa's own examples, as it installs them."""

from mesa.examples import BoidFlockers, BoltzmannWealth, ConwaysGameOfLife, Schelling, WolfSheep
from mesa.experimental.devs import ABMSimulator

from benchmarks import common
from benchmarks.common import SEED, side_of, sized


def settle(side: int, seed: int) -> list[int]:
    model = Schelling(side, side, homophily=common.HOMOPHILY, seed=seed)
    while model.running and model.steps < common.MOST_MOVES:
        model.step()
    return model.datacollector.model_vars["happy"]


def segregation(scale: float) -> list[list[int]]:
    return [settle(side_of(common.TOWN, scale), seed) for seed in range(common.TOWNS)]


def predation(scale: float) -> list[list[int]]:
    side, simulator = side_of(common.MEADOW, scale), ABMSimulator()
    sheep, wolves = sized(common.SHEEP, scale), sized(common.WOLVES, scale)
    model = WolfSheep(side, side, sheep, wolves, seed=SEED, simulator=simulator)
    simulator.run_until(common.SEASON)
    return list(model.datacollector.model_vars.values())


def flock(scale: float) -> float:
    side = side_of(common.SKY, scale)
    model = BoidFlockers(sized(common.BOIDS, scale), side, side, seed=SEED)
    for _ in range(common.FLIGHT):
        model.step()
    return float(model.average_heading)


def life(scale: float) -> list[int]:
    side = side_of(common.BOARD, scale)
    model = ConwaysGameOfLife(side, side, seed=SEED)
    for _ in range(common.GENERATIONS):
        model.step()
    return [number for number, cell in enumerate(model.agents) if cell.is_alive]


def wealth(scale: float) -> list[float]:
    side = side_of(common.MARKET, scale)
    model = BoltzmannWealth(sized(common.TRADERS, scale), side, side, seed=SEED)
    for _ in range(common.TRADES):
        model.step()
    return model.datacollector.model_vars["Gini"]
