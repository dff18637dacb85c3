"""`Layer`: a value for each cell of a grid, such as fire, height or scent."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from actorsim.core.base.checks import finite, not_async, not_negative
from actorsim.core.base.curves import Unsolvable, dismiss, estimate
from actorsim.core.base.handles import CheckedHandle
from actorsim.core.inputs.sampling import generator_of
from actorsim.core.layers.cells import Array, Cells, conformed, first_array, numbers
from actorsim.core.layers.history import History, differ
from actorsim.core.layers.raster import Raster
from actorsim.core.layers.stepping import Stepper, next_multiple
from actorsim.core.space import geometry, spaces
from actorsim.core.space.geometry import Place
from actorsim_clock import kernel

# Every value of these Python types fits such a cell as it is.
EXACT = {np.dtype(bool): bool, np.dtype(float): float}


class LayerState(kernel.State):
    announces_changes = True

    name: str
    raster: Raster
    cells: Cells
    outside: Any
    step: kernel.Kept
    every: Fraction
    history: History | None = None
    # The time of the next step.
    due = inf
    has_timer = False

    def describe(self) -> str:
        return f"the layer {self.name!r}"

    def fork(self, clock: kernel.Clock) -> Self:
        twin = type(self)(clock)
        twin.handle = self.handle
        vars(twin).update(vars(self), history=None)
        return twin

    def frozen(self, freezing: kernel.Freezing) -> Self:
        twin = self.fork(self.clock)
        # While this view lasts, the real layer writes to a copy of any cells that the two share.
        vars(twin).update(due=inf, view=self.cells.view())
        return twin

    def up_to_date(self) -> Self:
        """Other timers may also go first in an instant, and must not see the layer unstepped."""
        if self.due <= self.clock.now and self.clock.runs_here():
            self.clock.part(Stepper).step()
        return self

    def take_step(self) -> None:
        try:
            rng = generator_of("Layer()", self.name)
            array = self.step.get()(self.cells.array.copy(), rng)
            if array is None:
                raise TypeError(f"the step of {self.describe()} gave None: return the next array")
            self.replace(array, f"the result of the step of {self.describe()}")
        except Exception as error:
            kernel.add_note(error, f"in the step of {self.describe()} at t={self.clock.now:.10g}")
            raise

    def replace(self, given: Any, what: str) -> None:
        old = self.cells.array
        array = conformed(given, old.shape, old.dtype, what)
        self.cells = Cells(array, self)
        if self.history is not None:
            self.history.note(array, np.flatnonzero(differ(array, old)))
        self.clock.announce(self)

    def as_value(self, given: Any) -> Any:
        """`given`, as the number that a cell would hold."""
        dtype = self.cells.array.dtype
        if type(given) is EXACT.get(dtype):
            return given
        return conformed(given, (), dtype, f"a value for {self.describe()}").item()

    def write(self, changed: int | Array, value: Any) -> None:
        """Give a new value to the cell or cells with these numbers, which are in order."""
        self.cells = self.cells.writable_by(self)
        self.cells.array.ravel()[changed] = value
        if self.history is not None:
            self.history.note(self.cells.array, np.atleast_1d(changed))
        self.clock.announce(self)

    def locate(self, place: Any) -> Any:
        try:
            return geometry.locate(place, "a place")
        except Unsolvable as error:
            # In a condition, a point may have coordinates that change.
            dismiss(error)
            return self.clock.probe.course_of(place)
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"{self.describe()} is used at an actor or a point, and {error}. For a row and a "
                "column, use its .values."
            ) from None

    def beyond_edge(self, point: Any, fix: str) -> IndexError:
        x, y = map(estimate, point[:2])
        return IndexError(
            f"({x:.10g}, {y:.10g}) is outside {self.describe()}, which covers {self.raster}. {fix}"
        )


class Layer(CheckedHandle):
    """A value for each square cell of a grid, such as fire or height, which may change by itself.

    `layer[place]` reads or sets the cell at an actor or a point, so `layer[x, y]` takes coordinates
    and never a row and a column. Heights play no part. A cell includes its lower edges, and the
    last row and column their upper edges too. A value that does not fit the layer's type or shape
    is refused, and changes nothing. On a `Torus` places wrap, and the layer may be no larger than
    the torus. On the `Earth` a layer is refused: project the region to metres.

    Steps come before anything else in their instant, in the order that the layers were made, and
    may change other layers, actors and the stage. In a rehearsal every layer goes on stepping, on
    the rehearsal's own luck, even if it is not read.

    Steps keep a run going while a task waits on something that they may change, so give a wait that
    may never end a timeout. That is judged by what the step's code can reach by name, even if it
    only reads it. What it reaches by `getattr`, or through a task that it starts, may be missed.

    Args:
        name: Its name in errors and the log, and that of its random stream.
        values: An array of bools, integers or floats, indexed `[row, column]` with a row for each
            y. It is copied, and fixes the layer's shape and type.
        cell: The side of a cell.
        origin: The corner of cell `[0, 0]` that has the least x and y.
        step: A function `step(values, rng)` that returns the next array. It may change `values`,
            which is a copy. `rng` is the layer's own numpy generator.
        every: The step is taken at each multiple of this time, which is 1 by default.
        outside: The value beyond the edges. Without it, a place there is an `IndexError`.
        record: Whether to log the cells that change, and give the series and the metric
            `"<name>.sum"`.
    """

    __slots__ = ()
    # Otherwise Python would iterate by trying layer[0].
    __iter__ = None

    def __init__(
        self,
        name: str,
        values: ArrayLike,
        *,
        cell: float = 1,
        origin: tuple[float, float] = (0, 0),
        step: Callable[[Array, np.random.Generator], ArrayLike] | None = None,
        every: float | None = None,
        outside: float | None = None,
        record: bool = False,
    ) -> None:
        clock = kernel.running("Layer()")
        if not isinstance(name, str) or not name:
            raise TypeError(
                f"a layer needs a name first, as in Layer('fire', array), not {name!r:.40}"
            )
        state = LayerState(clock)
        state.name = name
        what = state.describe()
        array = first_array(values, f"the array of {what}")
        state.cells = Cells(array, state)
        state.raster = Raster(array.shape, cell, origin, spaces.space_of(clock), what)
        if outside is not None and numbers(outside, f"outside= of {what}").ndim:
            raise TypeError(f"outside= of {what} must be one number, not {outside!r}")
        state.outside = outside
        if step is not None or every is not None:
            set_step(state, step, 1 if every is None else every)
        if record:
            state.history = History(clock, name, array, state.raster)
        spaces.space_in_use(clock)
        kernel.Handle.__init__(self, state)
        if step is not None:
            clock.part(Stepper).add(state)

    def __repr__(self) -> str:
        rows, columns = self._state.cells.array.shape
        return f"<{type(self).__name__} {self._state.name}: {rows} rows of {columns}>"

    @property
    def name(self) -> str:
        """Its name in errors and in the log, and that of its random stream."""
        return str(self._state.name)

    @property
    def cell(self) -> float:
        """The side of a cell."""
        return float(self._state.raster.cell)

    @property
    def origin(self) -> tuple[float, ...]:
        """The corner of cell [0, 0] that has the least x and y."""
        return tuple(self._state.raster.origin)

    @property
    def values(self) -> Array:
        """The cells now, as a read-only array that later changes leave alone. Assign to replace."""
        state: LayerState = self._state.for_read().up_to_date()
        return state.cells.view()

    @values.setter
    def values(self, values: ArrayLike) -> None:
        state = self._state.for_write().up_to_date()
        state.replace(values, f"the new array of {state.describe()}")

    def __getitem__(self, place: Place) -> Any:
        state = self._state.for_read().up_to_date()
        point = state.locate(place)
        if (cell := state.raster.cell_at(point)) is not None:
            return state.cells.array.item(cell)
        if state.outside is None:
            raise state.beyond_edge(point, "Give the layer outside=, the value beyond its edges.")
        return state.outside

    def __setitem__(self, place: Place, value: float) -> None:
        state = self._state.for_write().up_to_date()
        point = state.locate(place)
        if (cell := state.raster.cell_at(point)) is None:
            raise state.beyond_edge(point, "There is no cell there to set.")
        if differ(state.cells.array.item(cell), number := state.as_value(value)):
            state.write(cell[0] * state.raster.x.count + cell[1], number)

    def fill(
        self,
        value: float,
        *,
        within: float | None = None,
        of: Place | None = None,
        inside: Any = None,
        where: ArrayLike | None = None,
    ) -> int:
        """Set the cells that meet all the conditions given, and return how many of them changed.

        Args:
            value: Their new value.
            within: The greatest distance of a cell's centre from `of`. Heights play no part.
            of: A point or an actor.
            inside: A polygon that holds the cell's centre, as for `Pattern.inside`.
            where: An array of bools in the layer's shape, which is true for the cell.
        """
        state: LayerState = self._state.for_write().up_to_date()
        raster, shape, what = state.raster, state.cells.array.shape, state.describe()
        chosen = []
        if (within is None) is not (of is None):
            raise TypeError(f"to fill a circle of {what}, give both: within=30, of=place")
        if within is not None:
            radius = not_negative(within, f"within= for {what}")
            centre = raster.space.checked(state.locate(of), "")
            chosen.append(np.ravel_multi_index(raster.within(centre, radius), shape))
        if inside is not None:
            chosen.append(np.ravel_multi_index(raster.inside(inside), shape))
        if where is not None:
            mask = numbers(where, f"where= for {what}")
            if mask.dtype != bool or mask.shape != shape:
                raise ValueError(
                    f"where= for {what} must be bools in the shape {shape}, such as layer.values > "
                    f"0, not {mask.dtype} in the shape {mask.shape}"
                )
            chosen = [cells[mask.ravel()[cells]] for cells in chosen] or [np.flatnonzero(mask)]
        if len(chosen) == 2:
            chosen = [np.intersect1d(chosen[0], chosen[1], assume_unique=True)]
        cells = chosen[0] if chosen else np.arange(shape[0] * shape[1])
        number = state.as_value(value)
        changed = cells[differ(state.cells.array.ravel()[cells], number)]
        if len(changed):
            state.write(changed, number)
        return len(changed)


def set_step(state: LayerState, step: Any, every: float) -> None:
    what = state.describe()
    if not callable(step):
        raise TypeError(
            f"{what} needs step=, a function of (values, rng) that gives the next array, to evolve "
            f"by; it has {step!r}"
        )
    if finite(every, f"every= of {what}") <= 0:
        raise ValueError(
            f"every= of {what} is the time between steps, so must be above zero, not {every!r}"
        )
    if any(other.name == state.name for other in state.clock.part(Stepper).layers):
        raise ValueError(
            f"{what} exists already, and the two would share their draws. Give this one another "
            "name."
        )
    state.step = kernel.Kept(not_async(step, f"the step of {what}"), f"the step of {what}")
    state.every = Fraction(repr(float(every)))
    state.due, state.has_timer = next_multiple(state.every, state.clock.now), True
