"""`attached`, `chase`, `velocity` and `displacement`."""

import math

import pytest
from pytest import approx

import actorsim as sim


class Craft(sim.Actor):
    pass


async def go(craft, *waypoints):
    await craft.move(*waypoints, speed=1)


async def drift(craft, velocity):
    with craft.moving(velocity):
        await sim.Event().wait()


def test_velocity_and_displacement():
    async def model():
        craft = Craft(position=(0, 0))
        craft.start(go, (3, 4), (3, 0))
        found = []
        for wait in (1, 4, 4):
            await sim.sleep(wait)
            found.append(sim.velocity(craft))
        return found, sim.displacement(craft, (1, 1))

    assert sim.run(model).value == ([approx((0.6, 0.8)), (0, -1), (0, 0)], (-2, 1))


def test_a_rider_keeps_its_offset_from_and_to_any_moment():
    async def model():
        ship, crate = Craft(position=(0, 0)), Craft(position=(2, 1))
        mouse = Craft(position=(2, 2))
        ship.start(go, (4, 0), (4, 4))
        await sim.sleep(1)
        with sim.attached(mouse, to=crate):
            with sim.attached(crate, to=ship):
                await sim.sleep(5)
                assert (crate.position, mouse.position) == ((5, 3), (5, 4))
                assert sim.velocity(mouse) == (0, 1)
            await sim.sleep(1)
            assert mouse.position == (5, 4)
            crate.position = (0, 0)
            assert mouse.position == (0, 1)
        await mouse.move((0, 0), speed=1)

    assert sim.run(model).now == 8


def test_a_watch_sees_a_rider_arrive_and_never_sees_it_leave_its_carrier():
    async def model():
        ship, crate = Craft(position=(0, 0)), Craft(position=(1, 0))
        with sim.attached(crate, to=ship), Craft.where().within(2, of=ship).watch() as watch:
            ship.position = (10, 0)
            ship.start(go, (30, 0))
            await sim.until_within(crate, 1, of=(20, 0))
        return sim.now(), [change.entered async for change in watch]

    assert sim.run(model).value == (approx(8), [True])


def test_a_rehearsal_carries_copies_of_the_riders():
    async def deliver(ship, crate):
        await ship.move((5, 0), speed=1)
        return crate.position

    async def model():
        ship, crate = Craft(position=(0, 0)), Craft(position=(0, 1))
        with sim.attached(crate, to=ship):
            assert ship.rehearse(deliver, crate).value == (5, 1)
            assert crate.rehearse(go, (0, 4)).actor.position == (0, 4)
            assert crate.position == (0, 1)
            ship.position = (1, 1)
            assert crate.position == (1, 2)

    sim.run(model)


def test_an_interrupt_sets_a_rider_down_where_it_is():
    async def ride(crate, ship):
        with pytest.raises(sim.Interrupted), sim.attached(crate, to=ship):
            await sim.sleep(9)

    async def model():
        ship, crate = Craft(position=(0, 0)), Craft(position=(0, 1))
        task = crate.start(ride, ship)
        ship.start(go, (9, 0))
        await sim.sleep(3)
        task.interrupt()
        await sim.sleep(3)
        return crate.position

    assert sim.run(model).value == (3, 1)


def test_what_a_rider_cannot_do():
    async def model():
        a, b, c = (Craft(position=(n, 0)) for n in range(3))
        with sim.attached(a, to=b), sim.attached(b, to=c):
            with pytest.raises(ValueError, match="carry itself"), sim.attached(c, to=a):
                pass
            with pytest.raises(RuntimeError, match="Leave the attached"):
                await a.move((5, 5), speed=1)
            with pytest.raises(RuntimeError, match="Leave the attached"):
                a.position = (5, 5)
        with pytest.warns(RuntimeWarning, match="never entered"):
            sim.attached(a, to=b)

    sim.run(model)


@pytest.mark.parametrize(("within", "time"), [(0, 2), (5, (-50 + math.sqrt(2500 + 64 * 39)) / 32)])
def test_a_chase_goes_straight_for_the_interception(within, time):
    # The target is at (8, 3 t), so 64 + 9 t^2 = (5 t + within)^2.
    async def model():
        hound, hare = Craft(position=(0, 0)), Craft(position=(8, 0))
        hare.start(drift, (0, 3)).daemon = True
        await sim.chase(hound, hare, speed=5, within=within)
        return sim.now(), sim.distance(hound, hare), sim.velocity(hound)

    assert sim.run(model).value == (approx(time), approx(within), (0, 0))


def test_a_chase_steers_afresh_and_can_be_rehearsed():
    async def hunt(hound, hare):
        await sim.chase(hound, hare, speed=2)

    async def model():
        hound, hare = Craft(position=(0, 0)), Craft(position=(10, 0))
        flight = hare.start(go, (100, 0))
        await sim.sleep(0)
        assert hound.rehearse(hunt, hare).actor.position == approx((20, 0))
        task = hound.start(hunt, hare)
        await sim.sleep(4)
        flight.cancel()
        await task
        return sim.now(), hound.position

    assert sim.run(model).value == (approx(7), approx((14, 0)))


def test_a_hopeless_chase_heads_for_the_target_until_its_timeout():
    async def model():
        hound, hare = Craft(position=(0, 0)), Craft(position=(1, 0))
        hare.start(drift, (2, 0)).daemon = True
        with pytest.raises(TimeoutError):
            await sim.chase(hound, hare, speed=1, timeout=1000)
        await sim.sleep(5)
        return hound.position

    assert sim.run(model).value == approx((1000, 0))


@pytest.mark.parametrize("speed", [1, 1.001, 2, 1e6])
def test_a_hopeless_chase_with_no_timeout_is_an_error(speed):
    async def model():
        hound, hare = Craft(position=(0, 0)), Craft(position=(10, 0))
        with hare.moving((speed, 0)):
            await sim.chase(hound, hare, speed=1)

    with pytest.raises(RuntimeError, match="can never catch"):
        sim.run(model)


def test_two_that_chase_each_other_meet_in_the_middle():
    async def hunt(me, other):
        await sim.chase(me, other, speed=1, within=2)

    async def model():
        a, b = Craft(position=(0, 0)), Craft(position=(10, 0))
        await sim.all_of(a.start(hunt, b), b.start(hunt, a))

    assert sim.run(model).now == approx(4)


def test_on_a_torus_a_target_that_climbs_away_is_never_met():
    async def model():
        sim.space(sim.Torus(100, 100))
        hawk, lark = Craft(position=(0, 0, 0)), Craft(position=(10, 0, 0))
        lark.start(drift, (8, 0, 1)).daemon = True
        with pytest.raises(TimeoutError):
            await sim.chase(hawk, lark, speed=1, timeout=500)

    sim.run(model)


def test_on_a_torus_a_faster_target_is_met_as_it_comes_round():
    async def model():
        sim.space(sim.Torus(100, 100))
        hound, hare = Craft(position=(0, 0)), Craft(position=(10, 0))
        hare.start(drift, (8, 0)).daemon = True
        await sim.chase(hound, hare, speed=1)
        return sim.now(), hound.position

    assert sim.run(model).value == (approx(10), approx((90, 0)))


@pytest.mark.parametrize("end", [sim.crash, Craft.stop])
def test_a_rider_or_a_chaser_that_crashes_or_stops_stays_where_it_is(end):
    async def ride(crate, ship):
        with sim.attached(crate, to=ship):
            await sim.sleep(100)

    async def follow(gull, ship):
        await sim.chase(gull, ship, speed=0.5)

    async def model():
        ship, crate, gull = (Craft(position=(x, 0)) for x in (0, 1, -5))
        ship.start(go, (50, 0))
        crate.start(ride, ship)
        gull.start(follow, ship)
        await sim.sleep(4)
        end(crate)
        end(gull)
        await sim.idle()
        return crate.position, gull.position

    assert sim.run(model).value == (approx((5, 0)), approx((-3, 0)))


@pytest.mark.parametrize("end", [sim.crash, Craft.stop])
def test_a_carrier_that_crashes_or_stops_halts_its_rider_and_is_caught(end):
    async def model():
        ship, crate, gull = (Craft(position=(x, 0)) for x in (0, 1, -5))
        ship.start(go, (50, 0))
        chase = gull.start(lambda gull: sim.chase(gull, ship, speed=0.5))
        with sim.attached(crate, to=ship):
            await sim.sleep(4)
            end(ship)
            await chase
        return crate.position, sim.now()

    assert sim.run(model).value == (approx((5, 0)), approx(18))
