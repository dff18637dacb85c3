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
        is a band, with a colour for each value. A tally's observations are dots, and a gauge's are
        joined dots. An attribute ends when its actor stops.

        Args:
            *series: Each is one of `series_names`, a glob such as `"*.fuel"`, or the name of an
                actor or a resource, and has a panel for each attribute that it matches. With none,
                the first six series are drawn.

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
    """Run a model in simulated time, and return a `Run` with its results.

    Events happen in order of time, and those at one time in the order that they were scheduled.
    When the run ends, its results are taken and the remaining tasks are then cancelled, oldest
    first. Their `finally` blocks may wait, but are not logged or measured. A task that keeps
    swallowing `CancelledError` is left behind, with a warning.

    A failure in the model is raised here, with a note of the task, its actor and the time. That of
    a task which nobody awaits is raised as its instant ends, or at the end of the run if the task
    came from `asyncio.create_task`.

    Args:
        model: An async function.
        params: The keyword arguments of the model.
        seed: The seed of every random stream. It also seeds `random` and `numpy.random`, and so
            scipy, whose states are put back afterwards. With None, the streams have seed 0 and
            those modules are left alone.
        until: The time at which to end, its events included, whether or not the model has returned.
            With None, the run ends when the model returns.
        log: True to keep a log in memory, or the path of a file to write it to.
        warmup: The time from which measures count.
        every: The time between samples of the series and gauges. Sampling changes no result.
        shuffle: Whether to break ties by the seed, between tasks and between messages or packets
            from different senders.
        livelock_limit: The most steps that one instant may take. By default it is 2,000,000, and
            100 more for each task.
        pace: The simulated time for each second of the wall clock. It changes no result. A run that
            falls a quarter of a second behind warns once, and does not race to catch up.

    Raises:
        ModelError: The model is not an async function, or cannot take `params`.
        Deadlock: There is no `until`, the model waits, and nothing is scheduled.
        Livelock: Tasks keep running while the clock stands still.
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
