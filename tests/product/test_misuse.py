"""No slip crashes the compiled build, and both builds answer it in the same way."""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import pytest

import actorsim as sim

run = pytest.mark.actorsim


def outcomes(environment):
    command = [sys.executable, str(Path(__file__).with_name("misuse.py")), "0", "150"]
    return subprocess.check_output(command, env=environment, text=True).splitlines()


@pytest.mark.slow
def test_random_calls_with_wrong_arguments():
    here = outcomes(os.environ)
    assert len(here) > 3000
    if sim.COMPILED:
        root = Path(__file__).parents[2]
        source = os.pathsep.join(str(root / folder) for folder in ("", "clock", "scripts"))
        assert here == outcomes(os.environ | {"PYTHONPATH": source})


@run
@pytest.mark.parametrize(
    ("base", "use"),
    [
        (sim.Resource, lambda thing: thing.hold()),
        (sim.Store, lambda thing: thing.get()),
        (sim.Container, lambda thing: thing.level),
        (sim.Event, lambda thing: thing.wait(planning_time=1)),
        (sim.Tally, lambda thing: thing.add(1)),
        (sim.Level, lambda thing: thing.value),
    ],
)
async def test_a_subclass_that_never_calls_our_init_is_told_so(base, use):
    thing = dataclasses.make_dataclass("Painted", ["colour"], bases=(base,))("red")
    with pytest.raises(AttributeError, match=r"Painted is not set up.*super\(\).__init__"):
        use(thing)


class FailsLate(sim.Actor):
    def __post_init__(self):
        self.start(lambda _: sim.sleep(1))
        raise ValueError


class FailsInOwnInit(sim.Actor):
    def __init__(self, **attributes):
        super().__init__(**attributes)
        raise ValueError


@run
@pytest.mark.parametrize("kind", [FailsLate, FailsInOwnInit])
async def test_an_actor_whose_creation_fails_does_not_live_on(kind):
    with pytest.raises(ValueError):
        kind(name="a")
    await sim.idle()
    assert (sim.now(), sim.Actor.where().count(), sim.Actor(name="a").name) == (0, 0, "a")
