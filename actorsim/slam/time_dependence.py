"""Analysis of predicates: which can change between events, and which aggregates can be cached."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from actorsim.slam.motion import Motion, is_steady
from actorsim.slam.ordering import topological_sort
from actorsim.slam.program import Agent, Program, Term, Variable


class TimeDependence:
    def __init__(self, program: Program, motions: Mapping[Agent, Motion]) -> None:
        self.predicates = [each for each in program.measures.values() if each.role == "predicate"]
        self.time_varying = {
            attribute for motion in motions.values() for attribute in motion.changing
        }
        # The views that read other agents, directly or through other views.
        self.nonlocal_views: set[Variable] = set()
        views = {view: view.views_read() for agent in motions for view in agent.having("view")}
        for view in topological_sort(views)[0]:
            if self.changes(view.value):
                self.time_varying.add(view)
            if not self.is_local(view.value):
                self.nonlocal_views.add(view)
        # The predicates that can become true between events, so their times must be solved for.
        self.solved = [each for each in self.predicates if self.changes(each.value)]

    def changes(self, term: Term | None) -> bool:
        """Whether `term` may change between events."""
        return term is not None and not is_steady(term, self.time_varying)

    def is_local(self, term: Term | None) -> bool:
        """Whether `term` reads no aggregate, directly or through a view."""
        return term is None or (
            not term.has("aggregate") and self.nonlocal_views.isdisjoint(term.variables())
        )

    def incremental_aggregates(self) -> Iterator[Term]:
        """The predicates' aggregates that can be updated one agent at a time.

        Each agent's contribution must depend on that agent alone, and be constant between events.
        """
        for predicate in self.predicates:
            for term in predicate.value.walk() if predicate.value else ():
                if term.form == "aggregate" and all(
                    self.is_local(match.condition)
                    and self.is_local(match.value)
                    and not self.changes(match.value)
                    for match in term.subject[1]
                ):
                    yield term
