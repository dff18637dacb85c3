"""The two floors, drawn one above the other. Only the lift joins them. Distances are in dm."""

from itertools import pairwise

import actorsim as sim

PLACES = {
    "dock": (40, 90),
    "medRoom": (150, 20),
    "kitchen": (260, 20),
    "laundry": (360, 20),
    "lobby": (450, 90),
    7: (60, 400),
    8: (170, 400),
    "cupboard": (280, 400),
    "nurses' station": (400, 400),
    "landing": (380, 330),
}
DOOR = 20


def rooms(edges: list[float], front: float, back: float) -> list[list[tuple[float, float]]]:
    """The walls of a row of rooms, each with a door in the middle of its front."""
    walls = [[(x, front), (x, back)] for x in edges]
    for left, right in pairwise(edges):
        middle = (left + right) / 2
        walls.append([(left, front), (middle - DOOR / 2, front)])
        walls.append([(middle + DOOR / 2, front), (right, front)])
    return walls


WALLS: list[list[tuple[float, float]]] = [
    [(10, -10), (480, -10), (480, 150), (420, 150), (420, 120), (10, 120), (10, -10)],
    *rooms([100, 205, 310, 410], front=60, back=-10),
    [(10, 440), (480, 440), (480, 270), (420, 270), (420, 305), (10, 305), (10, 440)],
    *rooms([10, 115, 225, 335, 480], front=355, back=440),
]
FLOORS = sim.Map.from_walls(WALLS, clearance=4)
