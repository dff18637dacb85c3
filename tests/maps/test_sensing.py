"""Watches, riders, chases and spaces, with actors that go by a map or in traffic."""

import math
import random

import pytest
from pytest import approx

import actorsim as sim

CORNER = sim.Map(
    {"a": (0, 0), "b": (10, 0), "c": (10, 10), "d": (0, 30)},
    [("a", "b"), sim.Lane("b", "c", speed_limit=1), ("b", "d"), ("d", "c")],
)


class Robot(sim.Actor):
    pass


class Crate(sim.Actor):
    pass


@pytest.fixture(params=["map", "traffic"])
def start(request):
    """Makes a robot at "a", and a behaviour that takes it to "c": 5 to the corner, then 10."""

    def make():
        robot, way = Robot(position=(0, 0)), CORNER
        if request.param == "traffic":
            way = sim.Traffic(CORNER)
            way.add(robot)

        async def go(robot):
            await way.go(robot, "c", speed=2)

        return robot, go

    return make


async def times_of(pattern, behaviour, actor):
    with pattern.watch() as watch:
        await actor.start(behaviour)
    return [change.time async for change in watch]


def test_a_watch_follows_the_speed_of_each_lane_in_a_rehearsal_and_for_real(start):
    async def model():
        robot, go = start()
        near = Robot.where().within(2, of=(10, 0))
        zone = Robot.where().inside([(9, 4), (11, 4), (11, 6), (9, 6)])

        async def seen(robot):
            return await times_of(near | zone, go, robot)

        return robot.rehearse(seen).value, await seen(robot)

    assert sim.run(model).value == (approx([4, 7, 9, 11]),) * 2


def test_a_load_rides_along_and_has_its_carriers_velocity(start):
    async def model():
        (robot, go), crate = start(), Crate(position=(0, 1))
        with sim.attached(crate, to=robot):
            assert robot.rehearse(go).actor.position == (10, 10)
            robot.start(go)
            await sim.sleep(1)
            assert sim.velocity(crate) == sim.velocity(robot) == (2, 0)
            await sim.until_within(crate, 1, of=(10, 6))
            assert (sim.now(), sim.velocity(crate)) == (approx(9), (0, 1))
        await sim.idle()
        return crate.position, sim.velocity(robot)

    assert sim.run(model).value == (approx((10, 5)), (0, 0))


def test_a_chase_cuts_the_corner(start):
    async def model():
        (robot, go), dog = start(), Crate(position=(16, 5))
        robot.start(go)
        await sim.chase(dog, robot, speed=0.6)
        return sim.now(), dog.position

    assert sim.run(model).value == (approx(10), approx((10, 5)))


def test_one_who_is_on_the_way_can_neither_chase_nor_be_attached(start):
    async def model():
        (robot, go), crate = start(), Crate(position=(5, 5))
        robot.start(go)
        await sim.sleep(1)
        with pytest.raises(RuntimeError, match=r"move\(\)|traffic"):
            await sim.chase(robot, crate, speed=1)
        with pytest.raises(RuntimeError, match=r"move\(\)|traffic"), sim.attached(robot, to=crate):
            pass

    sim.run(model)


def test_a_rider_can_neither_go_nor_join_a_traffic():
    async def model():
        robot = Robot(position=(0, 0))
        with sim.attached(robot, to=Crate(position=(0, 0))):
            with pytest.raises(RuntimeError, match="is attached"):
                await CORNER.go(robot, "c", speed=1)
            with pytest.raises(RuntimeError, match="is attached"):
                sim.Traffic(CORNER).add(robot)

    sim.run(model)


def test_a_closure_takes_back_an_entry_that_was_to_come(start):
    async def model():
        robot, go = start()
        sim.milestone("lane", Robot.where().within(1, of=(10, 5)))
        sim.milestone("detour", Robot.where().within(2, of=(0, 30)))
        trip = robot.start(go)
        await sim.sleep(1)
        CORNER.close("b", "c")
        await trip

    metrics = sim.run(model).metrics
    assert metrics["lane.reached"] == 0
    assert metrics["detour.time"] == approx(5 + (math.hypot(10, 30) - 2) / 2)


@pytest.mark.parametrize("space", [lambda: sim.Torus(12, 40), sim.Earth])
def test_a_map_is_refused_in_another_space(space):
    async def model():
        sim.space(space())
        robot = Robot(position=(0, 0))
        with pytest.raises(TypeError, match="a map is flat"):
            await CORNER.go(robot, "c", speed=1)
        with pytest.raises(TypeError, match="a map is flat"):
            sim.Traffic(CORNER).add(robot)
        with pytest.raises(TypeError, match="a map is flat"):
            CORNER.route(robot, "c")

    sim.run(model)


@pytest.mark.parametrize("seed", range(2))
def test_in_busy_traffic_watches_agree_with_a_scan(seed):
    floor, rng = sim.Map.from_grid(["......", ".#.#..", "......", "......"]), random.Random(seed)
    nodes = list(floor.nodes)

    async def roam(robot, traffic):
        while True:
            trip = traffic.go(robot, rng.choice(nodes), speed=rng.choice([0.5, 1, 4]))
            await sim.first(trip, sim.sleep(rng.uniform(1, 6)))
            await sim.sleep(0.1)

    async def follow(pattern, matches, changes):
        async for change in pattern.watch():
            assert change.entered == (change.actor not in matches)
            matches ^= {change.actor}
            changes.append(change)

    async def model():
        traffic, changes = sim.Traffic(floor), []
        seen = {Robot(position=node): set() for node in rng.sample(nodes, 6)}
        for robot, matches in seen.items():
            traffic.add(robot)
            robot.start(roam, traffic)
            sim.spawn(follow, Robot.where().within(1.7, of=robot), matches, changes)
        for _ in range(300):
            await sim.sleep(rng.uniform(0.01, 0.2))
            for robot, matches in seen.items():
                near = {other for other in seen if math.dist(robot.position, other.position) < 1.7}
                assert matches == near - {robot}
        return len(changes)

    assert sim.run(model).value > 50
