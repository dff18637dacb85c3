"""The living actors of a run, by class, with the indexes that queries have asked for."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.state import ActorState, ChangeListener
from actorsim.core.base.names import Names
from actorsim.core.query.indexes import Index
from actorsim_clock import kernel


class Family:
    """The actors of a class and its subclasses, in creation order."""

    def __init__(self, kind: Any, classes: list[Memberships]) -> None:
        self.kind = kind
        self.classes = classes
        self.indexes: dict[Any, Any] = {}
        self.fields: dict[str, Any] = kind._fields
        # The attributes that no subclass has made into a property.
        self.stored = set(self.fields)
        members: dict[int, ActorState] = {}
        for memberships in classes:
            members.update(memberships.members)
            memberships.join(self)
        self.members = {number: members[number] for number in sorted(members)}
        # The radius and the grid of the last query by area; and what `nearest` keeps.
        self.radius = -1.0
        self.grid: Any = None
        self.searches: Any = None

    def keep(self, key: Any, index: Any) -> Any:
        """Put `index` in place of any with that key, and keep it informed from now on."""
        old, self.indexes[key] = self.indexes.get(key), index
        for memberships in self.classes:
            others = [each for each in memberships.indexes.get(index.name, ()) if each is not old]
            memberships.indexes[index.name] = [*others, index]
        return index


class Memberships(ChangeListener):
    """The actors of one exact class, and the families and indexes that they are in."""

    def __init__(self, kind: Any, families: list[Family]) -> None:
        self.fields: dict[str, Any] = kind._fields
        self.members: dict[int, ActorState] = {}
        self.families: list[Family] = []
        self.tracker: Any = None
        self.indexes: dict[str, list[Index]] = {}
        for family in families:
            self.join(family)

    def join(self, family: Family) -> None:
        self.families.append(family)
        family.stored.intersection_update(self.fields)
        for index in family.indexes.values():
            self.indexes.setdefault(index.name, []).append(index)

    def add(self, state: ActorState) -> None:
        self.members[state.number] = state
        for family in self.families:
            family.members[state.number] = state
            for index in family.indexes.values():
                index.stale[state.number] = state

    def remove(self, state: ActorState) -> None:
        del self.members[state.number]
        for family in self.families:
            del family.members[state.number]
            for index in family.indexes.values():
                index.remove(state.number)

    def note_change(self, state: ActorState, name: str) -> None:
        if name in self.indexes and not state.stopped:
            for index in self.indexes[name]:
                index.stale[state.number] = state
        if self.tracker is not None:
            self.tracker.changed(state, name)

    def in_child(self, clock: kernel.Clock) -> ChangeListener:
        return changes_in(clock)


class RehearsedChanges(ChangeListener):
    """The actors that one rehearsal has created, changed or stopped."""

    def __init__(self, population: Population) -> None:
        self.population = population
        self.changed: dict[int, ActorState] = {}

    def note_change(self, state: ActorState, name: str) -> None:
        self.add(state)
        if self.population.tracker is not None:
            self.population.tracker.changed(state, name)

    def add(self, state: ActorState) -> None:
        self.changed[state.number] = state
        if self.population.indexed is self.population and not state.stopped:
            self.population.memberships_of(type(state.actor)).add(state)

    def in_child(self, clock: kernel.Clock) -> ChangeListener:
        return changes_in(clock)


def changes_in(clock: kernel.Clock) -> RehearsedChanges:
    population: Population = kernel.part(clock, Population)
    return population.changes


class Population(kernel.State):
    """The actors of a run. That of a rehearsal holds only new actors, and `parent` has the rest.

    A rehearsal's queries use the indexes of `indexed`, and also try each actor that has changed.
    `overhead` counts that extra work. When it is large, the rehearsal builds its own indexes.
    """

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.parent: Population | None = None
        self.indexed = self
        self.overhead = 0
        # The observer of creations, changes and stops. The first watch sets it.
        self.tracker: Any = None
        self.created = 0
        self.by_name: dict[str, ActorState] = {}
        self.memberships_by_class: dict[type, Memberships] = {}
        # By class, the memberships of itself and its subclasses.
        self.classes_under: dict[type, list[Memberships]] = {}
        self.families: dict[type, Family] = {}
        self.changes = RehearsedChanges(self)
        self.streams_by_name: dict[str, int] = {}

    def fork(self, clock: kernel.Clock) -> Population:
        twin = Population(clock)
        twin.parent, twin.indexed, twin.created = self, self.indexed, self.created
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
        """Count a new random stream for the actor, and say how many its name had before."""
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
        if self.parent is None:
            state.listener = memberships = self.memberships_of(type(state.actor))
            memberships.add(state)
            if self.created % 128 == 0:
                self.clock.loop.collector.allow_for("actors", len(self.by_name))
        else:
            state.listener = self.changes
            self.changes.add(state)
        if self.tracker is not None:
            self.tracker.created(state)

    def remove(self, state: ActorState) -> None:
        if self.tracker is not None:
            self.tracker.stopping(state)
        state.stopped = True
        self.by_name.pop(state.name, None)
        if self.parent is not None:
            self.changes.changed[state.number] = state
        if self.indexed is self:
            self.memberships_of(type(state.actor)).remove(state)

    def set_tracker(self, tracker: Any) -> None:
        """From now on, tell `tracker` of each creation, change and stop."""
        self.tracker = tracker
        for memberships in self.memberships_by_class.values():
            memberships.tracker = tracker

    def memberships_of(self, kind: type) -> Memberships:
        memberships = self.memberships_by_class.get(kind)
        if memberships is None:
            families = [self.families[base] for base in kind.__mro__ if base in self.families]
            memberships = self.memberships_by_class[kind] = Memberships(kind, families)
            memberships.tracker = self.tracker
            for base in kind.__mro__:
                self.classes_under.setdefault(base, []).append(memberships)
        return memberships

    def family(self, kind: type) -> Family:
        indexed = self.indexed
        family = indexed.families.get(kind)
        if family is None:
            classes = indexed.classes_under.setdefault(kind, [])
            family = indexed.families[kind] = Family(kind, classes)
        return family

    def count(self, kind: type) -> int:
        self.index_if_worthwhile()
        members = self.family(kind).members
        if self.indexed is self:
            return len(members)
        changed = {state.number: state for state in self.unindexed(kind)}
        return len(members) + sum(
            [(not kernel.latest(changed[each]).stopped) - (each in members) for each in changed]
        )

    def unindexed(self, kind: type) -> list[ActorState]:
        """The actors of `kind` that rehearsals have changed, so that the indexes miss them."""
        states: list[ActorState] = []
        layer = self
        while layer is not self.indexed:
            assert layer.parent is not None
            states += layer.changes.changed.values()
            layer = layer.parent
        self.overhead += len(states)
        return [state for state in states if isinstance(state.actor, kind)]

    def index_if_worthwhile(self) -> None:
        """Before a query: give a rehearsal its own indexes, if going without has cost enough."""
        if self.indexed is self or self.overhead < 256 + 4 * self.indexed.size():
            return
        everyone = {state.number: state for state in self.unindexed(object)}
        for memberships in self.indexed.memberships_by_class.values():
            everyone.update(memberships.members)
        self.indexed = self
        for number in sorted(everyone):
            state = kernel.latest(everyone[number])
            if not state.stopped:
                self.memberships_of(type(state.actor)).add(state)

    def size(self) -> int:
        """An upper bound on the number of living actors."""
        return len(self.by_name) + (0 if self.parent is None else self.parent.size())
