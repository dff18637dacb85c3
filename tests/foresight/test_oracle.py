"""A clairvoyant future is what then really happens, and looking at it changes nothing."""

import json
import runpy
import sys
from functools import partial
from math import inf
from pathlib import Path
from random import Random

import pytest

import actorsim as sim
from actorsim.cli.loading import load_model
from actorsim_clock import kernel

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
MODELS = [
    *(
        path
        for path in sorted(EXAMPLES.rglob("*.py"))
        # `rare` and `foresee` refuse each other.
        if "\nasync def main" in path.read_text() and "sim.rare(" not in path.read_text()
    ),
    *sorted(EXAMPLES.rglob("*.slam")),
    EXAMPLES / "environment.py:shop",
]
# Its random actions use every kind of object that the library has.
RANDOM = runpy.run_path(str(ROOT / "tests/core/behaviour/rehearsal/test_isolation.py"))


def play(model, at, end, shuffle, look):
    """The real log, less its foresight records, and the log as the future would have written it."""
    foreseen = []

    async def seer():
        await sim.sleep_until(at)
        clock = kernel.running("a test")
        log = clock.observer
        if look:
            await sim.foresee(sim.now, horizon=(end - at) / 8)
            if not sim.foreseeing():
                settings = {"horizon": end - at, "clairvoyant": True}
                foreseen.extend(await sim.foresee(lambda: bytes(log.buffer), **settings))
            clock.observe(log)

    async def main():
        sim.spawn(seer)
        await model()

    real = sim.run(main, seed=3, until=end, shuffle=shuffle, log=True).log
    lines = foreseen[0].splitlines()[1:] if look else []
    return [
        [record for record in log if record["event"] not in ("foresight", "sample")]
        for log in (real, map(json.loads, lines))
    ]


def check(load, at, end, shuffle):
    plain, _ = play(load(), at, end, shuffle, look=False)
    real, foreseen = play(load(), at, end, shuffle, look=True)
    assert real == plain
    assert foreseen == real[: len(foreseen)]
    assert {record["event"] for record in real[len(foreseen) :]} <= {"places", "map", "finish"}
    return sum(record["t"] > at for record in foreseen)


def test_no_example_is_left_out():
    parts = {"building.py", "dry_drone.py", "tickets.py", "test_election.py"}
    played = {path.name.partition(":")[0] for path in MODELS}
    assert {path.name for path in EXAMPLES.rglob("*.py")} - played == parts


@pytest.mark.slow
@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_every_example(path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    load, times = partial(load_model, str(path), None), []
    # Each example has its own scale of time, so count instants.
    with sim.Simulation(load(), seed=3, until=1e9) as simulation:
        while len(times) < 200 and simulation.next_time < inf:
            simulation.advance(simulation.next_time)
            times.append(simulation.now)
    assert check(load, times[len(times) // 3], (times[-2] + times[-1]) / 2, shuffle=False) > 5


@pytest.mark.slow
@pytest.mark.parametrize("shuffle", [False, True])
def test_random_models(shuffle):
    luck, records = Random(shuffle), 0

    def actions(count):
        return [(luck.randrange(len(RANDOM["ACTIONS"])), luck.randrange(3)) for _ in range(count)]

    for _ in range(12):
        plans = [[(actions(20), actions(1), [])] for _ in range(3)]
        story = partial(RANDOM["story"], plans, rehearse=luck.random() < 0.3)
        records += check(lambda story=story: story, luck.choice([0, 0.5, 1, 2]), 50, shuffle)
    assert records > 1000


async def errand(workers):
    async def cost():
        await done.wait()
        return sim.now()

    done = sim.Event()
    for _ in range(2):
        mean = await sim.choose([3, 1, 2], cost=cost, horizon=99, samples=2, workers=workers)
        await sim.sleep(sim.rng().expovariate(1 / mean))
    done.set()


@pytest.mark.slow
def test_the_log_is_the_same_with_any_number_of_workers(tmp_path):
    def log_with(workers):
        sim.run(errand, params={"workers": workers}, log=tmp_path / "run.jsonl")
        return (tmp_path / "run.jsonl").read_bytes().splitlines()[1:]

    alone = log_with(1)
    assert sum(b'"chosen":1' in line for line in alone) == 2
    assert alone == log_with(4) == log_with(None)


def test_an_async_measure_does_not_disturb_a_shuffled_order():
    async def main():
        order = []

        async def take_turns(number):
            for _ in range(4):
                await sim.sleep(1)
                order.append(number)

        async def watch():
            for _ in range(5):
                await sim.sleep(1)
            return order

        for number in range(5):
            sim.spawn(take_turns, number)
        foreseen = await sim.foresee(watch, horizon=9, clairvoyant=True)
        await sim.sleep(9)
        return foreseen, order

    [foreseen], real = sim.run(main, shuffle=True).value
    assert foreseen == real != [*range(5)] * 4
