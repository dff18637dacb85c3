"""Workloads that show how a cost grows. Each is compared with itself at another size."""

import subprocess
import sys
import tempfile
from pathlib import Path

import actorsim as sim
from actorsim import it
from benchmarks import with_actorsim
from benchmarks.common import laps, sized, stopwatch
from benchmarks.with_actorsim import Ball, Call, Member

OPERATIONS = 100_000


def importing(scale: float, module: str) -> None:
    program = (
        f"from time import process_time as t; start = t(); import {module}; print(t() - start)"
    )
    for _ in range(sized(10, scale)):
        laps.append(float(subprocess.check_output([sys.executable, "-c", program])))


def sleepers(scale: float, count: int) -> None:
    async def rest(member):
        await sim.sleep(member.battery)

    async def model():
        for n in range(round(count * scale)):
            Member(team=n, battery=n + 2.0).start(rest)
        await sim.sleep(1)

    sim.run(model)


def logged_ping_pong(scale: float, length: int = 1) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return with_actorsim.ping_pong(scale, str(Path(folder, "log.jsonl")), length)


def long_queue(scale: float, waiters: int) -> None:
    """Each operation joins the queue twice, withdraws one waiter and serves another."""

    async def wait(desk, priority):
        async with desk.hold(priority):
            await sim.sleep(1)

    async def model():
        desk, chance = sim.Resource(), sim.rng()
        for _ in range(sized(waiters, scale)):
            sim.spawn(wait, desk, chance.random())
        await sim.sleep(0.5)
        with stopwatch():
            for _ in range(sized(OPERATIONS, scale)):
                quitter = sim.spawn(wait, desk, 1 + chance.random())
                sim.spawn(wait, desk, chance.random())
                await sim.sleep(1)
                quitter.cancel()

    sim.run(model)


def sends_among(scale: float, crowd: int) -> None:
    """Teams of ten, once the index is built."""

    async def model():
        teams, caller, chance = sized(crowd // 10, scale), sim.Actor(), sim.rng()
        members = [Member(team=n % teams, battery=50) for n in range(10 * teams)]
        for member in members:
            member.start(with_actorsim.listen, [0])
        Member.where(it.team == 0).count()
        await sim.sleep(1)
        with stopwatch():
            for _ in range(sized(OPERATIONS // 5, scale)):
                team = Member.where(it.team == chance.randrange(teams), it.battery > 20)
                caller.send(Call(1), to=team)
                chance.choice(members).team = chance.randrange(teams)
                await sim.sleep(1)

    sim.run(model)


def behind_unread(scale: float, unread: int) -> None:
    async def model():
        a, b = sim.Actor(), sim.Actor()
        for n in range(round(unread * scale)):
            a.send(Call(n), to=b)
        await sim.sleep(1)
        with stopwatch():
            for n in range(sized(2 * OPERATIONS, scale)):
                a.send(Ball(n), to=b)
                await sim.sleep(1)
                await b.receive(Ball)

    sim.run(model)


def in_pieces(scale: float, pieces: int) -> None:
    """A hundred tasks, each of which wakes about once in each unit of time."""

    async def tick(chance):
        while True:
            await sim.sleep(chance.expovariate(1))

    async def model():
        for _ in range(100):
            sim.spawn(tick, sim.rng())

    length, count = sized(10_000, scale), min(pieces, sized(pieces, scale))
    with sim.Simulation(model) as simulation:
        for piece in range(1, count + 1):
            simulation.advance(length * piece / count)


def experiment(scale: float, workers: int) -> object:
    from benchmarks.workers import experiment_on

    return experiment_on(workers, scale)


def short_replications(scale: float, journal: bool) -> object:
    from benchmarks.workers import experiment_on

    with tempfile.TemporaryDirectory() as folder:
        return experiment_on(1, scale, 1000, Path(folder, "runs.journal") if journal else None)


def tiny_replications(scale: float, is_experiment: bool) -> None:
    """A queue of ten customers."""
    from benchmarks.workers import queue

    # The package loads here, and not while it is timed.
    experiment, params, count = sim.experiment, {"load": 0.9, "customers": 10}, sized(3_000, scale)
    with stopwatch():
        if is_experiment:
            experiment(queue, params=params, replications=count, workers=1)
        else:
            [sim.run(queue, params=params, seed=seed).metrics for seed in range(count)]
