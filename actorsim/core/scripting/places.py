"""Go, Grab and Drop: the instructions that use `stage().places` and `stage().items`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from actorsim.core.actors.stage import stage
from actorsim.core.base.navigation import Navigator, NoRoute
from actorsim.core.scripting.place_index import NodeIndex, PlaceIndex, spelling
from actorsim_clock.kernel import part, running, suggestion
from actorsim_scripts import InstructionError, emit
from actorsim_scripts.conversion import NUMBER


def index_of(name: str, things: Iterable[object]) -> int | None:
    return next((index for index, thing in enumerate(things) if spelling(thing) == name), None)


def navigator() -> Navigator | None:
    """The stage's map, if it is one of ours. Only `Go` refuses anything else there."""
    found = getattr(stage(), "map", None)
    return found if isinstance(found, Navigator) else None


def all_places() -> list[tuple[Any, PlaceIndex]]:
    """The named nodes of the map, and then the stage's places, each with its index."""
    clock, floor = running("a script"), navigator()
    kinds = [
        (None if floor is None else floor._named_nodes(), NodeIndex),
        (getattr(stage(), "places", None), PlaceIndex),
    ]
    if not any(places for places, _ in kinds):
        raise InstructionError(
            "NoPlace", 'there are no places. Set sim.stage().places = {"name": (x, y)}.'
        )
    return [(places, part(clock, kind)) for places, kind in kinds if places]


def place_called(name: str) -> tuple[Any, Any]:
    """The place that a script writes as `name`, and its point."""
    known = all_places()
    for rebuild in (False, True):
        for places, index in known:
            for place in index.named(places, name, rebuild):
                return place, places[place]
    hint = suggestion(name, (spelling(place) for places, _ in known for place in places))
    raise InstructionError("NoPlace", f"there is no place {name!r}. {hint}")


def places_at(actor: Any) -> Iterator[list[Any]]:
    """The places where the actor is: first from the index as it stands, then from a new one."""
    position, known, floor = actor.position, all_places(), navigator()
    for rebuild in (False, True):
        here = [place for places, index in known for place in index.at(places, position, rebuild)]
        if floor is not None:
            here = [place for place in here if not floor._is_on_another_floor(actor, place)]
        if here:
            yield here
    if not here:
        raise InstructionError("NoPlace", f"there is no place at {position}. Go to one first.")


def check_destination(place_or_x: str, y: float | None, z: float | None) -> None:
    if y is not None:
        NUMBER.convert(place_or_x, "x")


async def go(actor: Any, place_or_x: str, y: float | None = None, z: float | None = None) -> None:
    """Go to a place or a point at the actor's speed, by the stage's map if any; emit EndOfPath.

    Fails with NoPlace or NoRoute.
    """
    floor = navigator()
    if floor is None and (other := getattr(stage(), "map", None)) is not None:
        raise TypeError(
            f"Go needs a sim.Map or a sim.Traffic in stage().map, not a {type(other).__name__}. "
            "For several floors, make one map, with (x, y, z) points and lifts. To go in straight "
            "lines, keep this one under another name."
        )
    if y is None:
        place, point = place_called(place_or_x)
    else:
        point = (float(place_or_x), y) if z is None else (float(place_or_x), y, z)
        # On a map with floors, a point without a height is on the actor's own floor.
        place = [*point, *(actor.position[2:] if floor is not None and z is None else ())]
    if floor is None:
        await actor.move(point, speed=actor.speed)
    else:
        try:
            await floor.go(actor, place, speed=actor.speed)
        except NoRoute as error:
            raise InstructionError("NoRoute", str(error)) from None
    emit(actor, "EndOfPath")


def grab(actor: Any, item: str) -> None:
    """Take an item from the place where the actor is. Fails with NoPlace or NoItem."""
    items = getattr(stage(), "items", {})
    for here in places_at(actor):
        piles = [items[place] for place in here if place in items]
        for pile in piles:
            if (index := index_of(item, pile)) is not None:
                # A new list is assigned, so that `until` and the log see the change.
                actor.carrying = [*actor.carrying, pile[index]]
                del pile[index]
                return
    hint = suggestion(item, dict.fromkeys(spelling(thing) for pile in piles for thing in pile))
    raise InstructionError("NoItem", f"there is no {item!r} at {spelling(here[0])}. {hint}")


def drop(actor: Any, item: str) -> None:
    """Leave an item at the place where the actor is. Fails with NoPlace or NoItem."""
    here, carrying = next(places_at(actor)), list(actor.carrying)
    if (index := index_of(item, carrying)) is None:
        hint = suggestion(item, dict.fromkeys(map(spelling, carrying)))
        raise InstructionError("NoItem", f"{item!r} is not among the items carried. {hint}")
    if not hasattr(stage(), "items"):
        stage().items = {}
    items = stage().items
    place = next((place for place in here if place in items), here[0])
    items.setdefault(place, []).append(carrying.pop(index))
    actor.carrying = carrying
