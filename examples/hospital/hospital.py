"""Five robots make their rounds of a hospital, each following a script file.

    actorsim check examples/hospital/rounds/*.script
    actorsim run examples/hospital/hospital.py --view hospital.html

A script only names where to go: the traffic finds the way on the map in building.py, books the lift
and keeps the robots apart. Distances are in decimetres, and times in seconds.
"""

from pathlib import Path

from building import DOCKS, FLOORS, PLACES, UPPER

import actorsim as sim

SHIFT = 8 * 3600
ROUNDS = Path(__file__).parent / "rounds"
SUPPLIES = {
    "medRoom": ["medicine"] * 2,
    "kitchen": ["lunch"] * 2,
    "laundry": ["linen"],
    8: ["sample"],
}
SPILL, WET_FLOOR, PAUSE = (300, 90, UPPER), 30, 20


class Robot(sim.Actor):
    speed: float = 10
    carrying: list[str] = sim.attribute(factory=list, record=True)
    setbacks: int = 0


class Cleaner(sim.Actor):
    pass


async def turn_back_robots(cleaner: Cleaner) -> None:
    with Robot.where().within(WET_FLOOR, of=cleaner).watch() as watch:
        async for change in watch:
            if change.entered:
                sim.emit_error(change.actor, "PathBlocked", cleaner.position)


async def mop(cleaner: Cleaner, duration: float) -> None:
    """Block the upper corridor, turning back every robot that comes near."""
    await sim.first(turn_back_robots(cleaner), sim.sleep(duration))
    tell("the corridor is open")
    await FLOORS.go(cleaner, "cupboard", speed=5)


async def back_off(error: sim.InstructionError, robot: Robot) -> sim.Recovery:
    """Retreat, pause, and try the line again; give up after ten attempts."""
    tell(f"{robot.name} is blocked in line {error.line} ({error.text}), attempt {error.attempt}")
    robot.setbacks += 1
    traffic: sim.Traffic = sim.stage().map
    await traffic.go(robot, "landing", speed=robot.speed)
    with traffic.yielding(robot):
        await sim.sleep(PAUSE)
    return sim.Recovery.RETRY if error.attempt < 10 else sim.Recovery.ABORT


def give_up(error: sim.InstructionError, robot: Robot) -> sim.Recovery:
    tell(f"{robot.name} fails in line {error.line} with {error}")
    return sim.Recovery.ABORT


async def make_round(robot: Robot, script: sim.Script) -> bool:
    state = await script.run(robot)
    tell(f"{robot.name} has {'finished' if state is sim.ScriptState.DONE else 'given up'}")
    robot.start(stand_aside)
    return state is sim.ScriptState.DONE


async def stand_aside(robot: Robot) -> None:
    with sim.stage().map.yielding(robot):
        await sim.sleep(SHIFT)


def tell(news: str) -> None:
    print(f"{sim.now():6.1f}  {news}")


async def main(mopping: float = 130) -> dict[str, float]:
    """The upper corridor is blocked for the first `mopping` seconds."""
    stage = sim.stage()
    stage.map, stage.places = sim.Traffic(FLOORS, name="fleet", spacing=8), PLACES
    stage.items = {place: list(items) for place, items in SUPPLIES.items()}
    cleaning = Cleaner(name="cleaner", position=SPILL).start(mop, mopping)

    handlers = {"PathBlocked": back_off, "__default": give_up}
    rounds = []
    for path, dock in zip(sorted(ROUNDS.glob("*.script")), DOCKS.values(), strict=True):
        script = sim.Script.from_file(path, error_handlers=handlers)
        robot = Robot(name=path.stem, position=dock)
        stage.map.add(robot)
        rounds.append(robot.start(make_round, script))
    finished = await sim.all_of(*rounds)
    cleaning.cancel()
    return {
        "finished": sum(finished),
        "setbacks": Robot.where().sum(sim.it.setbacks),
        "in_ward_7": len(stage.items.get(7, [])),
        "in_ward_8": len(stage.items.get(8, [])),
    }
