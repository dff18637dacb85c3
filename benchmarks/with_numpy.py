"""A workload in SimPy, which scans with numpy."""

import math

import numpy as np
import simpy

from benchmarks import common
from benchmarks.common import draws, sized


def taxis(scale: float) -> float:
    env, chance, fleet = simpy.Environment(), draws(), sized(common.TAXIS, scale)

    def somewhere():
        return chance.uniform(0, common.CITY), chance.uniform(0, common.CITY)

    def drive(taxi, goal, time):
        yield env.timeout(time)
        (xs[taxi], ys[taxi]), is_free[taxi] = goal, True

    def dispatch():
        empty = 0.0
        for _ in range(sized(common.FARES, scale)):
            yield env.timeout(chance.expovariate(1))
            x, y = somewhere()
            squares = np.where(is_free, (xs - x) ** 2 + (ys - y) ** 2, np.inf)
            if is_free[taxi := squares.argmin()]:
                empty += math.sqrt(squares[taxi])
                is_free[taxi] = False
                env.process(drive(taxi, somewhere(), chance.expovariate(1 / (common.RIDE * fleet))))
        return empty

    xs, ys = np.array([somewhere() for _ in range(fleet)]).T.copy()
    is_free = np.ones(fleet, dtype=bool)
    dispatcher = env.process(dispatch())
    env.run()
    return dispatcher.value
