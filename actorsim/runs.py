"""`run`, `Simulation` and `Run` for users: the core's, with a replay, plots and a network."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from actorsim import core
from actorsim_clock import kernel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T", covariant=True)

PLOTTED_UNASKED = 6


def network_of(clock: kernel.Clock) -> object:
    from actorsim import network

    return network.network_of(clock)


kernel.provide_network(network_of)


class Run(core.Run[T]):
    __doc__ = core.Run.__doc__

    def plot(self, *series: str) -> Figure:
        """Draw recorded series against time, in panels one above another.

        A level or an attribute is drawn exactly, in steps or slopes, whatever `every` was. Text
        has a row for each value. A tally's observations are dots, and a gauge's are joined dots.

        Args:
            *series: For each panel, one of `series_names`, a glob such as "*.fuel", or the name
                of an actor or a resource. With none, the first six series are drawn.

        Returns:
            A matplotlib figure. A notebook shows it, and its `savefig` writes a file.

        Raises:
            KeyError: A name matches no series, or is a gauge's and the run had no `every`.
            ValueError: No name is given, and the run recorded nothing.
            ModuleNotFoundError: The `plot` extra is not installed.
        """
        core.import_extra("matplotlib", "plot")
        from actorsim.viewer.plots import draw

        names = series or self.series_names[:PLOTTED_UNASKED]
        if not names:
            raise ValueError(
                "there is nothing to plot: give record=True to an attribute, a Level, a Tally or "
                "a resource, or give every= to a run that has a gauge"
            )
        panels = [self._matching(name) for name in names]
        return draw(
            dict(zip(names, panels, strict=True)),
            self.now,
            0 if series else len(self.series_names) - len(names),
        )

    def _repr_html_(self) -> str | None:
        from actorsim.viewer import inline_page

        return None if self.log is None else inline_page(self.log)


class Simulation(core.Simulation[T]):
    __doc__ = core.Simulation.__doc__

    _run_class = Run

    if TYPE_CHECKING:

        def finish(self) -> Run[T]: ...


def run(
    model: core.Model[T],
    /,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int | None = None,
    until: float | None = None,
    log: bool | str | os.PathLike[str] | None = None,
    warmup: float = 0,
    every: float | None = None,
    shuffle: bool = False,
    livelock_limit: int | None = None,
    pace: float | None = None,
) -> Run[T]:
    """Run the async function `model(**params)` in simulated time.

    It ends when the model returns or, if `until` is given, at that time. `log` is True or a path.
    Measures begin at `warmup`, and `every` samples the series. `shuffle` breaks ties by the seed.
    `pace` slows it to so much simulated time in each second. A `seed` also seeds `random` and
    `numpy.random` until the run is over. With none, they are left alone, and streams have 0.
    """
    simulation = Simulation(
        model,
        params=params,
        seed=seed,
        until=until,
        log=log,
        warmup=warmup,
        every=every,
        shuffle=shuffle,
        livelock_limit=livelock_limit,
        pace=pace,
    )
    return cast("Run[T]", simulation._run_to_end())
