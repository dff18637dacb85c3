"""A layer's array, which is shared until it is written to, and checks on what goes into it."""

from __future__ import annotations

from typing import Any, TypeAlias
from weakref import ref

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Cells:
    """Copy on write. Only `owner` may change `array`, and only while no view of it is in use."""

    def __init__(self, array: Array, owner: object) -> None:
        self.array, self.owner = array, owner
        self.lent: ref[Array] | None = None

    def view(self) -> Array:
        view = None if self.lent is None else self.lent()
        if view is None:
            # Through a buffer, so that nobody can make it writable, and its slices keep it alive.
            view = np.asarray(self.array.data.toreadonly())
            self.lent = ref(view)
        # A view of the view, as the shape of an array can be assigned.
        return view.view()

    def writable_by(self, writer: object) -> Cells:
        is_private = self.owner is writer and (self.lent is None or self.lent() is None)
        return self if is_private else Cells(self.array.copy(), writer)


def numbers(given: Any, what: str) -> Array:
    # Not by its class, as numpy.ma is slow to load.
    if hasattr(given, "filled"):
        raise TypeError(f"{what} is a masked array, whose mask would be lost: use .filled(value)")
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{what} has rows of different lengths: make them alike") from None
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        shown = f"an array of {array.dtype}" if array.ndim else repr(given)
        raise TypeError(
            f"{what} must be bools, integers or floats, not {shown}. Give each kind of cell a "
            "number."
        )
    return array


def first_array(given: Any, what: str) -> Array:
    array = numbers(given, what)
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"{what} must have rows and columns, as numpy.zeros((20, 30)) has, not the shape "
            f"{array.shape}"
        )
    return array.astype(array.dtype.newbyteorder("="), order="C")


def conformed(given: Any, shape: tuple[int, ...], dtype: np.dtype[Any], what: str) -> Array:
    """A copy of `given` as `dtype`, or an error if it has another shape or would lose anything."""
    array = numbers(given, what)
    if array.shape != shape:
        wanted = f"have the shape {shape}, as [row, column]" if shape else "be one number"
        fix = "" if array.ndim else ". To give every cell one value, use fill()"
        raise ValueError(f"{what} must {wanted}, but has the shape {array.shape}{fix}")
    if array.dtype == dtype or dtype.kind == "f":
        return array.astype(dtype, order="C")
    with np.errstate(invalid="ignore"):
        cast = array.astype(dtype, order="C")
    # An array of floats is refused even while they are whole, so that the mistake shows at once.
    if (shape and array.dtype.kind == "f") or (cast != array).any():
        shown = f"this array of {array.dtype}" if shape else repr(given)
        raise TypeError(
            f"{what} must fit the layer's type, {dtype}, and {shown} does not. Convert it, or make "
            "the layer from an array of a wider type, as with .astype(float)."
        )
    return cast
