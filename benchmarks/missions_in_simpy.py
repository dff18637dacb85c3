"""The workloads of missions.py in SimPy, with the times worked out by hand and no script."""

import math

import simpy

from benchmarks.common import (
    CHARGE,
    DRAIN,
    DRONES,
    FIELD,
    FLIGHTS,
    MACHINES,
    ROUNDS,
    SPEED,
    draws,
    sized,
)


class Drone:
    def __init__(self):
        self.position, self.battery = (0, 0), 100


def drones(scale: float) -> float:
    env, chance = simpy.Environment(), draws()

    def fly(drone):
        for _ in range(sized(FLIGHTS, scale)):
            goal = (chance.uniform(0, FIELD), chance.uniform(0, FIELD))
            time = math.dist(drone.position, goal) / SPEED
            yield env.timeout(time)
            drone.position, drone.battery = goal, max(0, drone.battery - DRAIN * time)
            if drone.battery < 95:
                yield env.timeout((95 - drone.battery) / CHARGE)
                drone.battery = 95

    for _ in range(DRONES):
        env.process(fly(Drone()))
    env.run()
    return env.now


class Machine:
    def __init__(self, crane):
        self.crane, self.parts = crane, 0


def scripted(scale: float) -> float:
    env, chance = simpy.Environment(), draws()

    def work(machine):
        for _ in range(sized(ROUNDS, scale)):
            with machine.crane.request() as request:
                yield request
                yield env.timeout(0.5)
            yield env.timeout(chance.expovariate(1 / 4))
            yield env.timeout(2)
            machine.parts += 1

    cranes = [simpy.Resource(env) for _ in range(MACHINES // 10)]
    for number in range(MACHINES):
        env.process(work(Machine(cranes[number // 10])))
    env.run()
    return env.now
