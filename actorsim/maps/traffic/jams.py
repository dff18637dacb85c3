"""Resolving jams: moving waiting actors aside, so that one of them can reach its goal.

Time plays no part here. Every actor is taken to be where its bookings end, and can stay there
indefinitely, so any series of moves through free nodes can be booked, one after another. That
leaves a sliding puzzle (pebble motion on a graph), in which some actors can be moved, such as those
that wait, and the others are fixed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import islice, pairwise
from math import dist, inf
from typing import Any, TypeAlias

from actorsim.maps.traffic.roads import Roads
from actorsim.maps.trees import costs_avoiding

# An actor's number, and the node to which the actor goes.
Move: TypeAlias = tuple[int, int]

# In choosing a way, an arc into an occupied node costs this many times its length.
DISTURBANCE = 10
# The full search grows as a power of the number of actors, so it has limits.
MAX_BYSTANDERS, MAX_GROUP, MAX_POSITIONS = 4, 10, 5_000
# A jam that is confined to a few nodes has no other way out, so it is worth a longer search.
CONFINED_NODES, MAX_CONFINED_POSITIONS = 40, 100_000
# How many of the actors in each other's way are considered for going first.
MAX_RIVALS = 3


class Jam:
    """One position of the puzzle.

    `keepers` has the actor on each occupied spot. `at` has the node of each actor that can be
    moved, and `goals` the goal of each of those that is waiting. `fixed` has the spots of the rest.
    """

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
        # The actors that the full search has tried to move, or has run into.
        self.touched: set[int] = set()
        self.is_shut_in: dict[tuple[int, int, int], bool] = {}

    def solve(self, who: int) -> list[Move] | None:
        """Moves that bring `who`, or an actor in its way, to its goal, and shut nobody in.

        The methods are tried from the cheapest: a plain push, regrouping, and a full search.
        """
        way = self.way(who, self.at[who], self.fixed)
        if way is None:
            return None
        involved = [self.keepers[spot] for spot in way if spot in self.keepers]
        if moves := self.best_push(who, involved):
            return moves
        pushes = self.push_through(who)
        involved = list(dict.fromkeys(involved + [other for other, _ in pushes or ()]))
        if moves := self.regroup([who], involved):
            return moves
        near = [other for other in self.actors_around(way, self.fixed) if other in self.at]
        group = involved + [other for other in near if other not in involved][:MAX_BYSTANDERS]
        moves = self.search(group, [other for other in involved if other in self.goals])
        if moves is None and not (self.gave_up and pushes):
            moves = self.search(group, [who])
        # If the jam is too large to search, any arrival is progress, even one that shuts another
        # actor in. After a complete search, such an arrival would only hide a gridlock.
        return pushes if moves is None and self.gave_up else moves

    def solve_for_all(
        self, travellers: list[int], group: list[int], tried: dict[object, None]
    ) -> list[Move] | None:
        """Moves of `group` that bring all `travellers` to their goals, and others if they can."""
        self.touched.update(group)
        goals = {self.goals[who] for who in travellers}
        if len(goals) < len(travellers):
            return None
        for who in travellers:
            if (way := self.way(who, self.at[who], self.fixed)) is None:
                self.touched.clear()
                return None
            self.touched.update([self.keepers[spot] for spot in way if spot in self.keepers])
        reach = (
            spots for _, spots, is_clear in self.flood([self.at[group[0]]], self.fixed) if is_clear
        )
        resting = (spots for spots in reach if spots[0] < len(self.roads.whole.names))
        is_confined = next(islice(resting, CONFINED_NODES, None), None) is None
        if is_confined:
            self.touched.update(self.actors_around([self.at[group[0]]], self.fixed))
        limit = MAX_CONFINED_POSITIONS if is_confined else MAX_POSITIONS
        group = (
            group
            + [who for who in self.at if who not in self.goals and is_confined][:MAX_BYSTANDERS]
        )
        rest = [who for who in group if who in self.goals and who not in travellers]
        # Each of the group asks in turn, so the long search is not repeated once it has failed.
        position = frozenset([(self.at[who], self.goals.get(who)) for who in group])
        key = position, frozenset(self.fixed), self.closed
        moves = self.regroup(travellers + rest, group)
        if moves is None and key not in tried:
            moves = self.search(group, travellers + rest, limit)
            if moves is None:
                tried[key] = None
        if moves is None:
            moves = self.search(group, travellers)
        at = self.at | dict(moves or ())
        return moves if all(at[who] == self.goals[who] for who in travellers) else None

    def after(self, moves: list[Move], arrived: int | None = None) -> Jam:
        """The position after `moves`. The actor that has `arrived` becomes fixed."""
        at = self.at | dict(moves)
        keepers = {spot: self.keepers[spot] for spot in self.fixed}
        keepers.update({node: who for who, node in at.items()})
        at = {who: node for who, node in at.items() if who != arrived}
        return Jam(self.roads, self.closed, keepers, at, self.goals)

    def without(self, leaving: set[int], opening: set[int]) -> Jam:
        """The position if the actors `leaving` were gone, and the lanes `opening` were open."""
        keepers = {spot: who for spot, who in self.keepers.items() if who not in leaving}
        at = {who: node for who, node in self.at.items() if who not in leaving}
        goals = {who: goal for who, goal in self.goals.items() if who not in leaving}
        return Jam(self.roads, self.closed - opening, keepers, at, goals)

    def exits(self, node: int) -> list[tuple[int, tuple[int, ...]]]:
        """Each open arc from `node`, with the spots that the arc needs, its head first."""
        if node not in self.known_exits:
            lane, closed, exits = self.roads.lane, self.closed, self.roads.exits(node)
            self.known_exits[node] = (
                [way for way in exits if lane[way[0]] not in closed] if closed else exits
            )
        return self.known_exits[node]

    def flood(self, starts: Iterable[int], barred: set[int]) -> Iterator[tuple[int, Any, bool]]:
        """Search breadth-first from `starts`, stopping at `barred` spots.

        For each arc to a new node, yield its tail, the spots that it needs, and whether it is
        clear.
        """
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

    def actors_around(self, starts: Iterable[int], barred: set[int]) -> list[int]:
        """The actors in or around the space that can be reached from `starts`, nearest first."""
        spots = (spot for _, needed, _ in self.flood(starts, barred) for spot in needed)
        return list(dict.fromkeys(self.keepers[spot] for spot in spots if spot in self.keepers))

    def barrier_around(self, goal: int, start: int, barred: set[int]) -> list[int] | None:
        """The barred nodes that cut `goal` off from `start`, if a short search shows that."""
        if goal in barred:
            return [goal]
        enclosure = self.roads.enclosure(goal, self.closed, barred.__contains__)
        return enclosure[1] if enclosure and start not in enclosure[0] else None

    def could_help(self, who: int) -> list[int]:
        """The actors whose change of plan could open a way for `who`, once `solve` has failed."""
        if self.touched:
            return sorted(self.touched)
        nodes = self.barrier_around(self.goals[who], self.at[who], self.fixed)
        if nodes is None:
            return self.actors_around([self.at[who]], self.fixed)
        return [self.keepers[node] for node in nodes]

    def costs_to_goal(self, who: int) -> Any:
        """The distance from each node to the goal of `who`, on an empty map."""
        if who not in self.goals:
            return self.roads.zeros
        return self.roads.costs_to_goal(self.goals[who], None, self.closed)

    def way(self, who: int, start: int, barred: set[int]) -> list[int] | None:
        """The spots of a short way to the goal of `who`, through waiting actors if need be."""
        goal, left = self.goals[who], self.costs_to_goal(who)
        if self.barrier_around(goal, start, barred) is not None:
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
                    # The cost so far is negated, so that ties go to the way that is furthest on.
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
        self, starts: list[int], barred: set[int], is_suitable: Callable[[int], bool]
    ) -> list[Move] | None:
        """Empty each of `starts` into the nearest free node that `is_suitable`.

        Actors that stand in between each shift along to the next one's node.
        """
        standing = {node: who for who, node in self.at.items() if node not in barred}
        moves = []
        for start in starts:
            if start not in standing:
                continue
            came_from, left = {}, self.costs_to_goal(standing[start])
            for previous, (node, *crossed), is_clear in self.flood([start], barred):
                if is_clear:
                    came_from[node] = previous, crossed
                    is_free = node not in standing and node not in self.roads.no_waiting
                    if is_free and is_suitable(node) and left[node] < inf:
                        break
            else:
                return None
            chain = [node]
            while node != start:
                node, crossed = came_from[node]
                # With a spacing, the actors of a row are near each other's ways, but move in turn.
                is_barred = any(spot in standing or spot == chain[0] for spot in crossed)
                if is_barred and not self.roads.spacing:
                    return None
                if node in standing:
                    chain.append(node)
            for target, source in pairwise(chain):
                who = standing[target] = standing.pop(source)
                if self.costs_to_goal(who)[target] == inf:
                    return None
                moves.append((who, target))
        return moves

    def push_through(self, who: int) -> list[Move] | None:
        """Clear the way of `who` while it stands still, and then move it to its goal."""
        if (way := self.way(who, self.at[who], self.fixed)) is None:
            return None
        on_way = set(way)
        moves = self.push(way, self.fixed | {way[0]}, lambda node: node not in on_way)
        return None if moves is None else [*moves, (who, self.goals[who])]

    def best_push(self, who: int, involved: list[int]) -> list[Move] | None:
        """Choose which of `involved` goes first, so that the others step aside least far."""
        points = self.roads.graph.points
        options: list[tuple[float, int, list[Move]]] = []
        for other in involved[:MAX_RIVALS]:
            if other != who and self.goals.get(other, self.goals[who]) == self.goals[who]:
                continue  # Actors with the same goal go in the order of their calls.
            moves = self.push_through(other)
            if moves and not self.shuts_in(other, {who: self.at[who]} | dict(moves)):
                aside = sum(dist(points[self.at[one]], points[node]) for one, node in moves[:-1])
                options.append((aside, len(options), moves))
        return min(options)[2] if options else None

    def regroup(self, travellers: list[int], group: list[int]) -> list[Move] | None:
        """Bring `group` out to junctions, and send them on in an order that shuts nobody in."""

        def is_junction(node: int) -> bool:
            return sum(self.fixed.isdisjoint(spots) for _, spots in self.exits(node)) > 2

        hemmed_in = [self.at[other] for other in group if not is_junction(self.at[other])]
        moves = self.push(hemmed_in, self.fixed, is_junction)
        if moves is None:
            return None
        jam = self.after(moves)
        while any(who in jam.at for who in travellers):
            staying = {
                other: jam.at[other] for other in group if other in jam.at and other in self.goals
            }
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
        """Whether `who`, on its goal, would bar the way of any actor from its node in `nodes`."""
        goal = self.goals[who]
        for other, node in nodes.items():
            if self.goals.get(other, goal) != goal:
                if (key := (goal, other, node)) not in self.is_shut_in:
                    # If fixed actors bar the way already, judge the way after they have left.
                    barred = self.fixed if self.way(other, node, self.fixed) else set()
                    self.is_shut_in[key] = not self.way(other, node, barred | {goal})
                if self.is_shut_in[key]:
                    return True
        return False

    def search(
        self, group: list[int], travellers: list[int], limit: int = MAX_POSITIONS
    ) -> list[Move] | None:
        """Search the joint positions of `group`, best first, until `travellers` have arrived.

        The first of `travellers` must arrive. Any other is excused if its goal is out of reach.
        """
        barred = {spot for spot, who in self.keepers.items() if who not in group}
        targets: dict[int, tuple[int, Any]] = {}
        for who in travellers:
            goal = self.goals[who]
            left = costs_avoiding(self.roads.graph, self.closed, goal, sorted(barred))
            if left[self.at[who]] < inf and goal not in targets:
                targets[goal] = group.index(who), left
            elif not targets:
                return None
        self.touched.update(group)
        possible = [self.costs_to_goal(who) for who in group]
        start = tuple(self.at[who] for who in group)
        stops, leaps = {*start, *targets}, {}
        came_by: dict[tuple[int, ...], Any] = {start: None}
        frontier = [(0.0, 0, start)]
        while frontier and len(came_by) < limit:
            _, depth, nodes = heappop(frontier)
            if all(nodes[index] == goal for goal, (index, _) in targets.items()):
                moved = {who: n for who, n in zip(group, nodes, strict=True) if n != self.at[who]}
                if not self.shuts_in(travellers[0], moved):
                    return moves_to(nodes, came_by)
            taken = set(nodes)
            for index, node in enumerate(nodes):
                if node not in leaps:
                    leaps[node] = self.leaps(node, stops)
                for spots in leaps[node]:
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

    def leaps(self, start: int, stops: set[int]) -> list[tuple[int, ...]]:
        """The spots of each way from `start` to a next node on which to wait, that node first.

        To keep the search small, those are the map's own nodes, and `stops`.
        """
        leaps = []
        ways: list[tuple[tuple[int, ...], tuple[int, ...]]] = [((start,), ())]
        for path, needed in ways:
            for _, spots in self.exits(path[-1]):
                if (node := spots[0]) not in path and len(ways) < MAX_POSITIONS:
                    may_wait = node not in self.roads.no_waiting
                    is_own = may_wait and node < len(self.roads.whole.names)
                    further = tuple([spot for spot in (*spots, *needed) if spot != start])
                    if is_own or (node in stops and (may_wait or node in self.goals.values())):
                        leaps.append(further)
                    if not is_own:
                        ways.append(((*path, node), further))
        return leaps

    def in_the_way(self, who: int) -> list[int]:
        """The keeper of the goal of `who`, or else the actors that bar the ways to that goal."""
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
