"""A rehearsal that changes another actor does so in place of its actor's real behaviours."""

import pytest
from pytest import approx

import actorsim as sim
from actorsim import it

FLOOR = sim.Map.from_grid(["." * 11])


class Craft(sim.Actor):
    charge: float = sim.linear(default=0)
    heat: float = sim.linear(default=0)


async def by_move(robot, car):
    await car.move((10, 0), speed=1)


async def by_velocity(robot, car):
    with car.moving((1, 0)):
        await sim.until_within(car, 1, of=(11, 0))


async def by_chase(robot, car):
    await sim.chase(car, Craft(position=(10, 0)), speed=1)


async def by_map(robot, car):
    await FLOOR.go(car, (10, 0), speed=1)


async def by_carrying(robot, car):
    with sim.attached(car, to=robot):
        await robot.move((10, 0), speed=1)


async def by_riding(robot, car):
    with sim.attached(robot, to=car):
        await car.move((10, 0), speed=1)


WAYS = [by_move, by_velocity, by_chase, by_map, by_carrying, by_riding]


@pytest.mark.parametrize("rehearsed", WAYS)
@pytest.mark.parametrize("real", WAYS)
def test_it_takes_over_the_motion_that_its_actor_gave_another(real, rehearsed):
    async def trip(robot, car, way):
        robot.position = car.position
        await way(robot, car)
        return sim.now(), *car.position

    async def model():
        robot, car = Craft(position=(0, 0)), Craft(position=(0, 0))
        task = robot.start(trip, car, real)
        await sim.sleep(4)
        return robot.rehearse(trip, car, rehearsed).value, await task

    if (real, rehearsed) == (by_carrying, by_riding):
        # Nothing has moved the car yet, so it still rides on the robot.
        with pytest.raises(ValueError, match="carry itself"):
            sim.run(model)
    else:
        assert sim.run(model).value == (approx((10, 10, 0)), approx((10, 10, 0)))


@pytest.mark.parametrize("way", [by_move, by_chase, by_map, by_carrying])
def test_it_cannot_take_over_what_a_third_actor_does(way):
    async def model():
        robot, car, other = (Craft(position=(0, 0)) for _ in range(3))
        other.start(way, car)
        await sim.sleep(4)
        robot.rehearse(by_move, car)

    with pytest.raises(RuntimeError, match=r"until t=10. Other actors keep their|is attached"):
        sim.run(model)


async def draw(robot, bank):
    with robot.changing(charge=10), bank.changing(charge=-5):
        await robot.until(it.charge >= 100)
    return bank.charge


def test_a_rate_on_another_counts_once_and_the_rest_go_on():
    async def warm(robot, bank):
        with bank.changing(heat=2):
            await sim.sleep(100)

    async def leak(other, bank):
        with bank.changing(charge=-1):
            await sim.sleep(100)

    async def both(robot, bank):
        return await draw(robot, bank), bank.heat

    async def later(robot, bank):
        await sim.sleep(2)
        return bank.charge

    async def nested(robot, bank):
        robot.start(draw, bank)
        await sim.sleep(1)
        return robot.rehearse(draw, bank).value

    async def model():
        robot, bank = Craft(), Craft()
        robot.start(warm, bank)
        Craft().start(leak, bank)
        task = robot.start(draw, bank)
        await sim.sleep(4)
        return [robot.rehearse(fn, bank).value for fn in (both, later, nested)], await task

    assert sim.run(model).value == ([(-60, 20), -36, -60], -60)


def test_rates_that_the_rehearsal_itself_gives_add_up():
    async def twice(robot, bank):
        with bank.changing(charge=1), bank.changing(charge=2):
            await sim.sleep(1)
        return bank.charge

    async def model():
        return Craft().rehearse(twice, Craft()).value

    assert sim.run(model).value == 3
