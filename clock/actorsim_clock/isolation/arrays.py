"""Deep copies of numpy arrays, in which views of one array stay views of one array."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy import memmap, ndarray, ndindex
from numpy.lib.stride_tricks import as_strided

if TYPE_CHECKING:
    from actorsim_clock.isolation.copying import Memo

# So many bytes are copied in the time that one item of a list is.
BYTES_PER_WORK = 100


def copied_array(array: Any, memo: Memo) -> Any:
    owner = owner_of(array)
    if not (array.flags.writeable or owner.flags.writeable or array.dtype.hasobject):
        return array
    memo.work += array.nbytes // BYTES_PER_WORK if owner is array else 0
    if isinstance(array, memmap):
        return array.copy()
    is_view = can_view(owner, array) and not memo.is_shared(owner)
    if is_view:
        cells = same_view(array, owner, memo.copy_of(owner))
        if not array.flags.writeable:
            cells.setflags(write=False)
    else:
        cells = ndarray.view(array, ndarray).copy("K")
    copy = memo[id(array)] = cells if type(array) is ndarray else cells.view(type(array))
    if not is_view:
        replace_objects(cells, memo.copy_of)
    # Such as the mask of a masked array.
    for name, value in getattr(array, "__dict__", {}).items():
        vars(copy)[name] = memo.copy_of(value)
    return copy


def owner_of(array: Any) -> Any:
    """The array that has the memory. Other objects may stand in the chain of bases."""
    owner = base = array
    while (base := getattr(base, "base", None)) is not None:
        owner = base if isinstance(base, ndarray) else owner
    return owner


def can_view(owner: Any, array: Any) -> bool:
    is_plain = not owner.dtype.hasobject or owner.dtype.kind == array.dtype.kind == "O"
    return bool(owner is not array and array.size and owner.flags.forc and is_plain)


def same_view(array: Any, owner: Any, new_owner: Any) -> Any:
    offset = array.ctypes.data - owner.ctypes.data
    memory = ndarray.view(new_owner, ndarray).ravel("K")
    if array.dtype.hasobject:
        return as_strided(memory[offset // array.itemsize :], array.shape, array.strides)
    return ndarray(array.shape, array.dtype, memory, offset, array.strides)


def replace_objects(cells: Any, replace: Callable[[Any], Any]) -> None:
    for field in cells.dtype.names or ():
        replace_objects(cells[field], replace)
    if cells.dtype.kind == "O":
        for place in ndindex(cells.shape):
            cells[place] = replace(cells[place])
