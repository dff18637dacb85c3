"""A milestone's function must give a truth value."""

import pytest

import actorsim as sim


async def is_done():
    return False


@pytest.mark.parametrize(
    ("holds", "fix"),
    [
        (lambda: filter(None, []), "any"),
        (lambda: map(bool, [0]), "any"),
        (lambda: (n > 0 for n in [0]), "any"),
        (lambda: is_done(), "plain function"),
        (lambda: sim.Actor.where().exists, "Call it"),
    ],
    ids=["a filter", "a map", "a generator", "a coroutine", "a method that is not called"],
)
def test_an_answer_that_is_always_true_is_refused(holds, fix):
    async def main():
        sim.milestone("done", holds)
        await sim.sleep(1)

    with pytest.raises(TypeError, match=f"milestone 'done' gave a .* always true.*{fix}"):
        sim.run(main)


def test_a_collection_counts_as_true_once_it_has_an_item():
    async def main():
        done = []
        sim.milestone("done", lambda: done)
        await sim.sleep(3)
        done.append("job")
        await sim.sleep(1)

    assert sim.run(main).metrics == {"done.reached": 1, "done.time": 3}
