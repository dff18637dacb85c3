"""Changing what a name is bound to, in a way that can be undone.

A binding is a name in a holder: a module's or a function's dict, a class, or any other object, such
as the cell of a closure.
"""

from __future__ import annotations

from typing import Any

UNBOUND = object()


def read(holder: Any, name: str) -> Any:
    if type(holder) is dict:
        return holder.get(name, UNBOUND)
    if isinstance(holder, type):
        return holder.__dict__.get(name, UNBOUND)
    try:
        return getattr(holder, name)
    except ValueError:  # The cell is empty.
        return UNBOUND


def write(holder: Any, name: str, value: Any) -> None:
    """Bind the name, or unbind it. A metaclass of the user's is not consulted."""
    if read(holder, name) is value:
        return
    if type(holder) is dict:
        if value is UNBOUND:
            del holder[name]
        else:
            holder[name] = value
    else:
        kind: Any = type if isinstance(holder, type) else object
        if value is UNBOUND:
            kind.__delattr__(holder, name)
        else:
            kind.__setattr__(holder, name, value)


def contents(holder: Any) -> Any:
    return holder if type(holder) is dict else holder.__dict__


def put_back(holder: Any, saved: dict[str, Any]) -> None:
    """Give a dict or a class the contents that it had."""
    now = contents(holder)
    for name, value in saved.items():
        if now.get(name, UNBOUND) is not value:
            write(holder, name, value)
    if len(now) > len(saved):
        for name in [name for name in now if name not in saved]:
            # What Python itself has added stays, such as a submodule that was imported.
            is_submodule = getattr(now[name], "__name__", "") == f"{now.get('__name__')}.{name}"
            if not (name.startswith("__") or is_submodule):
                write(holder, name, UNBOUND)


def exchange(changes: list[tuple[Any, Any, Any]]) -> list[tuple[Any, Any, Any]]:
    """Undo `changes`, last first, and give the changes that would undo that in turn.

    Each is a holder, a name and its former value; or a holder, None and all its former contents.
    """
    undone: list[tuple[Any, Any, Any]] = []
    for holder, name, value in reversed(changes):
        if name is None:
            undone.append((holder, None, contents(holder).copy()))
            put_back(holder, value)
        else:
            undone.append((holder, name, read(holder, name)))
            write(holder, name, value)
    return undone
