"""Which aggregates of the predicates change only when one of their agents has an event."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from actorsim.slam.checker import views_among
from actorsim.slam.graphs import in_order
from actorsim.slam.motion import Motion, is_steady
from actorsim.slam.program import Agent, Program, Term, Variable


def worth_keeping(program: Program, motions: Mapping[Agent, Motion]) -> Iterator[Term]:
    """Those to which an agent's share follows from its own attributes, none of them in motion."""
    unsteady = {attribute for motion in motions.values() for attribute in motion.changing}
    views = {view: views_among(view) for agent in motions for view in agent.having("view")}
    for view in in_order(views)[0]:
        if not is_own(view.value, unsteady):
            unsteady.add(view)
    for measure in program.measures.values():
        if measure.role == "predicate" and measure.value:
            for term in measure.value.walk():
                if term.form == "aggregate" and all(
                    is_own(match.condition, unsteady) and is_own(match.value, unsteady)
                    for match in term.subject[1]
                ):
                    yield term


def is_own(term: Term | None, unsteady: Collection[Variable]) -> bool:
    return term is None or (is_steady(term, unsteady) and not term.has("aggregate"))
