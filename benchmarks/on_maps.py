"""Routes and traffic, with actorsim."""

import tempfile
from pathlib import Path

import actorsim as sim
from actorsim import Map, read_map
from benchmarks import floors
from benchmarks.common import draws, sized, stopwatch


def routes(scale: float) -> float:
    with stopwatch():
        floor = Map.from_grid(floors.warehouse())
        return sum(floor.route(*trip).length for trip in floors.trips(scale, floors.ROUTES))


def run_traffic(scale: float) -> tuple[float, float]:
    """The time that all the trips took, and how much of that was delay."""

    async def drive(robot, aisles, goals):
        for goal in goals:
            await aisles.go(robot, goal, speed=1)
        aisles.remove(robot)
        return sim.now()

    async def model():
        aisles, tasks = sim.Traffic(Map.from_grid(floors.warehouse()), name="aisles"), []
        for start, *goals in floors.rounds(scale):
            robot = sim.Actor(position=start)
            aisles.add(robot)
            tasks.append(robot.start(drive, aisles, goals))
        return sum(await sim.all_of(*tasks))

    run = sim.run(model)
    return run.value, run.metrics["aisles.delay.mean"] * run.metrics["aisles.delay.count"]


def traffic(scale: float) -> float:
    with stopwatch():
        total, delay = run_traffic(scale)
    return total - delay


def trip_time(scale: float, company: str) -> float:
    total, delay = run_traffic(scale)
    return total - delay if company == "alone" else total


def loading(scale: float) -> int:
    rows = floors.city(scale)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "city.map")
        header = f"type octile\nheight {len(rows)}\nwidth {len(rows)}\nmap\n"
        path.write_text(header + "\n".join(rows))
        with stopwatch():
            return len(read_map(path).nodes)


def many_goals(scale: float, count: int) -> None:
    floor = Map.from_grid(floors.city(scale))
    for goal in draws().choices(list(floor.nodes), k=sized(count, scale)):
        floor.route((0, 0), goal)
