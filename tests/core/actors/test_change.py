"""Linear attributes, motion and `until`."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Plane(sim.Actor):
    fuel: float = sim.linear(default=100, minimum=0, maximum=100, record=True)
    heat: float = sim.linear(default=0)
    reserve: float | None = 10
    cargo: list = sim.attribute(factory=list, record=True)

    @property
    def low(self):
        return self.fuel < 5


async def change(plane, time, rates):
    with plane.changing(**rates):
        await sim.sleep(time)


async def travel(plane, *waypoints):
    await plane.move(*waypoints, speed=1)


@run
async def test_rates_add_up_and_end_with_their_blocks():
    plane = Plane()
    plane.start(change, 10, {"fuel": -2})
    plane.start(change, 4, {"fuel": -3, "heat": 1})
    await sim.sleep(2)
    assert (plane.fuel, plane.heat) == (90, 2)
    plane.fuel -= 30
    await sim.sleep(98)
    assert (plane.fuel, plane.heat) == (100 - 20 - 12 - 30, 4)


@run
async def test_a_bound_holds_the_value_and_stops_nothing():
    plane = Plane(fuel=10)
    with plane.changing(fuel=-1):
        await sim.sleep(50)
        assert plane.fuel == 0
        with plane.changing(fuel=3):
            await sim.sleep(5)
        assert plane.fuel == 10
    plane.fuel = 500
    assert plane.fuel == 100


@run
async def test_a_rate_ends_when_a_generator_that_holds_it_is_closed():
    async def legs(plane):
        with plane.changing(fuel=-1), plane.moving((1, 0)):
            await sim.sleep(1)
            yield

    plane = Plane(position=(0, 0))
    generator = legs(plane)
    await anext(generator)
    await generator.aclose()
    await sim.sleep(50)
    assert (plane.fuel, plane.position) == (99, (1, 0))


@run
async def test_a_rate_that_is_never_entered_is_pointed_out():
    with pytest.warns(RuntimeWarning, match=r"write `with actor.changing"):
        Plane().changing(fuel=-1)


def test_a_recorded_series_has_every_corner():
    async def model():
        plane = Plane(name="p", fuel=10)
        await sim.sleep(1)
        with plane.changing(fuel=-2):
            await sim.sleep(7)
            plane.fuel = 8
            plane.cargo = ["a"]
            plane.cargo.append("b")
            await sim.sleep(1)
        await sim.sleep(1)

    result = sim.run(model)
    assert result.series("p.fuel") == ([0, 1, 6, 8, 8, 9], [10, 10, 0, 0, 8, 6])
    assert result.series("p.cargo") == ([0, 8, 8], [[], ["a"], ["a", "b"]])
    assert sim.run(model, every=2.5).series("p.fuel") == ([0, 2.5, 5, 7.5, 10], [10, 7, 2, 0, 6])


@run
async def test_position_is_exact_along_a_path():
    plane = Plane(position=(0, 0))
    flight = plane.start(travel, (3, 4), (3, 4), Plane(position=(3, 10)))
    await sim.sleep(2.5)
    assert plane.position == (1.5, 2)
    await sim.sleep(5.5)
    assert plane.position == (3, 7)
    await flight
    assert (sim.now(), plane.position) == (11, (3, 10))


@run
async def test_an_interrupt_leaves_the_actor_where_it_was():
    plane = Plane(position=(0, 0, 0))
    flight = plane.start(travel, (0, 0, 10))
    await sim.sleep(4)
    flight.interrupt()
    with pytest.raises(sim.Interrupted):
        await flight
    await sim.sleep(4)
    assert plane.position == (0, 0, 4)
    assert sim.distance(plane, (3, 0)) == 5


@run
async def test_a_move_may_begin_in_the_instant_that_another_ends():
    plane = Plane(position=(0, 0))
    plane.start(travel, (2, 0))
    await sim.sleep(2)
    await plane.move((2, 3), speed=1)
    assert (sim.now(), plane.position) == (5, (2, 3))


@run
async def test_velocities_add_up_and_go_on_from_an_assigned_position():
    plane = Plane(position=(0, 0))
    with plane.moving((1, 0)):
        with plane.moving((1, 2)):
            await sim.sleep(2)
        assert plane.position == (4, 4)
        plane.position = (0, 4)
        await sim.sleep(1)
    await sim.sleep(1)
    assert plane.position == (1, 4)


@run
async def test_two_things_cannot_steer_at_once():
    plane = Plane(position=(0, 0))
    with plane.moving((1, 0)), pytest.raises(RuntimeError, match="inside moving"):
        await plane.move((1, 1), speed=1)
    plane.start(travel, (5, 0))
    await sim.sleep(1)
    with pytest.raises(RuntimeError, match=r"middle of a move\(\), until t=5"):
        await plane.move((1, 1), speed=1)
    with pytest.raises(RuntimeError, match="middle of a move"):
        plane.position = (9, 9)
    await sim.sleep(1)
    assert plane.position == (2, 0)


@run
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda p: p.move((1, 1), speed=0), ValueError, "above zero.*never arrive"),
        (lambda p: p.move((1, 1), speed=math.nan), ValueError, "finite"),
        (lambda p: p.move(1, 1, speed=1), TypeError, r"as \(x, y\)"),
        (lambda p: p.move((1, 1, 1), speed=1), ValueError, "same number"),
        (lambda p: p.changing(feul=1), TypeError, "Did you mean 'fuel'"),
        (lambda p: p.changing(reserve=1), TypeError, r"sim.linear\(\)"),
        (lambda p: p.changing(fuel=math.nan), ValueError, "rate of fuel must be finite"),
        (lambda p: Plane(fuel=101), ValueError, "from 0 to 100"),
        (lambda p: p.until(lambda: True), TypeError, "built from sim.it"),
        (lambda p: p.until(p.fuel < 1), TypeError, "built from sim.it"),
        (lambda p: p.until(it.feul < 1), AttributeError, "Did you mean 'fuel'"),
        (lambda p: p.until(it.low), TypeError, "cannot tell when 'low' changes"),
        (lambda p: p.until(it.fuel / it.heat > 1), TypeError, "cannot work out when"),
    ],
)
async def test_a_mistake_is_refused_at_the_call(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(Plane(position=(0, 0)))


@run
@pytest.mark.parametrize(
    ("condition", "time"),
    [
        (it.fuel <= 100, 0),
        (it.fuel <= 10, 45),
        (it.fuel <= it.reserve * 2, 40),
        (it.fuel <= 0, 50),
        (it.fuel == 1 / 3, (100 - 1 / 3) / 2),
        (it.fuel < it.heat, 100 / 3),
        (it.heat - it.fuel / 4 >= 60, 60),
        ((it.fuel < 50) & (it.heat > 30), 30),
        ((it.fuel < 50) | (it.heat > 30), 25),
        (~(it.fuel > 50), 25),
        (-it.heat <= -7, 7),
        (it.fuel * it.heat >= 800, 10),
        (it.fuel * it.heat >= 1250, 25),
        (it.heat**3 > 27, 3),
        (abs(it.fuel - 50) < 10, 20),
        (it.heat % 4 > 3, 3),
        (it.heat.is_in(9, 7), 7),
    ],
    ids=repr,
)
async def test_until_finds_the_crossing(condition, time):
    plane = Plane()
    with plane.changing(fuel=-2, heat=1):
        await plane.until(condition)
    assert sim.now() == pytest.approx(time, abs=1e-12)


@run
async def test_until_follows_every_change_of_rate_and_value():
    async def meddle(plane):
        await change(plane, 10, {"fuel": -4})  # 60 at t=10
        await sim.sleep(5)
        plane.reserve = 20
        await change(plane, 99, {"fuel": -8})

    plane = Plane()
    plane.start(meddle)
    await plane.until(it.fuel <= it.reserve)
    assert (sim.now(), plane.fuel) == (20, 20)


@run
async def test_until_wakes_on_a_change_in_place():
    async def load(plane):
        await sim.sleep(1)
        plane.cargo.append("box")

    plane = Plane()
    plane.start(load)
    await plane.until(it.cargo != [])
    assert sim.now() == 1


@run
@pytest.mark.parametrize("condition", [it.fuel < 0, it.fuel > 100, it.fuel < it.reserve], ids=repr)
async def test_until_does_not_wake_for_what_never_holds(condition):
    plane = Plane(reserve=None)
    with plane.changing(fuel=-1), pytest.raises(TimeoutError):
        await plane.until(condition, timeout=1000)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0, 1e12), st.floats(1e-3, 1e3), st.floats(0.001, 99), st.booleans())
def test_the_condition_holds_when_until_returns(start, rate, threshold, strict):
    async def model():
        await sim.sleep(start)
        plane = Plane()
        with plane.changing(fuel=-rate):
            await plane.until(it.fuel < threshold if strict else it.fuel <= threshold)
            return plane.fuel

    result = sim.run(model)
    assert result.value < threshold if strict else result.value <= threshold
    assert result.now == pytest.approx(start + (100 - threshold) / rate, rel=1e-12)


@pytest.mark.actorsim
async def test_many_rates_add_up_exactly_whatever_order_they_end_in():
    class Grid(sim.Actor):
        energy: float = sim.linear(default=0, rate=0.1)

    grid, chance, running = Grid(position=(0, 0)), sim.rng(), {}
    for _ in range(400):
        if running and chance.random() < 0.45:
            blocks = running.pop(chance.choice(list(running)))
            for block in blocks:
                block.__exit__(None, None, None)
        else:
            rate = chance.uniform(-1, 1) * 10 ** chance.randint(-12, 12)
            running[rate] = grid.changing(energy=rate), grid.moving((rate, -rate))
            for block in running[rate]:
                block.__enter__()
        grid.energy, grid.position = 0, (0, 0)
        await sim.sleep(1)
        total = sum(map(Fraction, running))
        assert grid.energy == float(total + Fraction(0.1))
        assert grid.position == (float(total), float(-total))
