"""Queues, stays, spacing, priorities, turning, yielding, groups and lifts, worked by hand."""

import pytest
from pytest import approx

import actorsim as sim

in_a_run = pytest.mark.actorsim

CROSSROADS = sim.Map.from_grid(["##.##", "##.##", ".....", "##.##", "##.##"])
LOOP = sim.Map.from_grid([".......", ".#####.", "......."])
TOWER = sim.Map(
    {"a": (0, 0, 0), "b": (4, 2, 0), "down": (4, 0, 0), "up": (4, 0, 6)}
    | {"c": (0, 0, 6), "d": (4, 2, 6)},
    [("a", "down"), ("b", "down"), ("c", "up"), ("d", "up")],
    lifts=[sim.Lift("car", stops=["down", "up"], speed=2, delay=1)],
)


def setting(floor, *places, **options):
    traffic = sim.stage().map = sim.Traffic(floor, **options)
    robots = [sim.Actor(name="abcd"[n], position=floor.nodes[at]) for n, at in enumerate(places)]
    for robot in robots:
        traffic.add(robot)
    return traffic, *robots


async def go(robot, place, speed=1, **options):
    await sim.stage().map.go(robot, place, speed=speed, **options)
    return sim.now()


@in_a_run
async def test_it_drives_up_to_an_obstacle_but_not_into_the_dead_end_of_one_on_its_goal():
    floor = sim.Map.from_grid(["........", "...#####", "########", "........"])
    _, a, _, c, _ = setting(floor, (0, 0), (7, 0), (0, 3), (6, 3))
    a.start(go, (7, 0)), c.start(go, (7, 3))
    await sim.sleep(20)
    assert (a.position, c.position) == ((1, 0), (5, 3))


@in_a_run
async def test_a_detour_is_given_up_when_its_obstacle_goes():
    traffic, a, b = setting(LOOP, (0, 0), (2, 0))
    trip = a.start(go, (3, 0))
    await sim.sleep(1)
    traffic.remove(b)
    assert await trip == 1 + 1 + 3


@in_a_run
@pytest.mark.parametrize(("stays", "arrival"), [(5, 9), (2, 9), (20, 24)])
async def test_one_books_behind_a_stay_and_again_if_that_is_overstayed(stays, arrival):
    async def visit(robot):
        await go(robot, (2, 2), stay=5)
        await sim.sleep(stays)
        await go(robot, (2, 4))

    _, a, b = setting(CROSSROADS, (0, 2), (4, 2))
    a.start(visit)
    await sim.sleep(0.5)
    # The first is there from t=2 to 7, and takes 1 to get off. The second takes 1 to get on.
    assert b.rehearse(go, (2, 2)).value == 9
    assert await go(b, (2, 2)) == arrival


@in_a_run
async def test_with_a_spacing_they_follow_and_queue_that_closely_on_one_long_lane():
    nodes = {"a": (0, 0), "b": (2, 0), "c": (102, 0), "d": (104, 0)}
    floor = sim.Map(nodes, [("a", "b"), ("b", "c"), ("c", "d")])
    _, a, b = setting(floor, "a", "b", spacing=2)
    ahead, behind = b.start(go, "d"), a.start(go, "c")
    await sim.sleep(30.5)
    ahead.cancel()
    await sim.sleep(10)
    # The lane has a place to wait every 2, so the follower has backed up to one.
    assert (a.position, b.position) == (approx((30, 0)), approx((32.5, 0)))
    assert [await go(b, "d"), await behind] == approx([112, 112.5])


@in_a_run
async def test_the_more_urgent_displaces_an_earlier_booking():
    _, a, b = setting(CROSSROADS, (0, 2), (2, 0))
    assert await sim.all_of(go(a, (4, 2)), go(b, (2, 4), priority=-1)) == [6, 4]


@in_a_run
async def test_turning_takes_time_at_nodes_and_bends():
    floor = sim.Map({"a": (0, 0), "b": (3, 4)}, [sim.Lane("a", "b", via=[(3, 0)])])
    _, a = setting(floor, "a")
    trip = sim.spawn(lambda: go(a, "b", turn_rate=45))
    await sim.sleep(4)
    assert (a.position, await trip) == (approx((3, 0)), 7 + 2)
    assert await go(a, "a", turn_rate=45) == 9 + 4 + 7 + 2


@in_a_run
async def test_one_that_yields_is_moved_aside_until_it_crashes():
    async def rest(robot):
        with traffic.yielding(robot):
            await sim.sleep(100)

    traffic, a, b = setting(CROSSROADS, (0, 2), (2, 2))
    b.start(rest)
    await sim.sleep(1)
    assert await go(a, (4, 2)) == 1 + 4
    sim.crash(b)
    with pytest.raises(TimeoutError):
        await go(a, b.position, timeout=20)


@in_a_run
async def test_a_group_takes_one_at_a_time_and_a_door_takes_its_time():
    nodes = {"a": (0, 0), "b": (5, 0), "c": (0, 9), "d": (5, 9)}
    lanes = [sim.Lane(*ends, group="airlock", delay=2) for ends in ("ab", "cd")]
    _, a, b = setting(sim.Map(nodes, lanes), "a", "c")
    assert await sim.all_of(go(a, "b"), go(b, "d")) == [7, 14]


@in_a_run
async def test_it_waits_short_of_a_node_where_nobody_may_wait():
    nodes = CROSSROADS.nodes
    floor = sim.Map(nodes, CROSSROADS.lanes, no_waiting=[(2, 1)])
    _, a, b = setting(floor, (0, 2), (2, 0))
    a.start(go, (4, 2)), (trip := b.start(go, (2, 4)))
    await sim.sleep(2)
    assert (b.position, await trip) == ((2, 0), 6)


@in_a_run
@pytest.mark.parametrize("spacing", [None, 1])
async def test_a_trip_that_begins_on_a_closed_lane_goes_back(spacing):
    nodes = {"a": (0, 0), "b": (10, 0), "c": (0, 4), "d": (10, 4)}
    floor = sim.Map(nodes, [("a", "b"), ("a", "c"), ("c", "d"), ("d", "b")])
    _, a = setting(floor, "a", spacing=spacing)
    with pytest.raises(TimeoutError):
        await go(a, "b", timeout=3.5)
    floor.close("a", "b")
    assert await go(a, "b") == approx(3.5 + 3.5 + 18)


def test_a_lift_must_come_back_for_the_next_and_is_measured():
    async def model():
        _, a, b = setting(TOWER, "a", "b", name="fleet")
        a.start(go, "c")
        await sim.sleep(3)
        rehearsed, arrival = b.rehearse(go, "d").value, await go(b, "d")
        await sim.sleep(40 - arrival)
        return rehearsed, arrival

    # The first rides from t=4 to 9, and clears the landing at 13. The cabin is back by then.
    run = sim.run(model, log=True)
    assert run.value == (20, 20)
    assert run.metrics["fleet.car.utilisation"] == approx((5 + 3 + 5) / 40)
    assert [run.metrics[f"fleet.car.wait.{key}"] for key in ("count", "min", "max")] == [2, 0, 8]
    assert list(run.log.where(event="lift"))[-1]["rides"] == [[4, 9, "a"], [13, 18, "b"]]


@in_a_run
async def test_bad_options_are_refused():
    traffic, a = setting(LOOP, (0, 0), spacing=1.5)
    for name, value in ("stay", -1), ("turn_rate", 0), ("priority", float("nan")):
        with pytest.raises(ValueError, match=name):
            await go(a, (1, 0), **{name: value})
    with pytest.raises(ValueError, match="spacing must be above zero"):
        sim.Traffic(LOOP, spacing=0)
    with pytest.raises(ValueError, match=r"at least 1\.5 from the others"):
        traffic.add(sim.Actor(position=(1, 0)))


SHAFT = sim.Map(
    {f"{name}{z}": (x, 0, 3 * z) for name, x in [("hall", 0), ("stop", 4)] for z in range(3)},
    [(f"hall{z}", f"stop{z}") for z in range(3)],
    lifts=[sim.Lift("car", stops=["stop0", "stop1", "stop2"], delay=1)],
)


@in_a_run
async def test_a_lift_that_is_closed_by_name_ends_its_ride_and_takes_nobody_until_opened():
    traffic, a = setting(SHAFT, "hall0")
    trip = a.start(go, "hall2")
    await sim.sleep(5)
    traffic.map.close("car")
    assert await trip == 4 + 8 + 4
    for goal in "hall0", "hall1":
        with pytest.raises(sim.NoRoute):
            await go(a, goal)
    traffic.map.open("car")
    assert await go(a, "hall1") == 16 + 4 + 5 + 4


@in_a_run
async def test_a_close_that_would_not_stop_a_lift_is_refused_with_the_fix():
    with pytest.raises(ValueError, match=r"only two of the stops.*close\('car'\)"):
        SHAFT.close("stop0", "stop2")
    with pytest.raises(ValueError, match=r"no lift is called 'stop0'.*'car'"):
        SHAFT.close("stop0")
    assert SHAFT.route("hall0", "hall2", speed=1).time == 4 + 8 + 4
