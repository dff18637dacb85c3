"""`nearest` gives what a scan gives, and tries only the actors nearby."""

import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Cab(sim.Actor):
    is_free: bool = True
    is_rare: object = 0
    seats: object = 4


FILTERS = [
    ((), lambda cab: True),
    ((it.is_free,), lambda cab: cab.is_free),
    ((it.seats >= 3, ~it.is_free), lambda cab: cab.seats >= 3 and not cab.is_free),
    ((it.is_rare,), lambda cab: cab.is_rare),
    ((it.seats == 7,), lambda cab: cab.seats == 7),
    ((it.seats + 1 > 99,), lambda cab: False),
    ((lambda cab: cab.is_free and cab.seats < 2,), lambda cab: cab.is_free and cab.seats < 2),
]


async def roam(cab, goal):
    await cab.move(goal, speed=40 if cab.name == "Cab-5" else 0.5)


@pytest.mark.parametrize("space", ["plane", "torus", "earth", "heights"])
def test_it_is_the_oldest_of_the_closest_matches(space):
    """On a lattice there are many ties."""

    def point():
        x, y = sim.rng().randrange(-12, 12), sim.rng().randrange(-12, 12)
        return (x, y, sim.rng().randrange(4)) if space == "heights" else (x, y)

    async def compare(_, cabs):
        chance = sim.rng()
        await sim.sleep(0.5)
        cabs.append(Cab(position=point(), seats=chance.randrange(8)))
        cabs.pop(chance.randrange(1, len(cabs))).stop()
        chance.choice(cabs).is_free ^= True
        chance.choice(cabs).is_rare = chance.choice([True, [1], [], None, "yes"])
        for conditions, test in FILTERS:
            to = chance.choice([point(), point(), chance.choice(cabs), (80, 80)])
            others = [cab for cab in cabs if cab is not to and test(cab)]
            closest = min(others, key=lambda cab: sim.distance(cab, to), default=None)
            assert Cab.where(*conditions).nearest(to) is closest

    async def model():
        if space in ("torus", "earth"):
            sim.space(sim.Torus(24, 24) if space == "torus" else sim.Earth())
        Cab()
        cabs = [Cab(position=point(), seats=n % 8, is_free=n % 3 > 0) for n in range(600)]
        for cab in cabs[::3]:
            cab.start(roam, point())
        for _ in range(12):
            await compare(None, cabs)
            assert cabs[0].rehearse(compare, cabs).outcome == "done"

    sim.run(model)


class Counted(float):
    uses = 0

    def __bool__(self):
        Counted.uses += 1
        return True


@run
@pytest.mark.parametrize("condition", [it.seats, lambda cab: cab.seats])
async def test_it_tries_few_of_a_crowd_even_one_that_has_spread_from_a_depot(condition):
    cabs = [Cab(position=(0, 1e-6 * n), seats=Counted(1)) for n in range(900)]
    for _ in range(10):
        assert Cab.where(condition).nearest((0, 0)) is cabs[0]
    for n, cab in enumerate(cabs):
        cab.position = divmod(n, 30)
    for _ in range(2):
        Counted.uses = 0
        for n in range(50):
            assert Cab.where(condition).nearest(divmod(n, 30)) is cabs[n]
    assert Counted.uses < 50 * 30


@run
async def test_a_function_or_a_property_that_could_tell_is_tried_on_everyone_in_order():
    seen = []

    class Spy(Cab):
        @property
        def is_free(self):
            return not seen.append(self)

    spies = [Spy(position=divmod(n, 10)) for n in range(100)]
    for condition in (lambda cab: not seen.append(cab), it.is_free, lambda cab: cab.is_free):
        for _ in range(3):
            seen.clear()
            assert Cab.where(condition).nearest((9, 9)) is spies[-1]
            assert seen == spies
