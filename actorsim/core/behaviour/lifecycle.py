"""An actor's creation, the guard on its attributes, and its end."""

from __future__ import annotations

from random import Random
from typing import Any

from actorsim.core.actors import declaring
from actorsim.core.actors import state as states
from actorsim.core.actors.fields import REQUIRED, Field
from actorsim.core.actors.state import ActorState
from actorsim.core.base.handles import not_set_up
from actorsim.core.log import records, values
from actorsim.core.messaging import sending
from actorsim.core.query.population import Population
from actorsim.core.space.motion import KEEPER
from actorsim_clock import kernel

set_up = kernel.Handle.__init__


def create(actor: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    kind = type(actor)
    fields = kind._fields
    if positional:
        example = f"{kind.__name__}({([*fields][2:] or ['name'])[0]}=...)"
        raise TypeError(f"{kind.__name__} takes its attributes by keyword, as in {example}")
    clock: kernel.Clock = kernel.running("creating an actor")
    population: Population = kernel.part(clock, Population)
    name = given = keywords.pop("name", None)
    knowledge = keywords.pop("knowledge", None)
    if name is None:
        name = population.free_name(kind)
    elif isinstance(name, str) and name:
        name = values.text(str(name))
    else:
        raise TypeError(f"an actor's name must be some text, not {name!r}. Try name=str(...).")
    state = ActorState(clock, actor, fields, name, 0)
    state.name_is_given = given is not None
    state.values = initial_values(kind, fields, name, keywords)
    if knowledge is not None:
        state.values["knowledge"] = dict(knowledge)
    population.add(state)
    set_up(actor, state)
    if clock.observer is not None:
        clock.observer.add(records.Create, name, (kind.__name__,))
    field: Field
    for field in fields.values():
        if field.name in state.values:
            field.begin(state)
    if kind.__post_init__ is not None:
        actor.__post_init__()


def initial_values(
    cls: type, fields: dict[str, Field], name: str, keywords: dict[str, Any]
) -> dict[Any, Any]:
    for keyword in keywords:
        if keyword not in fields:
            raise TypeError(declaring.no_such_attribute(cls, fields, keyword))
    found = {"name": name}
    for key, field in fields.items():
        if key in keywords:
            value = keywords[key]
        elif field.factory is not None:
            value = field.factory()
        elif field.default_value is not REQUIRED:
            value = field.default_value
        elif key in ("name", "position"):
            continue
        else:
            raise TypeError(
                f"{cls.__name__} needs a value for {key!r}: write {cls.__name__}({key}=...), "
                "or give the attribute a default"
            )
        found[key] = field.initial(value, name)
    return found


def abandon(actor: Any) -> None:
    """Stop an actor whose creation has failed, if it had come to life."""
    if states.is_actor(actor):
        stop(states.live_state(actor))


def own_state(actor: Any) -> ActorState:
    """The state behind the handle, for what is the same in every rehearsal."""
    try:
        handle: kernel.HandleBase = actor
        state: ActorState | None = handle._state
    except AttributeError:
        state = None
    if state is None:
        raise not_set_up(type(actor))
    return state


def assign(actor: Any, name: str, value: Any) -> None:
    kind = type(actor)
    fields = kind._fields
    field: Field | None = fields.get(name)
    if field is not None:
        field.assign(states.live_state(actor), value)
    elif hasattr(getattr(kind, name, None), "__set__") or name == "__orig_class__":
        object.__setattr__(actor, name, value)
    else:
        raise AttributeError(
            f"{declaring.no_such_attribute(kind, kind._fields, name)} "
            f"To add it, declare it in the class: `{name}: {type(value).__name__}`."
        )


def stream_of(actor: Any) -> Random:
    state = states.state_of(actor)
    # A job in a thread may draw from it, though it may change nothing else.
    if not state.clock.active or state.frozen_at is not None:
        state = states.live_state(actor)
    if state.rng is None:
        population: Population = kernel.part(state.clock, Population)
        name = f"actor/{state.name}"
        if state.clock.parent is not None:
            state.rng = kernel.stream_of(state.clock, name)
        else:
            # The clock does not keep it, so it goes when the actor does. An actor that takes
            # over a name must not repeat the draws of the last.
            earlier = population.count_stream(state)
            state.rng = kernel.Stream(state.clock, f"{name}/{earlier}" if earlier else name)
    return state.rng  # type: ignore[no-any-return]


def stop(state: ActorState) -> None:
    if state.stopped:
        return
    if state.values.get(KEEPER) is not None:
        state.raw(KEEPER).stopping(state.actor)
    population: Population = kernel.part(state.clock, Population)
    population.remove(state)
    if state.clock.observer is not None:
        state.clock.observer.add(records.Stop, state.name, ())
    field: Field
    for field in state.fields.values():
        field.end(state)
    state.cancel_behaviours()
    sending.cut_off(state, "stopped")
