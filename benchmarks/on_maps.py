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


def run_traffic(rows: list[str], rounds: list) -> tuple[float, float]:
    """The time that all the trips took, and how much of that was delay."""

    async def drive(robot, aisles, goals):
        for goal in goals:
            await aisles.go(robot, goal, speed=1)
        aisles.remove(robot)
        return sim.now()

    async def model():
        aisles, tasks = sim.Traffic(Map.from_grid(rows), name="aisles"), []
        for start, *goals in rounds:
            robot = sim.Actor(position=start)
            aisles.add(robot)
            tasks.append(robot.start(drive, aisles, goals))
        return sum(await sim.all_of(*tasks))

    run = sim.run(model)
    return run.value, run.metrics["aisles.delay.mean"] * run.metrics["aisles.delay.count"]


def traffic(scale: float, site: str = "traffic") -> float:
    rows, rounds = getattr(floors, site)(scale)
    with stopwatch():
        total, delay = run_traffic(rows, rounds)
    return total - delay


def trip_time(scale: float, company: str) -> float:
    total, delay = run_traffic(*floors.traffic(scale))
    return total - delay if company == "alone" else total


def crowd(scale: float, robots: int) -> float:
    """Trips a second on a small map, where each robot goes from one random cell to the next."""
    floor, duration = Map.from_grid(floors.scattered()), sized(200, scale)
    cells = list(floor.nodes)

    async def roam(robot, traffic, trips):
        while True:
            await traffic.go(robot, robot.rng.choice(cells), speed=1, stay=0)
            trips.append(sim.now())

    async def model():
        traffic, trips = sim.Traffic(floor, spacing=0.7), []
        for cell in draws("crowd").sample(cells, sized(robots, scale)):
            robot = sim.Actor(position=cell)
            traffic.add(robot)
            robot.start(roam, traffic, trips)
        await sim.sleep(duration)
        return sum(time > duration / 4 for time in trips) / (duration * 3 / 4)

    return sim.run(model, seed=1).value


def stations(scale: float) -> float:
    """The share of the time that 8 stations serve, if 400 robots bring them work from the racks."""
    rows, duration, service = floors.warehouse(), sized(1_000, scale), 10
    shelves = [(x, y) for x, y in floors.free_cells(rows) if 25 <= x < 134]
    desks = [(x, y) for x in (0, 158) for y in (6, 22, 38, 54)]

    async def work(robot, traffic, served):
        while True:
            await traffic.go(robot, robot.rng.choice(desks), speed=1, stay=service)
            served.append(sim.now())
            await sim.sleep(service)
            await traffic.go(robot, robot.rng.choice(shelves), speed=1, stay=2)
            await sim.sleep(2)

    async def model():
        traffic, served = sim.Traffic(Map.from_grid(rows)), []
        for cell in draws("stations").sample(shelves, sized(400, scale)):
            robot = sim.Actor(position=cell)
            traffic.add(robot)
            robot.start(work, traffic, served)
        await sim.sleep(duration)
        ceiling = len(desks) * (duration * 3 / 4) / service
        return sum(time > duration / 4 for time in served) / ceiling

    return sim.run(model, seed=1).value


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
