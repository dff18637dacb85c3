"""A large run raises the collector's thresholds, and puts them back however it ends."""

import gc
import weakref
from contextlib import nullcontext

import pytest

import actorsim as sim

USUAL = (700, 10, 10)


@pytest.fixture(autouse=True)
def usual_thresholds():
    before = gc.get_threshold()
    gc.set_threshold(*USUAL)
    yield
    gc.set_threshold(*before)


def crowd():
    actors = [sim.Actor() for _ in range(1100)]
    assert gc.get_threshold()[0] > USUAL[0]
    return actors


def raising(error):
    async def end(actor=None):
        raise error

    return end


async def fail_in_clean_up():
    async def stubborn():
        try:
            await sim.sleep(10)
        finally:
            raise ValueError

    sim.spawn(stubborn)
    await sim.sleep(1)


async def stop():
    sim.stop()
    await sim.sleep(1)


async def fail_in_a_rehearsal():
    sim.Actor().rehearse(raising(ValueError()))


async def run_another():
    async def inner():
        crowd()

    sim.run(inner)
    assert gc.get_threshold()[0] > USUAL[0]


ENDS = {
    "return": (lambda: sim.sleep(1), None),
    "stop": (stop, None),
    "nested": (run_another, None),
    "failure": (raising(ValueError()), ValueError),
    "ctrl-c": (raising(KeyboardInterrupt()), KeyboardInterrupt),
    "exit": (raising(SystemExit()), SystemExit),
    "deadlock": (lambda: sim.Event().wait(), sim.Deadlock),
    "clean-up": (fail_in_clean_up, ValueError),
    "rehearsal": (fail_in_a_rehearsal, ValueError),
}


@pytest.mark.parametrize(("end", "error"), ENDS.values(), ids=ENDS)
def test_the_thresholds_are_put_back(end, error):
    async def model():
        crowd()
        await end()

    # Twice, as the second run must get its turn too.
    for _ in range(2):
        with pytest.raises(error) if error else nullcontext():
            sim.run(model)
        assert gc.get_threshold() == USUAL


def test_they_are_raised_only_while_a_simulation_advances():
    async def model():
        crowd()

    with sim.Simulation(model) as simulation:
        simulation.advance(1)
        assert gc.get_threshold() == USUAL
        assert simulation.call(gc.get_threshold)[0] > USUAL[0]
        assert gc.get_threshold() == USUAL
    assert gc.get_threshold() == USUAL


def test_thresholds_that_the_model_sets_are_left_alone():
    async def model():
        crowd()
        gc.set_threshold(900, 5, 5)
        for _ in range(1100):
            sim.Actor()

    sim.run(model)
    assert gc.get_threshold() == (900, 5, 5)


def test_cyclic_garbage_does_not_pile_up_in_a_long_run():
    class Knot:
        pass

    async def model():
        crowd()
        alive, most = weakref.WeakSet(), 0
        for _ in range(150_000):
            knot = Knot()
            knot.itself = knot
            alive.add(knot)
            most = max(most, len(alive))
        return most

    assert sim.run(model).value < 20 * 1100
