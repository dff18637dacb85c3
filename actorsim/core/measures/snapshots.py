"""What a series keeps of a value that may later be changed in place."""

from __future__ import annotations

import gc
from copy import deepcopy
from typing import Any

from actorsim.core.log.values import plain
from actorsim_clock.kernel import Handle


def is_entity(value: object) -> bool:
    """Whether `value` compares by identity, as an actor does, so that no copy would equal it."""
    equals: object = type(value).__eq__
    return equals is object.__eq__ or isinstance(value, Handle | type)


def snapshot(value: Any) -> Any:
    """A deep copy, in which entities are still themselves."""
    entities: dict[int, object] = {}
    seen, pending = {id(value)}, [value]
    while pending:
        part = pending.pop()
        if is_entity(part):
            entities[id(part)] = part
            continue
        for inner in gc.get_referents(part):
            if id(inner) not in seen:
                seen.add(id(inner))
                pending.append(inner)
    try:
        return deepcopy(value, entities)
    except (TypeError, RecursionError):
        return plain(value)
