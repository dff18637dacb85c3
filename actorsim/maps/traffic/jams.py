"""Getting an actor through others that are waiting too.

Time plays no part here. Every actor is taken to be where its bookings end, and can stay there as
long as it likes, so any series of moves through free nodes can be booked, one after another. That
leaves a sliding puzzle, in which those who wait can be moved and the rest are fixed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import pairwise
from math import dist, inf
from typing import Any, TypeAlias

from actorsim.maps.traffic.roads import Roads
from actorsim.maps.trees import costs_avoiding

# Who goes to which node.
Move: TypeAlias = tuple[int, int]

# A node on which somebody waits counts as this many, in choosing whom to disturb.
DISTURBANCE = 10
# The full search grows as a power of the number of actors, so it has limits.
MAX_BYSTANDERS, MAX_POSITIONS = 4, 5_000
# So many are considered for going first.
MAX_RIVALS = 3


class Jam:
    """`keepers` says who keeps each spot. `at` and `goals` have a node for each who waits."""

    def __init__(
        self,
        roads: Roads,
        closed: frozenset[int],
        keepers: dict[int, int],
        at: dict[int, int],
        goals: dict[int, int],
    ) -> None:
        self.roads = roads
        self.closed = closed
        self.keepers = keepers
        self.at = at
        self.goals = goals
        self.fixed = {spot for spot, who in keepers.items() if who not in at}
        self.gave_up = False
        self.known_exits: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
        # Whom the full search has tried to move, or has run into.
        self.touched: set[int] = set()
        self.is_shut_in: dict[tuple[int, int, int], bool] = {}

    def solve(self, who: int) -> list[Move] | None:
        """Moves that bring `who`, or one in its way, to its goal, and leave the others a way.

        It tries a plain push, then regrouping, and then a full search.
        """
        way = self.way(who, self.at[who], self.fixed)
        if way is None:
            return None
        involved = [self.keepers[spot] for spot in way if spot in self.keepers]
        if moves := self.best_push(who, involved):
            return moves
        pushes = self.push_through(who)
        involved = list(dict.fromkeys(involved + [other for other, _ in pushes or ()]))
        if moves := self.regroup(who, involved):
            return moves
        near = [other for other in self.met(way, self.fixed) if other in self.at]
        group = involved + [other for other in near if other not in involved][:MAX_BYSTANDERS]
        moves = self.search(group, involved)
        if moves is None and not (self.gave_up and pushes):
            moves = self.search(group, [who])
        # In a jam too large to solve at once, any arrival is a start. Otherwise, to shut somebody
        # in would only hide a gridlock.
        return pushes if moves is None and self.gave_up else moves

    def after(self, moves: list[Move], arrived: int | None = None) -> Jam:
        at = self.at | dict(moves)
        keepers = {spot: self.keepers[spot] for spot in self.fixed}
        keepers.update({node: who for who, node in at.items()})
        at = {who: node for who, node in at.items() if who != arrived}
        return Jam(self.roads, self.closed, keepers, at, self.goals)

    def without(self, leaving: set[int], opening: set[int]) -> Jam:
        """What is left of it if some actors go away, and some lanes open."""
        keepers = {spot: who for spot, who in self.keepers.items() if who not in leaving}
        at = {who: node for who, node in self.at.items() if who not in leaving}
        return Jam(self.roads, self.closed - opening, keepers, at, self.goals)

    def exits(self, node: int) -> list[tuple[int, tuple[int, ...]]]:
        """Each open arc from `node`, with the spots that it needs: its head comes first."""
        if node not in self.known_exits:
            roads = self.roads
            self.known_exits[node] = [
                (arc, (roads.head[arc], *roads.crossed(arc)))
                for arc in range(roads.first[node], roads.first[node + 1])
                if roads.lane[arc] not in self.closed
            ]
        return self.known_exits[node]

    def flood(self, starts: Iterable[int], barred: set[int]) -> Iterator[tuple[int, Any, bool]]:
        """Outwards from `starts`: a node, the spots of an arc to a new one, and if it is clear."""
        seen = dict.fromkeys(spot for spot in starts if spot < self.roads.nodes)
        queue = deque(seen)
        while queue:
            node = queue.popleft()
            for _, spots in self.exits(node):
                if spots[0] not in seen:
                    is_clear = barred.isdisjoint(spots)
                    yield node, spots, is_clear
                    if is_clear:
                        seen[spots[0]] = None
                        queue.append(spots[0])

    def met(self, starts: Iterable[int], barred: set[int]) -> list[int]:
        """Everybody in or around the space that can be reached from `starts`, nearest first."""
        spots = (spot for _, needed, _ in self.flood(starts, barred) for spot in needed)
        return list(dict.fromkeys(self.keepers[spot] for spot in spots if spot in self.keepers))

    def sealing(self, goal: int, start: int, barred: set[int]) -> list[int] | None:
        """The barred nodes that cut `goal` off from `start`, if that is quickly seen."""
        if goal in barred:
            return [goal]
        pocket = self.roads.pocket(goal, self.closed, barred.__contains__)
        return pocket[1] if pocket and start not in pocket[0] else None

    def could_help(self, who: int) -> list[int]:
        """Those whose change of plan could open a way for `who`, once `solve` has failed."""
        if self.touched:
            return sorted(self.touched)
        nodes = self.sealing(self.goals[who], self.at[who], self.fixed)
        if nodes is None:
            return self.met([self.at[who]], self.fixed)
        return [self.keepers[node] for node in nodes]

    def left(self, who: int) -> Any:
        """For each node, how far the goal of `who` is on an empty map."""
        return self.roads.left(self.goals[who], None, self.closed)

    def way(self, who: int, start: int, barred: set[int]) -> list[int] | None:
        """The spots of a short way to its goal, through those who wait if need be."""
        goal, left = self.goals[who], self.left(who)
        if self.sealing(goal, start, barred) is not None:
            return None
        cost = self.roads.trees.costs(None, self.closed).of_arc.data
        frontier: list[tuple[float, float, int, int, tuple[int, ...]]] = [(0, 0, start, start, ())]
        came_by: dict[int, tuple[int, tuple[int, ...]]] = {}
        while frontier and goal not in came_by:
            _, so_far, node, previous, spots = heappop(frontier)
            if node in came_by:
                continue
            came_by[node] = previous, spots
            for arc, spots in self.exits(node):
                head = spots[0]
                if head not in came_by and left[head] < inf and barred.isdisjoint(spots):
                    weight = DISTURBANCE if head in self.keepers and head != goal else 1
                    # It is kept negative, so that of equal ways the furthest on comes first.
                    further = so_far - cost[arc] * weight
                    heappush(frontier, (left[head] - further, further, head, node, spots))
        if goal not in came_by:
            return None
        way: list[int] = []
        while goal != start:
            goal, spots = came_by[goal]
            way += spots
        return [start, *reversed(way)]

    def push(
        self, starts: list[int], barred: set[int], will_do: Callable[[int], bool]
    ) -> list[Move] | None:
        """Empty each of `starts` into the nearest node that will do, shifting any in between."""
        standing = {node: who for who, node in self.at.items() if node not in barred}
        moves = []
        for start in starts:
            if start not in standing:
                continue
            came_from, left = {}, self.left(standing[start])
            for previous, (node, *crossed), is_clear in self.flood([start], barred):
                if is_clear:
                    came_from[node] = previous, crossed
                    if node not in standing and will_do(node) and left[node] < inf:
                        break
            else:
                return None
            chain = [node]
            while node != start:
                node, crossed = came_from[node]
                if any(spot in standing or spot == chain[0] for spot in crossed):
                    return None
                if node in standing:
                    chain.append(node)
            for target, source in pairwise(chain):
                who = standing[target] = standing.pop(source)
                if self.left(who)[target] == inf:
                    return None
                moves.append((who, target))
        return moves

    def push_through(self, who: int) -> list[Move] | None:
        """Clear its way while `who` stands still, and then send it along."""
        if (way := self.way(who, self.at[who], self.fixed)) is None:
            return None
        on_way = set(way)
        moves = self.push(way, self.fixed | {way[0]}, lambda node: node not in on_way)
        return None if moves is None else [*moves, (who, self.goals[who])]

    def best_push(self, who: int, involved: list[int]) -> list[Move] | None:
        """Of those who are in each other's way, the ones with least far to go step aside."""
        points = self.roads.graph.points
        options: list[tuple[float, int, list[Move]]] = []
        for other in involved[:MAX_RIVALS]:
            if other != who and self.goals[other] == self.goals[who]:
                continue  # It must wait its turn.
            moves = self.push_through(other)
            if moves and not self.shuts_in(other, {who: self.at[who]} | dict(moves)):
                aside = sum(dist(points[self.at[one]], points[node]) for one, node in moves[:-1])
                options.append((aside, len(options), moves))
        return min(options)[2] if options else None

    def regroup(self, who: int, group: list[int]) -> list[Move] | None:
        """Bring `group` out to junctions, and send them on in an order that shuts nobody in."""

        def is_junction(node: int) -> bool:
            return sum(self.fixed.isdisjoint(spots) for _, spots in self.exits(node)) > 2

        hemmed_in = [self.at[other] for other in group if not is_junction(self.at[other])]
        moves = self.push(hemmed_in, self.fixed, is_junction)
        if moves is None:
            return None
        jam = self.after(moves)
        while who in jam.at:
            staying = {other: jam.at[other] for other in group if other in jam.at}
            for other in staying:
                pushes = jam.push_through(other)
                if pushes and not jam.shuts_in(other, staying | dict(pushes)):
                    moves += pushes
                    jam = jam.after(pushes, other)
                    break
            else:
                return None
        return moves

    def shuts_in(self, who: int, nodes: dict[int, int]) -> bool:
        """Whether `who`, on its goal, would bar the way of any of the others from its node."""
        goal = self.goals[who]
        for other, node in nodes.items():
            if self.goals[other] != goal:
                if (key := (goal, other, node)) not in self.is_shut_in:
                    # If others bar its way already, what counts is the way after they have left.
                    barred = self.fixed if self.way(other, node, self.fixed) else set()
                    self.is_shut_in[key] = not self.way(other, node, barred | {goal})
                if self.is_shut_in[key]:
                    return True
        return False

    def search(self, group: list[int], bound: list[int]) -> list[Move] | None:
        """Try the positions of `group`, a step at a time, until all of `bound` are on their goals.

        The first of `bound` must get there. Another is let off if its goal is out of reach.
        """
        barred = {spot for spot, who in self.keepers.items() if who not in group}
        targets: dict[int, tuple[int, Any]] = {}
        for who in bound:
            goal = self.goals[who]
            left = costs_avoiding(self.roads.graph, self.closed, goal, sorted(barred))
            if left[self.at[who]] < inf and goal not in targets:
                targets[goal] = group.index(who), left
            elif not targets:
                return None
        self.touched.update(group)
        possible = [self.left(who) for who in group]
        start = tuple(self.at[who] for who in group)
        came_by: dict[tuple[int, ...], Any] = {start: None}
        frontier = [(0.0, 0, start)]
        while frontier and len(came_by) < MAX_POSITIONS:
            _, depth, nodes = heappop(frontier)
            if all(nodes[index] == goal for goal, (index, _) in targets.items()):
                moved = {who: n for who, n in zip(group, nodes, strict=True) if n != self.at[who]}
                if not self.shuts_in(bound[0], moved):
                    return moves_to(nodes, came_by)
            taken = set(nodes)
            for index, node in enumerate(nodes):
                for _, spots in self.exits(node):
                    new = (*nodes[:index], spots[0], *nodes[index + 1 :])
                    if not barred.isdisjoint(spots):
                        self.touched.update(self.keepers[n] for n in barred.intersection(spots))
                        continue
                    if new in came_by or not taken.isdisjoint(spots):
                        continue
                    distance = sum(left[new[member]] for member, left in targets.values())
                    if distance + possible[index][spots[0]] < inf:
                        came_by[new] = nodes, (group[index], spots[0])
                        heappush(frontier, (distance, depth + 1, new))
        self.gave_up |= bool(frontier)
        return None

    def in_the_way(self, who: int) -> list[int]:
        """Those who keep the goal of `who`, or else stand between the space it has and its goal."""
        start, goal = self.at[who], self.goals[who]
        if self.keepers.get(goal, who) != who:
            return [self.keepers[goal]]
        barred = self.keepers.keys() - {start}
        exits = [(spots, is_clear) for _, spots, is_clear in self.flood([start], barred)]
        space = {start, *(spots[0] for spots, is_clear in exits if is_clear)}
        left = costs_avoiding(self.roads.graph, self.closed, goal, sorted(space))
        onward = [spots for spots, _ in exits if spots[0] not in space and left[spots[0]] < inf]
        return sorted(
            {self.keepers[spot] for spots in onward for spot in barred.intersection(spots)}
        )


def moves_to(nodes: tuple[int, ...], came_by: dict[tuple[int, ...], Any]) -> list[Move]:
    """The steps that led to `nodes`, with each run of steps by one actor as one move."""
    moves: list[Move] = []
    while came_by[nodes]:
        nodes, move = came_by[nodes]
        if not moves or moves[-1][0] != move[0]:
            moves.append(move)
    return moves[::-1]
