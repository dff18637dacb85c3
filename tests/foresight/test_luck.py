"""Futures draw afresh from every source of chance, and all options meet the same luck."""

import asyncio
import random
from contextlib import closing
from functools import partial
from math import exp

import numpy as np
import pytest
from scipy import stats

import actorsim as sim

run = pytest.mark.actorsim


class Ping(sim.Message):
    number: int


def rehearsed_draw(actor):
    async def draw(actor):
        return actor.rng.random()

    return actor.rehearse(draw).value


def childs_draw(generator):
    return generator.spawn(1)[0].random()


SOURCES = {
    "a held stream": lambda: sim.rng("held").random,
    "a new stream": lambda: lambda: sim.rng(int(sim.now())).random(),
    "a kept normal draw": lambda: sim.rng().gauss,
    "an actor's stream": lambda: sim.Actor().rng.random,
    "a named actor's stream": lambda: sim.Actor(name="ann").rng.random,
    "a rehearsal": lambda: partial(rehearsed_draw, sim.Actor()),
    "a numpy stream": lambda: sim.numpy_rng("held").random,
    "a sampler of a distribution": lambda: sim.sampler(stats.expon(), "held"),
    "a sampler of observations": lambda: sim.sampler(range(999), "held"),
    "the random module": lambda: random.seed(1) or random.random,
    "a Random": lambda: random.Random(1).random,
    "numpy's module": lambda: np.random.seed(1) or np.random.random,
    "a numpy generator": lambda: np.random.default_rng(1).random,
    "numpy's spare normal draw": lambda: np.random.RandomState(1).normal,
    "a numpy generator's children": lambda: partial(childs_draw, np.random.default_rng(1)),
    "a numpy stream's children": lambda: partial(childs_draw, sim.numpy_rng()),
}


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_each_source_is_reseeded_repeatably_unless_clairvoyant(source, foresee):
    async def main():
        draw = SOURCES[source]()
        draw()
        await sim.sleep(1)
        sampled = await foresee(draw, horizon=0, samples=2)
        return sampled, await foresee(draw, horizon=0, clairvoyant=True), draw()

    sampled, clairvoyant, real = sim.run(main).value
    assert len({*sampled, real}) == 3
    assert clairvoyant == [real]
    assert sim.run(main).value[0] == sampled


async def lose_mail(seen):
    ann, bob = sim.Actor(), sim.Actor()

    async def listen(bob):
        while True:
            seen.append((await bob.receive(Ping)).message.number)

    bob.start(listen)
    for number in range(60):
        ann.send(Ping(number), to=bob, loss=0.5)
        await sim.sleep(0.1)


async def race(seen):
    async def finish(number):
        await sim.sleep(5)
        seen.append(number)

    for number in range(20):
        sim.spawn(finish, number)


async def arrive(seen):
    async for time in sim.arrivals(3):
        seen.append(time)


async def talk_over_tcp(seen):
    async def note(reader, writer):
        with closing(writer):
            while await reader.readline():
                seen.append(sim.now())

    async def serve(base):
        await asyncio.start_server(note, "0.0.0.0", 80)

    async def talk(drone):
        _, writer = await asyncio.open_connection("base", 80)
        with closing(writer):
            for _ in range(8):
                writer.write(b"hello\n")
                await sim.sleep(1)

    delays = sim.rng("delays")
    sim.links(lambda a, b: delays.uniform(0, 0.1))
    sim.Actor(name="base").start(serve)
    sim.Actor().start(talk)


@pytest.mark.slow
@pytest.mark.parametrize("model", [lose_mail, race, arrive, talk_over_tcp])
@pytest.mark.actorsim(shuffle=True)
async def test_loss_shuffling_arrivals_and_links_are_reseeded(model, foresee):
    seen = []
    sim.spawn(model, seen)
    await sim.sleep(1)
    sampled = await foresee(lambda: tuple(seen), samples=2)
    clairvoyant = await foresee(lambda: tuple(seen), clairvoyant=True)
    await sim.sleep(10)
    assert len({*sampled, tuple(seen)}) == 3
    assert clairvoyant == [tuple(seen)]


def test_slam_is_reseeded():
    def draws():
        return [agent.position for agent in sim.Actor.where()]

    text = """
    agent Die:
        attributes: real x = 0; real y = 0;
        behaviour:
            init state ROLL { after Exp[1] -> ROLL { x = now; y = rnd; } }
    end
    system one = Die;
    """
    with sim.Simulation(sim.parse_slam(text)) as simulation:
        simulation.advance(5)
        [[a], [b]] = simulation.call(sim.foresee, draws, horizon=20, samples=2)
        simulation.advance(25)
        [real] = simulation.call(draws)
    assert len({*a, *b, *real}) == 6


@pytest.mark.slow
def test_luck_differs_by_seed_and_by_call_and_not_by_the_number_of_samples(foresee):
    async def main(samples):
        draw = sim.rng().random
        return [(await foresee(draw, samples=samples))[0] for _ in range(2)]

    one, more = (sim.run(main, params={"samples": samples}).value for samples in (1, 2))
    assert one == more
    assert len({*one, *sim.run(main, params={"samples": 1}, seed=1).value}) == 4


def test_all_options_meet_the_same_luck():
    async def main():
        await sim.choose("ab", cost=sim.rng().random, horizon=0, samples=3)

    [record] = sim.run(main, log=True).log.where(event="foresight")
    a, b = record.options
    assert (a["mean"], a["spread"]) == (b["mean"], b["spread"])
    assert a["spread"] > 0


@pytest.mark.slow
@run
async def test_a_draw_that_was_made_stays_made_and_the_next_is_exponential(foresee):
    arrivals = []

    async def arrive():
        while True:
            await sim.sleep(sim.rng().expovariate(2))
            arrivals.append(sim.now())

    sim.spawn(arrive)
    await sim.sleep(0)
    futures = await foresee(lambda: arrivals[:2], horizon=15, samples=100)
    await sim.sleep(15)
    assert {first for first, _ in futures} == {arrivals[0]}
    gaps = [second - first for first, second in futures]
    assert stats.kstest([1 - exp(-2 * gap) for gap in gaps], "uniform").pvalue > 0.01
