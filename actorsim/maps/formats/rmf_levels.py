"""The levels of an Open-RMF building, and how their coordinates become metres.

Each level has a list of vertices, to which its lanes, doors and walls refer by number.
A parameter is a pair: a code for its type, and its value. Points are complex numbers here.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from statistics import fmean

from actorsim.maps.building import projections
from actorsim.maps.formats.documents import Entry
from actorsim.maps.layout import Projection
from actorsim_clock.kernel import suggestion

# Every pair of fiducials is compared.
MAX_FIDUCIALS = 1_000
SYSTEMS = ("reference_image", "cartesian_meters", "wgs84")


class Parameters:
    """The parameters of a vertex, an edge or a building. A missing one is 0, empty or false."""

    def __init__(self, entries: list[Entry]) -> None:
        self.parameters = entries[0].fields() if entries else {}

    def get(self, name: str) -> Entry | None:
        if name not in self.parameters:
            return None
        return Entry(self.parameters[name].items(2)[1].node, name)

    def number(self, name: str) -> float:
        return 0 if (entry := self.get(name)) is None else entry.number()

    def text(self, name: str) -> str:
        return "" if (entry := self.get(name)) is None else entry.text()

    def flag(self, name: str) -> bool:
        return (entry := self.get(name)) is not None and entry.flag()


class Vertex(Parameters):
    def __init__(self, entry: Entry, level: Level, index: int) -> None:
        items = entry.items(2)
        super().__init__(items[4:])
        self.entry, self.level, self.index = entry, level, index
        self.point = point_of(entry)
        self.name = items[3].text() if len(items) > 3 else ""


class Edge(Parameters):
    """A lane, a door, a wall or a measurement."""

    def __init__(self, entry: Entry, vertices: list[Vertex]) -> None:
        start, end, *rest = entry.items(2)
        super().__init__(rest)
        self.entry = entry
        self.start, self.end = (vertices[vertex_number(n, len(vertices))] for n in (start, end))


class Level:
    def __init__(self, entry: Entry) -> None:
        self.entry, self.name = entry, entry.name
        self.elevation = entry["elevation"].number() if "elevation" in entry.fields() else 0.0

    @cached_property
    def vertices(self) -> list[Vertex]:
        return [Vertex(entry, self, n) for n, entry in enumerate(self.entry.listed("vertices"))]

    def edges(self, kind: str) -> list[Edge]:
        return [Edge(entry, self.vertices) for entry in self.entry.listed(kind)]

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
            pixels = abs(edge.start.point - edge.end.point)
            if not pixels or edge.number("distance") <= 0:
                raise edge.entry.error("needs two vertices that are apart, and a distance above 0")
            scales.append(edge.number("distance") / pixels)
        if not scales:
            raise self.entry.error("has no measurements, so its scale is unknown: add one")
        return fmean(scales)


class Building:
    def __init__(self, document: Entry) -> None:
        fields = document.fields()
        self.levels = {name: Level(entry) for name, entry in document["levels"].fields().items()}
        if not self.levels:
            raise document["levels"].error("is empty: draw a level in the traffic editor")
        self.lifts = fields["lifts"].fields() if "lifts" in fields else {}
        first = next(iter(self.levels.values()))
        self.reference = self.level_in(document, "reference_level_name") or first
        self.system = (
            fields["coordinate_system"].text() if "coordinate_system" in fields else SYSTEMS[0]
        )
        if self.system not in SYSTEMS:
            raise fields["coordinate_system"].error(
                f"is {self.system!r}, and only {', '.join(SYSTEMS)} can be read"
            )
        self.projection = self.projection_of(fields) if self.system == "wgs84" else None
        self.transforms: dict[Level, Callable[[complex], complex]] = {}

    def level(self, name: str) -> Level:
        if name not in self.levels:
            raise ValueError(f"it has no level {name!r}. {suggestion(name, self.levels)}")
        return self.levels[name]

    def level_in(self, entry: Entry, key: str) -> Level | None:
        """The level that a field names, unless the field is missing or empty."""
        name = entry[key].text() if key in entry.fields() else ""
        if name and name not in self.levels:
            raise entry[key].error(
                f"is {name!r}, which is no level. {suggestion(name, self.levels)}"
            )
        return self.levels.get(name)

    def projection_of(self, fields: dict[str, Entry]) -> Projection:
        """Into the file's `generate_crs`, as Open-RMF projects, or else about the middle."""
        vertices = [vertex for level in self.levels.values() for vertex in level.vertices]
        for vertex in vertices:
            if abs(vertex.point.imag) > 90:
                raise vertex.entry.error("has no latitude as its y, which wgs84 needs")
        points = [(vertex.point.real, vertex.point.imag) for vertex in vertices] or [(0.0, 0.0)]
        named = Parameters([fields["parameters"]] if "parameters" in fields else []).get(
            "generate_crs"
        )
        if named is None:
            return projections.LocalProjection(points)
        try:
            if not (crs := projections.crs_of(named.text())).is_projected:
                raise ValueError(f"{crs.name} is not a projection.")
            project = projections.onto(crs)
            projections.check_scale(crs, [project(*points[0])])
        except ValueError as error:
            raise named.error(f"cannot be used: {error} Name the local grid, in metres.") from None
        return project

    def in_metres(self, level: Level, point: complex) -> complex:
        """A point of `level`, in the frame that Open-RMF gives its robots."""
        if self.projection is not None:
            return complex(*self.projection(point.real, point.imag))
        if self.system == "cartesian_meters":
            return point
        if level not in self.transforms:
            self.transforms[level] = from_pixels(level, self.reference)
        return self.transforms[level](point)


def from_pixels(floor: Level, reference: Level) -> Callable[[complex], complex]:
    """The transform from a level's drawing to metres, lined up with the reference level."""
    own, theirs = floor.fiducials(), reference.fiducials()
    shared = [name for name in own if name in theirs]
    stretches = [
        (own[a] - own[b]) / (theirs[a] - theirs[b])
        for a, b in combinations(shared, 2)
        if own[a] != own[b] and theirs[a] != theirs[b]
    ]
    turn: complex = 1
    shift: complex = 0
    if floor is reference or not stretches:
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
