"""Watches, riders, the torus and the Earth on the page."""

import pytest
from pyproj import Geod

import actorsim as sim

BLUE, TEAL, BROWN = "3b7ddd", "1fa8bd", "8c6d55"


class Bird(sim.Actor):
    pass


def is_blue(red, green, blue):
    return blue > red + 22


def position_shown(viewer):
    shown = dict(reading.split(": ", 1) for reading in viewer.readings)
    return tuple(map(float, shown["position"].strip("()").split(",")))


async def survey():
    """The scout passes the bird at t=10, 3 away. With a range of 5 it sees it from 6 to 14."""

    async def look(scout):
        nest = [(16, 6), (20, 6), (20, 10), (16, 10)]
        with Bird.where().within(5, of=scout).watch(), Bird.where().inside(nest).watch():
            await scout.move((20, 0), speed=1)

    scout = sim.Actor(name="scout", position=(0, 0))
    Bird(name="wren", position=(10, 3))
    await scout.start(look)
    await sim.sleep(1)


@pytest.mark.parametrize("since", [None, 9])
def test_a_range_moves_with_its_actor_and_has_contacts_while_they_last(viewer, since):
    viewer.open(survey, since=since)
    viewer.select("wren")
    viewer.seek(13.9)
    assert viewer.readings[-1] == ": matches Bird.where(within(5, of=scout))"
    viewer.seek(14.1)
    assert viewer.readings[-1] == "position: (10, 3)"
    viewer.page.keyboard.press("Escape")
    viewer.seek(12)
    picture = viewer.picture()
    assert picture.shows(15, 4, TEAL), "the edge of the range"
    assert picture.shows(11, 1.5, TEAL, reach=1), "the line of the contact"
    assert not picture.shows(14, 5.4, TEAL)
    assert picture.shows(17, 6, TEAL), "the edge of the zone"
    viewer.seek(20.5)
    assert not viewer.picture().shows(17, 6, TEAL)


@pytest.mark.parametrize("since", [None, 9])
def test_a_page_of_one_actor_has_the_watches_that_it_matches_but_not_their_owners(viewer, since):
    viewer.open(survey, since=since, actors=["wren"])
    lanes = {text.text for text in viewer.written("#timeline canvas") if text.x == 23}
    assert lanes == {"wren"}
    viewer.select("wren")
    for time, is_seen in [(13.9, True), (14.1, False)]:
        viewer.seek(time)
        assert ("within(5, of=scout)" in viewer.readings[-1]) == is_seen


@pytest.mark.parametrize("since", [None, 9])
def test_a_page_of_a_watcher_names_its_contacts(viewer, since):
    viewer.open(survey, since=since, actors=["scout"])
    assert {text.text for text in viewer.written("#timeline canvas") if text.x == 23} == {"scout"}
    viewer.select("scout")
    for time, is_seen in [(13.9, True), (14.1, False)]:
        viewer.seek(time)
        assert (": has contact with wren" in viewer.readings) == is_seen


@pytest.mark.parametrize("space", [None, sim.Torus(24, 12), sim.Earth()], ids=repr)
def test_a_contact_is_drawn_only_to_a_centre_that_has_it_in_range(viewer, space):
    is_earth = isinstance(space, sim.Earth)
    radius = 5 * (111_000 if is_earth else 1)

    async def main():
        if space:
            sim.space(space)
        near, far = sim.Actor(position=(6, 6)), sim.Actor(position=(18, 10))
        Bird(position=(9, 8))
        with (Bird.where().within(radius, of=far) | Bird.where().within(radius, of=near)).watch():
            await sim.sleep(1)

    viewer.open(main)
    picture = viewer.picture(number=degrees)

    def is_line(red, green, blue):
        return red < 170 < min(green, blue) and blue - red > 60 and abs(blue - green) < 25

    halfway = [(7.5, 7), (11.25, 8.5)]
    found = [picture.has(*(point[::-1] if is_earth else point), is_line) for point in halfway]
    assert found == [True, False]


def test_a_rider_and_its_carrier_both_show_at_one_point(viewer):
    async def main():
        cart, box = sim.Actor(name="cart", position=(0, 0)), sim.Actor(name="box", position=(0, 0))
        with sim.attached(box, to=cart):
            await cart.move((10, 10), speed=1)

    viewer.open(main)
    viewer.seek(50**0.5)
    picture = viewer.picture()
    for colour in BLUE, "ee8a2b":
        assert picture.has(5, 5, lambda *pixel, hue=colour: bytes(pixel).hex() == hue, reach=6)


def test_a_rider_is_tied_to_its_carrier_and_a_chaser_to_its_target(viewer):
    async def ride(robot, lift):
        await sim.chase(robot, lift, speed=1, within=2)
        with sim.attached(robot, to=lift):
            await lift.move((0, 10), speed=1)

    async def main():
        lift = sim.Actor(name="lift", position=(0, 0))
        await sim.Actor(name="ann", position=(6, 0)).start(ride, lift)
        await sim.sleep(2)

    viewer.open(main)
    viewer.select("ann")
    for time, position, last in [(1, (5, 0), ": chase lift"), (9, (2, 5), "rides: on lift")]:
        viewer.seek(time)
        assert position_shown(viewer) == pytest.approx(position)
        assert viewer.readings[-1] == last
    assert viewer.picture().shows(1, 5, BROWN)
    viewer.seek(15)
    assert not viewer.picture().shows(1, 10, BROWN)


def test_a_torus_wraps_and_has_no_line_across_it(viewer):
    async def main():
        sim.space(sim.Torus(20, 10))
        ann = sim.Actor(name="ann", position=(17, 3))
        await ann.move((3, 3), speed=1)
        with ann.moving((0, -1)):
            await sim.sleep(25)

    viewer.open(main)
    viewer.select("ann")
    for time, position in [(2, (19, 3)), (4, (1, 3)), (10, (3, 9)), (30, (3, 9))]:
        viewer.seek(time)
        assert position_shown(viewer) == pytest.approx(position)
    viewer.seek(11)
    picture = viewer.picture()
    assert all(picture.has(*point, is_blue) for point in [(18.5, 3), (1.5, 3), (3, 1), (3, 9.5)])
    assert not any(picture.has(*point, is_blue) for point in [(10.5, 3), (3, 5.5)])


def degrees(label):
    """The picture runs east across the date line, so longitudes are taken from 0 to 360."""
    value = float(label.partition("°")[0])
    return 360 - value if label.endswith("W") else -value if label.endswith("S") else value


def test_a_flight_over_the_date_line_curves_along_its_geodesic_without_a_break(viewer):
    tokyo, seattle, speed = (35.6, 139.8), (47.4, -122.3), 250
    geod = Geod(ellps="WGS84")
    azimuth, _, length = geod.inv(*tokyo[::-1], *seattle[::-1])

    async def main():
        sim.space(sim.Earth())
        await sim.Actor(name="jet", position=tokyo).move(seattle, speed=speed)

    viewer.open(main)
    viewer.select("jet")
    viewer.seek(length / speed)
    picture = viewer.picture(number=degrees)
    for time in range(2000, 30000, 4000):
        longitude, latitude, _ = geod.fwd(*tokyo[::-1], azimuth, time * speed)
        viewer.seek(time)
        assert position_shown(viewer) == pytest.approx((latitude, longitude), abs=1e-3)
        assert picture.has(longitude % 360, latitude, is_blue)
    assert not picture.has(188.75, 41.5, is_blue), "half way, in a straight line"
    assert picture.pixel(237.7, 0)["x"] - picture.pixel(139.8, 0)["x"] > picture.image.width * 0.8
