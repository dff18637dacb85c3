"""Drones with one load of water fight a fire that the wind drives east through a forest.

    actorsim run examples/wildfire.py --log wildfire.jsonl
    python examples/wildfire.py

The second command compares three policies on the same fires. Lengths are in metres and times in
minutes. A rehearsal runs on the true fire, though with other luck, so it knows more than a real
crew would. Only its choice of targets is limited to what has been sighted.
"""

import numpy as np

import actorsim as sim
from actorsim import it

CELLS, CELL, LAKE, END = 40, 10, (20.0, 20.0), 90
SPEED, SIGHT, VIEW, RADIO, SPLASH, REFILL = 60, 150, 100, 300, 18, 2
SEARCH = [(100, 200), (300, 300), (300, 100)]
OPTIONS, LOOK_AHEAD = 5, 15
TREES, BURNING, BURNT, WET = range(4)
# The chance that a burning cell lights its neighbour in a minute, by (rows, columns) away.
CATCH = {(0, 1): 0.3, (0, -1): 0.04, (1, 0): 0.1, (-1, 0): 0.1}
BURN_OUT = 0.12

Point = tuple[float, float]


class Drone(sim.Actor):
    has_water: bool = True
    sightings: list[Point] = sim.attribute(factory=list)


class Smoke(sim.Actor):
    """Rises from a burning cell, and is what a camera sees."""


class Sighting(sim.Message):
    place: Point


def spread(land: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    burning, spared = np.pad(land == BURNING, 1), np.ones(land.shape)
    for away, chance in CATCH.items():
        spared *= 1 - chance * np.roll(burning, away, (0, 1))[1:-1, 1:-1]
    luck = rng.random(land.shape)
    land[(land == BURNING) & (luck < BURN_OUT)] = BURNT
    land[(land == TREES) & (luck > spared)] = BURNING
    return land


def damage(land: sim.Layer) -> int:
    return int(np.isin(land.values, (BURNING, BURNT)).sum())


async def smoulder(smoke: Smoke, land: sim.Layer) -> None:
    await sim.until(lambda: land[smoke] != BURNING)
    smoke.stop()


async def raise_smoke(land: sim.Layer) -> None:
    before = np.zeros(land.values.shape, dtype=bool)
    while True:
        burning = land.values == BURNING
        for row, column in np.argwhere(burning & ~before):
            Smoke(position=((column + 0.5) * CELL, (row + 0.5) * CELL)).start(smoulder, land)
        before = burning
        await sim.sleep(1)


async def look(drone: Drone) -> None:
    """Tell the drones in radio range that still have water of each smoke that comes into view."""
    with Smoke.where().within(SIGHT, of=drone, angle=VIEW).watch() as camera:
        async for change in camera:
            if change.entered:
                drone.sightings.append(place := change.actor.position)
                drone.send(Sighting(place), to=Drone.where(it.has_water).within(RADIO, of=drone))


async def listen(drone: Drone) -> None:
    while True:
        mail = await drone.receive(Sighting)
        drone.sightings.append(mail.message.place)


async def drop(drone: Drone, land: sim.Layer, place: Point) -> None:
    await drone.move(place, speed=SPEED)
    land.fill(BURNT, within=SPLASH, of=drone, where=land.values == BURNING)
    land.fill(WET, within=SPLASH, of=drone, where=land.values == TREES)
    drone.has_water = False


async def damage_after(drone: Drone, land: sim.Layer, place: Point) -> int:
    end = sim.now() + LOOK_AHEAD
    await drop(drone, land, place)
    await sim.sleep_until(end)
    return damage(land)


def target(drone: Drone, land: sim.Layer, policy: str) -> Point:
    places = drone.sightings
    if policy == "nearest":
        return min(places, key=lambda place: sim.distance(drone, place))
    if policy == "downwind":
        return max(places)
    options = sorted(places, reverse=True)[:: -(-len(places) // OPTIONS)]
    return min(options, key=lambda place: drone.rehearse(damage_after, land, place).value)


async def fight(drone: Drone, land: sim.Layer, policy: str) -> None:
    while True:
        # Reports of cells that no longer burn are struck off at no cost, under every policy.
        drone.sightings = [at for at in dict.fromkeys(drone.sightings) if land[at] == BURNING]
        if not drone.sightings:
            await drone.move(*drone.rng.sample(SEARCH, 2), speed=SPEED)
            continue
        await drop(drone, land, target(drone, land, policy))
        await drone.move(LAKE, speed=SPEED)
        await sim.sleep(REFILL)
        drone.has_water = True


async def main(policy: str = "rehearse", drones: int = 3) -> dict[str, int]:
    """`policy` is "nearest", "downwind" or "rehearse"."""
    if policy not in ("nearest", "downwind", "rehearse"):
        raise ValueError(f"policy must be nearest, downwind or rehearse, not {policy!r}")
    land = sim.Layer("land", np.full((CELLS, CELLS), TREES), cell=CELL, step=spread, record=True)
    land.fill(BURNING, within=30, of=(120, 200))
    sim.spawn(raise_smoke, land)
    for _ in range(drones):
        drone = Drone(position=LAKE)
        drone.start(fight, land, policy)
        drone.start(look)
        drone.start(listen)
    await sim.sleep(END)
    return {"cells_lost": damage(land)}


if __name__ == "__main__":
    policies = {name: {"policy": name} for name in ("nearest", "downwind", "rehearse")}
    results = sim.experiment(main, scenarios=policies | {"none": {"drones": 0}}, replications=30)
    print(results.summary("cells_lost"))
