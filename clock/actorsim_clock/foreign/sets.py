"""Giving the copy of a set the hash table of the original, by CPython's layout of a set.

A set's order depends on all that was ever added to it and removed, and so does the order that it
will have after further changes. No public function copies that, and without it a rehearsal would
visit the members of a set in another order than the real run does.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Mapping, Set
from typing import Any

from actorsim_clock.foreign import UnsupportedVersion

SMALL = 8

allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(("PyMem_Malloc", ctypes.pythonapi))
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


def layout_of(members: Set[Any]) -> Layout:
    return Layout.from_address(id(members) + object.__basicsize__)


def entries_at(address: int, count: int) -> Any:
    return (Entry * count).from_address(address)


def copy_layout(original: Set[Any], copy: Set[Any], copies: Mapping[int, object]) -> None:
    """Rearrange `copy`, which holds the `copies` of the members of `original`, by id.

    It keeps the same objects, so no reference count changes. If it holds others, or they hash
    differently, it is left alone.
    """
    is_faithful = {id(member) for member in copy} == {id(member) for member in copies.values()}
    if not is_faithful or len(copy) != len(original) or copy is original:
        return
    if any(hash(member) != hash(copies[id(member)]) for member in original):
        return
    source, target = layout_of(original), layout_of(copy)
    small_table = ctypes.addressof(target) + Layout.small_table.offset
    new = Layout.from_buffer_copy(source)
    entries = new.small_table
    new.table = small_table
    if source.mask >= SMALL:
        size = (source.mask + 1) * ctypes.sizeof(Entry)
        new.table = allocate(size)
        if not new.table:
            raise MemoryError
        ctypes.memmove(new.table, source.table, size)
        entries = entries_at(new.table, source.mask + 1)
    if any(key != id(member) for key, member in copies.items()):
        for entry in entries:
            if entry.key in copies:
                entry.key = id(copies[entry.key])
    old_table = target.table
    # In one assignment, under the GIL, so that the collector never sees half of it.
    (Layout * 1).from_address(ctypes.addressof(target))[0] = new
    if old_table != small_table:
        free(old_table)


def check_layout() -> None:
    for size in (3, 100):
        sample = set(range(size))
        sample.remove(1)
        layout = layout_of(sample)
        table_size = (layout.mask + 1) * ctypes.sizeof(Entry) if size > SMALL else 0
        if not (
            set.__basicsize__ - object.__basicsize__ - ctypes.sizeof(Layout) in range(9)
            and (layout.fill, layout.used) == (size, size - 1)
            and sample.__sizeof__() == set.__basicsize__ + table_size
            and entries_at(layout.table, 3)[2].key == id(2)
        ):
            raise UnsupportedVersion(f"Python ({sys.version.split()[0]})", "the layout of a set")


check_layout()
