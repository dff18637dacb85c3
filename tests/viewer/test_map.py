"""The map's floors, layers, cones and colours, and the controls that choose among them."""

import numpy as np
import pytest
from PIL import Image

import actorsim as sim

WALL, AMBER, TEAL, BROWN, PINK = "c3cad6", "f0a020", "1fa8bd", "8c6d55", "e6399b"
BLUE, ORANGE = "3b7ddd", "ee8a2b"
COLDEST, HOTTEST = "fdf3c4", "2a1250"

NODES = {"dock": (0, 0, 0), "hall": (6, 0, 0), "foot": (10, 0, 0), "store": (10, -4, 0)}
NODES |= {"head": (10, 0, 4), "ward": (10, 6, 4)}
BUILDING = sim.Map(
    NODES,
    [sim.Lane("dock", "hall", delay=2), ("hall", "foot"), ("store", "foot"), ("head", "ward")],
    walls=[[(0, 3, 0), (4, 3, 0)], [(0, 5, 4), (4, 5, 4)]],
    lifts=[sim.Lift("car", ["foot", "head"], speed=1, delay=1)],
)


class Person(sim.Actor):
    health: str = sim.attribute(default="well", record=True)
    age: float = sim.attribute(default=0, record=True)


def names(viewer):
    return {text.text for text in viewer.written("#map canvas")}


def tip(viewer, x, y):
    picture = viewer.picture()
    picture.canvas.hover(position=picture.pixel(x, y))
    return viewer.texts("#tip:visible")


def choose(viewer, menu, option):
    viewer.page.get_by_label(menu, exact=True).select_option(option)


def is_dark(*colour):
    return max(colour) < 170


async def ride_up():
    """ann is at the door until t=2, enters the lift at t=12, and rises from t=13 to 17."""
    traffic = sim.Traffic(BUILDING, name="fleet")
    ann = sim.Actor(name="ann", position=NODES["dock"])
    traffic.add(ann)
    sim.Actor(name="bob", position=(2, -3, 0))
    await traffic.go(ann, "ward", speed=1)


def test_one_floor_is_shown_and_the_switch_follows_the_selected_actor(viewer):
    def shown():
        walls = [viewer.picture().has(2, y, is_dark) for y in (3, 5)]
        return names(viewer) & {"ann", "bob", "dock", "ward"}, walls

    viewer.open(ride_up)
    viewer.seek(20)
    assert shown() == ({"bob", "dock"}, [True, False])
    assert "1 on other floors" in viewer.texts(".controls > span")
    viewer.select("ann")
    assert shown() == ({"ann", "ward"}, [False, True])
    assert viewer.page.get_by_label("Floor").input_value() == "z = 4"
    assert not viewer.picture().shows(8, 0, BLUE), "her trail on the floor below"
    choose(viewer, "Floor", "z = 0")
    viewer.seek(21)
    assert shown() == ({"bob", "dock"}, [True, False])
    choose(viewer, "Floor", "all")
    viewer.seek(4)
    assert shown() == ({"ann", "bob", "dock", "ward"}, [True, True])


@pytest.mark.parametrize("part", [{}, {"since": 1, "actors": ["ann"]}])
def test_a_door_and_a_lift_are_drawn_and_their_delays_are_no_jam(viewer, part):
    viewer.open(ride_up, **part)
    assert viewer.picture().shows(3, 0.1, BROWN)
    assert tip(viewer, 3, 0) == ["a door, which takes 2"]
    assert tip(viewer, 10, 0) == ["car\nat z = 0\nbooked by ann"]
    viewer.seek(15)
    assert tip(viewer, 10, 0)[0].endswith("car\nbetween stops, at z = 2\nwith ann")
    viewer.select("ann")
    for time, words in (1.5, ": waits for a door"), (12.5, ": is in car"), (15, ": is in car"):
        viewer.seek(time)
        assert viewer.readings[-1] == words
    viewer.seek(18)
    assert viewer.readings[-1] == ": go to ward"
    assert "time lost" not in viewer.texts("#map .legend > span")


def test_numbered_nodes_leave_room_for_names_and_a_search_turns_to_the_floor(viewer):
    async def main():
        nodes = {n: (n, 0, 0) for n in range(50)} | {"Gate": (50, 0, 0), "gateway": (50, 9, 4)}
        sim.stage().map = sim.Map(nodes, [(49, "Gate"), ("Gate", "gateway")])
        sim.Actor(position=(0, 9, 0))

    viewer.open(main)
    assert names(viewer) & {"Gate", "gateway", "17"} == {"Gate"}
    box = viewer.page.get_by_label("Find a place")
    box.press_sequentially("gate")
    assert viewer.picture().shows(50, 0, PINK, reach=14)
    box.press("Enter")
    assert names(viewer) & {"Gate", "gateway"} == {"gateway"}
    assert viewer.picture().shows(50, 9, PINK, reach=14)
    box.fill("moat")
    assert viewer.texts(".controls [role=status]") == ["no such place"]


def test_a_ros_map_is_shown_as_its_image(viewer, tmp_path):
    Image.fromarray(np.array([[0, 255], [255, 255]], np.uint8)).save(tmp_path / "map.pgm")
    (tmp_path / "map.yaml").write_text(
        "image: map.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )

    async def main():
        sim.stage().map = sim.read_map(tmp_path / "map.yaml")
        sim.Actor(position=(1.5, 0.5))

    viewer.open(main)
    picture = viewer.picture()
    assert [picture.shows(0.3, y, WALL) for y in (1.7, 0.3)] == [True, False]
    assert picture.pixel(0, 1.7)["y"] < picture.pixel(0, 0.3)["y"]


async def warm_up():
    heat = sim.Layer("heat", np.full((2, 3), 5.0), cell=10, origin=(100, 0), record=True)
    sim.Layer("wet", np.zeros((2, 3), bool), cell=10, origin=(100, 0), record=True)
    for point, value in ((125, 15), 9), ((105, 5), 7.5), ((115, 5), np.inf), ((125, 15), 6):
        await sim.sleep(1)
        heat[point] = value


@pytest.mark.parametrize("part", [{}, {"since": 2.5}])
def test_a_layer_is_a_heat_map_that_changes_with_time(viewer, part):
    viewer.open(warm_up, **part)
    assert viewer.texts(".controls .legend > span") == ["59"], "the two ends of the scale"
    viewer.seek(4)
    cells = (125, 15), (105, 5), (115, 5), (105, 15), (135, 5)
    found = [tip(viewer, *cell) for cell in cells]
    assert found == [["heat 6"], ["heat 7.5"], ["heat Infinity"], ["heat 5"], []]
    viewer.seek(2.5)
    assert tip(viewer, 125, 15) == ["heat 9"]
    picture = viewer.picture()
    assert picture.shows(123, 13, HOTTEST, reach=0)
    assert picture.shows(123, 3, COLDEST, reach=0)
    choose(viewer, "Layer", "wet")
    assert tip(viewer, 125, 15) == ["wet 0"]
    choose(viewer, "Layer", "none")
    assert not viewer.picture().shows(123, 3, COLDEST, reach=0)


@pytest.mark.parametrize("part", [{}, {"since": 4.5}])
def test_a_cone_points_the_way_that_its_actor_last_went(viewer, part):
    async def main():
        sim.stage().places = {"a": (-9, -9), "b": (9, 9)}
        ann = sim.Actor(name="ann", position=(-2, -2))
        with Person.where().within(6, of=ann, angle=90).watch():
            await ann.move((0, -2), (0, 0), speed=1)
            await sim.sleep(2)

    viewer.open(main, **part)
    viewer.seek(5)
    picture = viewer.picture()
    points = (-1, 4), (2, 3), (4, 2), (1, -4), (1, 7)
    assert [picture.shows(*at, TEAL) for at in points] == [True, True, False, False, False]
    if not part:
        viewer.seek(1)
        assert [viewer.picture().shows(*at, TEAL) for at in [(3, -1), (-1, 3)]] == [True, False]


@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize("radius", [None, 8])
def test_what_a_wall_hides_is_left_out_of_a_range(viewer, has_map, radius):
    lines = [[(3, -1), (3, 1)]]

    async def main():
        sim.stage().places = {"a": (-9, -9), "b": (9, 9)}
        ann = sim.Actor(name="ann", position=(0, 0))
        walls = sim.Map({(0, 0): (0, 0)}, [], walls=lines) if has_map else lines
        pattern = Person.where().visible(ann, walls=walls)
        with (pattern.within(radius, of=ann) if radius else pattern).watch():
            await sim.sleep(2)

    viewer.open(main, since=1)
    picture = viewer.picture()
    assert picture.has(3, 0.5, is_dark)
    points = (2, -0.9), (6, 1), (6, -1.5), (6, 2.6), (-6, 1), (-9, 3)
    seen = [picture.shows(*point, TEAL, reach=1) for point in points]
    assert seen == [True, False, False, True, True, radius is None]


def test_a_contact_that_lasts_no_time_is_drawn_and_stepped_to(viewer):
    async def patrol():
        ann, ship = sim.Actor(name="ann", position=(0, 0)), Person(position=(8, 6))
        ship.start(lambda ship: ship.move((0, 0), speed=1))
        with Person.where(sim.it.health == "well").within(5, of=ann).watch() as radar:
            await radar.get()
            ship.health = "claimed"
            await sim.sleep(4)

    def is_strong(*colour):
        return colour[0] < 150 < colour[2]

    viewer.open(patrol)
    viewer.select("ann")
    assert not viewer.picture().has(2, 1.5, is_strong)
    viewer.page.keyboard.press("ArrowRight")
    assert viewer.time == pytest.approx(5)
    assert viewer.picture().has(2, 1.5, is_strong)
    viewer.seek(8)
    assert not viewer.picture().has(0.8, 0.6, is_strong)


async def outbreak():
    people = [Person(position=(n % 10, n // 10), age=n) for n in range(50)]
    sim.Actor(position=(0, 6))
    await sim.sleep(1)
    people[0].health = "ill"


def test_actors_are_coloured_by_a_text_attribute_or_by_any_other(viewer):
    def has(point, colour):
        return viewer.picture().has(*point, lambda *found: bytes(found).hex() == colour, reach=0)

    viewer.open(outbreak)
    assert viewer.texts(".controls .legend > span") == ["well", "ill", "no health"]
    assert has((0, 0), BLUE)
    viewer.seek(1)
    assert has((0, 0), ORANGE) and has((9, 4), BLUE) and has((0, 6), "8494ad")
    choose(viewer, "Colour", "age")
    assert viewer.texts(".controls .legend > span") == ["049", "no age"]
    assert has((0, 0), "e3cf1d") and has((9, 4), "6a2c91")
    choose(viewer, "Colour", "type")
    assert viewer.texts(".controls .legend > span") == ["Person", "Actor"]


def test_a_value_has_the_same_colour_in_a_part_and_no_dot_passes_for_one(viewer):
    async def main():
        ann = Person(name="ann", position=(0, 0))
        Person(name="bob", position=(4, 4), health="ill")
        await sim.sleep(1)
        ann.health = "ill"
        await sim.sleep(2)

    for part in {}, {"since": 2}, {"actors": ["bob"]}:
        viewer.open(main, **part)
        choose(viewer, "Colour", "health")
        assert viewer.picture().has(4, 4, lambda *found: bytes(found).hex() == ORANGE, reach=0)
    dot = "canvas => canvas.getContext('2d').getImageData(14, 32, 1, 1).data[3]"
    assert viewer.page.locator("#timeline canvas").evaluate(dot) == 0


def test_trails_and_ghosts_can_be_turned_off(viewer):
    async def main():
        ann = sim.Actor(name="ann", position=(0, 0))
        ann.rehearse(lambda me: me.move((0, 8), speed=0.5))
        await ann.move((8, 0), speed=1)

    def drawn():
        return [viewer.picture().shows(*point, BLUE, reach=6) for point in [(4, 0), (0, 6)]]

    viewer.open(main)
    viewer.seek(8)
    assert drawn() == [True, True]
    viewer.page.get_by_label("Trails").uncheck()
    assert drawn() == [False, True]
    viewer.page.get_by_label("Ghosts").uncheck()
    assert drawn() == [False, False]


@pytest.mark.parametrize("part", [{}, {"since": 1.5}])
def test_a_booked_wait_points_at_whom_it_lets_pass_and_its_blot_can_be_read(viewer, part):
    async def main():
        traffic = sim.Traffic(sim.Map.from_grid(["##.##", "##.##", ".....", "##.##"]))
        a, b = sim.Actor(name="a", position=(0, 2)), sim.Actor(name="b", position=(2, 0))
        traffic.add(a)
        traffic.add(b)
        await sim.all_of(traffic.go(a, (4, 2), speed=1), traffic.go(b, (2, 3), speed=1))

    viewer.open(main, **part)
    viewer.select("b")
    viewer.seek(2)
    assert viewer.readings[-1] == ": waits in traffic, booked behind a"
    assert viewer.picture().shows(2, 1.6, AMBER)
    waited = "0.5 since t = 1.5" if part else "1 in all"
    assert tip(viewer, 2, 1)[0].endswith(f"traffic has waited here for {waited}")
    viewer.seek(3.2)
    assert not viewer.picture().shows(2.6, 1.6, AMBER)


def test_a_blocked_option_names_and_points_at_who_is_in_the_way(viewer):
    async def main():
        traffic = sim.Traffic(sim.Map.from_grid(["....."]))
        a, b = sim.Actor(name="a", position=(0, 0)), sim.Actor(name="b", position=(1, 0))
        traffic.add(a)
        traffic.add(b)
        a.rehearse(lambda me: traffic.go(me, (4, 0), speed=1))

    viewer.open(main)
    assert not viewer.picture().shows(0.7, 0, AMBER)
    assert dict(zip(*viewer.rows("#decisions tr"), strict=True))["in the way"] == "b"
    viewer.page.hover("#decisions tr[tabindex]")
    assert viewer.picture().shows(0.7, 0, AMBER)
