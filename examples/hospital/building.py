"""Two floors with the same plan, and the lift that joins them. Distances are in dm."""

from itertools import pairwise

import actorsim as sim

GROUND, UPPER = 0, 40
CORRIDOR, DOOR = 90, 20
DOCKS: dict[object, tuple[float, float, float]] = {
    f"dock{n}": (10 + 15 * n, 110, GROUND) for n in range(1, 6)
}
PLACES: dict[object, tuple[float, float, float]] = {
    **DOCKS,
    "medRoom": (150, 20, GROUND),
    "kitchen": (260, 20, GROUND),
    "laundry": (360, 20, GROUND),
    "bench": (400, 110, GROUND),
    "lobby": (430, 40, GROUND),
    "lift down": (460, 135, GROUND),
    7: (55, 20, UPPER),
    8: (150, 20, UPPER),
    "cupboard": (260, 20, UPPER),
    "nurses' station": (360, 20, UPPER),
    "landing": (430, 40, UPPER),
    "lift up": (460, 135, UPPER),
}


def rooms(edges: list[float], front: float, back: float) -> list[list[tuple[float, float]]]:
    """The walls of a row of rooms, each with a door in the middle of its front."""
    walls = [[(x, front), (x, back)] for x in edges]
    for left, right in pairwise(edges):
        middle = (left + right) / 2
        walls.append([(left, front), (middle - DOOR / 2, front)])
        walls.append([(middle + DOOR / 2, front), (right, front)])
    return walls


# Walls that have no height are on every floor.
WALLS: list[list[tuple[float, float]]] = [
    [(10, -10), (480, -10), (480, 150), (440, 150), (440, 120), (10, 120), (10, -10)],
    *rooms([10, 100, 200, 320, 400], front=60, back=-10),
]
# A lane leads from each place to the corridor of its floor.
DOORWAYS = {place: (x, CORRIDOR, z) for place, (x, _, z) in PLACES.items()}
CORRIDORS = [sorted(point for point in DOORWAYS.values() if point[2] == z) for z in (GROUND, UPPER)]
FLOORS = sim.Map(
    nodes=PLACES | {point: point for point in DOORWAYS.values()},
    lanes=[*DOORWAYS.items(), *(lane for corridor in CORRIDORS for lane in pairwise(corridor))],
    walls=WALLS,
    lifts=[sim.Lift("lift", stops=["lift down", "lift up"], speed=10, delay=4)],
)
