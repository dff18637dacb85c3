"""Maps and traffic on the page."""

import pytest

import actorsim as sim

WALL, RED, AMBER, OLIVE = "c3cad6", "c81e1e", "f0a020", "7c9a2e"


def is_wall(*colour):
    return bytes(colour).hex() == WALL


def is_dark(*colour):
    return max(colour) < 170


def test_a_grid_is_drawn_as_it_is_written(viewer):
    plan = ["#...", ".##.", "...."]

    async def main():
        sim.stage().map = sim.Map.from_grid(plan, cell=2)
        sim.Actor(position=(0, 4))

    viewer.open(main)
    picture = viewer.picture()
    cells = [[picture.has(2 * x + 0.7, 2 * y - 0.7, is_wall) for x in range(4)] for y in range(3)]
    assert cells == [[cell == "#" for cell in row] for row in plan]
    assert picture.pixel(0, 0)["y"] < picture.pixel(0, 4)["y"]


@pytest.mark.parametrize("part", [{}, {"since": 3, "actors": ["ann"]}])
def test_lanes_walls_and_names_are_drawn_and_a_closure_while_it_lasts(viewer, part):
    nodes = {"dock": (0, 0), "hall": (10, 0), "ward": (10, 8)}
    lanes = [("dock", "hall"), sim.Lane("hall", "ward", one_way=True)]

    async def main():
        floor = sim.Map(nodes=nodes, lanes=lanes, walls=[[(0, 4), (6, 4)]])
        sim.Actor(name="ann", position=(0, 0))
        await sim.sleep(2)
        floor.close("dock", "hall")
        await sim.sleep(3)
        floor.open("hall", "dock")
        await sim.sleep(3)

    viewer.open(main, **part)
    assert set(nodes) <= {text.text for text in viewer.written("#map canvas")}
    viewer.seek(4)
    picture = viewer.picture()
    assert picture.has(3, 4, is_dark)
    assert not picture.has(7, 4, is_dark)
    assert picture.shows(5, 0, RED)
    assert picture.has(10, 4.7, is_dark), "the arrow of the one-way lane"
    viewer.seek(5)
    picture = viewer.picture()
    assert not picture.shows(5, 0, RED)
    assert picture.has(3, 0, is_wall)
    assert not picture.has(5.9, 0, is_dark)


def test_lanes_that_bend_are_in_sight_and_each_is_shown_closed(viewer):
    lanes = [sim.Lane("a", "b", via=[(x, 5)]) for x in (-30, 30)]

    async def main():
        sim.Actor(position=(0, 0))
        sim.Map(nodes={"a": (0, 0), "b": (0, 10)}, lanes=lanes).close("a", "b")

    viewer.open(main)
    picture = viewer.picture()
    for x in -30, 30:
        assert 0 < picture.pixel(x, 5)["x"] < picture.image.width
        assert picture.shows(x, 5, RED, reach=6)


async def go_after(robot, traffic, delay, goal):
    await sim.sleep(delay)
    await traffic.go(robot, goal, speed=1)


def corridor(plan, *errands):
    async def main():
        traffic = sim.Traffic(sim.Map.from_grid(plan), name="aisle")
        sim.stage().places = {"exit": (5, 0)}
        for name, start, delay, goal in errands:
            robot = sim.Actor(name=name, position=start)
            traffic.add(robot)
            robot.start(go_after, traffic, delay, goal)
        await sim.sleep(20)

    return main


def test_traffic_shows_who_waits_where_for_whom_and_for_how_long(viewer):
    """bob stands in the corridor until t=6, and is clear of it at t=7."""
    errands = ("ann", (0, 0), 0, (5, 0)), ("bob", (1, 0), 6, (1, 1))
    viewer.open(corridor(["......", "#.####"], *errands))
    viewer.seek(3)
    assert viewer.picture().shows(0.5, 0, AMBER)
    viewer.select("ann")
    assert viewer.readings[-2:] == [": go to exit", ": waits in traffic for bob"]
    viewer.seek(9)
    assert viewer.readings[1:] == ["position: (2, 0)", "running: go_after", ": go to exit"]
    picture = viewer.picture()
    assert not picture.shows(0.5, 0, AMBER)
    assert picture.shows(0, 0.07, AMBER)
    assert picture.shows(4, 0, OLIVE)
    picture.canvas.hover(position=picture.pixel(0, 0))
    assert viewer.texts("#tip") == ["[0, 0]\ntraffic has waited here for 7 in all"]


def test_a_lane_that_goes_straight_up_is_not_counted_as_a_wait(viewer):
    nodes = {"a": (0, 0), "foot": (4, 0), "head": (4, 0), "b": (4, 4)}
    lanes = [("a", "foot"), sim.Lane("foot", "head", length=10), ("head", "b")]

    async def main():
        traffic = sim.Traffic(sim.Map(nodes, lanes), name="stairs")
        robot = sim.Actor(name="ann", position=(0, 0))
        traffic.add(robot)
        await traffic.go(robot, "b", speed=1)

    viewer.open(main)
    viewer.select("ann")
    viewer.seek(9)
    assert viewer.readings[-1] == ": waits, or goes up or down"
    assert "time lost" not in viewer.texts("#map .legend > span")


def test_a_long_run_plays_slowly_enough_to_follow_a_trip(viewer):
    async def main():
        floor, robot = sim.Map.from_grid(["." * 11]), sim.Actor(position=(0, 0))
        for goal in [(10, 0), (0, 0)] * 20:
            await floor.go(robot, goal, speed=1)

    viewer.open(main)
    assert 10 / float(viewer.page.get_by_label("Speed").input_value()) == 5


def test_a_gridlock_is_named_and_marked_from_its_start(viewer):
    model = corridor(["....."], ("ann", (0, 0), 3, (4, 0)), ("bob", (4, 0), 3, (0, 0)))
    with pytest.warns(RuntimeWarning, match="gridlock"):
        viewer.open(model)
    ring = 8 / (viewer.picture().pixel(1, 0)["x"] - viewer.picture().pixel(0, 0)["x"])
    assert not viewer.picture().shows(4, ring, RED)
    viewer.page.get_by_role("button", name="Gridlock since t = 3: ann, bob").click()
    assert viewer.time == 3
    assert viewer.picture().shows(4, ring, RED)
    assert not viewer.picture().shows(0, ring, RED), "ann can still drive up to bob"
    viewer.select("bob")
    assert "gridlocked, waiting for aisle.go(bob, (0, 0))" in viewer.readings[-1]


def test_an_actor_is_not_gridlocked_while_it_drives(viewer):
    """ann drives from t=2 until she is next to bob, at t=7."""
    model = corridor(["......."], ("ann", (0, 0), 2, (6, 0)), ("bob", (6, 0), 2, (0, 0)))
    with pytest.warns(RuntimeWarning, match="gridlock"):
        viewer.open(model)
    for name, time, is_stuck in ("bob", 4, True), ("ann", 6.9, False), ("ann", 7, True):
        viewer.select(name)
        viewer.seek(time)
        assert ("gridlocked" in viewer.readings[-1]) == is_stuck


def test_a_wait_that_began_before_the_page_has_its_true_start(viewer):
    errands = ("ann", (0, 0), 1, (5, 0)), ("bob", (1, 0), 16, (1, 1))
    viewer.open(corridor(["......", "#.####"], *errands), since=10, until=15)
    [wait] = [text for text in viewer.written("#timeline canvas") if "waits" in text.text]
    viewer.page.hover("#timeline canvas", position={"x": wait.x + 20, "y": wait.y})
    assert viewer.texts("#tip") == ["waits in traffic for bob\nfrom t = 1 on"]
