"""What a future costs. CPU time includes that of the forks."""

import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager

import actorsim as sim
from benchmarks.common import laps, sized

TASKS = 10


@contextmanager
def stopwatch() -> Iterator[None]:
    def total() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = total()
    yield
    laps.append(total() - start)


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


def bare_forks(scale: float, count: int) -> None:
    async def model() -> None:
        await open_world()
        with stopwatch():
            for _ in range(sized(count, scale)):
                if (pid := os.fork()) == 0:
                    os._exit(0)
                os.waitpid(pid, 0)

    sim.run(model)
