"""The nearest match, found by searching a grid outwards in circles that double in radius."""

from __future__ import annotations

import dis
from functools import lru_cache
from itertools import islice
from math import cbrt, dist, fsum, inf, sqrt
from types import CodeType, FunctionType
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.base.varying import is_changing, value_at
from actorsim.core.query import bounds, planner, selection
from actorsim.core.query import expressions as ex
from actorsim.core.query.grid import Grid
from actorsim.core.query.planner import Plan
from actorsim.core.query.population import Family, Population
from actorsim.core.query.selection import Terms
from actorsim.core.query.terms import Within
from actorsim.core.space import motion, spaces
from actorsim_clock import kernel

# How many actors the size of a cell is estimated from.
SAMPLE = 32
# The beginnings of the names of the instructions that neither call nor store.
READING = (
    *("LOAD_", "COMPARE_OP", "IS_OP", "CONTAINS_OP", "BINARY_OP", "UNARY_", "TO_BOOL", "JUMP"),
    *("BUILD_TUPLE", "POP_", "COPY", "SWAP", "RETURN_", "RESUME", "NOP", "NOT_TAKEN"),
)


def nearest(kind: type, terms: Terms, to: Any) -> Any:
    area = Within(inf, to)
    population = selection.current_population()
    clock = population.clock
    if clock.probe is not None:
        return clock.probe.nearest([state.actor for state in selection.select(kind, terms)], to)
    centre = area.circle(clock)[0]
    plan = planner.best_plan(population, kind, terms)
    found = search(population, population.family(kind), plan, terms, area, centre)
    return closest(found, centre, area.left_out(), spaces.space_of(clock))


def closest(states: list[ActorState], centre: Any, itself: Any, space: Any) -> Any:
    best, least, separation = None, inf, space.separation
    for state in states:
        if state.actor is not itself and (point := motion.whereabouts(state)) is not None:
            distance = separation(point, centre)
            if distance < least or best is None:
                best, least = state.actor, distance
    return best


def search(
    population: Population, family: Family, plan: Plan, terms: Terms, area: Within, centre: Any
) -> list[ActorState]:
    """Some of the matches, among which are all the nearest."""
    # A search tries a few actors for each match that it could miss, so a short plan is quicker.
    across = sqrt(len(family.members))
    if plan.size > 16 + 2 * across and may_skip_actors(family, terms):
        searches: Searches = family.searches or Searches()
        family.searches = searches
        if searches.have_gone_far:
            plan = planner.by_truth(family, terms, plan)
        grid = searches.next_grid(family, population.indexed.clock)
        radius = 0.0 if grid is None else 0.7 * grid.size
        while grid is not None and plan.size > 2 * across and radius < grid.size * (1 + across / 8):
            area.radius = radius
            near = planner.by_grid(population, grid, area, centre, radius)
            if near is None:
                break
            if found := selection.matches(population, family.kind, near, (*terms, area)):
                return found
            radius *= 2
            searches.have_gone_far |= radius > 8 * grid.size
    return selection.matches(population, family.kind, plan, terms)


def may_skip_actors(family: Family, terms: Terms) -> bool:
    """Whether no code of the user's could tell which actors the terms are tried on."""
    for term in terms:
        if type(term) is ex.Function and type(term.fn.value) is FunctionType:
            names = attributes_read(term.fn.value.__code__)
            if names is None or not names <= family.stored:
                return False
        elif not selection.are_plain((term,), family):
            return False
    return "position" in family.stored


@lru_cache(maxsize=256)
def attributes_read(code: CodeType) -> frozenset[str] | None:
    """None if the code does more than read and compare. A subscript may fill a defaultdict."""
    steps = list(dis.get_instructions(code))
    if any(not step.opname.startswith(READING) or step.argrepr == "[]" for step in steps):
        return None
    return frozenset(step.argval for step in steps if step.opname == "LOAD_ATTR")


class Searches:
    """The grid for one family's searches. Its size is reviewed, as a crowd may spread or grow."""

    def __init__(self) -> None:
        self.grid: Grid | None = None
        # If so, the matches may be few, and are worth an index of their own.
        self.have_gone_far = False
        # The searches and the time since the last review. The first few are not worth a grid.
        self.count, self.period, self.since = 0, 8, 0.0

    def next_grid(self, family: Family, clock: kernel.Clock) -> Grid | None:
        if not self.count:
            self.since = clock.now
        self.count += 1
        if self.count == self.period:
            size = best_size(family, clock, (clock.now - self.since) / self.count)
            if size is None:
                self.grid = None
            elif self.grid is None or not 0.6 < size / self.grid.size < 1.7:
                self.grid = family.keep("nearest()", Grid(family.members, clock, size))
            self.count, self.period = 0, min(2 * self.period, 256 + len(family.members) // 16)
        return self.grid


def best_size(family: Family, clock: kernel.Clock, interval: float) -> float | None:
    """The side of a cell for searches that come at this interval; None if no grid would help."""
    everyone, space, now = len(family.members), spaces.space_of(clock), clock.now
    sample = islice(family.members.values(), 0, None, 1 + everyone // SAMPLE)
    stored = [bounds.stored(state, "position") for state in sample]
    positions = [position for position in stored if position is not bounds.ABSENT]
    points = [(*space.embedded(value_at(position, now)), 0.0)[:3] for position in positions]
    gaps = sorted([gap_round(point, points) for point in points])
    if not gaps or not 1e-100 < gaps[len(gaps) // 2] < 1e100:
        return None
    # Among random points, the median gap is about half the side of the square that each has.
    side = 2 * gaps[len(gaps) // 2] * sqrt(len(stored))
    travels = [min(side / 8, each.speed * interval) for each in positions if is_changing(each, now)]
    # With cells of this size, refiling the movers costs about as much as trying them.
    for_movers = cbrt(1.7 * fsum(travels) / len(positions) * side * side)
    # Otherwise a cell holds about two actors.
    return None if for_movers > side / 6 else max(1.4 * side / sqrt(everyone), for_movers)


def gap_round(point: Any, points: list[Any]) -> float:
    return min([dist(point, other) or inf for other in points])
