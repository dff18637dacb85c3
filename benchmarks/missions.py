"""Drones that fly and recharge, and machines that follow a script, in actorsim."""

import actorsim as sim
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


class Drone(sim.Actor):
    battery: float = sim.linear(default=100, minimum=0, maximum=100)


def drones(scale: float, by_function: bool = False) -> float:
    """The time at which the last one is charged."""
    chance = draws()

    async def fly(drone):
        for _ in range(sized(FLIGHTS, scale)):
            goal = (chance.uniform(0, FIELD), chance.uniform(0, FIELD))
            with drone.changing(battery=-DRAIN):
                await drone.move(goal, speed=SPEED)
            with drone.changing(battery=CHARGE):
                if by_function:
                    await sim.until(lambda: drone.battery >= 95)
                else:
                    await drone.until(sim.it.battery >= 95)

    async def model():
        for _ in range(DRONES):
            Drone(position=(0, 0)).start(fly)
        await sim.idle()

    return sim.run(model).now


def scripted(scale: float) -> float:
    """The time at which the last machine is done. Each part needs a crane that ten share."""
    chance, instructions = draws(), sim.Instructions.standard()

    class Machine(sim.Actor):
        crane: sim.Resource
        parts: int = 0

    @instructions.add("Load")
    async def load(machine, time: float):
        async with machine.crane.hold():
            await sim.sleep(time)

    @instructions.add("Cut")
    async def cut(machine, mean: float):
        await sim.sleep(chance.expovariate(1 / mean))

    @instructions.add("Count")
    def count(machine):
        machine.parts += 1

    lines = [f"Repeat {sized(ROUNDS, scale)}", "Load 0.5", "Cut 4", "Wait 2", "Count", "End"]

    async def model():
        cranes = [sim.Resource() for _ in range(MACHINES // 10)]
        for number in range(MACHINES):
            script = sim.Script(lines, instructions=instructions)
            Machine(crane=cranes[number // 10]).start(script.run)
        await sim.idle()

    return sim.run(model).now
