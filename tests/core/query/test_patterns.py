import math

import numpy as np
import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Robot(sim.Actor):
    team: str = "red"
    battery: float | None = 50

    @property
    def tired(self):
        return self.battery < 25


class Base(sim.Actor):
    battery: float = 1000


def names(pattern):
    return "".join(actor.name for actor in pattern)


@pytest.fixture
def populate():
    def populate():
        Robot(name="a", position=(0, 0), battery=10)
        Robot(name="b", position=(3, 4), battery=20, team="blue")
        Base(name="H", position=(0, 5))
        Robot(name="c", position=(0, 0, 6), battery=60)
        Robot(name="d", battery=30, team="green")
        return next(iter(Robot.where()))

    return populate


@run
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (sim.Actor.where(), "abHcd"),
        (Robot.where(it.team == "red", it.battery > 20), "c"),
        (Robot.where(it.team.is_in("red", "blue")), "abc"),
        (Robot.where(it.team.is_in("red")), "ac"),
        (Robot.where(it.team >= "green"), "acd"),
        (Robot.where(np.float64(20) < it.battery), "cd"),
        (Robot.where(100 - it.battery * 2 == 60), "b"),
        (Robot.where(abs(it.battery - 25) <= 5, it.battery % 20 == 0), "b"),
        (Robot.where(it.tired), "ab"),
        (Robot.where(it.team[0] == "g"), "d"),
        (Robot.where(lambda robot: robot.battery > 25), "cd"),
        (Robot.where().within(5, of=(0, 0)), "ab"),
        (Robot.where(it.tired) | Base.where(), "abH"),
        (Robot.where() & ~Robot.where(it.tired), "cd"),
        (~Robot.where(it.tired), "Hcd"),
    ],
    ids=repr,
)
async def test_a_pattern_selects_in_creation_order(populate, pattern, expected):
    populate()
    assert names(pattern) == expected


@run
async def test_aggregates(populate):
    a = populate()
    robots, nobody = Robot.where(), Robot.where(it.team == "pink")
    assert [f(it.battery) for f in (robots.sum, robots.min, robots.max)] == [120, 10, 60]
    assert (robots | Base.where()).mean(it.battery) == 224
    assert robots.all(it.battery >= 10) and not robots.all(it.tired) and nobody.all(it.tired)
    assert nobody.sum(it.battery) == 0 and math.isnan(nobody.mean(it.battery))
    assert (sim.Actor.where().nearest(a).name, robots.nearest((0, 0))) == ("b", a)
    assert nobody.nearest(a) is None
    assert a in robots and a not in nobody


@run
async def test_a_pattern_is_live_and_follows_its_centre(populate):
    a = populate()
    near = sim.Actor.where().within(5, of=a)
    assert names(near) == "bH"
    with a.moving((0, -1)):
        await sim.sleep(1)
    Base(name="I", position=(0, -6))
    assert names(near) == "I"


@run
async def test_explain_names_the_most_selective_index_and_what_is_left():
    for n in range(1000):
        Robot(team=f"team {n % 10}", battery=n, position=(n, 0))
    assert Robot.where(it.team == "team 3", it.tired).explain() == (
        "100 of 1000 candidates from the hash index for it.team == 'team 3'\n"
        "left to filter: it.tired"
    )
    assert Robot.where(it.team == "team 3", it.battery >= 10, it.battery < 15).explain() == (
        "5 of 1000 candidates from the sorted index for it.battery >= 10, it.battery < 15\n"
        "left to filter: it.team == 'team 3'"
    )
    assert "from the grid for within(2" in Robot.where(it.tired).within(2, of=(9, 0)).explain()
    assert Robot.where(it.tired).explain().startswith("1000 of 1000 candidates from a scan")


@run
async def test_the_work_of_a_query_follows_its_matches_and_not_the_population():
    tried = []
    for n in range(2000):
        Robot(team=f"team {n // 10}", position=(n, 0))
    assert Robot.where(tried.append, it.team == "team 7").count() == 0
    assert len(tried) == 10
    assert Robot.where(tried.append).within(3, of=(50, 0)).count() == 0
    assert len(tried) < 30


@run
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: Robot.where(it.batery > 1), AttributeError, "Did you mean 'battery'"),
        (lambda: Robot.where().sum(it.batery), AttributeError, "Did you mean 'battery'"),
        (lambda: (Robot.where() | Base.where()).max(it.team), AttributeError, "Base has no"),
        (lambda: it.battery > 1 and it.tired, TypeError, r"\(a\) & \(b\) for `a and b`"),
        (lambda: 1 < it.battery < 2, TypeError, r"\(1 < it.x\) & \(it.x < 2\)"),
        (lambda: it.team in ("red", "blue"), TypeError, "is_in"),
        (lambda: "r" in it.team, TypeError, "lambda"),
        (lambda: it.battery > 1 & it.tired, TypeError, "put each in brackets"),
        (lambda: it.team.name == "red", AttributeError, "use a function"),
        (lambda: it.tired & (it.battery is None), TypeError, "it.x == None"),
        (lambda: Robot.where(sim.first), TypeError, "remove its `async`"),
        (lambda: Robot.where(True), TypeError, "expression of sim.it"),
        (lambda: Robot.where() and Base.where(), TypeError, r"exists\(\)"),
        (lambda: Robot.where() & (it.battery > 1), TypeError, r"pattern.where\(condition\)"),
        (lambda: Robot.where().within(-1, of=(0, 0)), ValueError, "zero or more"),
        (lambda: Robot.where().within(1, of=Robot()), AttributeError, "has no position"),
    ],
)
async def test_a_mistake_is_refused_with_the_right_form(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
