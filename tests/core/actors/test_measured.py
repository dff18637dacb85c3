import enum
import random
from math import isnan, sqrt

import numpy
import pytest

import actorsim as sim


class Mode(enum.IntEnum):
    IDLE = 0
    BUSY = 1
    BROKEN = 2


class Robot(sim.Actor):
    mode: object = sim.attribute(default="idle", measured=True)
    load: float = sim.linear(default=0, minimum=0, maximum=10, measured=True)


class Drone(Robot):
    mode: object = "parked"


def metrics_of(model, **settings):
    return sim.run(model, **settings).metrics


@pytest.mark.parametrize(
    ("first", "second", "shares"),
    [
        ("idle", None, {"idle": 0.25, "None": 0.75}),
        (Mode.IDLE, Mode.BUSY, {"IDLE": 0.25, "BUSY": 0.75, "BROKEN": 0}),
        (True, numpy.True_, {"True": 1, "False": 0}),
    ],
)
def test_each_value_has_its_share_of_the_time(first, second, shares):
    async def main():
        robot = Robot(mode=first)
        await sim.sleep(1)
        robot.mode = second

    metrics = metrics_of(main, until=4)
    assert {k[11:]: v for k, v in metrics.items() if k.startswith("Robot.mode.")} == shares


def test_a_subclass_counts_for_its_base_and_for_itself():
    async def main():
        Robot(), Drone()
        await sim.sleep(1)

    metrics = metrics_of(main)
    assert (metrics["Robot.mode.parked"], metrics["Drone.mode.parked"]) == (0.5, 1)


def test_a_ramp_is_integrated_exactly_up_to_its_bound():
    async def main():
        with Robot().changing(load=2):
            await sim.sleep(10)

    metrics = metrics_of(main)
    # Half the time uniform on 0 to 10, and half at 10.
    assert metrics["Robot.load.mean"] == 7.5
    assert metrics["Robot.load.std"] == pytest.approx(sqrt((100 / 3 + 100) / 2 - 7.5**2))
    assert (metrics["Robot.load.min"], metrics["Robot.load.max"]) == (0, 10)


def test_one_actor_gives_what_a_level_gives():
    async def main():
        robot, level = Robot(mode=0), sim.Level("level")
        for _ in range(200):
            await sim.sleep(sim.rng().choice([0, 1, 2.5]))
            robot.mode = sim.rng().randrange(4)
            level.set(robot.mode)

    metrics = metrics_of(main, warmup=20)
    for figure in "mean", "std", "min", "max", "count":
        assert metrics[f"Robot.mode.{figure}"] == pytest.approx(metrics[f"level.{figure}"])


@pytest.mark.parametrize("seed", range(5))
def test_a_changing_population_agrees_with_a_scan(seed):
    class Cell(sim.Actor):
        mode: str = sim.attribute(default="a", measured=True)
        heat: float = sim.linear(default=6, minimum=0, rate=-1, measured=True)

    seen = []

    async def change(cell):
        cell.mode, cell.heat = "rehearsed", 99
        await sim.sleep(3)

    async def main():
        luck, cells = random.Random(seed), [Cell()]
        for _ in range(100):
            cell = luck.choice(cells)
            cell.rehearse(change)
            match luck.randrange(4):
                case 0:
                    cells.append(Cell())
                case 1 if len(cells) > 1:
                    cell.stop()
                    cells.remove(cell)
                    cell.mode = "dead"
                case _:
                    cell.mode, cell.heat = luck.choice("abc"), luck.randrange(9)
            # Every corner is at a whole time, so the middle of each unit is its mean.
            await sim.sleep(0.5)
            seen.extend((cell.mode, cell.heat) for cell in cells if sim.now() > 10)
            await sim.sleep(0.5)

    metrics = metrics_of(main, warmup=10)
    modes, heats = zip(*seen, strict=True)
    assert metrics["Cell.heat.mean"] == pytest.approx(numpy.mean(heats))
    shares = {k[10:]: v for k, v in metrics.items() if k.startswith("Cell.mode.")}
    assert shares == pytest.approx({mode: modes.count(mode) / len(modes) for mode in "abc"})


def test_no_time_gives_no_share():
    async def main():
        Robot()

    assert isnan(metrics_of(main)["Robot.mode.idle"])


def test_a_value_that_cannot_be_measured_is_refused_and_not_stored():
    async def main():
        robot = Robot()
        with pytest.raises(TypeError, match=r"Robot-1\.mode is measured"):
            robot.mode = ["idle"]
        return robot.mode

    assert sim.run(main).value == "idle"


def test_a_subclass_cannot_leave_its_bases_metrics():
    class Truck(sim.Actor):
        load: float = sim.linear(default=100, maximum=100, measured=True)

    class Heavy(Truck):
        load: float = sim.linear(default=300, maximum=300)

    class Trailer(sim.Actor):
        load: float = 800

    class Both(Trailer, Truck):
        pass

    async def main():
        Truck(), Heavy(), Both(), Trailer()

    metrics = sim.run(main, until=10).metrics
    assert (metrics["Truck.load.mean"], metrics["Heavy.load.mean"]) == (400, 300)
    assert "Trailer.load.mean" not in metrics
    with pytest.raises(TypeError, match="would miss every Odd"):
        type("Odd", (Truck,), {"load": property(lambda _: 0)})
