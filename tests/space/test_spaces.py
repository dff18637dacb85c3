"""The torus, against arithmetic; and the Earth, against GeographicLib."""

import random

import pytest
from geographiclib.geodesic import Geodesic
from pytest import approx

import actorsim as sim
from actorsim import it

WGS84 = Geodesic.WGS84


class Craft(sim.Actor):
    pass


def run_in(space, body):
    async def model():
        sim.space(space)
        return await body()

    return sim.run(model).value


def metres(a, b):
    return WGS84.Inverse(*a, *b)["s12"]


def test_on_a_torus_positions_wrap_and_the_short_way_is_taken():
    async def body():
        craft, far = Craft(position=(-1, 51)), Craft(position=(50, 25))
        other = Craft(position=(2, 47))
        assert craft.position == (99, 1)
        assert (sim.displacement(craft, other), sim.distance(craft, other)) == ((3, -4), 5)
        assert list(Craft.where().within(5, of=craft)) == [other]
        assert Craft.where().nearest(craft) is other
        assert list(Craft.where().inside([(-5, -5), (5, -5), (5, 5), (-5, 5)])) == [craft, other]
        await craft.move(other, speed=1)
        assert sim.now() == 5
        with far.moving((30, -10)):
            await sim.sleep(4)
        assert far.position == approx((70, 35))

    run_in(sim.Torus(100, 50), body)


@pytest.mark.parametrize("earth", [False, True])
def test_the_index_finds_what_a_scan_does(earth):
    rng = random.Random(1)

    def point():
        if earth:
            return (rng.uniform(86, 90), rng.uniform(-180, 180))
        return (rng.uniform(0, 100), rng.uniform(0, 50))

    async def wander(craft):
        await craft.move(point(), point(), speed=unit)

    async def body():
        crafts, found = [Craft(position=point()) for _ in range(200)], 0
        for craft in crafts[::2]:
            craft.start(wander)
        for _ in range(25):
            await sim.sleep(1)
            centre = point()
            pattern = Craft.where().within(8 * unit, of=centre)
            assert list(pattern) == [c for c in crafts if sim.distance(c, centre) <= 8 * unit]
            found += pattern.count()
        assert found > 100 and "grid" in pattern.explain()

    unit = 10_000 if earth else 1
    run_in(sim.Earth() if earth else sim.Torus(100, 50), body)


ROUTES = [
    ((51.47, -0.45), (40.64, -73.78)),
    ((35, 170), (-20, -160)),
    ((80, 10), (80, -170)),
    ((90, 0), (-45, 100)),
    ((0, 0), (0.5, 179.7)),
]


@pytest.mark.parametrize(("start", "end"), ROUTES)
def test_flight_follows_the_geodesic_to_a_millimetre(start, end):
    line = WGS84.InverseLine(*start, *end)

    async def body():
        craft = Craft(position=start)
        assert sim.distance(craft, end) == approx(line.s13, abs=1e-3)
        flight = craft.start(lambda me: me.move(end, speed=250))
        for step in range(1, 8):
            await sim.sleep_until(step * line.s13 / 8 / 250)
            there = line.Position(250 * sim.now())
            assert metres(craft.position, (there["lat2"], there["lon2"])) < 1e-3
        await flight
        assert (craft.position, sim.now()) == (end, approx(line.s13 / 250, abs=1e-6))

    run_in(sim.Earth(), body)


def test_vectors_are_metres_north_east_and_up():
    async def body():
        craft, length = Craft(position=(0, 179, 0)), metres((0, 179), (0, -179))
        assert sim.displacement(craft, (0, -179, 900)) == approx((0, length, 900), abs=1e-3)
        assert sim.distance(craft, (0, -179, length)) == approx(length * 2**0.5)
        craft.start(lambda me: me.move((0, -179, length), speed=2**0.5))
        await Craft.where(it.position[2] > 500).until_any()
        assert (sim.now(), sim.velocity(craft)) == (approx(500), approx((0, 1, 1), abs=1e-9))

    run_in(sim.Earth(), body)


def test_a_radar_sees_a_flight_over_the_pole_at_its_range():
    async def body():
        craft = Craft(position=(80, 10))
        craft.start(lambda me: me.move((80, -170), speed=1))
        with Craft.where().within(200_000, of=(89, 100)).watch() as watch:
            for _ in range(2):
                await watch.get()
                assert metres(craft.position, (89, 100)) == approx(200_000, abs=1e-3)

    run_in(sim.Earth(), body)


def test_a_zone_may_lie_across_the_date_line():
    async def body():
        Craft(position=(0, 170)).start(lambda me: me.move((0, -170), speed=1))
        zone = Craft.where().inside([(-5, 175), (-5, -178), (5, -178), (5, 175)])
        await zone.until_any()
        assert sim.now() == approx(metres((0, 170), (0, 175)), abs=1e-2)
        await zone.until_none()
        assert sim.now() == approx(metres((0, 170), (0, -178)), abs=1e-2)

    run_in(sim.Earth(), body)


def test_a_chase_on_the_earth_flies_one_geodesic():
    async def body():
        jet, ship = Craft(position=(50, 170)), Craft(position=(55, -175))
        ship.start(lambda me: me.move((30, -150), speed=50))
        await sim.chase(jet, ship, speed=200)
        assert metres(jet.position, ship.position) < 1e-3
        assert metres((50, 170), jet.position) == approx(200 * sim.now(), abs=1e-3)

    run_in(sim.Earth(), body)


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda c: Craft(position=(120, 40)), ValueError, "swapped"),
        (lambda c: c.move((91, 0), speed=1), ValueError, "latitude 91"),
        (lambda c: Craft.where().within(1, of=(-91, 0)), ValueError, "latitude -91"),
        (lambda c: c.moving((1, 0)).__enter__(), TypeError, r"Use move\(\)"),
        (lambda c: Craft.where(it.position[0] > 1).watch(), TypeError, r"Use within\(\)"),
        (lambda c: Craft.where().inside([(0, 0), (0, 120), (1, -120)]), ValueError, "Split it"),
        (lambda c: sim.space(sim.Torus(1, 1)), RuntimeError, "top of the model"),
        (lambda c: sim.space(sim.Earth), TypeError, r"sim.Earth\(\)"),
        (lambda c: sim.Torus(0, 1), ValueError, "above zero"),
    ],
)
def test_mistakes_name_their_fix(mistake, error, words):
    async def body():
        await mistake(Craft(position=(0, 0)))

    with pytest.raises(error, match=words):
        run_in(sim.Earth(), body)


def test_a_space_belongs_to_its_run():
    async def body():
        return sim.distance((0, 0), (9, 0))

    assert (run_in(sim.Torus(10, 10), body), run_in(None, body)) == (1, 9)
