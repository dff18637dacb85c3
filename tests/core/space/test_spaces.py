"""The torus, against arithmetic; and the Earth, against GeographicLib."""

import math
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


async def changes_in(watch):
    watch.close()
    return [(change.time, change.entered) async for change in watch]


@pytest.fixture
def looks(monkeypatch):
    """Fails a run that follows a flight in countless small steps."""
    kind, calls = type(sim.Earth().geod), []
    forward = kind.fwd

    def counted(self, *arguments):
        calls.append(None)
        assert len(calls) < 30_000
        return forward(self, *arguments)

    monkeypatch.setattr(kind, "fwd", counted)


@pytest.mark.parametrize("space", [None, sim.Torus(200, 200)])
def test_one_who_follows_a_slanted_edge_is_inside_from_corner_to_corner(space):
    rng = random.Random(1)

    async def body():
        x, y, dx, dy = (rng.uniform(1, 9) for _ in range(4))
        start, one, other, end = [(x + k * dx, y + k * dy) for k in (-2, 0, 1, 3)]
        craft = Craft(position=start)
        watch = Craft.where().inside([one, other, (x, y + 5)]).watch()
        await craft.move(end, speed=math.hypot(dx, dy))
        return await changes_in(watch)

    for _ in range(20):
        assert run_in(space, body) == [(approx(2), True), (approx(3), False)]


def test_a_corner_is_touched_on_every_lap_of_a_torus():
    async def body():
        craft = Craft(position=(0.1, 5))
        watch = Craft.where().inside([(3.3, 5), (4, 2), (2, 2)]).watch()
        with craft.moving((0.7, 0)):
            await sim.sleep(20 * 9.1 / 0.7)
        return [time for time, entered in await changes_in(watch) if entered]

    assert run_in(sim.Torus(9.1, 9), body) == approx([(3.2 + n * 9.1) / 0.7 for n in range(20)])


@pytest.mark.parametrize("size", [1e-3, 1])
def test_a_patrol_of_the_border_stays_inside(size, looks):
    corners = [(50, 10), (50 + 2 * size, 10 + 3 * size), (50 - size, 10 + 4 * size)]

    async def body():
        craft = Craft(position=corners[0])
        watch = Craft.where().inside(corners).watch()
        await craft.move(*corners[1:], corners[0], speed=200)
        return await changes_in(watch)

    assert run_in(sim.Earth(), body) == [(0, True)]


@pytest.mark.parametrize("south", [1e-6, 1e-3])
def test_a_flight_just_outside_the_border_stays_outside(south, looks):
    async def body():
        craft = Craft(position=(-south, 0))
        watch = Craft.where().inside([(0, 0), (0, 20), (10, 10)]).watch()
        await craft.move((-south, 20), speed=200)
        return await changes_in(watch)

    assert run_in(sim.Earth(), body) == []


@pytest.mark.parametrize("is_riding", [False, True])
def test_an_escort_at_the_very_range_stays_in_it(is_riding, looks):
    def along(length):
        there = WGS84.Direct(40, 10, 50, length)
        return there["lat2"], there["lon2"]

    async def body():
        leader, escort = Craft(position=along(1000)), Craft(position=along(0))
        # Positions are rounded to a few nanometres.
        watch = Craft.where().within(1000 + 3e-8, of=leader).watch()
        leader.start(lambda me: me.move(along(301_000), speed=200))
        if is_riding:
            with sim.attached(escort, to=leader):
                await sim.sleep(1400)
                return await changes_in(watch)
        escort.start(lambda me: me.move(along(300_000), speed=200))
        await sim.sleep(1400)
        return await changes_in(watch)

    assert run_in(sim.Earth(), body) == [(0, True)]


@pytest.mark.parametrize("unit", [1, 100_000])
def test_a_rider_is_followed_as_it_swings_round_the_pole(unit, looks):
    def near_pole(x, y):
        there = WGS84.Direct(-90, 0, math.degrees(math.atan2(x, y)), unit * math.hypot(x, y))
        return there["lat2"], there["lon2"]

    async def body():
        carrier, rider = Craft(position=near_pole(-5, 0.1)), Craft(position=near_pole(-9, 0.1))
        mast, times = near_pole(0, 4), [n / 100 for n in range(1000)]
        square = [near_pole(x, y) for x, y in [(-1, 3), (1, 3), (1, 5), (-1, 5)]]
        patterns = [Craft.where().within(unit, of=mast), Craft.where().inside(square)]
        watches, seen = [pattern.watch() for pattern in patterns], []
        carrier.start(lambda me: me.move(near_pole(5, 0.1), speed=unit))
        with sim.attached(rider, to=carrier):
            for time in times:
                await sim.sleep_until(time)
                seen.append([rider in pattern for pattern in patterns])
        for watch, scan in zip(watches, zip(*seen, strict=True), strict=True):
            (enters, _), (leaves, _) = await changes_in(watch)
            assert any(scan) and list(scan) == [enters <= time < leaves for time in times]

    run_in(sim.Earth(), body)


def test_a_rider_nearer_the_pole_goes_slower_than_its_carrier():
    async def body():
        carrier, rider = Craft(position=(0, 0)), Craft(position=(60, 0))
        carrier.start(lambda me: me.move((0, 50), speed=100))
        with sim.attached(rider, to=carrier):
            await sim.sleep(10)
            return sim.velocity(rider)

    # The radius of its parallel, over that of the equator.
    share = 0.5 / math.sqrt(1 - WGS84.f * (2 - WGS84.f) * 0.75)
    assert run_in(sim.Earth(), body) == approx((0, 100 * share), abs=1e-4)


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


@pytest.mark.actorsim
@pytest.mark.parametrize("centre", [(20, 20), (0, 38)])
async def test_wide_areas_on_a_full_torus_hold_their_lattice_points(centre):
    sim.space(sim.Torus(40, 40))
    for x in range(40):
        for y in range(40):
            sim.Actor(position=(x, y))
    x, y = centre
    diamond = [(x - 7, y), (x, y - 7), (x + 7, y), (x, y + 7)]
    # Gauss's circle problem, and the centred square number 7² + 8².
    assert sim.Actor.where().within(10, of=centre).count() == 317
    assert sim.Actor.where().inside(diamond).count() == 113
