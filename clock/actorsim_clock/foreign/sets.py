"""Giving the copy of a set the hash table of the original, by CPython's layout of a set.

A set's order depends on all that was ever added to it and removed, and so does the order that it
will have after further changes. No public function copies that, and without it a rehearsal or a
replication would visit the members of a set in another order than the real run does.
"""

from __future__ import annotations

import ctypes
from collections.abc import Set
from functools import cache
from typing import Any, NamedTuple

from actorsim_clock.foreign import UnsupportedVersion

SMALL = 8
# The hash in a slot whose member was removed.
REMOVED = -1

allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)(
    ("PyMem_Calloc", ctypes.pythonapi)
)
free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_Free", ctypes.pythonapi))


class Entry(ctypes.Structure):
    _fields_ = (("key", ctypes.c_void_p), ("hash", ctypes.c_ssize_t))


class Layout(ctypes.Structure):
    """PySetObject of cpython/setobject.h, without its head and its list of weak references."""

    _fields_ = (
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.c_void_p),
        ("hash", ctypes.c_ssize_t),
        ("finger", ctypes.c_ssize_t),
        ("small_table", Entry * SMALL),
    )


class Table(NamedTuple):
    """A set's members in order, and each slot that is or was in use, with its hash."""

    members: list[Any]
    mask: int
    finger: int
    slots: list[tuple[int, int]]


def layout_of(members: Set[Any]) -> Layout:
    return Layout.from_address(id(members) + object.__basicsize__)


def entries_at(address: int, count: int) -> Any:
    return (Entry * count).from_address(address)


def table_of(members: set[Any] | frozenset[Any]) -> Table:
    checked_dummy()
    layout = layout_of(members)
    words = (ctypes.c_ssize_t * (2 * layout.mask + 2)).from_address(layout.table)[:]
    slots = [(slot, words[2 * slot + 1]) for slot, key in enumerate(words[::2]) if key]
    in_order = set.__iter__(members) if isinstance(members, set) else frozenset.__iter__(members)
    return Table(list(in_order), layout.mask, layout.finger, slots)


def arrange(copy: Set[Any], table: Table) -> None:
    """Give `copy` the `table` of its original, with copies for members.

    It keeps the same objects, so no reference count changes. If it holds others, or they hash
    differently, it is left alone.
    """
    dummy = checked_dummy()
    members, hashes = table.members, [hashed for _, hashed in table.slots if hashed != REMOVED]
    if list(map(hash, members)) != hashes or len(copy) != len(members):
        return
    own = {member: member for member in copy}
    keys = [id(own[member]) for member in members if member in own]
    if len(set(keys)) != len(copy):
        return
    target = layout_of(copy)
    small_table = ctypes.addressof(target) + Layout.small_table.offset
    new = Layout(len(table.slots), len(keys), table.mask, small_table, target.hash, table.finger)
    entries = new.small_table
    if table.mask >= SMALL:
        new.table = allocate(table.mask + 1, ctypes.sizeof(Entry))
        if not new.table:
            raise MemoryError
        entries = entries_at(new.table, table.mask + 1)
    living = iter(keys)
    for slot, hashed in table.slots:
        entries[slot] = (dummy if hashed == REMOVED else next(living), hashed)
    old_table = target.table
    # In one assignment, under the GIL, so that the collector never sees half of it.
    (Layout * 1).from_address(ctypes.addressof(target))[0] = new
    if old_table != small_table:
        free(old_table)


@cache
def checked_dummy() -> int:
    """The key in a slot whose member was removed, if sets are laid out as expected."""
    for size in (3, 100):
        sample = set(range(size))
        sample.remove(1)
        layout = layout_of(sample)
        table_size = (layout.mask + 1) * ctypes.sizeof(Entry) if size > SMALL else 0
        if not (
            set.__basicsize__ - object.__basicsize__ - ctypes.sizeof(Layout) in range(9)
            and (layout.fill, layout.used) == (size, size - 1)
            and sample.__sizeof__() == set.__basicsize__ + table_size
            and entries_at(layout.table, 3)[1].hash == REMOVED
            and entries_at(layout.table, 3)[2].key == id(2)
        ):
            raise UnsupportedVersion("Python", "the layout of a set")
    return int(entries_at(layout.table, 3)[1].key)
