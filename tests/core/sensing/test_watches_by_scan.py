"""Whatever happens, in any space, a watch reports what a scan of plain positions finds."""

import math
import random

import pytest
import shapely

import actorsim as sim
from actorsim import it


class Bird(sim.Actor):
    flying: bool = True
    team: int = 0
    fuel: float = sim.linear(default=5, minimum=0, maximum=10)


class World:
    """Maps a square of 40 by 40 units into a space."""

    def __init__(self, name, rng):
        self.name, self.rng, self.unit = name, rng, 1
        if name == "torus":
            sim.space(sim.Torus(40, 30))
        elif name != "plane":
            sim.space(sim.Earth())
            self.unit = 20_000

    def at(self, x, y):
        if self.name == "date line":
            return (50 + (y - 20) / 5, 180 + (x - 20) / 4)
        if self.name == "pole":
            return (90 - math.hypot(x - 20, y - 20) / 5, math.degrees(math.atan2(y - 20, x - 20)))
        return (x - 20, y - 20)

    def point(self):
        # Whole numbers make passes that graze, and courses along edges.
        draw = self.rng.choice([self.rng.uniform, self.rng.randint])
        return self.at(draw(8, 32), draw(8, 32))


def patterns_in(world, birds):
    """Each pattern, and a function that gives a match a negative number and others a positive."""
    unit, spot, (a, b) = world.unit, world.point(), birds[:2]
    corners = [world.at(*p) for p in [(12, 12), (26, 13), (26, 26), (21, 17), (12, 26)]]
    zone = Bird.where().inside(corners)

    def near(of, radius):
        return lambda x: 1 if x == of else sim.distance(x, of) / unit - radius

    def flag(is_so):
        return -1 if is_so else 1

    def within(of, radius, *conditions):
        return Bird.where(*conditions).within(radius * unit, of=of)

    def inside(bird):
        if world.unit > 1:
            return flag(bird in zone)
        x, y, shape = *bird.position, shapely.Polygon(corners)
        shifts = [(0, 0), (40, 0), (0, 30), (40, 30)][: 4 if world.name == "torus" else 1]
        points = [shapely.Point(x - dx, y - dy) for dx, dy in shifts]
        return flag(any(map(shape.covers, points))) * min(map(shape.boundary.distance, points))

    found = [
        (within(a, 5), near(a, 5)),
        (within(spot, 3, it.flying), lambda x: max(near(spot, 3)(x), flag(x.flying))),
        (within(b, 9, it.fuel > 4), lambda x: max(near(b, 9)(x), 4 - x.fuel)),
        (within(a, 2) | within(b, 4), lambda x: min(near(a, 2)(x), near(b, 4)(x))),
        (within(a, 8) & ~within(a, 4), lambda x: max(near(a, 8)(x), -near(a, 4)(x))),
        (Bird.where(it.team == 1) | within(b, 3), lambda x: min(flag(x.team == 1), near(b, 3)(x))),
        (~within(spot, 6), lambda x: -near(spot, 6)(x)),
        (Bird.where(it.fuel < 3, it.team != 2), lambda x: max(x.fuel - 3, flag(x.team != 2))),
        (zone, inside),
    ]
    if unit == 1:
        found.append((Bird.where(it.position[0] > 3), lambda x: 3 - x.position[0]))
    return found


async def live(bird, world, birds):
    rng = world.rng
    while True:
        speed = rng.choice([0.05, 1, 3, 40, 1e4]) * world.unit
        doing = rng.choice(["move", "move", "drift", "jump", "rate", "set", "ride", "chase"])
        other = rng.choice(birds)
        if doing == "move":
            path = [world.point() for _ in range(rng.randint(1, 4))]
            await sim.first(bird.move(*path, speed=speed), sim.sleep(rng.uniform(0, 8)))
        elif doing == "drift" and world.unit == 1:
            with bird.moving((rng.randint(-4, 4), rng.uniform(-4, 4) * rng.randint(0, 1))):
                await sim.sleep(rng.randint(1, 4))
        elif doing == "jump":
            bird.position = world.point()
        elif doing == "rate":
            with bird.changing(fuel=rng.uniform(-3, 3)):
                await sim.sleep(rng.uniform(0, 3))
        elif doing == "set":
            bird.flying, bird.team = rng.random() < 0.7, rng.randrange(3)
        elif doing == "ride" and birds.index(other) < birds.index(bird):
            with sim.attached(bird, to=other):
                await sim.sleep(rng.uniform(0, 4))
        elif doing == "chase" and other is not bird:
            await sim.first(sim.chase(bird, other, speed=2 * world.unit), sim.sleep(2))
        await sim.sleep(rng.choice([0, 0.5]))


async def follow(pattern, margin, matches, counts):
    last = 0
    with pattern.watch() as watch:
        async for change in watch:
            assert last <= change.time == sim.now()
            assert change.entered == (change.actor not in matches)
            matches ^= {change.actor}
            last = change.time
            counts.append(change.entered)


async def scan(me, world, birds, duration):
    counts, watched = [], []
    for pattern, margin in patterns_in(world, birds):
        watched.append((pattern, margin, set()))
        sim.spawn(follow, *watched[-1], counts)
    if sim.rehearsing():
        me.start(live, world, birds)
    end = sim.now() + duration
    while sim.now() < end:
        await sim.sleep(world.rng.uniform(0.01, 0.3))
        everyone = list(Bird.where())
        for pattern, margin, matches in watched:
            assert matches <= set(everyone)
            for bird in everyone:
                if abs(found := margin(bird)) > 1e-7:
                    assert (bird in matches) == (found < 0), (pattern, bird, sim.now())
        luck = world.rng.random()
        if luck < 0.03 and (victim := world.rng.choice(everyone)) is not me:
            victim.stop()
        elif luck < 0.08:
            birds.append(Bird(position=world.point()))
            birds[-1].start(live, world, birds)
        elif luck < 0.095 and not sim.rehearsing():
            assert me.rehearse(scan, world, birds, 2).outcome == "done"
        # Let the watches be read.
        await sim.sleep(1e-9)
    return counts


def run_world(name, seed):
    async def model():
        world = World(name, random.Random(seed))
        birds = [Bird(position=world.point()) for _ in range(10)]
        for bird in birds:
            bird.start(live, world, birds)
        return await birds[0].start(scan, world, birds, 15)

    return sim.run(model).value


@pytest.mark.slow
@pytest.mark.parametrize("name", ["plane", "torus", "date line", "pole"])
@pytest.mark.parametrize("seed", range(2))
def test_a_watch_agrees_with_a_scan(name, seed):
    assert len(run_world(name, seed)) > 100


@pytest.mark.parametrize("name", ["plane", "torus", "date line", "pole"])
def test_a_change_comes_at_the_first_time_when_the_pattern_agrees(name):
    async def wander(bird, world):
        while True:
            place = world.at(world.rng.uniform(5, 35), world.rng.uniform(5, 35))
            await bird.move(place, speed=world.rng.choice([0.5, 3, 30]) * world.unit)

    async def check(pattern, margin, margins):
        async for change in pattern.watch():
            assert (change.actor in pattern) == change.entered
            if change.time and abs(found := margin(change.actor)) != 1:
                margins.append(abs(found))

    async def model():
        world, margins = World(name, random.Random(1)), []
        birds = [Bird(position=world.point()) for _ in range(8)]
        for bird in birds:
            bird.start(wander, world)
        for pattern, margin in patterns_in(world, birds)[:9]:
            sim.spawn(check, pattern, margin, margins)
        await sim.sleep(30)
        return margins

    margins = sim.run(model).value
    assert len(margins) > 50 and max(margins) < 1e-9
