"""A container of floats grants what exact arithmetic on the decimals would."""

import random
from decimal import Decimal
from fractions import Fraction

import pytest

import actorsim as sim

run = pytest.mark.actorsim


@run
@pytest.mark.parametrize("unit", [Fraction(1, 10), Fraction(1, 3), Fraction(7, 1000), Fraction(1)])
@pytest.mark.parametrize("kind", [float, Fraction])
async def test_it_agrees_with_fractions(unit, kind):
    chance = random.Random(1)
    for _ in range(20):
        size = chance.randint(3, 30)
        level = chance.randint(0, size)
        tank = sim.Container(kind(level * unit), kind(size * unit))
        for _ in range(150):
            change = chance.choice([-3, -2, -1, 1, 2, 3])
            wait = tank.put if change > 0 else tank.get
            if 0 <= level + change <= size:
                await wait(kind(abs(change) * unit), timeout=0)
                level += change
            else:
                with pytest.raises(TimeoutError):
                    await wait(kind(abs(change) * unit), timeout=0)
            if level in (0, size):
                assert tank.level == kind(level * unit)


@run
async def test_gets_that_are_granted_together_fit_too():
    tank = sim.Container()
    gets = [sim.spawn(tank.get, 0.1) for _ in range(7)]
    await sim.sleep(1)
    await tank.put(0.7)
    await sim.all_of(*gets)
    assert tank.level == 0


@run
@pytest.mark.parametrize(("level", "wanted"), [(0.3, 0.3 + 1e-13), (1e15, 1e15 + 1), (0, 1e-300)])
async def test_what_is_truly_more_is_not_granted(level, wanted):
    with pytest.raises(TimeoutError):
        await sim.Container(level).get(wanted, timeout=1)


def test_decimals_stay_exact_and_are_measured():
    async def model():
        till = sim.Container(Decimal("0.3"), name="till")
        await till.put(Decimal("0.1"))
        with pytest.raises(TypeError, match=r"write Decimal\('0.1'\)"):
            await till.get(0.1)
        await sim.sleep(1)
        return till.level

    result = sim.run(model)
    assert (result.value, result.metrics["till.level.mean"]) == (Decimal("0.4"), 0.4)
