"""Whether a copy is like its original: as it is made, or still as a rehearsal ends."""

from __future__ import annotations

from collections import deque
from random import Random
from typing import Any

from actorsim_clock.isolation import attributes
from actorsim_clock.isolation.atoms import ATOMS
from actorsim_clock.isolation.ordered_sets import PLAIN_SETS


def is_alike(original: Any, copy: Any, verdicts: dict[int, bool]) -> bool:
    """Compare to any depth. `verdicts` keeps what is known of each copy, by its id."""
    # For each copy that was seen: itself, which keeps its id in use, and the id of its holder.
    seen: dict[int, tuple[Any, int]] = {}
    pending = deque([(original, copy, 0)])
    while pending:
        one, other, holder = pending.popleft()
        if one is other or id(other) in seen or verdicts.get(id(other)):
            continue
        pairs = None if id(other) in verdicts else paired_parts(one, other)
        if pairs is None:
            while holder:
                if attributes.is_plain(type(seen[holder][0])):
                    verdicts[holder] = False
                holder = seen[holder][1]
            return False
        if pairs:
            seen[id(other)] = (other, holder)
            pending.extend((a, b, id(other)) for a, b in pairs)
    verdicts.update({key: True for key, (one, _) in seen.items() if attributes.is_plain(type(one))})
    return True


def paired_parts(one: Any, other: Any) -> list[tuple[Any, Any]] | None:
    """The parts of the two, side by side, or None if the two plainly differ."""
    kind = PLAIN_SETS.get(type(one), type(one))
    if kind is not PLAIN_SETS.get(type(other), type(other)):
        return None
    if kind in ATOMS:
        return [] if one == other or (one != one and other != other) else None
    if isinstance(one, set | frozenset) and one == other:
        return []
    ours, theirs = parts_of(one), parts_of(other)
    return list(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else None


def parts_of(value: Any) -> list[Any]:
    kind = type(value)
    if isinstance(value, dict | list | tuple | set | frozenset | deque):
        items = [*value, *value.values()] if isinstance(value, dict) else list(value)
        has_own = kind.__dictoffset__ and kind not in PLAIN_SETS
        return [*items, attributes.dict_of(value)] if has_own else items
    if attributes.is_plain(kind):
        return sorted(attributes.get_attributes(value).items())
    if isinstance(value, Random):
        return []  # Its copy is reseeded.
    try:
        _, *recipe = value.__reduce_ex__(4)
        return [*recipe[:2], *(list(items or ()) for items in recipe[2:4])]
    except Exception:
        return []


def lost_attribute(original: Any, copy: Any) -> str | None:
    """A public attribute that a library's copy lacks or has changed. Private ones may be caches."""
    theirs = attributes.get_attributes(copy)
    for name, value in attributes.get_attributes(original).items():
        if name.startswith("_") or (name not in theirs and hasattr(type(copy), name)):
            continue
        if name not in theirs or (type(value) in ATOMS and not is_alike(value, theirs[name], {})):
            return name
    return None
