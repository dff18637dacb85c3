"""Five robots make their rounds of a hospital, each following a script file.

    actorsim check examples/hospital/rounds/*.script --instructions examples/hospital/lift.py
    actorsim run examples/hospital/hospital.py --view hospital.html

A script only names where to go: the map in building.py finds the way, along the corridors and
through the doors. Distances are in decimetres, and times in seconds.
"""

from pathlib import Path

import lift
from building import FLOORS, PLACES

import actorsim as sim

ROUNDS = Path(__file__).parent / "rounds"
SUPPLIES = {
    "medRoom": ["medicine"] * 2,
    "kitchen": ["lunch"] * 2,
    "laundry": ["linen"],
    8: ["sample"],
}
SPILL, WET_FLOOR, PAUSE = (300, 330), 30, 20


class Robot(sim.Actor):
    speed: float = 10
    carrying: list[str] = sim.attribute(factory=list, record=True)
    setbacks: int = 0


class Cleaner(sim.Actor):
    pass


async def mop(cleaner: Cleaner, duration: float) -> None:
    """Block the upper corridor, turning back every robot that comes near."""
    while sim.now() < duration:
        for robot in Robot.where().within(WET_FLOOR, of=cleaner):
            sim.emit_error(robot, "PathBlocked", cleaner.position)
        await sim.sleep(1)
    tell("the corridor is open")
    await FLOORS.go(cleaner, "cupboard", speed=5)


async def back_off(error: sim.InstructionError, robot: Robot) -> sim.Recovery:
    """Retreat, pause, and try the line again; give up after ten attempts."""
    tell(f"{robot.name} is blocked in line {error.line} ({error.text}), attempt {error.attempt}")
    robot.setbacks += 1
    await FLOORS.go(robot, "landing", speed=robot.speed)
    await sim.sleep(PAUSE)
    return sim.Recovery.RETRY if error.attempt < 10 else sim.Recovery.ABORT


def give_up(error: sim.InstructionError, robot: Robot) -> sim.Recovery:
    tell(f"{robot.name} fails in line {error.line} with {error}")
    return sim.Recovery.ABORT


async def make_round(robot: Robot, script: sim.Script) -> bool:
    state = await script.run(robot)
    tell(f"{robot.name} has {'finished' if state is sim.ScriptState.DONE else 'given up'}")
    return state is sim.ScriptState.DONE


def tell(news: str) -> None:
    print(f"{sim.now():6.1f}  {news}")


async def main(mopping: float = 130) -> dict[str, float]:
    """The upper corridor is blocked for the first `mopping` seconds."""
    stage = sim.stage()
    stage.map, stage.places = FLOORS, PLACES
    stage.items = {place: list(items) for place, items in SUPPLIES.items()}
    stage.lift = lift.Lift(
        name="lift", position=lift.DOORS["down"], cabin=sim.Resource(name="lift")
    )
    cleaning = Cleaner(name="cleaner", position=SPILL).start(mop, mopping)

    instructions = sim.Instructions.standard() | lift.instructions
    handlers = {"PathBlocked": back_off, "__default": give_up}
    rounds = []
    for path in sorted(ROUNDS.glob("*.script")):
        script = sim.Script.from_file(path, instructions=instructions, error_handlers=handlers)
        rounds.append(Robot(name=path.stem, position=PLACES["dock"]).start(make_round, script))
    finished = await sim.all_of(*rounds)
    cleaning.cancel()
    return {
        "finished": sum(finished),
        "setbacks": Robot.where().sum(sim.it.setbacks),
        "in_ward_7": len(stage.items.get(7, [])),
        "in_ward_8": len(stage.items.get(8, [])),
    }
