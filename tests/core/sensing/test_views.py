"""Cones and walls, worked out by hand. tests/core/layers has the comparison with a scan."""

import pickle

import pytest
import shapely

import actorsim as sim
from actorsim import it

WALL = [[(5, -2), (5, 2)]]


class Walker(sim.Actor):
    height: float = 0


class Guard(sim.Actor):
    pass


class Halt(sim.Message):
    pass


def runs(model):
    def test():
        sim.run(model)

    return test


def places(pattern):
    return [list(place) for place in pattern.values(it.position)]


async def changes_during(pattern, waiting):
    with pattern.watch() as watch:
        await waiting
    return [(round(change.time, 6), change.entered) async for change in watch]


@runs
async def test_values_are_an_array_in_creation_order():
    for height in 3, 1, 2:
        Walker(height=height)
    assert Walker.where(it.height > 1).values(it.height * 2).tolist() == [6, 4]
    assert Walker.where(it.height > 9).values(it.height).shape == (0,)


@runs
async def test_the_edge_of_a_cone_is_inside():
    for place in (3, 3), (3, -3), (3, 3.001), (0, 5), (-1, 0), (11, 0):
        Walker(position=place)

    def cone(angle):
        return Walker.where().within(10, of=(0, 0), angle=angle, facing=(2, 0))

    assert places(cone(90)) == [[3, 3], [3, -3]]
    assert [cone(angle).count() for angle in (89.9, 180, 359, 360)] == [0, 4, 4, 5]
    assert (~cone(90)).count() == 4
    assert pickle.loads(pickle.dumps(cone(90))).count() == 2


@runs
async def test_a_cone_keeps_its_last_direction_at_rest_after_a_jump_and_in_a_rehearsal():
    async def look(guard):
        return places(ahead)

    guard, rider = Guard(position=(0, 0)), Guard(position=(0, 0))
    Walker(position=(9, 0)), Walker(position=(1, 9))
    ahead = Walker.where().within(20, of=guard, angle=60)
    with guard.moving((1, 0)):
        await sim.sleep(1)
        assert guard.rehearse(look).value == [[9, 0]]
    with sim.attached(rider, to=guard):
        await guard.move((1, 1), (1, 1), speed=1)
    guard.position = (0, 0)
    assert places(ahead) == places(Walker.where().within(20, of=rider, angle=60)) == [[1, 9]]


@runs
async def test_a_cone_turns_at_a_corner_and_may_be_watched_just_before_setting_out():
    guard = Guard(position=(0, 0))
    Walker(position=(12, 4))
    ahead = Walker.where().within(100, of=guard, angle=90)
    seen = await changes_during(ahead, guard.move((10, 0), (10, 9), speed=1))
    assert seen == [(0, True), (8, False), (10, True), (12, False)]
    other = Guard(position=(0, 0))
    ahead = Walker.where().within(100, of=other, angle=90)
    await sim.first(ahead.until_none(), other.move((50, 0), speed=1))
    assert other.position == pytest.approx((8, 0))


@runs
async def test_a_cone_that_points_nowhere_is_refused():
    ahead = Walker.where().within(5, of=Guard(name="ann", position=(0, 0)), angle=90)
    with pytest.raises(ValueError, match=r"cone of ann points nowhere.*facing="):
        ahead.count()
    with pytest.raises(ValueError, match="cone of ann points nowhere"):
        await ahead.until_any()
    with pytest.raises(ValueError, match="cone of ann points nowhere"):
        await ahead.until_none()


@pytest.mark.parametrize(
    "options",
    [
        {"angle": 0},
        {"angle": 361},
        {"angle": float("nan")},
        {"angle": "wide"},
        {"facing": (1, 0)},
        {"angle": 9, "facing": (0, 0)},
        {"angle": 9, "facing": 90},
    ],
)
def test_a_bad_cone_is_refused(options):
    async def model():
        Walker.where().within(5, of=Guard(name="ann", position=(0, 0)), **options)

    with pytest.raises((TypeError, ValueError), match="cone of ann"):
        sim.run(model)


@runs
async def test_on_the_earth_a_cone_can_be_asked_but_not_watched_and_walls_are_refused():
    sim.space(sim.Earth())
    guard = Guard(position=(0, 179.9))
    Walker(position=(0, -179.5)), Walker(position=(0.5, 179.9))
    await guard.move((0, 179.95), speed=10)
    ahead = Walker.where().within(1e5, of=guard, angle=40)
    assert places(ahead) == [[0, -179.5]]
    with pytest.raises(TypeError, match=r"on the Earth.*without angle="):
        ahead.watch()
    guard.start(lambda guard: guard.move((0, -170), speed=10))
    with pytest.raises(TypeError, match=r"bearing.*every="):
        await sim.until(lambda: not ahead.exists())
    with pytest.raises(ValueError, match=r"Earth.*Project"):
        Walker.where().visible(guard, walls=WALL)


@pytest.mark.parametrize(
    "walls", [WALL, shapely.MultiLineString(WALL), sim.Map.from_walls(WALL)], ids=type
)
def test_a_wall_casts_a_shadow_in_watches_and_addresses(walls):
    async def model():
        guard, walker = Guard(position=(0, 0)), Walker(position=(10, -10))
        Walker(position=(20, 0))
        seen = Walker.where().visible(guard, walls=walls)
        changes = await changes_during(seen, walker.move((10, 10), speed=1))
        guard.send(Halt(), to=seen)
        return changes

    run = sim.run(model, log=True)
    assert run.value == [(0, True), (6, False), (14, True)]
    assert [record["to"] for record in run.log.where(event="send")] == [["Walker-1"]]


@runs
async def test_one_on_a_wall_is_seen_and_one_who_follows_its_line_is_hidden_past_its_end():
    guard, walker = Guard(position=(0, 0)), Walker(position=(5, -1))
    seen = Walker.where().visible(guard, walls=WALL)
    assert await changes_during(seen, walker.move((5, 1), speed=1)) == [(0, True)]
    guard.position, walker.position = (5, -9), (5, -5)
    assert await changes_during(seen, walker.move((5, 5), speed=1)) == [(2, True), (5, False)]


@runs
async def test_the_blocked_cells_of_a_grid_hide_what_is_behind_them():
    floor = sim.Map.from_grid(["...", ".#.", "..."])
    for place in (2, 1), (1, -0.1), (0, 2):
        Walker(position=place)
    assert places(Walker.where().visible((0, 1), walls=sim.Traffic(floor))) == [[1, -0.1], [0, 2]]


def test_a_wait_for_one_who_stays_hidden_is_a_deadlock():
    async def model():
        with Walker(position=(9, 0)).moving((1, 0)):
            await Walker.where().visible((0, 0), walls=WALL).until_any()

    with pytest.raises(sim.Deadlock, match=r"visible\(\(0.0, 0.0\)\)"):
        sim.run(model)


@pytest.mark.parametrize("walls", [None, "plan.yaml", [(0, 0), (1, 1)], [[(0, 0)]]])
def test_bad_walls_are_refused(walls):
    with pytest.raises(TypeError, match="takes a map, shapely geometries, or lines"):
        Walker.where().visible((0, 0), walls=walls)


def building():
    """Three floors, with a wall at x=5 on the middle one alone."""
    nodes = {z: (9, 0, z) for z in (0, 4, 8)}
    lift = sim.Lift("car", stops=list(nodes), speed=2)
    return sim.Map(nodes, [], walls=[[(5, -2, 4), (5, 2, 4)]], lifts=[lift])


@runs
async def test_one_sees_only_ones_own_floor_and_is_hindered_only_by_its_walls():
    site = building()
    walkers = [Walker(position=(x, 0, z)) for z in (0, 4, 8) for x in (3, 9)]
    for walls in site, sim.Traffic(site):
        seen = [list(Walker.where().visible((0, 0, z), walls=walls)) for z in (0, 4, 9)]
        assert seen == [walkers[:2], walkers[2:3], walkers[4:]]


@pytest.mark.parametrize("guard_rides", [False, True])
@pytest.mark.parametrize(
    ("x", "height", "times"), [(7, 4, [2, 4, 5, 7]), (0, 4, []), (0, 0, [0, 2, 7]), (0, 8, [4, 5])]
)
def test_a_watch_and_a_condition_follow_a_ride_in_a_lift(guard_rides, x, height, times):
    async def model():
        site, found = building(), []
        still, rider = Walker(position=(x, 0, height)), Walker(position=(9, 0, 0))
        seen = Walker.where().visible(rider if guard_rides else still, walls=site)

        async def follow():
            while True:
                await sim.until(lambda: seen.count() != len(found) % 2)
                found.append(sim.now())

        sim.spawn(follow)
        with seen.watch() as watch:
            await site.go(rider, 8, speed=1)
            await sim.sleep(1)
            await site.go(rider, 0, speed=1)
        return [change.time async for change in watch], found

    assert sim.run(model).value == (pytest.approx(times, abs=1e-7),) * 2
