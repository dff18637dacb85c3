"""Where an actor waits, if its goal is taken or its way is barred.

As in `jams`, every actor is taken to be where its bookings end.
"""

from __future__ import annotations

from collections.abc import Mapping
from heapq import heappop, heappush
from math import inf

from actorsim.maps.traffic.jams import Jam

# The search for a nearer place gives up after this many nodes in a row that are no nearer.
# Once the goal is in sight, it only needs a few places to choose from.
PATIENCE, PATIENCE_AT_GOAL = 150, 40
# An actor is not shut in if it can reach this many junctions. One on the goal needs more, since a
# crowd gathers round it.
ROOM, ROOM_AT_GOAL = 2, 30


def place_in_queue(jam: Jam, who: int, left: Mapping[int, float]) -> tuple[int, frozenset[int]]:
    """The node nearest its goal on which `who` shuts nobody in, and the actors ahead of it."""
    roads, start, goal = jam.roads, jam.at[who], jam.goals[who]
    barred = jam.keepers.keys() - {start}
    came_from, obstacles = approach(jam, start, goal, left, barred)
    # Those that wait can be moved, so only the others need to be left a way out.
    standing = [spot for spot in obstacles if jam.keepers[spot] not in jam.goals][:3]
    rooms = dict.fromkeys(standing, ROOM) | ({goal: ROOM_AT_GOAL} if goal in barred else {})
    unsuitable = set(jam.goals.values())
    place = start
    for node in sorted(came_from, key=left.__getitem__):
        if left[node] >= left[start]:
            break
        if node in unsuitable or node in roads.no_waiting or node in roads.node_groups:
            continue
        way = [node]
        while way[-1] != start:
            way.append(came_from[way[-1]])
        junction = next((n for n, one in enumerate(way) if roads.is_junction(one)), None)
        if junction is None or not any(
            is_shut_in(jam, spot, room, node, start, barred) for spot, room in rooms.items()
        ):
            place = node
            break
        unsuitable.update(way[: junction + 1])
    near = [spot for _, spots in jam.exits(place) if left[spots[0]] < left[place] for spot in spots]
    return place, frozenset([jam.keepers[spot] for spot in [*near, *rooms] if spot in barred])


def approach(
    jam: Jam, start: int, goal: int, left: Mapping[int, float], barred: set[int]
) -> tuple[dict[int, int], list[int]]:
    """Head for the goal: the way to each node met, and the `barred` spots met, nearest it first."""
    came_from, frontier = {start: start}, [(left[start], start)]
    obstacles: dict[int, float] = {}
    best, idle = inf, 0
    while frontier and idle < (PATIENCE_AT_GOAL if goal in obstacles else PATIENCE):
        rest, node = heappop(frontier)
        best, idle = (rest, 0) if rest < best else (best, idle + 1)
        for _, spots in jam.exits(node):
            if spots[0] in came_from or left[spots[0]] == inf:
                continue
            if barred.isdisjoint(spots):
                came_from[spots[0]] = node
                heappush(frontier, (left[spots[0]], spots[0]))
            elif left[spots[0]] < rest:
                for spot in spots:
                    if spot in barred and spot < jam.roads.nodes:
                        obstacles.setdefault(spot, rest)
    return came_from, sorted(obstacles, key=obstacles.__getitem__)


def is_shut_in(jam: Jam, spot: int, room: int, node: int, start: int, barred: set[int]) -> bool:
    """Whether a move from `start` to `node` leaves the actor on `spot` too little `room`."""
    own = {other for other in barred if jam.keepers[other] == jam.keepers[spot]}
    is_to_blame = False
    for _, spots, is_clear in jam.flood([spot], barred - own | {node}):
        room -= is_clear and jam.roads.is_junction(spots[0])
        if is_clear and (spots[0] == start or not room):
            return False
        is_to_blame |= node in spots
    return is_to_blame
