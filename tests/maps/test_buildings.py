"""Floors, lifts and doors outside a traffic, and trips that begin on a closed lane."""

import pickle
from itertools import combinations
from math import dist
from random import Random

import networkx as nx
import pytest
from pytest import approx

import actorsim as sim

in_a_run = pytest.mark.actorsim

NODES = {f"room{n}": (0, 0, 4 * n) for n in range(3)} | {
    f"lift{n}": (8, 0, 4 * n) for n in range(3)
}
LANES = (
    sim.Lane("room0", "lift0", delay=3, group="hall"),
    sim.Lane("room1", "lift1"),
    sim.Lane("room2", "lift2"),
)
CAR = sim.Lift("car", stops=["lift0", "lift1", "lift2"], speed=2, delay=5)
WALLS = [[(-9, 1, 4), (19, 1, 4)]]
TOWER = sim.Map(NODES, LANES, WALLS, lifts=[CAR], no_waiting=["lift1"])
CORNERS = {"a": (0, 0), "b": (8, 0), "c": (0, 3), "d": (8, 3)}


class Robot(sim.Actor):
    speed: float = 1
    carrying: list[str] = sim.attribute(factory=list)


async def go(robot, place, site=TOWER, timeout=None):
    began = sim.now()
    await site.go(robot, place, speed=1, timeout=timeout)
    return sim.now() - began


def square(**options):
    return sim.Map(CORNERS, [sim.Lane("a", "b", **options), ("a", "c"), ("c", "d"), ("d", "b")])


def test_a_map_gives_back_its_lanes_and_lifts():
    sent = pickle.loads(pickle.dumps(TOWER))
    assert (sent.lanes, sent.lifts) == (LANES, (CAR,))
    assert sim.Map.from_grid([".."]).lanes == (sim.Lane((0, 0), (1, 0)),)
    with pytest.raises(AttributeError):
        TOWER.lanes = ()


@in_a_run
async def test_an_actor_stands_at_a_door_and_at_each_end_of_a_ride():
    robot = Robot(position=(0, 0, 0))
    assert robot.rehearse(go, "room2").value == 3 + 8 + 5 + 4 + 5 + 8
    trip = robot.start(go, "room2")
    for time, point in [(3, (0, 0, 0)), (16, (8, 0, 0)), (17, (8, 0, 2)), (25, (8, 0, 8))]:
        await sim.sleep(time - sim.now())
        assert robot.position == point
    assert (await trip, robot.position) == (33, (0, 0, 8))
    assert TOWER.route("room0", "room2").length == 24


@in_a_run
@pytest.mark.parametrize(
    ("stop", "left"), [(2, 31), (4, 29), (12, 21), (17, 3 + 5 + 8), (21, 4 + 8), (26, 7)]
)
async def test_a_trip_that_was_stopped_spends_the_rest_of_a_delay(stop, left):
    robot = Robot(position=(0, 0, 0))
    with pytest.raises(TimeoutError):
        await go(robot, "room2", timeout=stop)
    assert TOWER.route(robot, "room2", speed=1).time == approx(left)
    assert await go(robot, "room2") == approx(left)


@in_a_run
async def test_trips_in_random_buildings_take_what_networkx_says():
    for seed in range(25):
        chance, graph = Random(seed), nx.MultiGraph()
        speed = chance.uniform(0.5, 3)
        nodes = {n: (chance.uniform(0, 9), chance.uniform(0, 9), n % 3 * 3.0) for n in range(9)}
        pairs = [(n, chance.randrange(n)) for n in range(1, 9)]
        lanes = [sim.Lane(*pair, delay=chance.choice([0, 4]), speed_limit=2) for pair in pairs]
        lift = sim.Lift("car", chance.sample(range(9), 3), speed=chance.uniform(1, 9), delay=0.5)
        for (a, b), lane in zip(pairs, lanes, strict=True):
            graph.add_edge(a, b, time=lane.delay + dist(nodes[a], nodes[b]) / min(speed, 2))
        for a, b in combinations(lift.stops, 2):
            graph.add_edge(a, b, time=1 + dist(nodes[a], nodes[b]) / lift.speed)
        site, robot, here = sim.Map(nodes, lanes, lifts=[lift]), Robot(position=nodes[0]), 0
        for goal in chance.choices(range(9), k=4):
            time, began = nx.shortest_path_length(graph, here, goal, "time"), sim.now()
            assert site.route(here, goal, speed=speed).time == approx(time)
            await site.go(robot, goal, speed=speed)
            assert (sim.now() - began, robot.position) == (approx(time), nodes[goal])
            here = goal


def test_a_delay_is_worth_a_detour_only_to_a_fast_actor():
    site = square(delay=4)
    assert [site.route("a", "b", speed=speed).length for speed in (None, 1, 2)] == [8, 8, 14]
    assert site.route((1, -1), "b", speed=1).time == 1 + 4 + 7


def test_a_point_joins_its_own_floor_and_only_that_floors_walls_hide_it():
    assert TOWER.route((2, 2, 8), "room2").points == [(2, 2, 8), (2, 0, 8), (0, 0, 8)]
    assert TOWER.route((2, 0, 3), "room0").length == 3 + 2
    assert [TOWER.nearest((1, 2, z)) for z in (-1, 3.9, 8)] == ["room0", "room0", "room2"]
    with pytest.raises(sim.NoRoute, match=r"\(2, 2, 4\) is walled off"):
        TOWER.route((2, 2, 4), "room1")
    ramp = sim.Map({"foot": (0, 0, 0), "top": (8, 0, 6)}, [("foot", "top")])
    assert ramp.route((4, 1, 3), "top").length == 1 + 5


@in_a_run
@pytest.mark.parametrize(("closes", "arrives"), [(3, 3 + 14), (5, 12)])
async def test_a_door_that_closes_is_not_entered(closes, arrives):
    site = square(delay=4)
    trip = Robot(position=(0, 0)).start(go, "b", site)
    await sim.sleep(closes)
    site.close("a", "b")
    assert await trip == arrives


@in_a_run
async def test_a_lane_that_closes_is_avoided_by_an_actor_on_its_way_to_the_map():
    site = square()
    trip = Robot(position=(2, -2)).start(go, "b", site)
    await sim.sleep(1)
    site.close("a", "b")
    assert await trip == 2 + 2 + 14


@in_a_run
@pytest.mark.parametrize("one_way", [False, True])
async def test_a_closed_lane_is_left_the_way_that_it_was_entered(one_way):
    site, robot = square(one_way=one_way), Robot(position=(0, 0))
    await go(robot, (7, 0), site)
    site.close("a", "b")
    with pytest.raises(sim.NoRoute):
        site.route(robot, (7.5, 0))
    with pytest.raises(TimeoutError):
        await go(robot, "b", site, timeout=1)
    assert await go(robot, "b", site) == approx(6 + 14)
    assert [site.route((x, 0), "b").length for x in (3, 5)] == [3 + 14, 3]


@in_a_run
@pytest.mark.parametrize("in_traffic", [False, True])
@pytest.mark.parametrize("size", [2, 3])
async def test_scripts_know_the_floor(size, in_traffic):
    nodes, stage = {name: point[:size] for name, point in NODES.items()}, sim.stage()
    stage.map = sim.Map(nodes, [*LANES, sim.Lane("lift0", "lift2", length=8)])
    stage.items, robot = {"room0": ["towel", "soap"]}, Robot(position=nodes["room0"])
    if in_traffic:
        stage.map = sim.Traffic(stage.map)
        stage.map.add(robot)
    await sim.Script(["Grab towel", "Go room2", "Drop towel"]).run(robot)
    assert stage.items == {"room0": ["soap"], "room2": ["towel"]}
    handlers = {"NoItem": lambda error, robot: sim.Recovery.ABORT}
    await sim.Script(["Grab soap"], error_handlers=handlers).run(robot)
    assert robot.carrying == []


@in_a_run
async def test_go_to_x_and_y_stays_on_the_floor():
    sim.stage().map, robot = TOWER, Robot(position=(0, 0, 8))
    await sim.Script(["Go 5 0"]).run(robot)
    assert robot.position == (5, 0, 8)


def test_the_log_has_floors_and_lifts():
    async def model():
        await go(Robot(position=(0, 0, 0)), "room1")

    [drawn] = sim.run(model, log=True).log.where(event="map")
    assert drawn["lanes"] == [[0, 3, 0], [1, 4, 0], [2, 5, 0]]
    assert drawn["lifts"] == [{"name": "car", "stops": [3, 4, 5], "speed": 2, "delay": 5}]
    floors = [(floor["z"], floor["walls"]) for floor in drawn["floors"]]
    assert floors == [(0, []), (4, [[[-9, 1], [19, 1]]]), (8, [])]
    assert (drawn["delays"], drawn["no_waiting"]) == ([[0, 3]], [4])
    assert drawn["groups"] == [{"name": "hall", "lanes": [0], "nodes": [0]}]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: TOWER.route((0, 0), "room1"), r"must be \(x, y, z\).* heights \(0, 4, 8\)"),
        (lambda: sim.Map({"a": (0, 0), "b": (0, 0, 1)}), "'b' has a height, and 'a' has none"),
        (lambda: sim.Map(NODES, [sim.Lane("room0", "room1", via=[(1, 1)])]), "as its ends are"),
        (lambda: sim.Map(NODES, lifts=[CAR, CAR]), "two lifts are called 'car'"),
        (lambda: sim.Map(NODES, lifts=CAR), "lifts must be a list"),
        (lambda: sim.Map(CORNERS, lifts=[CAR]), "the lift 'car' needs a node 'lift0'"),
        (lambda: sim.Map(NODES, no_waiting=["Lift0"]), "Did you mean 'lift0'"),
        (lambda: sim.Map(CORNERS, no_waiting="ab"), "a list of nodes"),
        (lambda: sim.Lift("car", ["a", "a"]), "each given once"),
        (lambda: sim.Lift("car", {"a", "b"}), "must be a list"),
        (lambda: sim.Lift("car", ["a", "b"], speed=0), "above zero"),
        (lambda: sim.Lane("a", "b", delay=-1), "zero or more"),
        (lambda: sim.Lane("a", "b", group=["x"]), "one name"),
    ],
)
def test_mistakes_are_explained(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt()
