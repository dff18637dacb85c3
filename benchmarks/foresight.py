"""What a future costs. CPU time includes that of the forks."""

import csv
import os
import resource
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager

import actorsim as sim
from benchmarks.common import laps, sized

TASKS = 10


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def stopwatch() -> Iterator[None]:
    start = cpu_time()
    yield
    laps.append(cpu_time() - start)


async def open_world() -> list[int]:
    """Tasks that each have about one event in a unit of time. It gives their count of events."""
    events = [0]

    async def work() -> None:
        while True:
            await sim.sleep(sim.rng().expovariate(1))
            events[0] += 1

    for _ in range(TASKS):
        sim.spawn(work)
    await sim.sleep(1)
    # Loads the package, so that a bare fork copies as much as a future does.
    sim.foreseeing()
    return events


def futures(scale: float, count: int, samples: int, horizon: float = 1, workers: int = 1) -> int:
    """`count` futures in all, `samples` to a call."""

    async def model() -> int:
        events, total = await open_world(), 0
        with stopwatch():
            for left in range(sized(count, scale), 0, -samples):
                seen = await sim.foresee(
                    lambda: events[0], horizon=horizon, samples=min(samples, left), workers=workers
                )
                if sim.foreseeing():
                    await sim.sleep(2 * horizon)
                total += sum(seen)
        return total

    return sim.run(model).value


async def gambler(goal: int, is_split: bool) -> bool:
    """From 1, with odds of one to two, a goal of 20 is reached with a chance of 9.5e-7."""
    purse, luck = 1, sim.rng()
    if is_split:
        sim.rare("rich", lambda: purse, levels=range(2, goal + 1, 2), copies=4)
    while 0 < purse < goal:
        await sim.sleep(1)
        purse += 1 if luck.random() < 1 / 3 else -1
    return purse == goal


def rare_chance(scale: float, is_split: bool) -> float:
    """The CPU time that would bring the standard error down to the chance itself."""
    goal = 20 if scale >= 0.5 else 2
    chance, count = 1 / (2**goal - 1), max(sized(1_000, scale), 30)
    params = {"goal": goal, "is_split": is_split}
    with stopwatch():
        results = sim.experiment(gambler, params=params, replications=count, workers=1)
    # No number of plain runs that we could afford would show their variance, but theory does.
    variance = chance * (1 - chance)
    if is_split:
        rows = csv.DictReader(results.to_csv().splitlines())
        weights = [float(row["rich.probability"]) for row in rows]
        variance = statistics.variance(weights)
    return laps[-1] / count * variance / chance**2


def bare_forks(scale: float, count: int) -> None:
    async def model() -> None:
        await open_world()
        with stopwatch():
            for _ in range(sized(count, scale)):
                if (pid := os.fork()) == 0:
                    os._exit(0)
                os.waitpid(pid, 0)

    sim.run(model)
