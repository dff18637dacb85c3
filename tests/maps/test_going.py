"""Going along a map in a run: speed limits, closures, rehearsals, scripts and the log."""

import asyncio
from random import Random

import networkx as nx
import pytest
from pytest import approx

import actorsim as sim

in_a_run = pytest.mark.actorsim

# From a to c: 7 by way of b, or 9 by way of e and d.
NODES = {"a": (0, 0), "b": (4, 0), "c": (4, 3), "d": (0, 3), "e": (-1, 0)}
LANES = [
    ("a", "b"),
    ("b", "c"),
    ("a", "e"),
    sim.Lane("e", "d", via=[(-1, 3)], length=4),
    ("d", "c"),
]
RING = sim.Map(NODES, LANES, walls=[[(1, 1), (3, 1)]])


class Robot(sim.Actor):
    speed: float = 1
    carrying: list = sim.attribute(factory=list)


async def go(robot, place, floor=RING, speed=1, **options):
    await floor.go(robot, place, speed=speed, **options)
    return sim.now()


@in_a_run
@pytest.mark.parametrize(("speed", "time", "halfway"), [(1, 7, (3.5, 0)), (3, 3, (-0.5, 3))])
async def test_the_quickest_way_depends_on_the_speed(speed, time, halfway):
    floor = sim.Map(NODES, [sim.Lane("a", "b", speed_limit=1), *LANES[1:]])
    robot = Robot(position=(0, 0))
    trip = robot.start(go, "c", floor, speed)
    await sim.sleep(time / 2)
    assert robot.position == approx(halfway)
    assert (await trip, robot.position) == (approx(time), (4, 3))


@in_a_run
async def test_a_limit_slows_only_its_own_lane():
    floor = sim.Map(NODES, [sim.Lane("a", "b", speed_limit=1), ("b", "c")])
    assert await go(Robot(position=(1, 0)), (4, 2), floor, speed=4) == approx(3 + 0.5)


@in_a_run
async def test_a_place_is_a_node_a_name_an_actor_or_a_point():
    sim.stage().places = {"bay": (5, 3), "b": (9, 9)}
    robot = Robot(position=(0, 0))
    assert await go(robot, "b") == 4
    assert await go(robot, "bay") == 8
    assert await go(robot, Robot(position=(2, 3))) == 11
    assert await go(robot, (2, 3)) == 11


@in_a_run
async def test_those_on_a_closed_lane_finish_it_and_the_others_reroute():
    on_it, before_it = Robot(position=(4, 0)), Robot(position=(0, 0))
    trips = on_it.start(go, "c"), before_it.start(go, "c")
    await sim.sleep(1)
    RING.close("c", "b")
    assert RING.route("a", "c").nodes == ["a", "e", "d", "c"]
    assert await sim.all_of(*trips) == [3, 4 + 4 + 9]


@in_a_run
async def test_a_lane_that_opens_in_time_is_used():
    trip = Robot(position=(0, 0)).start(go, "c")
    await sim.sleep(1)
    RING.close("b", "c")
    RING.close("d", "c")
    await sim.sleep(1)
    RING.open("b", "c")
    assert await trip == 7


@in_a_run
async def test_with_nothing_left_it_stops_at_the_next_node_and_raises():
    robot = Robot(position=(0, 0))
    RING.close("d", "c")
    asyncio.get_running_loop().call_later(1, RING.close, "b", "c")
    for _ in range(2):
        with pytest.raises(sim.NoRoute, match="Closed: 'b' - 'c', 'd' - 'c'"):
            await go(robot, "c")
        assert (sim.now(), robot.position) == (4, (4, 0))


@in_a_run
async def test_after_a_timeout_it_goes_on_from_the_middle_of_a_lane():
    robot = Robot(position=(0, 0))
    with pytest.raises(TimeoutError, match="the arrival of Robot-1 at 'd'"):
        await go(robot, "d", timeout=2)
    await sim.sleep(1)
    assert robot.position == approx((-1, 1))
    assert await go(robot, "b") == approx(3 + 1 + 1 + 4)


def test_closures_belong_to_their_run_or_rehearsal():
    async def what_if(robot):
        RING.close("a", "b")
        await go(robot, "c")

    async def model():
        robot, other = Robot(position=(0, 0)), Robot(position=(0, 0))
        trip = other.start(go, "c")
        await sim.sleep(0)
        times = [robot.rehearse(what_if).elapsed, robot.rehearse(go, "c").elapsed]
        RING.close("d", "c")
        return [*times, robot.rehearse(go, "d").elapsed, await trip, RING.route("c", "d").length]

    for _ in range(2):
        assert sim.run(model).value == [9, 7, 5, 7, 12]
    assert RING.route("c", "d").length == 4
    with pytest.raises(sim.OutsideRun):
        RING.close("a", "b")


@in_a_run
async def test_a_rehearsal_shares_the_map_but_not_what_a_subclass_adds():
    class Site(sim.Map):
        def __init__(self):
            super().__init__(NODES, LANES)
            self.visits = []

    async def visit(robot):
        sim.stage().map.visits.append(robot)
        return sim.stage().map, id(sim.stage().map.nodes), sim.Map.from_grid([".."])

    site = sim.stage().map = Site()
    seen, nodes, made = Robot().rehearse(visit).value
    assert (seen is site, nodes, site.visits, len(made.nodes)) == (True, id(site.nodes), [], 2)


@in_a_run
async def test_mistakes_are_explained():
    robot = Robot(position=(0, 0))
    with pytest.raises(ValueError, match=r"no lane joins 'a' and 'c'.*lead to 'b', 'e'"):
        RING.close("a", "c")
    with pytest.raises(ValueError, match=r"speed of go\(\) must be above zero"):
        await go(robot, "c", speed=0)
    with pytest.raises(ValueError, match="never arrive"):
        await go(robot, "c", speed=1e-320)
    with pytest.raises(TypeError, match="give the actor first"):
        await go("c", "c")
    with pytest.raises(ValueError, match="a map is flat"):
        await go(Robot(position=(0, 0, 1)), "c")
    robot.start(go, "c")
    await sim.sleep(1)
    with pytest.raises(RuntimeError, match="in the middle of a move"):
        await go(robot, "a")


@in_a_run
@pytest.mark.parametrize("in_traffic", [False, True])
async def test_scripts_follow_the_stages_map_and_can_name_its_nodes(in_traffic):
    robot, stage = Robot(position=(0, 0)), sim.stage()
    stage.map, stage.items, stage.places = RING, {"c": ["box"]}, {7: (0, 3)}
    if in_traffic:
        stage.map = sim.Traffic(RING)
        stage.map.add(robot)
    script = sim.Script(["Go c", "Grab box", "Go 7", "Go 4 0", "Drop box"])
    assert await script.run(robot) is sim.ScriptState.DONE
    assert (sim.now(), stage.items) == (7 + 4 + 7, {"c": [], "b": ["box"]})


@in_a_run
async def test_a_handler_can_recover_from_no_route():
    async def open_up(error, robot):
        await sim.sleep(10)
        RING.open("b", "c")
        return sim.Recovery.RETRY

    sim.stage().map = RING
    RING.close("b", "c")
    RING.close("d", "c")
    await sim.Script(["Go c"], error_handlers={"NoRoute": open_up}).run(Robot(position=(0, 0)))
    assert sim.now() == 17


def test_a_map_of_the_models_own_is_refused_by_go_alone():
    class Own:
        def go(self, *args, **options):
            raise AssertionError

    async def model():
        sim.stage().map, sim.stage().places = Own(), {"c": (4, 3)}
        sim.stage().items, robot = {"c": ["box"]}, Robot(position=(4, 3))
        with pytest.raises(TypeError, match=r"Go needs a sim\.Map .* not a Own"):
            await sim.Script(["Grab box", "Go c"]).run(robot)
        return robot.carrying

    run = sim.run(model, log=True)
    assert (run.value, list(run.log.where(event="map"))) == (["box"], [])


def fields(record):
    return {key: value for key, value in record.items() if key not in ("seq", "event", "cause")}


def test_the_log_has_the_map_once_and_each_closure_and_trip():
    async def model():
        sim.stage().map = RING
        RING.close("a", "b")
        RING.close("a", "b")
        await go(Robot(name="r", position=(0, 0)), "d")

    log = sim.run(model, log=True).log
    [drawn], [lane], [start], [end] = (log.where(event=e) for e in ("map", "lane", "go", "go_end"))
    assert fields(drawn) == {
        "t": 0,
        "map": 0,
        "walls": [[[1, 1], [3, 1]]],
        "areas": [],
        "nodes": [list(point) for point in NODES.values()],
        "names": {"a": 0, "b": 1, "c": 2, "d": 3, "e": 4},
        "lanes": [[0, 1, 0], [1, 2, 0], [0, 4, 0], [4, 3, 0, [-1, 3]], [3, 2, 0]],
    }
    assert fields(lane) == {"t": 0, "map": 0, "points": [[0, 0], [4, 0]], "open": False}
    assert fields(start) == {"t": 0, "actor": "r", "map": 0, "goal": [0, 3]}
    assert fields(end) == {"t": 5, "actor": "r", "go": start["seq"], "outcome": "arrived"}


def test_a_grid_is_logged_as_runs_and_a_path_by_its_corners():
    async def model():
        floor = sim.Map.from_grid(["....", ".##.", ".##."], cell=2)
        await go(Robot(position=(0, 4)), (6, 4), floor)

    log = sim.run(model, log=True).log
    [drawn] = log.where(event="map")
    assert drawn["grid"] == {
        "origin": [0, 0],
        "across": [2, 0],
        "down": [0, 2],
        "columns": 4,
        "diagonal": False,
        "rows": [[0, 4], [0, 1, 3, 4], [0, 1, 3, 4]],
    }
    [[outline]] = drawn["areas"]
    assert sorted(outline[1:]) == [[1, 1], [1, 5], [5, 1], [5, 5]]
    [path] = [record["path"] for record in log.where(event="motion") if "path" in record]
    assert path == [[4, 0, 0], [10, 6, 0], [14, 6, 4]]


# A lift between two floors that are drawn over each other, and a bridge with no junction.
LIFT = sim.Map(
    {"ground": (0, 0), "upper": (0, 0), "ward": (10, 0), "door": (0, 10)},
    [sim.Lane("ground", "upper", length=30), ("upper", "ward"), ("ground", "door")],
)
BRIDGE = sim.Map(
    {"w": (-5, 0), "e": (5, 0), "s": (0, -5), "n": (0, 5)},
    [("w", "e"), ("s", "n"), sim.Lane("e", "n", length=100)],
)


@in_a_run
async def test_an_actor_stays_on_its_own_of_two_nodes_at_one_point():
    robot = Robot(position=(0, 10))
    assert await go(robot, "upper", LIFT) == 10 + 30
    assert LIFT.nearest(robot) == "upper"
    assert robot.rehearse(go, "door", LIFT).elapsed == 30 + 10
    traffic = sim.Traffic(LIFT)
    traffic.add(robot)
    assert await go(robot, "ward", traffic) == 50
    assert await go(robot, "upper", traffic) == 60
    traffic.remove(robot)
    assert await go(robot, "door", LIFT) == 100


@in_a_run
@pytest.mark.parametrize("in_traffic", [False, True])
@pytest.mark.parametrize(
    ("floor", "start", "goal", "stop", "then", "left"),
    [(BRIDGE, "w", "e", 5, "n", 5 + 100), (LIFT, "door", "ward", 22, "door", 12 + 10)],
)
async def test_an_actor_that_stops_stays_on_its_own_lane(
    floor, start, goal, stop, then, left, in_traffic
):
    async def later(robot):
        await sim.sleep(3)
        await floor.go(robot, then, speed=1)

    robot, way = Robot(position=floor.nodes[start]), sim.Traffic(floor) if in_traffic else floor
    if in_traffic:
        way.add(robot)
    trip = robot.start(go, goal, way)
    await sim.sleep(stop)
    assert robot.rehearse(go, then, way).elapsed == approx(left)
    if not in_traffic:
        assert robot.rehearse(later).elapsed == approx(3 + left)
    trip.cancel()
    await sim.sleep(1)
    if in_traffic:
        way.remove(robot)
    assert floor.route(robot, then).length == approx(left)
    assert await go(robot, then, floor) == approx(stop + 1 + left)


@in_a_run
async def test_an_actor_that_is_moved_by_other_means_joins_the_map_anew():
    robot = Robot(position=(-5, 0))
    await go(robot, (-1, 0), BRIDGE)
    robot.position = (0, 1)
    assert await go(robot, "n", BRIDGE) == approx(4 + 4)


@in_a_run
async def test_rounding_does_not_carry_an_actor_into_a_one_way_lane():
    nodes = {"a": (0, 0), "b": (0.3, 0), "c": (1, 0)}
    floor = sim.Map(nodes, [("a", "b"), sim.Lane("b", "c", one_way=True)])
    robot = Robot(position=(0, 0))
    with pytest.raises(TimeoutError):
        await go(robot, "c", floor, timeout=0.1 + 0.2)
    assert await go(robot, "a", floor) == approx(0.6)


@in_a_run
async def test_closing_a_line_of_sight_is_refused():
    floor = sim.Map.from_walls([[(5, 2), (5, 5)]], {"a": (0, 0), "b": (10, 0)})
    with pytest.raises(ValueError, match="block no door"):
        floor.close("a", "b")


@in_a_run
async def test_a_clock_that_counts_from_1970_loses_no_distance():
    await sim.sleep(start := 1.7e12)
    robot = Robot(position=(0, 0))
    with pytest.raises(TimeoutError):
        await go(robot, "c", timeout=3.5)
    assert await go(robot, "c") == start + 7


def test_a_clock_that_counts_from_1970_loses_no_delay():
    async def model():
        await sim.sleep(1.7e12)
        traffic = sim.Traffic(sim.Map.from_grid(["...."]), name="aisle")
        ahead, behind = Robot(position=(1, 0)), Robot(position=(0, 0))
        traffic.add(ahead)
        traffic.add(behind)
        await sim.all_of(go(ahead, (3, 0), traffic), go(behind, (2, 0), traffic))

    assert sim.run(model).metrics["aisle.delay.max"] == 1


@in_a_run
async def test_among_nodes_that_share_points_each_trip_takes_what_networkx_says():
    chance, trips = Random(0), 0
    for _ in range(20):
        graph = nx.gnm_random_graph(8, 14, seed=chance)
        for a, b in graph.edges:
            graph.edges[a, b]["length"] = chance.uniform(1, 9)
        for node in graph:
            graph.nodes[node]["pos"] = chance.randrange(2), chance.randrange(2)
        floor = sim.Map.from_networkx(graph)
        robot, here = Robot(position=floor.nodes[0]), 0
        for goal in chance.choices(sorted(nx.node_connected_component(graph, 0)), k=5):
            due = sim.now() + nx.shortest_path_length(graph, here, goal, "length")
            assert await go(robot, goal, floor) == approx(due)
            here, trips = goal, trips + (here != goal)
    assert trips > 50
