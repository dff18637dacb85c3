"""Values that are plainly immutable, and so are never copied."""

from __future__ import annotations

from typing import Any

ATOMS = frozenset({bool, bytes, complex, float, int, range, str, type(None)})
# Speed trick: the .pxd makes this one a C variable, which other modules cannot import.
KINDS = ATOMS


def is_atom(value: Any) -> bool:
    """Whether `value` is plainly immutable."""
    kind = type(value)
    if kind is not tuple:
        return kind in KINDS
    for item in value:
        if type(item) not in KINDS:
            return holds_only_atoms(value)
    return True


def holds_only_atoms(value: tuple[Any, ...]) -> bool:
    """Without recursion, which has no limit once compiled."""
    pending: list[tuple[Any, ...]] = []
    seen: set[int] | None = None
    while True:
        for item in value:
            if type(item) is tuple:
                seen = seen or set()
                if id(item) not in seen:
                    seen.add(id(item))
                    pending.append(item)
            elif type(item) not in KINDS:
                return False
        if not pending:
            return True
        value = pending.pop()
