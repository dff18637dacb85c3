"""Go, Grab and Drop use an index of the places, which must not outlive a change to them."""

import pytest

import actorsim as sim

pytestmark = pytest.mark.actorsim


class Robot(sim.Actor):
    speed: float = 1
    carrying: list = sim.attribute(factory=list)


class Counted(dict):
    scans = 0

    def items(self):
        self.scans += 1
        return super().items()

    def __iter__(self):
        self.scans += 1
        return super().__iter__()


async def test_the_places_are_not_scanned_for_each_line():
    places = sim.stage().places = Counted({n: (n, 0) for n in range(50)})
    items = sim.stage().items = {7: ["box"]}
    lines = ["Go 7", "Grab box", "Go 9", "Drop box", "Grab box", "Go 7", "Drop box"]
    script = sim.Script(lines * 20)
    assert await script.run(Robot(position=(0, 0))) is sim.ScriptState.DONE
    assert items == {7: ["box"], 9: []}
    assert places.scans == 2


async def test_places_may_be_changed_in_place_or_move():
    cart = sim.Actor(position=(9, 9))
    places = sim.stage().places = {1: (1, 0), 2: (2, 0), "cart": cart}
    items = sim.stage().items = {1: ["a"], 2: ["b"], 3: ["c"], "cart": ["d"]}
    robot = Robot(position=(0, 0))

    async def run(*lines):
        assert await sim.Script(lines).run(robot) is sim.ScriptState.DONE

    await run("Go 1", "Grab a")
    places[2] = (1, 0)
    await run("Grab b")
    del places[1]
    places[3] = (3, -1e-7)
    await run("Drop a", "Go 3", "Go 3 0", "Grab c")
    cart.position = (3, 0)
    await run("Grab d")
    assert (robot.carrying, items[2]) == (["b", "c", "d"], ["a"])
