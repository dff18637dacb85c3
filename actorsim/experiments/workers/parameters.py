"""How the parameters of one scenario reach a replication, without those of all the others.

Numbers and text go with the job. Any other value is packed with the model, whose classes and
globals it may share, and the job has its place.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from actorsim.experiments.plan import Plan
from actorsim.experiments.workers.object_graph import SCALARS


class Packed(NamedTuple):
    place: int


def is_simple(value: Any) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and all(map(is_simple, value)))


class Parameters:
    """`objects` are those values of a plan's sweep and rows that must be packed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        groups = [*plan.sweep.values(), *(row.values() for row in plan.rows.values())]
        found = {id(value): value for group in groups for value in group if not is_simple(value)}
        self.objects = list(found.values())
        self.places = {key: Packed(place) for place, key in enumerate(found)}

    def of(self, scenario: int) -> dict[str, Any]:
        return self.sendable(self.plan.parameters_of(scenario))

    def sendable(self, values: Mapping[Any, Any]) -> dict[Any, Any]:
        return {name: self.places.get(id(value), value) for name, value in values.items()}


def restored(values: Mapping[Any, Any], objects: Sequence[Any]) -> dict[Any, Any]:
    """`values` as they were before `sendable`, with a replication's copies of the `objects`."""
    return {key: objects[it.place] if type(it) is Packed else it for key, it in values.items()}
