"""One experiment on any number of workers. Compare wall time: other processes do the work."""

from pathlib import Path

import actorsim as sim

REPLICATIONS = 100
CUSTOMERS = 6000
LOADS = (0.7, 0.9)


async def queue(load: float, customers: int) -> None:
    server = sim.Resource(name="server")
    arrivals, services = sim.rng("arrivals"), sim.rng("services")

    async def customer() -> None:
        async with server.hold():
            await sim.sleep(services.expovariate(1))

    for _ in range(customers):
        await sim.sleep(arrivals.expovariate(load))
        sim.spawn(customer)
    await sim.idle()


def experiment_on(
    workers: int, scale: float, customers: int = CUSTOMERS, journal: Path | None = None
) -> list[float]:
    """The mean wait at each load, and its bounds. They are the same for any number of workers."""
    results = sim.experiment(
        queue,
        params={"customers": max(1, round(customers * min(scale, 1)))},
        sweep={"load": LOADS},
        replications=max(2, round(REPLICATIONS * scale)),
        workers=workers,
        journal=journal,
    )
    if results.failures:
        raise RuntimeError(results.failures[0].traceback)
    estimates = [results.estimate("server.wait.mean", load=load) for load in LOADS]
    return [figure for each in estimates for figure in (each.mean, each.low, each.high)]
