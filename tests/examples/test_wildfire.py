import runpy
from pathlib import Path

import numpy as np
import pytest

import actorsim as sim

EXAMPLE = Path(__file__).parents[2] / "examples" / "wildfire.py"


@pytest.fixture
def wildfire():
    """The example's own globals, so that a test can change its constants."""
    return runpy.run_path(str(EXAMPLE))["main"].__globals__


def test_a_rehearsed_drop_saves_just_what_the_real_one_does(wildfire):
    wildfire.update(CATCH={(0, 1): 1.0}, BURN_OUT=0)

    async def model():
        land = sim.Layer("land", np.zeros((9, 40), int), cell=10, step=wildfire["spread"])
        land[5, 45] = wildfire["BURNING"]
        drone = wildfire["Drone"](position=(55, 135), sightings=[(5, 45), (55, 45), (55, 5)])
        place = wildfire["target"](drone, land, "rehearse")
        promised = [
            drone.rehearse(wildfire["damage_after"], land, at).value for at in (place, (55, 5))
        ]
        return place, promised, await wildfire["damage_after"](drone, land, place)

    # At (55, 45) by t=1.5, the drone wets columns 4 to 6, so the fire stops after four cells. At
    # (5, 45) it is in time to put out both that burn. A miss loses a cell a minute, and the first.
    assert sim.run(model).value == ((5, 45), [2, 16], 2)


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["nearest", "downwind", "rehearse"])
def test_drones_relay_sightings_and_lose_less_than_no_drones_do(wildfire, policy):
    wildfire.update(END=25)
    run = sim.run(wildfire["main"], params={"policy": policy}, log=True)
    unfought = sim.run(wildfire["main"], params={"drones": 0})
    assert run.value["cells_lost"] < unfought.value["cells_lost"]
    assert list(run.log.where(event="deliver", type="Sighting"))
    assert bool(list(run.log.where(event="rehearsal"))) is (policy == "rehearse")
