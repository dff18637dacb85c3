"""Which parts of the predicates change between events, and which follow from one agent alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from actorsim.slam.checker import views_among
from actorsim.slam.graphs import in_order
from actorsim.slam.motion import Motion, is_steady
from actorsim.slam.program import Agent, Program, Term, Variable


class Steadiness:
    def __init__(self, program: Program, motions: Mapping[Agent, Motion]) -> None:
        self.predicates = [each for each in program.measures.values() if each.role == "predicate"]
        self.unsteady = {attribute for motion in motions.values() for attribute in motion.changing}
        # The views that read other agents.
        self.outward: set[Variable] = set()
        views = {view: views_among(view) for agent in motions for view in agent.having("view")}
        for view in in_order(views)[0]:
            if self.changes(view.value):
                self.unsteady.add(view)
            if not self.is_own(view.value):
                self.outward.add(view)
        self.solved = [each for each in self.predicates if self.changes(each.value)]

    def changes(self, term: Term | None) -> bool:
        """Whether it may change between events."""
        return term is not None and not is_steady(term, self.unsteady)

    def is_own(self, term: Term | None) -> bool:
        return term is None or (
            not term.has("aggregate") and self.outward.isdisjoint(term.variables())
        )

    def worth_keeping(self) -> Iterator[Term]:
        """The aggregates to which each agent, while it matches, adds a steady share of its own."""
        for predicate in self.predicates:
            for term in predicate.value.walk() if predicate.value else ():
                if term.form == "aggregate" and all(
                    self.is_own(match.condition)
                    and self.is_own(match.value)
                    and not self.changes(match.value)
                    for match in term.subject[1]
                ):
                    yield term
