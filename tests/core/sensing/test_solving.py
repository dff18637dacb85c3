"""`until` against exact arithmetic. Small whole numbers make many crossings coincide."""

import operator
import random
from fractions import Fraction

import pytest

import actorsim as sim
from actorsim import it

COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
# Every crossing is at a multiple of twice this.
STEP = Fraction(1, 48)


class Tank(sim.Actor):
    x: float = sim.linear()
    y: float = sim.linear()


def condition_from(rng, unit, depth=2):
    """An expression, and the same as a function of whole units."""
    if depth == 0 or rng.random() < 0.2:
        a, b, c, compare = (
            *rng.choices([-1, 0, 1], k=2),
            rng.randint(-3, 3),
            rng.choice(COMPARISONS),
        )
        return compare(a * it.x + b * it.y, c * unit), lambda x, y: compare(a * x + b * y, c)
    (p, f), (q, g) = condition_from(rng, unit, depth - 1), condition_from(rng, unit, depth - 1)
    return rng.choice(
        [
            (p & q, lambda x, y: f(x, y) and g(x, y)),
            (p & ~q, lambda x, y: f(x, y) and not g(x, y)),
            (p | q, lambda x, y: f(x, y) or g(x, y)),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("start", [0, 1000.1])
def test_until_wakes_when_exact_arithmetic_says(start):
    async def model(x, y, dx, dy, condition):
        await sim.sleep(start)
        tank = Tank(x=x, y=y)
        with tank.changing(x=dx, y=dy):
            try:
                await tank.until(condition, timeout=4.01)
            except TimeoutError:
                return None
        return sim.now() - start

    rng = random.Random(start)
    for _ in range(500):
        unit = rng.choice([1, 0.25, 1024])
        x, y, dx, dy = (rng.randint(-2, 2) for _ in range(4))
        condition, holds = condition_from(rng, unit)
        first = next((n for n in range(194) if holds(x + dx * n * STEP, y + dy * n * STEP)), None)
        params = {"x": x * unit, "y": y * unit, "dx": dx * unit, "dy": dy * unit}
        woke = sim.run(model, params={**params, "condition": condition}).value
        expected = None if first is None else pytest.approx(first // 2 * 2 * STEP, abs=1e-9)
        assert woke == expected, (condition, params)


async def asks_later():
    return False


@pytest.mark.parametrize(
    "holds",
    [
        sim.Actor,
        asks_later,
        lambda: sim.Actor.where().exists,
        lambda: (actor.name == "x" for actor in sim.Actor.where()),
    ],
)
def test_a_milestone_refuses_what_would_always_be_true(holds):
    async def model():
        sim.milestone("met", holds)
        await sim.sleep(1)

    with pytest.raises(TypeError, match="milestone"):
        sim.run(model)
