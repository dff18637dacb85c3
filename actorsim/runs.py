"""`run`, `Simulation` and `Run` as users have them: the core's, with a replay and a network."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from actorsim import core
from actorsim_clock import kernel

T = TypeVar("T", covariant=True)


def network_of(clock: kernel.Clock) -> object:
    from actorsim import network

    return network.network_of(clock)


kernel.provide_network(network_of)


class Run(core.Run[T]):
    __doc__ = core.Run.__doc__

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
