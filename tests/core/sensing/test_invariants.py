"""`always` checks an invariant after each instant."""

from contextlib import suppress

import pytest

import actorsim as sim


class Node(sim.Actor):
    boots: int = 0


async def is_fine():
    return False


@pytest.mark.parametrize("last", [5, 9])
def test_always_fails_after_the_first_instant_that_leaves_it_false(tmp_path, last):
    async def main():
        node = Node()
        sim.always("even", lambda: node.boots % 2 == 0)
        node.boots = 1
        await sim.sleep(0)
        node.boots = 2
        await sim.sleep(5)
        node.boots = 3
        with suppress(AssertionError):
            await sim.sleep(last - 5)

    with pytest.raises(AssertionError, match="'even' does not hold at t=5"):
        sim.run(main, log=tmp_path / "log")
    *_, violation, finish = sim.read_log(tmp_path / "log")
    assert (violation.event, violation.name, finish.outcome) == ("violation", "even", "failed")


@pytest.mark.parametrize(
    "holds",
    [True, is_fine, lambda: (n > 0 for n in [0]), lambda: sim.Event().is_set],
    ids=["a value", "an async function", "a generator", "a method that is not called"],
)
def test_always_refuses_what_would_be_true_for_ever(holds):
    async def main():
        sim.always("fine", holds)

    with pytest.raises(TypeError, match="function"):
        sim.run(main)
