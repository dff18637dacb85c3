"""Which actors a query tries, how many, and on expressions of any depth."""

import operator
import random
from enum import Enum
from functools import reduce

import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Counted(int):
    """A number that counts how often it is hashed or compared."""

    uses = 0

    def __hash__(self):
        Counted.uses += 1
        return int(self)

    def __eq__(self, other):
        Counted.uses += 1
        return int(self) == other

    def __ge__(self, other):
        Counted.uses += 1
        return int(self) >= other


class Bot(sim.Actor):
    team: object = 0
    size: int = 0
    mark: int = 0


async def drift(bot, velocity):
    with bot.moving(velocity):
        await sim.sleep(999)


@run
@pytest.mark.parametrize("seed", range(4))
async def test_a_function_is_tried_on_those_that_pass_every_indexed_term(seed):
    rng = random.Random(seed)
    bots = [
        Bot(team=rng.randrange(5), size=rng.randrange(9), position=(n % 20, n // 20))
        for n in range(300)
    ]
    for bot in bots[::2]:
        speed = rng.choice([0.1, 1, 50])
        bot.start(drift, (speed * rng.uniform(-1, 1), speed * rng.uniform(-1, 1)))

    async def look(me, rounds):
        for _ in range(rounds):
            await sim.sleep(rng.random() / 4)
            rng.choice(bots).team = rng.randrange(5)
            team, size, radius, of = (*rng.sample(range(6), 3), rng.choice(bots))
            terms = [
                (it.team == team, lambda b, team=team: b.team == team),
                (it.size > size, lambda b, size=size: b.size > size),
                ((it.size == 1) | (it.team == 2), lambda b: b.size == 1 or b.team == 2),
            ]
            terms = rng.sample(terms, rng.randrange(4))
            tried = []
            pattern = Bot.where(lambda b, tried=tried: tried.append(b), *[t for t, _ in terms])
            expected = [b for b in bots if all(test(b) for _, test in terms)]
            if radius:
                pattern = pattern.within(radius, of=of)
                expected = [b for b in expected if b is not of and sim.distance(b, of) <= radius]
            assert not rng.choice([pattern.count, pattern.exists])()
            assert tried == expected
            if not sim.rehearsing() and rng.random() < 0.2:
                me.rehearse(look, 12)

    await bots[1].start(look, 25)


@run
async def test_exists_stops_at_the_first_match():
    tried = []
    for _ in range(2000):
        Bot(team=Counted(1))
    assert Bot.where(it.team == 1).exists()
    Counted.uses = 0
    assert Bot.where(it.team == 1, it.size + 1 == 1).exists()
    assert Bot.where(it.team == 1, lambda bot: not tried.append(bot)).exists()
    assert Bot.where(it.team == 1).count() == 2000
    assert len(tried) == 1 and Counted.uses < 100


@run
async def test_a_rehearsal_that_changes_many_actors_keeps_its_queries_cheap():
    bots = [Bot(team=Counted(n)) for n in range(600)]

    async def visit(me, mark):
        for n in range(600):
            (bot,) = Bot.where(it.team == n)
            bot.mark = mark
            assert Bot.where(it.mark == mark).count() == n + 1
        bots[5].stop()
        Bot(mark=-1)
        assert Bot.where().count() == 600
        assert Bot.where(it.mark == mark).count() == 599

    Counted.uses = 0
    assert bots[0].rehearse(visit, 1).outcome == "done"
    assert Counted.uses < 30 * 600
    assert Bot.where(it.mark == 0).count() == 600


@run
async def test_a_rehearsal_with_indexes_of_its_own_can_hold_another():
    Side = Enum("Side", "LEFT RIGHT")
    bots = [Bot(team=Side.LEFT, position=(n, 0)) for n in range(50)]

    async def convert(me, side, depth):
        for n, bot in enumerate(bots):
            bot.team, bot.position = side, (n, depth)
            assert list(Bot.where(it.team == side)) == bots[: n + 1]
            assert list(Bot.where().within(0.5, of=(n, depth))) == [bot]
        if depth == 1:
            me.rehearse(convert, Side.LEFT, 2)
            assert list(Bot.where(it.team == side).within(1, of=(0, 1))) == bots[:2]

    bots[0].rehearse(convert, Side.RIGHT, 1)
    assert list(Bot.where(it.team == Side.LEFT).within(1, of=(0, 0))) == bots[:2]


@run
async def test_one_fast_mover_widens_no_rehearsed_search():
    bots = [Bot(position=(n % 50, n // 50)) for n in range(2000)]
    bots[0].start(drift, (7800, 0))
    bots[1].start(drift, (0.1, 0))
    await sim.sleep(0)

    async def look(me, wait):
        await sim.sleep(wait)
        near = Bot.where().within(1, of=me)
        return near.count(), int(near.explain().split()[0])

    assert all(
        (found, offered < 50) == (4, True)
        for found, offered in (bots[525].rehearse(look, wait).value for wait in (1, 1e15))
    )


@run
async def test_a_change_is_shown_only_to_the_waiters_whom_it_concerns():
    bot, woken = Bot(), []

    async def wait(n):
        await bot.until([it.size >= n, it.size == n, (it.size >= n) | (it.mark == 1)][n % 3])
        woken.append((n, sim.now()))

    for n in range(1, 400):
        sim.spawn(wait, n)
    Counted.uses = 0
    for n in range(1, 400):
        await sim.sleep(1)
        bot.size = Counted(n)
    await sim.idle()
    assert woken == [(n, n) for n in range(1, 400)]
    assert Counted.uses < 40 * 400


@run
async def test_an_actor_that_is_stopped_during_a_sweep_takes_no_turn():
    a, b, c, d = (Bot(size=1) for _ in range(4))
    assert [bot for bot in Bot.where() if bot is not a or not b.stop()] == [a, c, d]
    assert list(Bot.where(lambda bot: bot is not c or not (a.stop() or d.stop()))) == [c]


@run
async def test_a_position_that_is_a_property_is_honoured():
    class Rider(Bot):
        car: Bot

        @property
        def position(self):
            return self.car.position

    car = Bot(position=(5, 5))
    rider = Rider(car=car)
    assert list(Bot.where().within(1, of=car)) == [rider]
    car.position = (50, 50)
    assert list(Bot.where().within(1, of=(50, 50))) == [car, rider]
    assert Bot.where().nearest(car) is rider


@pytest.mark.slow
@run
async def test_expressions_and_patterns_may_be_of_any_depth():
    bots = [Bot(size=n) for n in range(3)]
    total = sum(it.size for _ in range(20_000))
    assert list(Bot.where(total > 20_000)) == bots[2:]
    assert repr(total > 1) == "<a long expression>"
    await bots[2].until(total == 40_000)
    assert reduce(operator.or_, [Bot.where(it.size == n) for n in range(1, 3000)]).count() == 2
    assert Bot.where(reduce(operator.and_, [it.size != n for n in range(1, 20_000)])).count() == 1
    pattern = Bot.where(it.size == 0)
    for _ in range(1500):
        pattern = ~~pattern & Bot.where() | Bot.where(it.size == 1)

    async def look(me, pattern):
        return list(pattern)

    assert bots[0].rehearse(look, pattern).value == bots[:2]
    chain = None
    for n in range(200_000):
        chain = (n, chain)
    bots[0].team = chain
    assert list(Bot.where(it.team == 0)) == bots[1:]


def test_a_deep_expression_gives_what_python_gives():
    async def model(rng):
        bot = Bot(size=3)
        expression, value = it.size, 3
        for _ in range(300):
            k = rng.randrange(1, 5)
            expression, value = rng.choice(
                [
                    (expression + k, value + k),
                    (k - expression, k - value),
                    (abs(expression) % 7, abs(value) % 7),
                    (it.size + ((expression > k) | (it.mark > 0)), 3 + (value > k)),
                    (it.size * ~((it.mark == 0) & (expression < k)), 3 * (not value < k)),
                    (expression + ((it.mark != 0) & (1 / it.mark > 0)), value),
                ]
            )
        assert Bot.where().sum(expression) == value and bot in Bot.where(expression == value)

    for seed in range(10):
        sim.run(model, params={"rng": random.Random(seed)})
