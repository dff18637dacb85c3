"""The living actors of a run, by class, with the indexes that queries have asked for."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.state import ActorState, ChangeListener
from actorsim.core.names import Names
from actorsim.core.query.indexes import Index
from actorsim_clock import kernel


class Family:
    """The real actors of a class and its subclasses, in creation order."""

    def __init__(self, population: Population, kind: type) -> None:
        self.population = population
        self.kind = kind
        kinds = {
            memberships
            for key, memberships in population.memberships_by_class.items()
            if issubclass(key, kind)
        }
        everyone = population.by_name.values()
        self.members = {state.number: state for state in everyone if state.listener in kinds}
        self.indexes: dict[Any, Any] = {}

    def keep(self, key: Any, index: Any) -> Any:
        self.indexes[key] = index
        self.population.rewire()
        return index


class Memberships(ChangeListener):
    """The families and indexes that the real actors of one exact class are in."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.families: list[Family] = []
        self.indexes: dict[str, list[Index]] = {}

    def wire(self, families: Any) -> None:
        self.families = [family for family in families if issubclass(self.kind, family.kind)]
        self.indexes = {}
        for family in self.families:
            for index in family.indexes.values():
                self.indexes.setdefault(index.name, []).append(index)

    def note_change(self, state: ActorState, name: str) -> None:
        if name in self.indexes:
            for index in self.indexes[name]:
                index.stale[state.number] = state

    def in_child(self, clock: kernel.Clock) -> ChangeListener:
        return changes_in(clock)


class RehearsedChanges(ChangeListener):
    """The actors that one rehearsal has created or changed, which no index knows of."""

    def __init__(self) -> None:
        self.changed: dict[int, ActorState] = {}

    def note_change(self, state: ActorState, name: str) -> None:
        self.changed[state.number] = state

    def in_child(self, clock: kernel.Clock) -> ChangeListener:
        return changes_in(clock)


def changes_in(clock: kernel.Clock) -> RehearsedChanges:
    population: Population = kernel.part(clock, Population)
    return population.changes


class Population(kernel.State):
    """In a rehearsal it holds only the actors created there, and `parent` has the rest."""

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.parent: Population | None = None
        self.real = self
        self.created = 0
        self.by_name: dict[str, ActorState] = {}
        self.memberships_by_class: dict[type, Memberships] = {}
        self.families: dict[type, Family] = {}
        self.changes = RehearsedChanges()
        self.streams_by_name: dict[str, int] = {}

    def fork(self, clock: kernel.Clock) -> Population:
        twin = Population(clock)
        twin.parent, twin.real, twin.created = self, self.real, self.created
        return twin

    def is_taken(self, name: str) -> bool:
        if name in self.by_name and not kernel.latest(self.by_name[name]).stopped:
            return True
        return self.parent is not None and self.parent.is_taken(name)

    def free_name(self, kind: type) -> str:
        names: Names = kernel.part(self.clock, Names)
        name = names.generate(kind.__name__)
        while self.is_taken(name):
            name = names.generate(kind.__name__)
        return name

    def count_stream(self, state: ActorState) -> int:
        """Note that `state` has drawn, and say how many actors of its name did so before it."""
        if not state.name_is_given:
            return 0
        earlier = self.streams_by_name.get(state.name, 0)
        self.streams_by_name[state.name] = earlier + 1
        return earlier

    def add(self, state: ActorState) -> None:
        if self.is_taken(state.name):
            raise ValueError(
                f"there is already an actor named {state.name!r}. Give each its own name, "
                "or leave name= out to have one generated."
            )
        self.created += 1
        state.number = self.created
        self.by_name[state.name] = state
        if self.parent is not None:
            state.listener = self.changes
            self.changes.changed[state.number] = state
            return
        kind = type(state.actor)
        memberships = self.memberships_by_class.get(kind)
        if memberships is None:
            memberships = self.memberships_by_class[kind] = Memberships(kind)
            memberships.wire(self.families.values())
        state.listener = memberships
        for family in memberships.families:
            family.members[state.number] = state
            for index in family.indexes.values():
                index.stale[state.number] = state

    def remove(self, state: ActorState) -> None:
        state.stopped = True
        self.by_name.pop(state.name, None)
        if not isinstance(state.listener, Memberships):
            self.changes.changed[state.number] = state
        else:
            memberships = state.listener
            for family in memberships.families:
                del family.members[state.number]
                for index in family.indexes.values():
                    index.remove(state.number)

    def family(self, kind: type) -> Family:
        real = self.real
        family = real.families.get(kind)
        if family is None:
            family = real.families[kind] = Family(real, kind)
            real.rewire()
        return family

    def rewire(self) -> None:
        for memberships in self.memberships_by_class.values():
            memberships.wire(self.families.values())

    def count(self, kind: type) -> int:
        members = self.family(kind).members
        changed = {state.number: state for group in self.unindexed() for state in group}
        return len(members) + sum(
            (not kernel.latest(state).stopped) - (number in members)
            for number, state in changed.items()
            if isinstance(state.actor, kind)
        )

    def unindexed(self) -> list[Any]:
        """The groups of actors that the rehearsals in progress have created or changed."""
        if self.parent is None:
            return []
        return [*self.parent.unindexed(), self.changes.changed.values()]
