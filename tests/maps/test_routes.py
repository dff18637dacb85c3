"""Maps of each kind, and routes on them, against networkx, geometry and working by hand."""

import pickle
from copy import deepcopy
from dataclasses import replace
from itertools import combinations, pairwise
from math import dist, hypot, sqrt
from random import Random

import networkx as nx
import numpy as np
import pandas as pd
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


def test_a_point_off_the_lanes_joins_the_nearest_lane_in_sight():
    assert corner().route((4, 3), "b").points == [(4, 3), (5, 3), (5, 9)]
    assert corner().route((1, 1), (3, -1)).points == [(1, 1), (1, 0), (3, 0), (3, -1)]
    assert corner().route((1, 1), (1, -1)).points == [(1, 1), (1, 0), (1, -1)]
    # Two walls that meet just where the way to the nearest lane would pass.
    floor = corner(walls=[[(4.5, 2), (4.5, 3)], shapely.LineString([(4.5, 3), (4.5, 9)])])
    assert floor.route((4, 3), "b").points[1] == approx((5, 1))
    assert floor.route("a", (4, 3)).length == approx(1 + sqrt(5))
    assert floor.route((4, 3), (4, 3)).length == 0
    assert corner(walls=[[(3, 1.5), (4.9, 1.5)]]).nearest((4, 3)) == "dock"


@pytest.mark.slow
def test_no_point_of_a_lane_in_sight_is_nearer_than_where_a_point_joins(maps):
    hidden = 0
    for seed in range(250):
        chance = Random(seed)
        bare, lanes = maps.random(chance)
        if not lanes or isinstance(lanes[0].start, tuple):
            continue
        point, *spots = [(chance.uniform(-2, 6), chance.uniform(-2, 6)) for _ in range(17)]
        walls = shapely.MultiLineString(list(zip(spots[::2], spots[1::2], strict=True)))
        floor = sim.Map(bare.nodes, [replace(lane, one_way=False) for lane in lanes], walls)
        lines = shapely.MultiLineString([maps.line(bare, lane) for lane in lanes])
        tried = shapely.get_coordinates(lines.interpolate(np.arange(0, lines.length, 0.05)))
        sights = shapely.linestrings([[point, spot] for spot in tried])
        best = shapely.length(sights[~shapely.intersects(walls, sights)]).min(initial=np.inf)
        try:
            way = shapely.LineString(floor.route(point, 0).points[:2])
        except sim.NoRoute:
            assert best == np.inf
            continue
        assert lines.distance(shapely.Point(way.coords[1])) < 1e-9
        assert way.length <= best + 1e-9
        # The way may graze the end of a wall, or end on one.
        touched = way.intersection(walls).difference(
            shapely.MultiPoint([*spots, way.coords[1]]).buffer(1e-6)
        )
        assert touched.is_empty
        hidden += way.length > lines.distance(shapely.Point(point)) + 1e-6
    assert hidden > 10


@pytest.mark.parametrize("offset", [0, 5e6])
def test_a_room_of_many_short_walls_has_no_cracks(offset):
    chance = Random(0)
    corners = list(shapely.Point(offset, offset).buffer(3, quad_segs=40).exterior.coords)
    nodes = dict(enumerate(shapely.Point(offset, offset).buffer(5, quad_segs=1).exterior.coords))
    floor = sim.Map(nodes, pairwise(nodes), list(pairwise(corners)))
    for _ in range(8):
        with pytest.raises(sim.NoRoute, match="walled off"):
            floor.route([offset + chance.uniform(-2, 2) for _ in "xy"], 0)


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


def street(crs=None, end=(10, 50.01), **edge):
    graph = nx.Graph(crs=crs)
    graph.add_nodes_from([(1, {"pos": (10, 50)}), (2, {"pos": end})])
    graph.add_edge(1, 2, **edge)
    return sim.Map.from_networkx(graph).route(1, 2).length


def test_degrees_are_known_however_the_crs_is_written():
    degrees = ["WGS 84", 4326, "OGC:CRS84", "EPSG:4269", {"init": "epsg:4326"}, "EPSG:7844"]
    degrees += ["+init=epsg:4326 +no_defs", "+proj=longlat", "urn:ogc:def:crs:EPSG::4258"]
    # At 50 degrees north, a degree of latitude is 111.23 km.
    assert list(map(street, degrees)) == approx([1112.3] * len(degrees), abs=0.1)
    metres = [None, 32633, "+proj=utm +zone=33 +datum=WGS84", "WGS 84 / UTM zone 33N"]
    assert list(map(street, metres)) == approx([0.01] * len(metres))
    with pytest.raises(ValueError, match="no latitude"):
        street(4326, end=(10, 90.5))


@pytest.mark.parametrize(
    ("crs", "message"),
    [("a grid", "does not know"), (2263, "foot"), (4978, "no plan"), (3857, "on the ground")],
)
def test_a_crs_in_neither_degrees_nor_true_metres_is_refused(crs, message):
    with pytest.raises(ValueError, match=message):
        street(crs, end=(10, 9e6))


def test_degrees_are_projected_as_the_nodes_were():
    graph = nx.Graph([(1, 2)], crs=4326)
    nx.set_node_attributes(graph, {1: (10, 50), 2: (10, 50.01)}, "pos")
    city = pickle.loads(pickle.dumps(sim.Map.from_networkx(graph)))
    assert city.project((10, 50.01)) == city.nodes[2]
    assert city.route(1, city.project([10, 50.005])).length == approx(556.1, abs=0.1)
    with pytest.raises(ValueError, match="longitude before latitude"):
        city.project((50, 10))
    with pytest.raises(ValueError, match="where on the Earth"):
        corner().project((10, 50))


def test_numbers_may_be_text_or_blank():
    assert street(length=" 7.5", speed_kph="36.0") == 7.5
    for blank in (None, float("nan"), pd.NA, "", "nan"):
        assert street(blank, (13, 54), length=blank, speed_limit=blank, geometry=blank) == 5
    with pytest.raises(ValueError, match="speed_kph of the edge 1 - 2 must be one number"):
        street(speed_kph="['30', '50']")


@pytest.mark.parametrize(("kind", "length"), [(nx.MultiGraph, 1), (nx.MultiDiGraph, 15)])
def test_a_street_may_loop_back_to_its_node(kind, length):
    graph = kind()
    graph.add_node("fork", x="0", y="0")
    graph.add_edge("fork", "fork", geometry="LINESTRING (0 0, 4 0, 4 4, 0 4, 0 0)")
    floor = sim.Map.from_networkx(graph)
    assert floor.route("fork", (0, 1)).length == length
    assert floor.route((0, 1), "fork").points == [(0, 1), (0, 0)]


def test_a_geometry_is_used_or_refused_but_never_dropped():
    assert street(end=(13, 54), geometry="LINESTRING (10 50, 13 50, 13 54)") == 3 + 4
    assert street(end=(13, 54), geometry=float("nan")) == 5
    for geometry in ("a bend", [(10, 50), (13, 50), (13, 54)]):
        with pytest.raises(TypeError, match="must be a shapely LineString"):
            street(geometry=geometry)


def test_text_is_not_taken_for_true():
    with pytest.raises(TypeError, match="True or False, not 'False'"):
        sim.Lane("a", "b", one_way="False")
    with pytest.raises(TypeError, match="True or False, not 'no'"):
        sim.Map.from_grid([".."], diagonal="no")


def test_a_grid_may_be_the_lines_of_a_file():
    floor = sim.Map.from_grid(["\ufeff..\r\n", "#.\r\n", "\r\n"])
    assert list(floor.nodes) == [(0, 0), (1, 0), (1, 1)]


def test_lengths_on_a_grid_equal_those_of_networkx():
    for seed in range(10):
        chance = np.random.default_rng(seed)
        floor = sim.Map.from_grid(chance.random((7, 9)) < 0.3, cell=2)
        cells = [(x // 2, y // 2) for x, y in floor.nodes]
        steps = nx.shortest_path_length(nx.grid_2d_graph(9, 7).subgraph(cells), cells[-1])
        goal = list(floor.nodes)[-1]
        for cell, node in zip(cells, floor.nodes, strict=True):
            if cell in steps:
                assert floor.route(node, goal).length == 2 * steps[cell]
            else:
                with pytest.raises(sim.NoRoute):
                    floor.route(node, goal)
