"""Maps of each kind, and routes on them, against networkx, geometry and working by hand."""

import pickle
from copy import deepcopy
from itertools import combinations, pairwise
from math import dist, hypot, sqrt
from random import Random

import networkx as nx
import numpy as np
import pytest
import shapely
from pytest import approx

import actorsim as sim
from actorsim.maps import trees


def corner(**more):
    nodes = {"dock": (0, 0), "a": (5, 0), "b": (5, 9)}
    return sim.Map(nodes, [("dock", "a"), sim.Lane("a", "b", one_way=True)], **more)


def test_a_route_has_nodes_points_and_a_length():
    assert corner().route("dock", "b") == sim.Route(
        ["dock", "a", "b"], [(0, 0), (5, 0), (5, 9)], 14
    )
    assert corner().route("a", "a") == sim.Route(["a"], [(5, 0)], 0)
    with pytest.raises(
        sim.NoRoute, match="from 'b' to 'dock': no lanes join them in that direction"
    ):
        corner().route("b", "dock")


def test_the_nodes_cannot_be_changed():
    floor = corner()
    assert floor.nodes == {"dock": (0, 0), "a": (5, 0), "b": (5, 9)}
    with pytest.raises(TypeError):
        floor.nodes["c"] = (1, 1)


def test_lengths_equal_those_of_networkx(maps):
    for seed in range(60):
        floor, lanes = maps.random(Random(seed))
        graph = nx.MultiDiGraph()
        graph.add_nodes_from(floor.nodes)
        for lane in lanes:
            graph.add_edge(lane.start, lane.end, weight=maps.length(floor, lane))
            if not lane.one_way:
                graph.add_edge(lane.end, lane.start, weight=maps.length(floor, lane))
        for start, lengths in nx.all_pairs_dijkstra_path_length(graph):
            for goal in list(floor.nodes)[::2]:
                if goal not in lengths:
                    with pytest.raises(sim.NoRoute):
                        floor.route(start, goal)
                    continue
                route = floor.route(start, goal)
                assert route.length == approx(lengths[goal])
                assert sum(dist(*leg) for leg in pairwise(route.points)) == approx(route.length)
                assert nx.is_path(graph, route.nodes)
                assert (route.nodes[0], route.nodes[-1]) == (start, goal)


def test_of_equal_routes_the_one_by_the_earlier_nodes_is_taken():
    floor = sim.Map.from_grid(["...", "..."])
    assert floor.route((0, 0), (2, 1)).nodes == [(0, 0), (1, 0), (2, 0), (2, 1)]
    assert floor.route((2, 1), (0, 0)).nodes == [(2, 1), (2, 0), (1, 0), (0, 0)]


def test_nodes_may_share_a_point():
    nodes = {"a": (0, 0), "b": (0, 0), "c": (0, 0), "d": (3, 4)}
    floor = sim.Map(nodes, [("a", "b"), ("b", "c"), ("c", "d")])
    assert floor.route("a", "d") == sim.Route(list("abcd"), list(nodes.values()), 5)


def test_a_grid_can_be_text_or_numbers():
    expected = [(0, 0), (0.1, 0), (0, 0.1), (0.1, 0.1), (0.2, 0.1), (0.3, 0.1)]
    for rows in (["..#@", "...."], "\n  ..##\r\n  ....\n", np.array([[0, 0, 1, 9], [0, 0, 0, 0]])):
        assert list(sim.Map.from_grid(rows, cell=0.1).nodes) == expected
    assert list(sim.Map.from_grid(["P#."], free=".P").nodes) == [(0, 0), (2, 0)]


def test_diagonals_cut_no_corners():
    floor = sim.Map.from_grid(["..#", "...", "#.."], diagonal=True)
    assert floor.route((0, 0), (2, 2)).length == approx(2 * sqrt(2))
    assert floor.route((1, 0), (2, 1)).length == 2
    with pytest.raises(sim.NoRoute):
        sim.Map.from_grid([".#", "#."], diagonal=True).route((0, 0), (1, 1))


def test_a_point_on_a_lane_goes_along_it():
    floor = corner()
    assert floor.route((1, 0), (5, 2)) == sim.Route(["a"], [(1, 0), (5, 0), (5, 2)], approx(6))
    assert floor.route((4, 0), (1, 0)) == sim.Route([], [(4, 0), (1, 0)], approx(3))
    assert floor.route((5, 2), (5, 3)).length == approx(1)
    with pytest.raises(sim.NoRoute):
        floor.route((5, 3), (5, 2))


def test_a_point_off_the_lanes_joins_the_nearest_node_in_sight():
    assert corner().route((4, 3), "b").points == [(4, 3), (5, 0), (5, 9)]
    # Two walls that meet just where the way to "a" would pass.
    floor = corner(walls=[[(3, 1.5), (4.5, 1.5)], shapely.LineString([(4.5, 1.5), (4.9, 1.5)])])
    assert floor.nearest((4, 3)) == "dock"
    assert floor.route((4, 3), "b").length == 5 + 14
    assert floor.route("a", (4, 3)).points == [(5, 0), (0, 0), (4, 3)]
    assert floor.route((4, 3), (4, 3)).length == 0


def test_a_point_in_a_wall_has_no_route():
    floor = sim.Map.from_grid(["..#", "..."])
    with pytest.raises(sim.NoRoute, match=r"\(2, 0\) is in a wall. The nearest is \(1, 0\)"):
        floor.route((0, 0), (2, 0))
    assert floor.route((0, 0), (1.5, 0)).length == 1.5
    with pytest.raises(sim.NoRoute, match="walled off"):
        corner(walls=shapely.box(1, 1, 3, 3).exterior).route((2, 2), "a")


def test_an_open_floor_is_crossed_by_the_shortest_way():
    wall = [(5, -3), (5, 4)]
    floor = sim.Map.from_walls([wall], {"west": (0, 0), "east": (10, 0)})
    assert floor.route("west", "east").length == approx(2 * hypot(5, 3))
    assert floor.route((0, 3), (10, 3)).length == approx(2 * hypot(5, 1))
    assert floor.route((0, 3), (1, 7)).points == [(0, 3), (1, 7)]
    assert floor.route((0, 3), "west").length == approx(3)


@pytest.mark.parametrize(("door", "fits"), [(0.59, False), (0.61, True)])
def test_a_door_must_be_twice_the_clearance(door, fits):
    room = [(0, 0), (0, 4), (-4, 4), (-4, -4), (0, -4), (0, -door)]
    floor = sim.Map.from_walls([room], {"in": (-2, 2), "out": (2, 2)}, clearance=0.3)
    if fits:
        assert floor.route("in", "out").length < 7
    else:
        with pytest.raises(sim.NoRoute):
            floor.route("in", "out")


def test_a_place_may_be_against_a_wall():
    floor = sim.Map.from_walls([[(0, -9), (0, 9)]], {"dock": (0.1, 0), "far": (5, 0)}, clearance=1)
    assert floor.route("dock", "far").length == approx(4.9)
    assert floor.route("far", (0.5, 3)).length == approx(0.5 + hypot(4, 3))
    assert floor.route("dock", (-0.1, 0)).length > 18


def shortest_among(obstacles, start, goal):
    """By every straight line between corners that stays outside `obstacles`."""
    inside = obstacles.buffer(-1e-7)
    points = [start, goal, *map(tuple, shapely.get_coordinates(obstacles))]
    pairs = list(combinations(points, 2))
    is_clear = ~shapely.intersects(inside, shapely.linestrings(pairs))
    graph = nx.Graph(
        [
            (*pair, {"weight": dist(*pair)})
            for pair, clear in zip(pairs, is_clear, strict=True)
            if clear
        ]
    )
    return nx.shortest_path_length(graph, start, goal, weight="weight")


def test_routes_among_random_walls_are_shortest_and_keep_clear():
    for seed in range(12):
        chance = Random(seed)
        spots = [(chance.uniform(1, 9), chance.uniform(0, 9)) for _ in range(12)]
        walls = [shapely.box(x, y, x + 1, y + 2) for x, y in spots[:3]]
        walls += [shapely.LineString(spots[3:6]), shapely.Polygon(spots[6:9])]
        walls, start, goal = shapely.GeometryCollection(walls), (-1, 4), (12, 5)
        bare = sim.Map.from_walls(walls, {"start": start}).route("start", goal)
        thin = walls.buffer(1e-5, cap_style="square", join_style="bevel")
        assert bare.length == approx(shortest_among(thin, start, goal), abs=1e-3)
        wide = sim.Map.from_walls(walls, {"goal": goal}, clearance=0.4).route(start, "goal")
        assert shapely.LineString(wide.points).distance(walls) >= 0.4 - 1e-6
        # Its round ends are octagons, which reach 8.3% further at most.
        assert wide.length <= shortest_among(walls.buffer(0.45, quad_segs=3), start, goal)


def test_networkx_graphs_have_x_and_y_or_pos():
    graph = nx.grid_2d_graph(3, 2)
    nx.set_node_attributes(graph, {node: (10 * node[0], node[1]) for node in graph}, "pos")
    floor = sim.Map.from_networkx(graph)
    assert floor.route((2, 1), (0, 0)).length == 21
    # A list is always a point, even if a node has that name.
    assert floor.route([1, 0], (0, 0)).length == approx(1)

    ring = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 2)])
    for node, (x, y) in enumerate([(0, 0), (3, 0), (3, 4)]):
        ring.add_node(node, x=x, y=y)
    assert sim.Map.from_networkx(ring).route(1, 0).length == 9


def test_a_street_network_keeps_its_curves_and_lengths():
    streets = nx.MultiDiGraph(crs="EPSG:32633")
    streets.add_nodes_from([(1, {"x": 0, "y": 0}), (2, {"x": 60, "y": 0})])
    streets.add_edge(1, 2, length=300)
    streets.add_edge(1, 2, length=100.5, geometry=shapely.LineString([(0, 0), (30, 40), (60, 0)]))
    route = sim.Map.from_networkx(streets).route(1, 2)
    assert route == sim.Route([1, 2], [(0, 0), (30, 40), (60, 0)], 100.5)


@pytest.mark.parametrize("longitude", [13, 179.995])
def test_degrees_become_metres(longitude):
    streets = nx.Graph([("o", "east"), ("o", "north")], crs="epsg:4326")
    streets.add_node("o", x=longitude, y=60)
    streets.add_node("east", x=(longitude + 180.01) % 360 - 180, y=60)
    streets.add_node("north", x=longitude, y=60.01)
    floor = sim.Map.from_networkx(streets)
    # At 60 degrees north, a degree is 55.80 km of longitude and 111.41 km of latitude.
    assert np.subtract(floor.nodes["east"], floor.nodes["o"]) == approx((558.0, 0), abs=0.1)
    assert np.subtract(floor.nodes["north"], floor.nodes["o"]) == approx((0, 1114.1), abs=0.1)


def test_the_cache_stays_within_its_limit(monkeypatch):
    monkeypatch.setattr(trees, "CACHE_BYTES", 100_000)
    floor = sim.Map.from_grid(["." * 20] * 20)
    for x, y in floor.nodes:
        assert floor.route((0, 0), (x, y)).length == x + y
    kept = [
        value for value, _ in floor._layout.trees.cache.values() if isinstance(value, trees.Tree)
    ]
    assert 10_000 < sum(tree.cost.nbytes + tree.known_arcs.nbytes for tree in kept) < 100_000


def test_a_map_that_has_been_used_can_be_pickled_and_is_never_copied():
    for floor in (
        corner(),
        sim.Map.from_grid(["..", "#."]),
        sim.Map.from_walls([[(2, 2), (2, 3)]]),
    ):
        route, nodes = floor.route((0, 0), (1, 1.25)), dict(floor.nodes)
        sent = pickle.loads(pickle.dumps(floor))
        assert (sent.route((0, 0), (1, 1.25)), sent.nodes) == (route, nodes)
        assert deepcopy(floor) is floor


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: corner().route("dok", "a"), "'dok' is not a node.*Did you mean 'dock'"),
        (lambda: corner().route("a", (1, 2, 3)), "a map is flat"),
        (lambda: sim.Map({"dock": (0, 0)}, [("dock", "Dock")]), "Did you mean 'dock'"),
        (lambda: sim.Map({"a": (0, 0), "b": (1, 0)}, ["ab"]), "a lane must be two nodes"),
        (lambda: sim.Map([(0, 0)]), "each node its point"),
        (lambda: sim.Map({}), "no nodes"),
        (lambda: sim.Lane("a", "a"), "leads nowhere"),
        (lambda: sim.Lane("a", "b", speed_limit=0), "above zero"),
        (lambda: corner(walls=[(0, 0), (1, 1)]), "each wall must be"),
        (lambda: corner(walls=shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])), "make_valid"),
        (lambda: sim.Map.from_grid(["..", "."]), "row 1 has 1 cells"),
        (lambda: sim.Map.from_grid([".x"]), "row 0 has 'x' as its character 2"),
        (lambda: sim.Map.from_grid(["##"]), "no nodes"),
        (lambda: sim.Map.from_grid([".."], cell=0), "above zero"),
        (lambda: sim.Map.from_grid(["." * 6000] * 6000), "limit of 25,000,000"),
        (lambda: sim.Map.from_walls([shapely.box(0, 0, 2, 2)], {"a": (1, 1)}), "'a'.* in a wall"),
        (lambda: sim.Map.from_walls([], {"a": (1, 1)}, clearance=-1), "zero or more"),
        (lambda: sim.Map.from_networkx(nx.path_graph(2)), "node 0 has no position"),
    ],
)
def test_mistakes_are_explained(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt()
