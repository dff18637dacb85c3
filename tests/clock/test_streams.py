"""A random stream derives from the seed and its name alone."""

import pickle
import random

import pytest

import actorsim_clock as sim


async def draws(name="a"):
    stream = sim.rng(name)
    return [stream.random(), stream.randrange(10**9), stream.gauss(), stream.expovariate(1)]


def test_the_seed_and_the_name_decide(run):
    assert run(draws, seed=1) == run(draws, seed=1) != run(draws, seed=2)
    assert run(lambda: draws("b")) != run(draws)


def test_other_streams_and_shuffling_change_nothing(run):
    async def after_others():
        await draws("b")
        await draws("")
        await sim.all_of(sim.spawn(sim.sleep, 1), sim.spawn(sim.sleep, 1))
        return await draws()

    assert run(after_others, shuffle=True) == run(draws)


async def test_a_name_gives_one_stream_and_the_global_one_is_untouched():
    before = random.getstate()
    assert isinstance(sim.rng("a"), random.Random)
    assert sim.rng("a") is sim.rng("a")
    assert await draws() != await draws()
    assert random.getstate() == before


async def test_a_stream_picks_just_as_a_plain_generator_does():
    def picks(chance):
        chance.seed(5)
        deck = list(range(70))
        chance.shuffle(deck)
        numbers = [chance.randrange(n) for n in (1, 2, 3, 64, 65, 2**70)]
        with pytest.raises(IndexError):
            chance.choice([])
        return deck, numbers, chance.sample(deck, 9), [chance.choice(deck) for _ in range(9)]

    assert picks(sim.rng()) == picks(random.Random())


def test_a_pickled_stream_is_a_plain_generator_that_goes_on_from_there(run):
    async def main():
        stream = sim.rng("a")
        stream.gauss()
        copy = pickle.loads(pickle.dumps(stream))
        assert type(copy) is random.Random
        assert [copy.gauss(), copy.random()] == [stream.gauss(), stream.random()]

    run(main)
