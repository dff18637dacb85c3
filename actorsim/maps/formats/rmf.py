"""The buildings of Open-RMF's traffic editor.

Each level has a list of vertices, to which its lanes, walls and measurements refer by number.
A parameter is a pair: a code for its type, and its value. Points are complex numbers here.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import combinations
from statistics import fmean

from actorsim.maps.building.lanes import Lane, graph_of
from actorsim.maps.formats.documents import Entry
from actorsim.maps.layout import Layout
from actorsim.maps.walls import walls_from
from actorsim_clock.kernel import suggestion

# Every pair of fiducials is compared.
MAX_FIDUCIALS = 1_000


class Edge:
    """A lane, a wall or a measurement: two vertex numbers and some parameters."""

    def __init__(self, entry: Entry, vertices: int) -> None:
        self.entry = entry
        start, end, *rest = entry.items(2)
        self.start, self.end = (vertex_number(item, vertices) for item in (start, end))
        self.parameters = rest[0].fields() if rest else {}

    def get(self, name: str) -> Entry | None:
        if name not in self.parameters:
            return None
        return Entry(self.parameters[name].items(2)[1].node, name)

    def number(self, name: str) -> float:
        """A numeric parameter. The editor's default is 0 for every one that is read here."""
        return 0 if (entry := self.get(name)) is None else entry.number()


class Level:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.vertices = entry.listed("vertices")
        self.points = [point_of(vertex) for vertex in self.vertices]

    def edges(self, kind: str) -> list[Edge]:
        return [Edge(entry, len(self.points)) for entry in self.entry.listed(kind)]

    def fiducials(self) -> dict[str, complex]:
        """The marks by which the drawings of different levels are lined up."""
        marks = self.entry.listed("fiducials")
        if len(marks) > MAX_FIDUCIALS:
            raise self.entry.error(f"has more than {MAX_FIDUCIALS:,} fiducials: remove some")
        return {mark.items(3)[2].text(): point_of(mark).conjugate() for mark in marks}

    def scale(self) -> float:
        """Metres per pixel, averaged over the level's measurements."""
        scales = []
        for edge in self.edges("measurements"):
            pixels = abs(self.points[edge.start] - self.points[edge.end])
            if not pixels or edge.number("distance") <= 0:
                raise edge.entry.error("needs two vertices that are apart, and a distance above 0")
            scales.append(edge.number("distance") / pixels)
        if not scales:
            raise self.entry.error("has no measurements, so its scale is unknown: add one")
        return fmean(scales)


def read(document: Entry, *, level: str | None = None, graph: int | None = None) -> Layout:
    levels = document["levels"].fields()
    if level is None and len(levels) != 1:
        raise ValueError(f"it has {len(levels)} levels: pass level=. {suggestion('', levels)}")
    name = next(iter(levels)) if level is None else str(level)
    if name not in levels:
        raise ValueError(f"it has no level {name!r}. {suggestion(name, levels)}")
    floor = Level(levels[name])
    in_metres = transform_to_metres(document, floor)
    points = [(point.real, point.imag) for point in map(in_metres, floor.points)]

    edges = floor.edges("lanes")
    graphs = sorted({int(edge.number("graph_idx")) for edge in edges})
    if not graphs:
        raise floor.entry.error("has no lanes: draw some in the traffic editor")
    if graph is not None and graph not in graphs:
        raise ValueError(f"the level {name} has no lanes in graph {graph!r}. Choose from {graphs}.")
    chosen = graphs[0] if graph is None else graph
    edges = [e for e in edges if e.number("graph_idx") == chosen and e.start != e.end]
    names = names_of(floor, sorted({end for edge in edges for end in (edge.start, edge.end)}))
    lanes = [lane_of(edge, names) for edge in edges]
    walls = [(points[edge.start], points[edge.end]) for edge in floor.edges("walls")]
    nodes = {name: points[vertex] for vertex, name in names.items()}
    return Layout(graph_of(nodes, lanes), walls_from(walls))


def lane_of(edge: Edge, names: dict[int, Hashable]) -> Lane:
    both_ways, limit = edge.get("bidirectional"), edge.number("speed_limit")
    if limit < 0:
        raise edge.entry.error("has a speed_limit below zero. For no limit, write 0.")
    one_way = both_ways is None or not both_ways.flag()
    return Lane(names[edge.start], names[edge.end], one_way=one_way, speed_limit=limit or None)


def names_of(floor: Level, vertices: list[int]) -> dict[int, Hashable]:
    """The name of each of `vertices`, or its number if it has no name."""
    found: dict[Hashable, int] = {}
    for vertex in vertices:
        items = floor.vertices[vertex].items()
        name = (items[3].text() if len(items) > 3 else "") or vertex
        if found.setdefault(name, vertex) != vertex:
            raise floor.vertices[vertex].error(f"is called {name!r}, as another is: rename one")
    return {vertex: name for name, vertex in found.items()}


def transform_to_metres(document: Entry, floor: Level) -> Callable[[complex], complex]:
    """The transform from the file's coordinates to metres, in the frame of Open-RMF's robots."""
    fields = document.fields()
    system = fields["coordinate_system"].text() if "coordinate_system" in fields else None
    if system == "cartesian_meters":
        return lambda point: point
    if system not in (None, "reference_image"):
        raise fields["coordinate_system"].error(
            f"is {system!r}, and only reference_image and cartesian_meters can be read"
        )
    levels = document["levels"]
    named = fields["reference_level_name"].text() if "reference_level_name" in fields else ""
    reference = Level(levels[named or next(iter(levels.fields()))])
    own, theirs = floor.fiducials(), reference.fiducials()
    shared = [name for name in own if name in theirs]
    stretches = [
        (own[a] - own[b]) / (theirs[a] - theirs[b])
        for a, b in combinations(shared, 2)
        if own[a] != own[b] and theirs[a] != theirs[b]
    ]
    turn: complex = 1
    shift: complex = 0
    if floor.entry.node is reference.entry.node or not stretches:
        scale = floor.scale()
    else:
        scale = reference.scale()
        heading = sum(stretch / abs(stretch) for stretch in stretches) or 1
        turn = abs(heading) / heading / fmean(map(abs, stretches))
        shift = sum(theirs[name] - own[name] * turn for name in shared) / len(shared)
    # A drawing's y points down.
    return lambda point: (point.conjugate() * turn + shift) * scale


def point_of(entry: Entry) -> complex:
    x, y = entry.items(2)[:2]
    return complex(x.number(), y.number())


def vertex_number(entry: Entry, vertices: int) -> int:
    if not (number := entry.number()).is_integer() or not 0 <= number < vertices:
        raise entry.error(f"refers to vertex {entry.text()}, and they go from 0 to {vertices - 1}")
    return int(number)
