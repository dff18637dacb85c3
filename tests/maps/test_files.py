"""read_map, on small files whose meaning is worked out by hand from each format's rules."""

import pickle
from math import pi, sqrt

import numpy as np
import pytest
import shapely
from PIL import Image
from pytest import approx

import actorsim as sim

MOVINGAI = "type octile\nheight 3\nwidth 4\nmap\n.GT@\n.S.O\nWW..\n"
ROS = """\
image: floor.png
resolution: 5e-1
origin: [10.0, 20.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
BUILDING = """\
name: tower
levels:
  L1:
    fiducials: [[0, 0, a], [100, 0, b]]
    measurements:
      - [0, 1, {distance: [3, 5]}]
    vertices:
      - [0, 0, 0, dock]
      - [100, 0, 0, ""]
      - [100, 60, 0, no, {is_charger: [4, true]}]
      - [20, 20, 0, ""]
      - [60, 20, 0, store]
    lanes:
      - [0, 1, {bidirectional: [4, true], graph_idx: [2, 0], speed_limit: [3, 0]}]
      - [1, 2, {bidirectional: [4, false], graph_idx: [2, 0], speed_limit: [3, 0.5]}]
      - [0, 4, {bidirectional: [4, true], graph_idx: [2, 1]}]
    walls:
      - [3, 4, {}]
  L2:
    fiducials: [[10, 10, a], [10, 210, b]]
    vertices:
      - [10, 10, 0, lift]
      - [10, 110, 0, ward]
      - [50, 110, 0, bed]
    lanes:
      - [0, 1, {}]
      - [1, 2, {}]
"""
SITE = """\
coordinate_system: cartesian_meters
levels:
  L2:
    elevation: 6
    vertices: [[10, 0, 0, ""], [10, 5, 0, ward], [14, 5, 0, store]]
    lanes:
      - [0, 1, {bidirectional: [4, true]}]
      - [1, 2, {bidirectional: [4, true], graph_idx: [2, 2]}]
      - [2, 1, {bidirectional: [4, true], graph_idx: [2, 2]}]
  L1:
    vertices:
      - [0, 0, 0, store]
      - [4, 0, 0, gate, {is_passthrough_point: [4, true], mutex: [1, porch]}]
      - [10, 0, 0, "", {lift_cabin: [1, car]}]
      - [2, -1, 0, ""]
      - [2, 1, 0, ""]
      - [2, 9, 0, ""]
    lanes:
      - [0, 1, {bidirectional: [4, true]}]
      - [1, 2, {bidirectional: [4, true], mutex: [1, hall]}]
    doors: [[3, 4, {name: [1, front]}]]
    walls: [[4, 5]]
lifts:
  car: {x: 10, y: 0, yaw: 0, width: 2, depth: 2, initial_floor_name: L2,
        level_doors: {L1: [d], L2: [d]}}
"""
CAMPUS = """\
coordinate_system: wgs84
parameters: {generate_crs: [1, "EPSG:32631"]}
levels:
  L1: {vertices: [[3, 0, 0, gate], [3, 0.001, 0, hall]], lanes: [[0, 1]]}
"""
FREE, UNKNOWN, OCCUPIED = 254, 205, 0


@pytest.fixture
def read(tmp_path):
    def read(name, text, pixels=((FREE, FREE),), **options):
        Image.fromarray(np.array(pixels, dtype=np.uint8)).save(tmp_path / "floor.png")
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return sim.read_map(tmp_path / name, **options)

    return read


def test_movingai_terrain(read):
    floor = read("a.map", MOVINGAI)
    assert floor.route((0, 0), (3, 2)).length == 5
    assert read("a.map", MOVINGAI, diagonal=True).route((0, 0), (3, 2)).length == approx(
        3 + sqrt(2)
    )
    assert floor.route((0, 2), (1, 2)).length == 1
    with pytest.raises(sim.NoRoute):
        floor.route((0, 1), (0, 2))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "  \n") + "\n\n",
        str.rstrip,
    ],
)
def test_how_a_file_was_saved_does_not_matter(read, save):
    for name, text, options in [
        ("a.map", MOVINGAI, {}),
        ("a.yaml", ROS, {}),
        ("a.building.yaml", BUILDING, {"level": "L1"}),
    ]:
        assert read(name.upper(), save(text), **options).nodes == read(name, text, **options).nodes


def test_a_ros_image_has_its_origin_at_the_bottom_left(read):
    pixels = [[FREE, UNKNOWN, OCCUPIED], [FREE, FREE, 206]]
    free = [(10.25, 20.25), (10.75, 20.25), (11.25, 20.25), (10.25, 20.75)]
    assert list(read("a.yaml", ROS, pixels).nodes) == free
    assert list(read("a.yaml", ROS.replace("negate: 0", "negate: true"), pixels).nodes) == [
        (11.25, 20.75)
    ]
    assert list(read("a.yaml", ROS + "mode: raw", pixels).nodes) == [(11.25, 20.75)]
    turned = read("a.yaml", ROS.replace("0.0]", f"{pi / 2}]"))
    assert list(turned.nodes) == [(9.75, 20.25), (9.75, 20.75)]


def test_colour_and_transparency_count_as_they_do_in_ros(read):
    # Nearly opaque white; yellow, of luma 226; pink, of luma 202 but mean 225; grey.
    pixels = [[(255, 255, 255, 250), (255, 255, 0, 255), (255, 165, 255, 255), (205,) * 3 + (255,)]]
    for mode in ("trinary", "scale"):
        text = ROS.replace("0.196", "0.19") + f"mode: {mode}"
        assert [x for x, _ in read("a.yaml", text, pixels).nodes] == [10.75]


def test_a_shade_at_the_threshold_is_free(read):
    assert len(read("a.yaml", ROS.replace("0.196", "0"), [[255, 254]]).nodes) == 1
    assert len(read("a.yaml", ROS.replace("0.196", "0.2"), [[204, 203]]).nodes) == 1


def test_a_larger_cell_is_free_only_if_all_its_pixels_are(read):
    pixels = np.full((3, 7), FREE)
    pixels[2, 3] = OCCUPIED
    assert list(read("a.yaml", ROS, pixels, cell=1).nodes) == [(10.5, 20.5), (12.5, 20.5)]
    nodes = read("a.yaml", ROS, pixels, cell=0.75).nodes
    assert [x for x, y in nodes if y < 21] == [10.375, 11.125, 12.625]


@pytest.mark.parametrize("cell", [0.5, 0.8, 1])
def test_routes_keep_their_clearance_from_every_pixel(read, cell):
    pixels = np.full((16, 16), FREE)
    pixels[7, 8] = OCCUPIED
    floor = read("a.yaml", ROS, pixels, cell=cell, clearance=0.9, diagonal=True)
    nodes, pillar = list(floor.nodes), shapely.box(14, 24, 14.5, 24.5)
    ways = [floor.route(a, b).points for a, b in zip(nodes, reversed(nodes), strict=True) if a != b]
    assert 0.9 <= min(shapely.LineString(way).distance(pillar) for way in ways) < 0.9 + cell


def test_a_building_is_in_metres_with_y_up(read):
    floor = read("a.building.yaml", BUILDING, level="L1")
    assert floor.nodes == {"dock": (0, 0), 1: (5, 0), "no": (5, -3)}
    assert floor.route("dock", "no").length == 8
    with pytest.raises(sim.NoRoute):
        floor.route("no", "dock")
    assert floor.nearest((1.9, -1.5)) == "no"  # A wall hides the dock.
    assert list(read("a.yaml", BUILDING, level="L1", graph=1).nodes) == ["dock", "store"]
    metres = read("a.yaml", "coordinate_system: cartesian_meters\n" + BUILDING, level="L1")
    assert metres.nodes["no"] == (100, 60)


def test_another_level_is_lined_up_by_its_fiducials(read):
    # Its drawing is twice the size, turned a quarter clockwise, and shifted.
    nodes = read("a.building.yaml", BUILDING, level="L2").nodes
    assert np.array(list(nodes.values())) == approx(np.array([(0, 0), (2.5, 0), (2.5, 1)]))


def test_too_many_fiducials_are_refused_and_not_dropped(read):
    marks = "".join(f"[{n}, 0, m{n}], " for n in range(999))
    text = BUILDING.replace("fiducials: [[10, 10, a]", f"fiducials: [{marks}[10, 10, a]")
    with pytest.raises(ValueError, match="L2 has more than 1,000 fiducials"):
        read("a.building.yaml", text, level="L2")


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.map", MOVINGAI.replace(".S.O", ".S."), {}, "line 6 has 3 cells"),
        ("a.map", MOVINGAI.replace("S", "?"), {}, "line 6 has '.' as its character 2"),
        ("a.map", MOVINGAI[:-5], {}, "after 2 rows, but the height is 3"),
        ("a.map", MOVINGAI.replace("octile", "hex"), {}, "line 1 is 'type hex'"),
        ("a.map", MOVINGAI.replace("4", "99999999"), {}, "limit of 25,000,000"),
        ("a.map", "", {}, "ends before the grid"),
        ("a.map", MOVINGAI.encode("utf-16"), {}, "line 1 is not UTF-8"),
        ("a.map", MOVINGAI, {"diagonals": True}, "Did you mean 'diagonal'"),
        ("a.pgm", "P5", {}, "not its image"),
        ("a.yaml", "", {}, "empty"),
        ("a.yaml", "a: 1", {}, "neither 'image' nor 'levels'"),
        ("a.yaml", "a: 1\nb: c: d", {}, "line 2 is not valid YAML"),
        ("a.yaml", "[" * 1000, {}, "nested"),
        ("a.yaml", ROS.replace("5e-1", "0,5"), {}, "line 2: resolution must be a number"),
        ("a.yaml", ROS.replace("negate: 0\n", ""), {}, "has no 'negate'"),
        ("a.yaml", ROS + "negate: 1", {}, "line 7: negate is given twice"),
        ("a.yaml", ROS.replace("0.196", "19.6"), {}, "line 6: free_thresh must be"),
        ("a.yaml", ROS.replace("floor.png", "gone.png"), {}, "line 1: image .*gone.png.* cannot"),
        ("a.yaml", ROS.replace("floor.png", "a.yaml"), {}, "cannot be read"),
        ("a.yaml", ROS, {"cell": 9}, "no cell of 9 m"),
        ("a.yaml", ROS, {"cell": 1e-6}, "larger cell"),
        ("a.yaml", BUILDING, {}, "L2 has the same elevation as L1.*level="),
        ("a.yaml", BUILDING, {"level": "l2"}, "Did you mean 'L2'"),
        ("a.yaml", BUILDING, {"level": "L1", "graph": 2}, r"Choose from \[0, 1\]"),
        ("a.yaml", BUILDING.replace("[0, 4,", "[0, 5,"), {"level": "L1"}, "line 16: .* vertex 5"),
        ("a.yaml", BUILDING.replace("no,", "dock,"), {"level": "L1"}, "line 10: .* rename one"),
        ("a.yaml", BUILDING.replace("210, b", "210, c"), {"level": "L2"}, "scale is unknown"),
        ("a.yaml", "coordinate_system: wgs84\n" + BUILDING, {}, "line 24: .*no latitude"),
        ("a.yaml", "coordinate_system: web_mercator\n" + BUILDING, {}, "line 1: .*web_mercator"),
        ("a.yaml", SITE, {"graph": [0, 5]}, r"no lanes in graph 5. Choose from \[0, 2\]"),
        ("a.yaml", SITE, {"graph": []}, "no lanes in graph"),
        ("a.yaml", SITE, {"door_delay": -1}, "door_delay"),
        (
            "a.yaml",
            SITE.replace("mutex: [1, hall]", "demo_mock_lift_name: [1, m]"),
            {},
            "demo_mock",
        ),
        ("a.yaml", SITE.replace("[1, car]", "[1, cab]"), {}, "'cab', and there is no such lift"),
        ("a.yaml", SITE.replace("x: 10,", "x: 30,"), {}, "outside that lift's shaft"),
        ("a.yaml", SITE.replace("name: L2", "name: L9"), {}, "initial_floor_name is 'L9'"),
        ("a.yaml", CAMPUS.replace("32631", "2263"), {}, "generate_crs .*US survey foot"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_explained(read, name, text, options, message):
    with pytest.raises((TypeError, ValueError), match=f"{name}.*{message}"):
        read(name, text, **options)


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "a.yaml", "wb") as file:
        file.truncate(9_000_000)
    with pytest.raises(ValueError, match="limit is 8,000,000"):
        sim.read_map(tmp_path / "a.yaml")


def test_unknown_space_that_ros_would_take_for_free_is_warned_of(read):
    with pytest.warns(RuntimeWarning, match="unknown space counts as free"):
        assert len(read("a.yaml", ROS.replace("0.196", "0.25"), [[254, 205]]).nodes) == 2


def test_a_whole_building_has_floors_doors_groups_and_lifts(read):
    site = read("a.yaml", SITE)
    assert site.lifts == (sim.Lift("car", [("L2", 0), ("L1", 2)], speed=1, delay=4),)
    assert site.lanes == (
        sim.Lane(("L2", 0), "ward"),
        sim.Lane("store", "gate", delay=4),
        sim.Lane("gate", ("L1", 2), group="hall"),
    )
    assert site.nodes["ward"] == (10, 5, 6)
    assert site.route("store", "ward", speed=1).time == 4 + 10 + 4 + 6 + 4 + 5
    quick = read("a.yaml", SITE, door_delay=0, lift_speed=3, lift_delay=1)
    assert quick.route("store", "ward", speed=1).time == 10 + 1 + 2 + 1 + 5

    async def model():
        sim.stage().map = site

    [drawn] = sim.run(model, log=True).log.where(event="map")
    assert [drawn["nodes"][n] for n in drawn["no_waiting"]] == [[10, 0, 6], [4, 0, 0], [10, 0, 0]]
    assert {"name": "porch", "lanes": [], "nodes": [drawn["names"]["gate"]]} in drawn["groups"]
    assert [(f["name"], len(f["walls"])) for f in drawn["floors"]] == [("L1", 1), ("L2", 0)]


def test_several_graphs_are_joined_and_a_shared_name_is_told_apart(read):
    site = read("a.yaml", SITE, graph=[0, 2])
    assert site.route("store@L1.0", "store@L2.2").length == 10 + 6 + 5 + 4
    assert len(site.lanes) == 4  # One is drawn twice.
    assert read("a.yaml", SITE, level="L2", graph=2).nodes == {"ward": (10, 5), "store": (14, 5)}


def test_a_lift_serves_only_the_levels_where_it_has_doors(read):
    assert read("a.yaml", SITE.replace(", L2: [d]", "")).lifts == ()
    assert read("a.yaml", SITE.replace("yaw", "highest_floor: L1, yaw")).lifts == ()


def test_a_building_in_degrees_is_projected_into_its_own_crs(read):
    # UTM puts its central meridian at 500 km, and shrinks the 110.574 m there by 0.9996.
    site = pickle.loads(pickle.dumps(read("a.yaml", CAMPUS)))
    assert site.nodes["hall"] == approx((500_000, 110.530), abs=1e-3)
    assert site.project((3, 0.001)) == site.nodes["hall"]
    local = read("a.yaml", CAMPUS.replace("generate_crs", "other"))
    assert local.route("gate", "hall").length == approx(110.574, abs=1e-3)
