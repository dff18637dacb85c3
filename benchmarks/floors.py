"""The maps and trips that both sides of the map workloads share."""

from benchmarks.common import draws, sized

PLACES = 200
ROUTES = 3_000
ROBOTS = 100
TRIPS = 3_000
FLEET, FLEET_TRIPS = 1_000, 6
CITY = 256

Cell = tuple[int, int]


def warehouse() -> list[str]:
    """5,699 free cells: 20 rows of 10 racks, aisles one cell wide, and a hall at each end."""
    aisle = "." * 159
    racks = "." * 25 + ".".join(["@" * 10] * 10) + "." * 25
    return [aisle, *[racks, racks, aisle] * 20]


def large_warehouse() -> list[str]:
    """340 x 164 cells: 40 rows of 20 racks, aisles two cells wide, and a hall at each end."""
    aisle = "." * 340
    racks = "." * 51 + "..".join(["@" * 10] * 20) + "." * 51
    return [aisle] * 3 + [racks, racks, aisle, aisle] * 40 + [aisle]


def city(scale: float) -> list[str]:
    """Blocks between streets, with about 47,000 free cells."""
    side = max(16, round(CITY * scale**0.5))
    return [
        "".join("@" if x % 15 > 6 and y % 15 > 6 else "." for x in range(side)) for y in range(side)
    ]


def scattered() -> list[str]:
    """32 x 32 cells, of which a random tenth are walls. This draw leaves the rest connected."""
    walls = set(draws("walls").sample(range(32 * 32), 102))
    return ["".join("@" if 32 * y + x in walls else "." for x in range(32)) for y in range(32)]


def free_cells(rows: list[str]) -> list[Cell]:
    return [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "."]


def trips(scale: float, count: int) -> list[list[Cell]]:
    """Pairs of places in the warehouse."""
    chance = draws("trips")
    places = chance.sample(free_cells(warehouse()), PLACES)
    return [chance.sample(places, 2) for _ in range(sized(count, scale))]


def rounds(rows: list[str], robots: int, legs: int) -> list[list[Cell]]:
    """For each robot, where it starts and then each of its goals: any cells at all."""
    chance, cells = draws("rounds"), free_cells(rows)
    return [[start, *chance.choices(cells, k=legs)] for start in chance.sample(cells, robots)]


def traffic(scale: float) -> tuple[list[str], list[list[Cell]]]:
    return warehouse(), rounds(warehouse(), ROBOTS, sized(TRIPS // ROBOTS, scale))


def fleet(scale: float) -> tuple[list[str], list[list[Cell]]]:
    """At a cell a second, each robot's trips take about 1,000 s."""
    return large_warehouse(), rounds(large_warehouse(), sized(FLEET, scale), FLEET_TRIPS)
