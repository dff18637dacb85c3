"""Sensors and movers, with actorsim and with UPSTAGE."""

import math
from itertools import pairwise

from benchmarks.common import RANGE, draws, sized, stopwatch, swarm_side

SENSORS = MOVERS = 200
LEGS, FIELD, SPEED = 20, 1_000, 5.0
WATCHERS, TURNS = 300, 2


def layout(scale: float) -> tuple[list, list]:
    """Where the sensors stand, and each mover's start and waypoints."""
    chance, side = draws(), FIELD * math.sqrt(scale)

    def points(count):
        return [(chance.uniform(0, side), chance.uniform(0, side)) for _ in range(count)]

    return points(sized(SENSORS, scale)), [points(LEGS + 1) for _ in range(sized(MOVERS, scale))]


def sensors(scale: float) -> float:
    """The sum of the times of all entries and exits."""
    import actorsim as sim

    spots, routes = layout(scale)
    times = []

    class Mover(sim.Actor):
        pass

    async def sense(spot):
        with Mover.where().within(RANGE, of=spot).watch() as watch:
            async for change in watch:
                times.append(change.time)

    async def travel(mover, waypoints):
        await mover.move(*waypoints, speed=SPEED)

    async def model():
        for spot in spots:
            sim.spawn(sense, spot).daemon = True
        for start, *waypoints in routes:
            Mover(position=start).start(travel, waypoints)
        await sim.idle()

    with stopwatch():
        sim.run(model)
    return math.fsum(times)


def upstage(scale: float) -> float:
    import upstage_des.api as up
    from upstage_des.motion.cartesian_model import cartesian_linear_intersection

    spots, routes = layout(scale)
    times = []

    class Sensor:
        def __init__(self, spot):
            self.location, self.radius = up.CartesianLocation(*spot), RANGE

        def entity_entered_range(self, mover):
            times.append(env.now)

        entity_exited_range = entity_entered_range

    class Mover(up.Actor):
        route = up.State[list]()
        location = up.CartesianLocationChangingState()
        detectable = up.DetectabilityState()

    class Travel(up.Task):
        def task(self, *, actor):
            # A leg at a time: in a longer path, it mistimes those after one that misses a sensor.
            for start, end in pairwise(actor.route):
                leg = [up.CartesianLocation(*end)]
                actor.activate_state(state="location", task=self, speed=SPEED, waypoints=leg)
                yield up.Wait(math.dist(start, end) / SPEED)
                actor.deactivate_all_states(task=self)

    with stopwatch(), up.EnvironmentContext() as env:
        manager = up.SensorMotionManager(cartesian_linear_intersection)
        up.add_stage_variable("motion_manager", manager)
        for spot in spots:
            manager.add_sensor(Sensor(spot))
        for route in routes:
            start = up.CartesianLocation(*route[0])
            mover = Mover(name="m", route=route, location=start, detectable=True, debug_log=False)
            Travel().run(actor=mover)
        env.run()
    return math.fsum(times)


def all_watching(scale: float, crowd: int) -> int:
    """Each mover watches for the others, and has about ten in range."""
    import actorsim as sim

    count = sized(WATCHERS * crowd, scale)
    side, seen = max(swarm_side(count), 4 * RANGE), 0

    class Mover(sim.Actor):
        pass

    async def look(mover):
        nonlocal seen
        async for _ in Mover.where().within(RANGE, of=mover).watch():
            seen += 1

    async def wander(mover, chance):
        for _ in range(TURNS):
            angle = chance.uniform(0, math.tau)
            with mover.moving((math.cos(angle), math.sin(angle))):
                await sim.sleep(chance.uniform(0, RANGE))

    async def model():
        sim.space(sim.Torus(side, side))
        chance = sim.rng()
        for _ in range(count):
            mover = Mover(position=(chance.uniform(0, side), chance.uniform(0, side)))
            mover.start(look).daemon = True
            mover.start(wander, chance)
        await sim.idle()

    with stopwatch():
        sim.run(model)
    return seen


def conditions(scale: float, waits: int) -> int:
    """Each actor waits on a condition of its own, and the same number of changes come."""
    import actorsim as sim

    woken = 0

    class Bin(sim.Actor):
        level: int = 0

    async def empty(each):
        nonlocal woken
        while True:
            await sim.until(lambda: each.level >= 5)
            each.level, woken = 0, woken + 1

    async def model():
        bins = [Bin() for _ in range(sized(waits, scale))]
        for each in bins:
            each.start(empty).daemon = True
        await sim.sleep(1)
        with stopwatch():
            for change in range(sized(50_000, scale)):
                bins[change % len(bins)].level += 1
                await sim.sleep(1)

    sim.run(model)
    return woken
