"""The nearest match, found by searching a grid outwards in circles that double in radius."""

from __future__ import annotations

import dis
from functools import lru_cache
from itertools import islice
from math import cbrt, dist, inf, sqrt
from types import CodeType, FunctionType
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.base.varying import is_changing, value_at
from actorsim.core.query import bounds, planner, selection
from actorsim.core.query import expressions as ex
from actorsim.core.query.grid import Grid, cell_size
from actorsim.core.query.population import Family, Population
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


def nearest(kind: type, terms: selection.Terms, to: Any) -> Any:
    area = Within(inf, to)
    population = selection.current_population()
    clock = population.clock
    if clock.probe is not None:
        return clock.probe.nearest([state.actor for state in selection.select(kind, terms)], to)
    centre = area.circle(clock)[0]
    family, plan = population.family(kind), planner.best_plan(population, kind, terms)
    found = None
    # A search tries a few actors for each that the plan has, so a short plan is quicker.
    if plan.size > 16 + 2 * sqrt(len(family.members)) and may_skip_actors(family, terms):
        found = search(population, family, terms, area, centre)
    if found is None:
        found = selection.matches(population, kind, plan, terms)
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
    population: Population, family: Family, terms: selection.Terms, area: Within, centre: Any
) -> list[ActorState] | None:
    """The matches in the first circle that has any; None if a scan would be quicker."""
    if family.searches is None:
        family.searches = Searches()
    searches: Searches = family.searches
    grid = searches.next_grid(family, population.indexed.clock)
    if grid is None:
        return None
    radius, widest = 0.7 * grid.size, grid.size * (1 + sqrt(len(family.members)) / 6)
    terms += (area,)
    while radius < widest:
        area.radius = radius
        plan = planner.by_grid(population, grid, area, centre, radius)
        if plan is None:
            break
        if found := selection.matches(population, family.kind, plan, terms):
            return found
        radius *= 2
    return None


def may_skip_actors(family: Family, terms: selection.Terms) -> bool:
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
        # The searches and the time since the last review. One search alone needs no grid.
        self.count, self.period, self.since = 0, 2, inf

    def next_grid(self, family: Family, clock: kernel.Clock) -> Grid | None:
        self.count += 1
        if self.count >= self.period:
            size = best_size(family, clock, max(clock.now - self.since, 0.0) / self.count)
            if size and (self.grid is None or not 0.5 < size / self.grid.size < 2):
                self.grid = family.keep("nearest()", Grid(family.members, clock, cell_size(size)))
            self.count, self.since = 0, clock.now
            self.period = min(4 * self.period, 256 + len(family.members) // 16)
        return self.grid


def best_size(family: Family, clock: kernel.Clock, interval: float) -> float:
    """The side of a cell for searches that come at this interval; 0 if nothing can tell."""
    everyone, space, now = len(family.members), spaces.space_of(clock), clock.now
    sample = islice(family.members.values(), 0, None, 1 + everyone // SAMPLE)
    stored = [bounds.stored(state, "position") for state in sample]
    positions = [position for position in stored if position is not bounds.ABSENT]
    points = [(*space.embedded(value_at(position, now)), 0.0)[:3] for position in positions]
    gaps = sorted([gap_round(point, points) for point in points])
    if not gaps or gaps[0] == inf:
        return 0.0
    # Among random points, the median gap is about half the side of the square that each has.
    side = 2 * gaps[len(gaps) // 2] * sqrt(len(stored))
    speeds = sorted([each.speed if is_changing(each, now) else 0.0 for each in positions])
    travel = speeds[3 * len(speeds) // 4] * interval
    # A cell holds about four actors, or more if movers would be refiled more often than tried.
    return float(max(2 * side / sqrt(everyone), cbrt(0.4 * travel * side * side)))


def gap_round(point: Any, points: list[Any]) -> float:
    return min([dist(point, other) or inf for other in points])
