"""Random conditions, motions and rates, against a fine scan of the same function."""

import random

import pytest

import actorsim as sim
from actorsim import it

END, STEP = 8, 1 / 32


class Drone(sim.Actor):
    fuel: float = sim.linear(minimum=0, maximum=20)
    load: int = 0

    @property
    def spare(self):
        return self.fuel - self.load


async def wander(drone, rng):
    while True:
        drone.load = rng.randrange(4)
        with drone.changing(fuel=rng.uniform(-4, 4)):
            if rng.random() < 0.5:
                route = [(rng.uniform(0, 10), rng.uniform(0, 10)) for _ in range(2)]
                await drone.move(*route, speed=rng.uniform(1, 4))
            with drone.moving((rng.uniform(-3, 3), rng.uniform(-3, 3))):
                await sim.sleep(rng.uniform(0, 3))


def quantity(rng, drones):
    a, b, c = rng.sample(drones, 3)
    radius = rng.uniform(2, 5)
    return rng.choice(
        [
            lambda: a.fuel - b.spare,
            lambda: abs(a.position[0] - b.position[1]),
            lambda: sim.distance(a, b),
            lambda: sim.distance(a.position, (b.position[0], 5)),
            lambda: sim.distance(a, b) + sim.distance(b, c) - a.fuel / 2,
            lambda: min(sim.distance(a, other) for other in drones if other is not a),
            lambda: a.fuel / (1 + sim.distance(a, (5, 5))),
            lambda: sum(drone.fuel for drone in drones) * sim.now() / 8,
            lambda: max(drone.fuel**2 for drone in drones) % 70,
            lambda: round(a.fuel) + sim.velocity(b)[0],
            lambda: sim.displacement(a, b)[1],
            lambda: Drone.where().within(radius, of=a).count() + c.load,
            lambda: Drone.where(it.load < 3, it.fuel > 8).sum(it.fuel),
            lambda: Drone.where().nearest(a).fuel,
        ]
    )


def condition(rng, drones, depth=2):
    if depth == 0 or rng.random() < 0.4:
        value = quantity(rng, drones)
        low, high = value() - rng.uniform(0.2, 4), value() + rng.uniform(0.2, 4)
        return rng.choice(
            [lambda: value() < low, lambda: value() >= high, lambda: not low <= value() < high]
        )
    p, q = condition(rng, drones, depth - 1), condition(rng, drones, depth - 1)
    return rng.choice([lambda: p() and q(), lambda: p() or q(), lambda: p() and not q()])


async def model(seed, is_torus):
    rng = random.Random(seed)
    if is_torus:
        sim.space(sim.Torus(10, 10))
    drones = [
        Drone(position=(rng.uniform(0, 10), rng.uniform(0, 10)), fuel=rng.uniform(0, 20))
        for _ in range(3)
    ]
    for drone in drones:
        drone.start(wander, random.Random(rng.random()))
    await sim.sleep(0)
    conditions, woke, seen = [condition(rng, drones) for _ in range(6)], {}, {}

    async def wait(number, holds):
        await sim.until(holds)
        woke[number] = sim.now()
        assert holds()

    for number, holds in enumerate(conditions):
        sim.milestone(str(number), holds)
        sim.spawn(wait, number, holds)
    while sim.now() < END:
        await sim.sleep(STEP)
        for number, holds in enumerate(conditions):
            if number not in seen and holds():
                seen[number] = sim.now()
    return woke, seen


@pytest.mark.slow
@pytest.mark.parametrize("is_torus", [False, True])
def test_a_condition_holds_when_it_wakes_and_at_no_sample_before(is_torus, seeds=range(8)):
    met = 0
    for seed in seeds:
        run = sim.run(model, params={"seed": seed, "is_torus": is_torus})
        woke, seen = run.value
        for number, time in seen.items():
            assert woke[number] <= time, (seed, number)
        for number, time in woke.items():
            assert run.metrics[f"{number}.time"] == pytest.approx(time, abs=1e-9), (seed, number)
        met += len(seen)
    assert met > 2 * len(seeds)
