"""A run borrows the process's generators and signal handlers, and gives them back."""

import random
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import numpy
import pytest

import actorsim as sim


def draw():
    # Both libraries keep a spare normal draw, which is state too.
    return random.gauss(), numpy.random.normal()


def seed_own():
    random.seed(5)
    numpy.random.seed(5)
    draw()


async def three_draws():
    draws = []
    for _ in range(3):
        draws.append(draw())
        await sim.sleep(1)
    return draws


def test_a_seed_decides_the_global_generators():
    first, again, other = (sim.run(three_draws, seed=seed).value for seed in (0, 0, 1))
    assert first == again
    assert not numpy.isin(first, other).any()


def test_with_no_seed_the_callers_seeding_stands():
    seed_own()
    expected = [draw() for _ in range(3)]
    seed_own()
    assert sim.run(three_draws).value == expected


def test_interleaved_simulations_and_their_caller_each_keep_their_own_draws():
    alone = [sim.run(three_draws, seed=seed).value for seed in (1, 2)]
    seed_own()
    expected, own = [draw() for _ in range(8)], []
    seed_own()
    with sim.Simulation(three_draws, seed=1) as a, sim.Simulation(three_draws, seed=2) as b:
        for time in range(4):
            for simulation in (a, b):
                simulation.advance(time)
                own.append(draw())
    assert ([a.value, b.value], own) == (alone, expected)


def test_a_run_inside_a_run_leaves_no_trace_even_if_it_fails():
    async def failing():
        raise KeyError(draw())

    async def main():
        with suppress(KeyError):
            sim.run(failing, seed=2)
        return await three_draws()

    assert sim.run(main, seed=1).value == sim.run(three_draws, seed=1).value


def test_the_callers_draws_come_back_after_runs_that_overlap_in_threads():
    began, may_end = threading.Event(), threading.Event()

    async def second():
        began.set()
        may_end.wait(10)

    async def first():
        thread.start()
        began.wait(10)

    thread = threading.Thread(target=sim.run, args=[second], kwargs={"seed": 2})
    seed_own()
    expected = draw()
    seed_own()
    sim.run(first, seed=1)
    may_end.set()
    thread.join()
    assert draw() == expected


@pytest.mark.actorsim(seed=3)
async def test_the_marker_seeds_them_too():
    assert await three_draws() == sim.run(three_draws, seed=3).value


LATE = """
import random, sys, actorsim as sim
async def plain():
    return random.random()
async def late():
    from scipy import stats
    return stats.expon().rvs(), random.random()
finders = list(sys.meta_path)
sim.run(plain, seed=1)
assert "numpy" not in sys.modules and sys.meta_path == finders
first = sim.run(late, seed=1).value
print(sys.modules["numpy.random"].random())
assert first == sim.run(late, seed=1).value != sim.run(late, seed=2).value
"""


@pytest.mark.slow
def test_numpy_is_not_imported_and_is_seeded_if_the_model_imports_it():
    command = [sys.executable, "-c", LATE]
    first, second = (subprocess.check_output(command) for _ in range(2))
    assert first != second, "the caller's generator was left seeded"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_handler_that_the_model_sets_holds_only_while_it_advances(number):
    async def main():
        signal.signal(number, print)

    before = signal.getsignal(number)
    with sim.Simulation(main) as simulation:
        simulation.advance(1)
        assert signal.getsignal(number) == before
        assert simulation.call(signal.getsignal, number) is print
    assert signal.getsignal(number) == before
