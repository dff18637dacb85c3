"""Workloads on layers."""

import numpy as np

import actorsim as sim
from benchmarks import common
from benchmarks.common import side_of, sized, stopwatch
from benchmarks.like_mesa import chance_as_in_mesa


def generation(alive, rng):
    band = alive + np.roll(alive, 1, 0) + np.roll(alive, -1, 0)
    block = band + np.roll(band, 1, 1) + np.roll(band, -1, 1)
    return (block == 3) | ((block == 4) & (alive == 1))


def life(scale: float) -> list[int]:
    """Conway's, from the same first cells as Mesa's example."""
    side = side_of(common.BOARD, scale)

    async def model():
        chance = chance_as_in_mesa()
        first = [[chance.random() < 0.2 for _ in range(side)] for _ in range(side)]
        board = sim.Layer("life", np.array(first, dtype=np.uint8), step=generation)
        await sim.sleep(common.GENERATIONS)
        return np.flatnonzero(board.values).tolist()

    return sim.run(model).value


def rehearsals(scale: float, reads: bool) -> None:
    async def look(scout, fire):
        return fire[scout] if reads else 0.0

    async def model():
        fire = sim.Layer("fire", np.zeros((1000, 1000)), step=lambda values, rng: values)
        scout = sim.Actor(position=(500, 500))
        with stopwatch():
            for _ in range(sized(common.REHEARSALS, scale)):
                scout.rehearse(look, fire)

    sim.run(model)
