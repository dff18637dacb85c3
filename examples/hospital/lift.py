"""A lift that carries one robot at a time. It exports the instruction Ride, with its handler."""

from typing import Literal

import actorsim as sim

DOORS = {"down": (450, 130), "up": (450, 290)}

instructions = sim.Instructions()


class Lift(sim.Actor):
    cabin: sim.Resource
    speed: float = 16


@instructions.add("Ride")
async def ride(robot: sim.Actor, direction: Literal["up", "down"], patience: float = 30) -> None:
    """Take the lift. Fails with LiftBusy if it is not free within `patience` seconds."""
    lift: Lift = sim.stage().lift
    entrance = DOORS["down" if direction == "up" else "up"]
    try:
        async with lift.cabin.hold(timeout=patience):
            walk = sim.stage().map.go(robot, entrance, speed=10)
            await sim.all_of(lift.move(entrance, speed=lift.speed), walk)
            lift.start(travel, robot, direction)
            await robot.move(DOORS[direction], speed=lift.speed)
            await sim.expect("DoorsOpen")
    except TimeoutError:
        raise sim.InstructionError("LiftBusy") from None


async def travel(lift: Lift, passenger: sim.Actor, direction: str) -> None:
    await lift.move(DOORS[direction], speed=lift.speed)
    await sim.sleep(2)
    sim.emit(passenger, "DoorsOpen")


@instructions.on_error("LiftBusy")
async def step_aside(error: sim.InstructionError, robot: sim.Actor) -> sim.Recovery:
    """Leave the queue for a while, and a little longer each time."""
    await sim.sleep(5 * error.attempt)
    return sim.Recovery.RETRY
