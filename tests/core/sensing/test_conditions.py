"""Conditions as functions, with times that were worked out by hand."""

import asyncio
import math
import random
import statistics
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pytest

import actorsim as sim
from actorsim import it

LIMIT = 0


class Tank(sim.Actor):
    capacity: float = 100
    fuel: float = sim.linear(default=0, minimum=0, maximum=it.capacity)
    free: bool = False
    stock: dict = sim.attribute(factory=dict)
    reserve = 0

    @property
    def is_low(self):
        return self.fuel < self.reserve + LIMIT


class Battery(sim.Actor):
    fuel: float = sim.linear(default=0, rate=1)


@dataclass
class Job:
    is_ready: bool = False


async def after(delay, action):
    await sim.sleep(delay)
    action()


async def time_of(wait):
    await wait
    return sim.now()


def moving_pair(make):
    """`a` goes from 0 with fuel t, and `b` comes from 10 with fuel 30 - 2t. Both have speed 1."""

    async def model():
        a, b = Tank(position=(0, 0)), Tank(position=(10, 0), fuel=30)
        with a.moving((1, 0)), b.moving((-1, 0)), a.changing(fuel=1), b.changing(fuel=-2):
            return await make(a, b)

    return model


@pytest.mark.parametrize(
    ("holds", "time"),
    [
        (lambda a, b: a.fuel >= b.fuel, 10),
        (lambda a, b: np.mean([a.fuel, b.fuel]) <= 12, 6),
        (lambda a, b: np.dot([a.fuel, 1], [2, 3]) >= np.max([b.fuel, np.sum([a.fuel, 1])]), 6.75),
        (lambda a, b: a.fuel * 3 == 1, 1 / 3),
        (lambda a, b: a.fuel * a.fuel == 2, math.sqrt(2)),
        (lambda a, b: (a.fuel - 0.7) ** 2 <= 0, 0.7),
        (lambda a, b: b.fuel / (a.fuel + 1) < 2, 7),
        (lambda a, b: a.position == b.position, 5),
        (lambda a, b: sim.distance(a, b) == 0, 5),
        (lambda a, b: sim.distance(a, (7, 3)) <= 3, 7),
        (lambda a, b: b.fuel <= 2 * sim.distance(a, b) + 2, 8),
        (lambda a, b: (a.position[0] ** 2 + 9) ** 0.5 > 5, 4),
        (lambda a, b: sim.now() % 24 >= 8 and sim.now() > 1000, 1000),
        (lambda a, b: int(sim.now()) == 300, 300),
        (lambda a, b: asyncio.get_running_loop().time() >= 3, 3),
        (lambda a, b: a in Tank.where(it.fuel > 4), 4),
        (lambda a, b: Tank.where(lambda tank: tank.fuel > 6).count() == 2, 6),
        (lambda a, b: Tank.where().inside([(3, -1), (4, -1), (4, 1), (3, 1)]).exists(), 3),
    ],
)
def test_the_time_is_exact_in_a_run_and_in_a_rehearsal(holds, time):
    async def wait(a, b):
        async def plan(watcher):
            return await time_of(sim.until(lambda: holds(a, b)))

        return sim.Actor().rehearse(plan).value, await plan(None)

    assert sim.run(moving_pair(wait)).value == pytest.approx((time, time))


def test_what_cannot_be_solved_is_refused_by_name_unless_it_has_a_step():
    def wait(**options):
        return moving_pair(lambda a, b: time_of(sim.until(lambda: math.exp(a.fuel) > 9, **options)))

    with pytest.raises(TypeError, match=r"cannot be solved.*math\.exp\(a\.fuel\).*every="):
        sim.run(wait())
    assert sim.run(wait(every=0.1)).value == 2.2


def test_an_error_comes_at_its_time_and_to_the_task_that_waits():
    async def wait(a, b):
        with pytest.raises(IndexError):
            await sim.until(lambda: [0, 0, 0][int(a.fuel)])
        return sim.now()

    assert sim.run(moving_pair(wait)).value == 3


def test_conditions_that_are_polled_do_not_hide_each_others_touches():
    async def check(a, b):
        for time in range(1, 9):
            sim.milestone(str(time), lambda t=time: a.knowledge or (a.fuel - t / 3) ** 2 <= 0)
        await sim.sleep(9)

    metrics = sim.run(moving_pair(check)).metrics
    times = [metrics.get(f"{time}.time") for time in range(1, 9)]
    assert times == pytest.approx([time / 3 for time in range(1, 9)], abs=1e-6)


def test_a_wait_that_can_never_end_is_a_deadlock():
    with pytest.raises(sim.Deadlock, match="condition lambda of line"):
        sim.run(moving_pair(lambda a, b: sim.until(lambda: a.fuel > 100)))


def test_a_crossing_wins_against_a_timeout_at_the_same_time():
    wait = moving_pair(lambda a, b: time_of(sim.until(lambda: a.fuel >= 5, timeout=5)))
    assert sim.run(wait).value == 5


@pytest.mark.parametrize("others", [0, 20])
def test_every_kind_of_change_is_seen(others, monkeypatch):
    async def model():
        tank, job, jobs, count = Tank(fuel=5), Job(), [], 0
        stock, event, level, store = tank.stock, sim.Event(), sim.Level("level"), sim.Store()
        desk, other = sim.Resource(1), Tank(fuel=1)
        sim.stage().flag = False
        event.set()
        keys = stock.keys()

        def step():
            nonlocal count
            count += 1

        cases = [
            (lambda: count, step),
            (lambda: job.is_ready, lambda: setattr(job, "is_ready", True)),
            (lambda: len(jobs) > 0, lambda: jobs.append(Job())),
            (lambda: any(j.is_ready for j in jobs), lambda: setattr(jobs[0], "is_ready", True)),
            (lambda: tank.stock.get("tea"), lambda: stock.update(tea=1)),
            (lambda: len(keys) > 1, lambda: stock.update(rice=1)),
            (lambda: other.is_low, lambda: monkeypatch.setattr(Tank, "reserve", 2)),
            (lambda: tank.is_low, lambda: monkeypatch.setitem(globals(), "LIMIT", 9)),
            (lambda: not event.is_set(), event.clear),
            (lambda: level.value > 1, lambda: level.set(2)),
            (lambda: len(store.items), lambda: sim.spawn(store.put, 1)),
            (lambda: desk.capacity == 2, lambda: setattr(desk, "capacity", 2)),
            (lambda: sim.stage().flag, lambda: setattr(sim.stage(), "flag", True)),
            (lambda: tank.knowledge.get("x"), lambda: tank.knowledge.update(x=1)),
            (Tank.where(it.free), lambda: setattr(tank, "free", True)),
            (lambda: Tank.where().count() == 3, Tank),
            (lambda: other not in Tank.where(), other.stop),
        ]
        for number in range(others):
            sim.milestone(f"other {number}", lambda: False)
        times = []
        for holds, change in cases:
            sim.spawn(after, 1, change)
            times.append(await time_of(sim.until(holds, timeout=2)))
        return times

    assert sim.run(model).value == list(range(1, 18))


def test_a_change_costs_only_the_waits_that_read_it(monkeypatch):
    from actorsim.core.sensing.until import Awaited

    looks, look = [], Awaited.look
    monkeypatch.setattr(Awaited, "look", lambda self: looks.append(1) or look(self))

    async def wait(tank):
        await sim.until(lambda: tank.free and tank.fuel >= LIMIT)

    async def model():
        tanks = [Tank() for _ in range(200)]
        waits = [tank.start(wait) for tank in tanks]
        for tank in tanks:
            await sim.sleep(1)
            tank.free = True
        await sim.all_of(*waits)

    sim.run(model)
    assert len(looks) == 400


def test_a_condition_holds_as_its_task_resumes():
    async def model():
        tank = Tank()

        async def take():
            await sim.until(lambda: tank.free)
            tank.free = False
            asyncio.get_running_loop().call_later(10, setattr, tank, "free", True)
            return sim.now()

        sim.spawn(after, 1, lambda: setattr(tank, "free", True))
        return list(await sim.all_of(take(), take()))

    assert sim.run(model).value == [1, 11]


def test_shifts_go_on_while_a_condition_waits_for_them():
    async def model():
        desk = sim.Resource()
        desk.schedule([(0, 0), (8, 2)])
        return await time_of(sim.until(lambda: desk.capacity > 0))

    assert sim.run(model).value == 8


def test_an_invariant_fails_between_events():
    async def check(a, b):
        sim.always("apart", lambda: sim.distance(a, b) > 1)
        await sim.sleep(10)

    with pytest.raises(AssertionError, match=r"'apart' does not hold at t=4\.5"):
        sim.run(moving_pair(check))


def test_an_invariant_is_judged_after_the_task_that_keeps_it():
    async def keep(a, b):
        sim.always("fuel is left", lambda: b.fuel > 10)
        sim.milestone("low", lambda: b.fuel <= 10)
        await sim.until(lambda: b.fuel <= 10)
        b.fuel = 30
        await sim.sleep(1)

    assert sim.run(moving_pair(keep)).metrics["low.time"] == 10


@pytest.mark.parametrize(
    ("safe_below", "between", "time"),
    [(99, (0, 9), 5), (99, (7, 9), 7), (99, (0, 5), 5), (99, (0, 4.9), None), (5, None, 5),
     (4.9, None, None), (6, (7, 9), None)],
)  # fmt: skip
def test_a_milestone_is_a_bounded_until(safe_below, between, time):
    async def check(a, b):
        goal = Tank.where(it.fuel >= 5, it.fuel < 9).within(99, of=b)
        sim.milestone("m", goal, provided=lambda: a.fuel < safe_below, between=between)
        await sim.sleep(20)

    assert sim.run(moving_pair(check)).metrics.get("m.time") == time


def test_a_store_gives_an_item_as_it_comes_to_pass_the_filter():
    async def get(a, b):
        job, rack = Job(), sim.Store(items=[b, a])
        jobs = sim.Store(items=[Job()])
        passes = (it.fuel >= 8) & (it.fuel < 9)
        plan = sim.Actor().rehearse(lambda _: time_of(rack.get(filter=passes)))
        gets = [sim.spawn(time_of, rack.get(filter=passes)) for _ in range(2)]
        gets.append(sim.spawn(time_of, jobs.get(filter=it.is_ready)))
        sim.spawn(after, 1, lambda: sim.spawn(jobs.put, job))
        sim.spawn(after, 2, lambda: setattr(job, "is_ready", True))
        return [plan.value, *await sim.all_of(*gets)]

    assert sim.run(moving_pair(get)).value == pytest.approx([8, 8, 10.5, 2])


def test_in_a_rehearsal_one_who_is_ahead_takes_the_first_item_to_pass():
    async def get(a, b):
        rack, passes = sim.Store(items=[a, b]), (it.fuel >= 8) & (it.fuel < 9)
        sim.Actor().start(lambda _: rack.get(filter=passes))
        await sim.sleep(1)
        return sim.Actor().rehearse(lambda _: time_of(rack.get(filter=passes))).value

    assert sim.run(moving_pair(get)).value == pytest.approx(10.5)


def test_a_store_gives_an_actor_that_passes_as_the_task_resumes():
    async def model():
        tank, rack = Tank(free=True), sim.Store()
        get = sim.spawn(time_of, rack.get(filter=it.free))
        await sim.sleep(1)
        await rack.put(tank)
        tank.free = False
        sim.spawn(after, 2, lambda: setattr(tank, "free", True))
        return await get

    assert sim.run(model).value == 3


def test_until_any_gives_each_task_a_match_and_logs_no_other():
    async def model():
        tanks, free = [Tank(free=True) for _ in range(40)], Tank.where(it.free)

        async def take():
            tank = await free.until_any()
            assert tank.free
            tank.free = False
            return tanks.index(tank), sim.now()

        for time in (1, 2):
            sim.spawn(after, time, lambda: setattr(tanks[7], "free", True))
        return list(await sim.all_of(*[take() for _ in range(42)]))

    run = sim.run(model, log=True)
    assert run.value == [*[(number, 0) for number in range(40)], (7, 1), (7, 2)]
    assert len(list(run.log.where(event="enter"))) == 43


def test_a_change_in_place_wakes_an_actor_and_a_watch():
    async def model():
        tank = Tank(stock={"tea": 5})
        stock, low = tank.stock, it.stock["tea"] < 3
        sim.spawn(after, 3, lambda: stock.update(tea=2))
        sim.spawn(after, 4, lambda: stock.update(tea=9))
        with Tank.where(low).watch() as watch:
            woke = await time_of(tank.until(low))
            return woke, (await watch.get()).time, (await watch.get()).time

    assert sim.run(model).value == (3, 3, 4)


def test_each_actor_has_its_own_bound_which_moves_when_it_is_assigned():
    async def model():
        small, large = Tank(capacity=5), Tank()
        with small.changing(fuel=1), large.changing(fuel=1):
            await sim.sleep(10)
            assert (small.fuel, large.fuel) == (5, 10)
            small.capacity, large.capacity = 8, 4
            with pytest.raises(ValueError, match="minimum <= maximum"):
                small.capacity = -1
            await small.until(it.fuel >= it.capacity)
            assert (sim.now(), small.fuel, large.fuel) == (13, 8, 4)
        with pytest.raises(ValueError, match="must start from 0 to 5"):
            Tank(capacity=5, fuel=6)

    sim.run(model)
    with pytest.raises(TypeError, match=r"it\.size, which is no plain attribute"):
        type("Bad", (sim.Actor,), {"fuel": sim.linear(maximum=it.size)})


def test_reading_the_metrics_changes_nothing():
    async def model():
        order = []
        sim.milestone("sip", Tank.where(it.fuel > 0.1))

        async def live(tank):
            while True:
                await sim.first(Tank.where().within(2, of=tank).until_any(), sim.sleep(1))
                with tank.changing(fuel=1):
                    await tank.move((tank.rng.randrange(9), tank.position[1]), speed=1)
                order.append(tank.name)
                await sim.sleep(1)

        for row in range(4):
            Tank(position=(0, 2 * row)).start(live)
        return order

    for seed in range(6):
        with sim.Simulation(model, seed=seed, until=40, shuffle=True) as simulation:
            for step in range(1, 81):
                simulation.advance(step / 2)
                assert "sip.reached" in simulation.metrics
        assert simulation.value == sim.run(model, seed=seed, until=40, shuffle=True).value


@pytest.mark.parametrize(
    "holds",
    [
        lambda a: isinstance(a.fuel, int | float) and a.fuel >= 4,
        lambda a: isinstance(a.fuel**0.5, Real) and a.fuel + a.fuel**0.5 >= 6,
        lambda a: np.isscalar(a.fuel) and np.float64(8) <= np.int64(2) * a.fuel,
        lambda a: Tank.where(it.fuel.is_in(4, 5)).exists(),
    ],
)
def test_a_changing_value_passes_for_a_float(holds):
    assert sim.run(moving_pair(lambda a, b: time_of(sim.until(lambda: holds(a))))).value == 4


@pytest.mark.parametrize(
    "root", [math.sqrt, np.sqrt, lambda x: float(f"{x:.3f}") ** 0.5, lambda x: {4: 2}.get(x, 0)]
)
def test_a_refusal_counts_though_the_condition_catches_it(root):
    def holds(a):
        try:
            return root(a.fuel) >= 2
        except TypeError:
            return False

    def wait(**options):
        return moving_pair(lambda a, b: time_of(sim.until(lambda: holds(a), **options)))

    with pytest.raises(TypeError, match="cannot be solved"):
        sim.run(wait())
    assert sim.run(wait(every=1)).value == 4


@pytest.mark.parametrize("make", [lambda: it.fuel >= 80, lambda: lambda tank: tank.fuel >= 80])
def test_each_item_is_solved_once_for_all_equal_filters(make, monkeypatch):
    from actorsim.core.resources.filters import ItemPassing

    searches, search = [], ItemPassing.search
    monkeypatch.setattr(ItemPassing, "search", lambda *args: searches.append(1) or search(*args))

    async def model():
        rack = sim.Store(items=[Battery(fuel=fuel) for fuel in range(40)])
        return list(await sim.all_of(*[time_of(rack.get(filter=make())) for _ in range(40)]))

    assert sim.run(model).value == list(range(41, 81))
    assert len(searches) == 40


def test_filters_that_differ_or_may_come_to_are_kept_apart():
    async def model():
        rack = sim.Store(items=[Battery(name=name) for name in "abcd"])

        async def take(level, later=None):
            get = sim.spawn(rack.get, lambda battery: battery.fuel >= level)
            await sim.sleep(1)
            level = later or level
            return (await get).name, sim.now()

        return list(await sim.all_of(take(9), take(9, 3), take(5), take(9)))

    assert sim.run(model).value == [("c", 9), ("a", 3), ("b", 5), ("d", 9)]


def test_an_item_that_has_left_keeps_no_run_going_and_a_refusal_reaches_each_get():
    async def model():
        rack = sim.Store(items=[Battery()])
        gets = [rack.get(lambda battery: math.exp(battery.fuel) > 9) for _ in range(2)]
        errors = await asyncio.gather(*map(time_of, gets), return_exceptions=True)
        assert ["cannot be solved" in str(error) for error in errors] == [True, True]
        sim.spawn(after, 1, lambda: sim.spawn(rack.get))
        await rack.get(filter=it.fuel >= 80)

    with pytest.raises(sim.Deadlock, match=r"t=1\b"):
        sim.run(model)


@pytest.fixture
def short_searches(monkeypatch):
    monkeypatch.setattr("actorsim.core.sensing.conditions.MAX_LAPS", 100)
    monkeypatch.setattr("actorsim.core.sensing.conditions.MOST_STEPS", 1000)


def test_a_long_search_goes_on(short_searches):
    async def wait(_):
        return await time_of(sim.until(lambda: int(sim.now()) // 60 >= 8))

    async def model():
        return sim.Actor().rehearse(wait).value, await wait(None)

    assert sim.run(model).value == (480, 480)


def test_a_search_that_is_given_up_is_no_deadlock(short_searches):
    async def model():
        await sim.until(lambda: int(sim.now()) % 2 == 3)

    with pytest.raises(RuntimeError, match=r"given up.*1,000 turns"):
        sim.run(model)


def test_a_violation_by_rounding_shows_the_value_and_a_tolerance_allows_it():
    async def model(tolerance):
        tank = Tank(name="tank", fuel=100)
        sim.always("reserve", lambda: tank.fuel >= 10 - tolerance)
        with tank.changing(fuel=-2.3):
            await sim.until(lambda: tank.fuel <= 10)
        await sim.sleep(1)

    with pytest.raises(AssertionError, match=r"with tank\.fuel = 9\.99999999999"):
        sim.run(model, params={"tolerance": 0})
    assert sim.run(model, params={"tolerance": 1e-9}).now == pytest.approx(90 / 2.3 + 1)


@pytest.mark.parametrize("rehearses", [False, True])
@pytest.mark.parametrize(
    "source",
    [lambda a: a.rng, lambda a: sim.rng(), lambda a: sim.numpy_rng(), lambda a: random,
     lambda a: np.random],
)  # fmt: skip
def test_a_draw_in_a_condition_is_refused(source, rehearses):
    async def wait(battery):
        with pytest.raises(RuntimeError, match="drew a random number"):
            await sim.until(lambda: sim.now() >= source(battery).uniform(10, 30))
        return "refused"

    async def model():
        return Battery().rehearse(wait).value if rehearses else await wait(Battery())

    assert sim.run(model).value == "refused"


@pytest.mark.parametrize(
    ("holds", "quote"),
    [
        (lambda a: statistics.mean([a.fuel, 1]) > 9, "`statistics.mean([a.fuel, 1])`"),
        (lambda a: np.linalg.norm([a.fuel, 1]) > 9, "`np.linalg.norm([a.fuel, 1])`"),
        (lambda a: np.float64(a.fuel) > 9, "`np.float64(a.fuel)`"),
    ],
)
def test_a_refusal_quotes_the_users_expression(holds, quote):
    with pytest.raises(TypeError) as caught:
        sim.run(moving_pair(lambda a, b: sim.until(lambda: holds(a))))
    assert quote in str(caught.value)


def test_a_draw_that_is_still_to_come_is_refused():
    async def model():
        await sim.until(lambda: sim.now() >= 5 and sim.rng().random() > 2, timeout=9)

    with pytest.raises(RuntimeError, match="drew a random number"):
        sim.run(model)
