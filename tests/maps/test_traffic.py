"""Traffic in a run, on maps small enough to work by hand."""

import asyncio

import pytest
from pytest import approx

import actorsim as sim

in_a_run = pytest.mark.actorsim

CROSSROADS = sim.Map.from_grid(["##.##", "##.##", ".....", "##.##", "##.##"])
SIDING = sim.Map.from_grid(["......", "#.####"])
LOOP = sim.Map.from_grid([".....", ".###.", "....."])


def setting(floor, *points, name=None):
    traffic = sim.stage().map = sim.Traffic(floor, name=name)
    robots = [sim.Actor(name="abcdef"[n], position=point) for n, point in enumerate(points)]
    for robot in robots:
        traffic.add(robot)
    return traffic, *robots


async def go(robot, place, speed=1, timeout=None):
    await sim.stage().map.go(robot, place, speed=speed, timeout=timeout)
    return sim.now()


def test_the_second_to_book_waits_and_its_delay_is_measured():
    async def model():
        _, a, b = setting(CROSSROADS, (0, 2), (2, 0), name="aisles")
        # The first holds the middle from t=1 to 3, so the second sets out for it 2 late.
        return await sim.all_of(go(a, (4, 2)), go(b, (2, 4)))

    run = sim.run(model, log=True)
    assert run.value == [4, 6]
    assert [run.metrics[f"aisles.delay.{name}"] for name in ("count", "min", "max")] == [2, 0, 2]
    assert [record["delay"] for record in run.log.where(event="go_end")] == [0, 2]
    [path] = [r["path"] for r in run.log.where(actor="b", event="motion") if "path" in r]
    assert path == [[1, 2, 1], [3, 2, 1], [6, 2, 4]]


@in_a_run
async def test_a_fast_one_goes_round_a_slow_one_if_that_is_quicker():
    _, a, b = setting(LOOP, (1, 0), (0, 0))
    assert await sim.all_of(go(a, (3, 0), 0.1), go(b, (4, 0), 2)) == [20, 4]


@in_a_run
@pytest.mark.parametrize(
    ("floor", "ends"),
    [
        (sim.Map.from_grid(["..", ".."], diagonal=True), 2 * 2**0.5),
        (
            sim.Map(
                {n: n for n in [(0, 0), (1, 1), (1, 0), (0, 1)]},
                [((0, 0), (1, 1)), ((1, 0), (0, 1))],
            ),
            2 * 2**0.5,
        ),
    ],
)
async def test_lanes_that_cross_exclude_each_other(floor, ends):
    _, a, b = setting(floor, (0, 0), (1, 0))
    assert await sim.all_of(go(a, (1, 1)), go(b, (0, 1))) == approx([ends / 2, ends])


def test_it_waits_for_an_idle_actor_to_leave_and_the_log_says_so():
    async def model():
        _, a, b = setting(SIDING, (0, 0), (2, 0))
        trip = a.start(go, (5, 0))
        await sim.sleep(10)
        assert a.position == (0, 0)
        # It must let b into the siding, which takes until t=12.
        return await go(b, (1, 1)), await trip

    run = sim.run(model, log=True)
    assert run.value == (12, 17)
    [held_up] = run.log.where(event="held_up")
    assert [held_up[key] for key in ("t", "actor", "position", "by")] == [0, "a", [0, 0], ["b"]]


@in_a_run
async def test_those_who_wait_for_one_goal_are_served_in_turn():
    traffic, a, b, c = setting(CROSSROADS, (2, 2), (0, 2), (2, 1))
    trips = b.start(go, (2, 2)), c.start(go, (2, 2))
    await sim.sleep(1)
    # The first has driven up meanwhile, so it is as near as the second.
    a.stop()
    assert (await trips[0], a in traffic, b in traffic) == (2, False, True)
    traffic.remove(b)
    assert await trips[1] == 3


@in_a_run
@pytest.mark.parametrize("points", [[(0, 0), (5, 0)], [(3, 0), (5, 0)], [(4, 0), (3, 0)]])
async def test_two_swap_places_by_way_of_a_siding(points):
    _, a, b = setting(SIDING, *points)
    first = a.start(go, points[1])
    await sim.sleep(1)
    rehearsed = b.rehearse(go, points[0]).value
    assert await go(b, points[0]) == rehearsed
    await first
    assert [b.position, a.position] == points


@in_a_run
async def test_an_interrupted_actor_holds_its_lane_and_those_behind_go_round():
    traffic, a, b = setting(LOOP, (2, 0), (0, 0))
    ahead, behind = a.start(go, (4, 1), 1, 0.5), b.start(go, (4, 0))
    with pytest.raises(TimeoutError):
        await ahead
    with pytest.raises(ValueError, match=r"cannot take the node \(3, 0\), as a holds it"):
        traffic.add(sim.Actor(position=(3, 0)))
    # It finishes its step to (1, 0), comes back, and goes the long way.
    assert (await behind, a.position) == (2 + 8, (2.5, 0))
    assert await go(a, (1, 0)) == 10 + 1.5


@in_a_run
async def test_a_newcomer_on_a_booked_node_is_avoided():
    traffic, a = setting(LOOP, (0, 0))
    trip = a.start(go, (4, 0))
    await sim.sleep(1)
    traffic.add(sim.Actor(position=(3, 0)))
    assert await trip == 1 + 1 + 8


@in_a_run
async def test_a_closed_lane_is_finished_avoided_or_given_up():
    _, a = setting(LOOP, (0, 0))
    later = asyncio.get_running_loop().call_later
    later(0.5, LOOP.close, (0, 0), (1, 0))
    assert await go(a, (2, 0)) == 2
    later(0.5, LOOP.close, (3, 0), (4, 0))
    with pytest.raises(sim.NoRoute, match=r"from \(3, 0\) to \(4, 1\)"):
        await go(a, (4, 1))
    assert (sim.now(), a.position) == (3, (3, 0))
    LOOP.open((0, 0), (1, 0))
    assert await go(a, (4, 1)) == 3 + 10


@in_a_run
async def test_a_lane_that_opens_frees_those_who_wait():
    LOOP.close((0, 0), (0, 1))
    _, a, _ = setting(LOOP, (0, 0), (2, 0))
    asyncio.get_running_loop().call_later(5, LOOP.open, (0, 0), (0, 1))
    # It has driven up to (1, 0), and must come back.
    assert await go(a, (4, 0)) == 5 + 1 + 8


@in_a_run
async def test_removal_ends_a_trip_and_frees_the_actor():
    traffic, a = setting(LOOP, (0, 0))
    asyncio.get_running_loop().call_later(1.5, traffic.remove, a)
    with pytest.raises(sim.NoRoute, match="a left Traffic-1"):
        await go(a, (4, 0))
    await a.move((1.5, 1), speed=1)
    assert sim.now() == 2.5


@in_a_run
async def test_a_rehearsal_knows_the_bookings_and_leaves_no_trace():
    async def meddle(b):
        await go(b, (2, 1))
        CROSSROADS.close((3, 2), (4, 2))
        a.stop()
        return await go(b, (2, 4))

    traffic, a, b = setting(CROSSROADS, (0, 2), (2, 0))
    trip = a.start(go, (4, 2))
    await sim.sleep(0.5)
    assert b.rehearse(go, (2, 4)).now == 6
    assert b.rehearse(meddle).value == 1.5 + 3
    blocked = b.rehearse(go, (4, 2))
    assert "Traffic-1.go(b, (4, 2)), with a in the way" in str(blocked.blocked[0])
    # One who is on a trip rehearses from where it has got to.
    assert a.rehearse(go, (0, 2)).elapsed == 0.5
    assert (await go(b, (2, 4)), await trip, a in traffic) == (6, 4, True)


@in_a_run
async def test_nothing_else_may_move_an_actor_in_traffic():
    _, a = setting(LOOP, (0, 0))
    refusal = pytest.raises(RuntimeError, match="a is in the traffic Traffic-1")
    with refusal:
        a.position = (1, 0)
    with refusal:
        await a.move((1, 0), speed=1)
    with refusal, a.moving((1, 0)):
        pass
    with refusal:
        await LOOP.go(a, (1, 0), speed=1)
    with refusal:
        sim.Traffic(LOOP).add(a)


@in_a_run
async def test_mistakes_are_explained():
    traffic, a = setting(LOOP, (0, 0))
    with pytest.raises(ValueError, match=r"not on a node.*move it to one.*nearest is \(1, 0\)"):
        traffic.add(sim.Actor(position=(1.2, 0)))
    with pytest.raises(sim.NoRoute, match=r"not on a node.*nearest is \(1, 0\)"):
        await go(a, (1.2, 0))
    with pytest.raises(ValueError, match=r"call traffic.add"):
        await go(sim.Actor(position=(1, 0)), (2, 0))
    with pytest.raises(ValueError, match="in Traffic-1 already"):
        traffic.add(a)
    with pytest.raises(RuntimeError, match=r"in go\(\) already"):
        await sim.all_of(go(a, (1, 0)), go(a, (2, 0)))
    a.stop()
    with pytest.raises(RuntimeError, match="has stopped"):
        traffic.add(a)
    with pytest.raises(TypeError, match=r"needs a sim.Map"):
        sim.Traffic(["..."])
