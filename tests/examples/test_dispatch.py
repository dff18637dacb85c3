import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import actorsim as sim

EXAMPLE = Path(__file__).parents[2] / "examples" / "dispatch.py"
dispatch = SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


def working_drone(**attributes):
    drone = dispatch.Drone(position=(0, 0), **attributes)
    drone.start(drone.work)
    return drone


def open_depot():
    sim.stage().charger = sim.Resource()
    sim.stage().delivery = sim.Tally("delivery")


# With 40%: fly 3 and carry 1, leaving 30%. The second order needs 5 + 2.5 * (5 + 3 + 6) = 40%, so
# fly 4 home (20% left), charge for 8, fly 3 and carry 3. That ends at 22.
@pytest.mark.parametrize("asked_at", [0, 1.5, 3.5])
@pytest.mark.actorsim
async def test_rehearsing_a_busy_drone_foretells_its_delivery(asked_at):
    open_depot()
    drone = working_drone(battery=40, orders=(dispatch.Order((3, 0), (4, 0), 0),))
    await sim.sleep(asked_at)
    order = dispatch.Order((0, 3), (0, 6), sim.now())
    assert drone.rehearse(dispatch.take_on, order).now == pytest.approx(22)
    assert (len(drone.orders), sim.stage().delivery.count) == (1, 0)
    drone.orders += (order,)
    await sim.idle()
    assert sim.now() == pytest.approx(22)


@pytest.mark.actorsim
async def test_a_rehearsal_expects_to_wait_for_the_drone_on_the_charger():
    open_depot()
    order = dispatch.Order((0, 3), (0, 6), 0)
    working_drone(battery=10, orders=(order,))
    await sim.sleep(2)
    # The other is full at 9, and this one 8 later. Then it flies 6.
    assert working_drone(battery=20).rehearse(dispatch.take_on, order).now == pytest.approx(23)


@pytest.mark.parametrize("policy", ["nearest", "rehearse"])
def test_every_order_is_delivered_and_no_battery_runs_flat(policy):
    run = sim.run(dispatch.main, params={"policy": policy, "orders": 60})
    assert run.metrics["delivery.count"] == 60
    lowest = min(min(run.series(name)[1]) for name in run.series_names)
    assert lowest >= dispatch.RESERVE - 1e-9


def test_foresight_sees_that_the_nearest_drone_must_recharge_first():
    async def model():
        open_depot()
        fleet = [working_drone(battery=10), working_drone()]
        order = dispatch.Order((0, 3), (0, 6), 0)
        chosen = await dispatch.least_waiting(fleet, order)
        chosen.orders += (order,)
        await sim.idle()

    run = sim.run(model, log=True)
    # Flying takes 6, and charging from 10% another 9.
    [record] = run.log.where(event="foresight")
    assert [option["mean"] for option in record.options] == pytest.approx([15, 6])
    assert (record.default, record.chosen, run.metrics["delivery.mean"]) == (0, 1, 6)


@pytest.mark.slow
def test_one_command_compares_the_policies():
    options = ["--sweep", "policy=nearest,rehearse", "--set", "orders=20", "--replications", "3"]
    command = [sys.executable, "-m", "actorsim", "experiment", str(EXAMPLE), *options, "--json"]
    _, rehearse = json.loads(subprocess.check_output(command))["scenarios"]
    assert rehearse["params"] == {"policy": "rehearse"}
    assert rehearse["differences"]["delivery.mean"]["n"] == 3
