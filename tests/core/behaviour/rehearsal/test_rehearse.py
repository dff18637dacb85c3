"""What a rehearsal finds out."""

import asyncio
import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Plane(sim.Actor):
    speed: float = 2
    burn: float = 1.5
    fuel: float = sim.linear(default=120)
    tank: object = None

    @property
    def range(self):
        return self.fuel / self.burn * self.speed


class Note(sim.Message):
    text: object


async def fly(plane, *waypoints):
    with plane.changing(fuel=-plane.burn):
        await plane.move(*waypoints, speed=plane.speed)


async def do(actor, wait):
    return await wait()


@run
async def test_the_published_flights():
    plane = Plane(position=(0, 0))
    assert plane.rehearse(fly, (100, 50), (50, 50)).actor.fuel == pytest.approx(-1.35, abs=0.005)
    short = plane.rehearse(fly, (100, 50), (100, 75))
    assert short.actor.fuel == pytest.approx(17.40, abs=0.005)
    assert short.actor.range == pytest.approx(17.40 / 1.5 * 2, abs=0.01)
    assert (short.actor, short.actor.position, short.outcome) == (plane, (100, 75), "done")
    assert (plane.fuel, plane.position, sim.now()) == (120, (0, 0), 0)


@run
async def test_the_published_worker():
    async def work(worker, store):
        item = await store.get(lambda value: value >= 10, planning_time=1)
        await sim.sleep(3 if item is sim.PLANNING else item / 3.14)

    worker, store = sim.Actor(), sim.Store()
    assert worker.rehearse(work, store).now == pytest.approx(4.0, abs=1e-9)
    task = worker.start(work, store)
    for item in (8, 314):
        await sim.sleep(1)
        await store.put(item)
    await task
    assert sim.now() == pytest.approx(102.0, abs=1e-9)


@run
@pytest.mark.parametrize(
    ("join", "planning_time", "taken"),
    [(sim.first, 3, 3), (sim.first, 4, 3.5), (sim.all_of, 3, 3.5), (sim.all_of, 4, 4)],
)
async def test_first_takes_the_earliest_planning_time_and_all_of_the_latest(
    join, planning_time, taken
):
    event = sim.Event()
    wait = lambda: join(event.wait(planning_time=planning_time), sim.sleep(3.5))  # noqa: E731
    assert Plane().rehearse(do, wait).elapsed == taken


@run
async def test_every_wait_takes_its_planning_time_and_touches_nothing():
    store, tank, desk = sim.Store(1, items="a"), sim.Container(1, 5), sim.Resource(0)

    async def plan(plane):
        found = [
            await sim.sleep(100, planning_time=1),
            await store.get(planning_time=1, planning_value="guess"),
            await store.put("b", planning_time=1),
            await tank.get(5, planning_time=1),
            await tank.put(2, planning_time=1),
            await plane.receive(planning_time=1, planning_value=None),
        ]
        async with desk.hold(planning_time=1):
            return found, list(store.items), tank.level, desk.holders

    rehearsal = Plane().rehearse(plan)
    P = sim.PLANNING
    assert (rehearsal.elapsed, rehearsal.value) == (7, ([P, "guess", P, P, P, None], ["a"], 1, 0))


@run
async def test_a_plan_that_cannot_finish_never_looks_fast():
    async def refuel(plane):
        await sim.sleep(2)
        await plane.tank.get(50)

    await sim.sleep(1)
    rehearsal = Plane(tank=sim.Container(10, name="tank")).rehearse(refuel)
    assert (rehearsal.outcome, rehearsal.now, rehearsal.elapsed) == ("blocked", math.inf, math.inf)
    [blocked] = rehearsal.blocked
    assert (blocked.waiting_for, blocked.since) == ("tank.get(50) (level 10)", 3)
    with pytest.raises(RuntimeError, match=r"blocked:\n.*tank.get\(50\)"):
        _ = rehearsal.value


@run
async def test_a_horizon_freezes_the_clone_before_its_clean_up():
    async def patrol(plane):
        try:
            await plane.tank.get(4)
            await fly(plane, (100, 0))
        finally:
            plane.fuel = -1
            await plane.tank.get(1)
            await sim.sleep(5)

    plane = Plane(position=(0, 0), tank=sim.Container(10))
    rehearsal = plane.rehearse(patrol, horizon=10)
    await sim.sleep(3)
    clone = rehearsal.actor
    assert (rehearsal.outcome, rehearsal.now) == ("horizon", 10)
    assert (clone.position, clone.fuel, clone.tank.level, plane.tank.level) == ((20, 0), 105, 6, 10)
    with pytest.raises(RuntimeError, match="horizon"):
        _ = rehearsal.value


@run
@pytest.mark.parametrize("delay", [0, 1])
async def test_an_endless_behaviour_is_an_error(delay):
    async def forever(plane):
        while True:
            await sim.sleep(delay)

    with pytest.raises(sim.EndlessRehearsal, match="max_steps=100,000"):
        Plane().rehearse(forever)
    with pytest.raises(sim.EndlessRehearsal, match="max_steps=10"):
        Plane().rehearse(forever, max_steps=10)


@run
async def test_an_exception_reaches_the_caller_with_a_note():
    async def crash(plane):
        await sim.sleep(2)
        raise KeyError("engine")

    with pytest.raises(KeyError) as caught:
        Plane(name="scout").rehearse(crash)
    assert "while scout rehearsed crash from t=0" in caught.value.__notes__


@run
async def test_nested_rehearsals_begin_where_their_parent_is():
    async def deeper(plane, depth):
        await fly(plane, (plane.position[0] + 2, 0))
        plane.knowledge["path"].append(depth)
        if depth:
            inner = plane.rehearse(deeper, depth - 1).value
            assert plane.knowledge["path"][-1] == depth
            return inner
        return sim.now(), plane.position, plane.knowledge["path"]

    await sim.sleep(5)
    plane = Plane(position=(0, 0))
    assert plane.rehearse(deeper, 2, knowledge={"path": []}).value == (8, (6, 0), [2, 1, 0])
    assert plane.rehearse(deeper, 40, knowledge={"path": []}).value[0] == 46
    with pytest.raises(sim.EndlessRehearsal, match="nested more than 50 deep"):
        plane.rehearse(deeper, 1000, knowledge={"path": []})
    assert (plane.knowledge, sim.now()) == ({}, 5)


@run
async def test_the_clone_stops_in_mid_flight_and_others_fly_on():
    me, other = Plane(position=(0, 0)), Plane(position=(0, 0))
    me.start(fly, (100, 0))
    other.start(fly, (0, 100))
    await sim.sleep(10)

    async def watch(plane):
        await sim.sleep(10)
        return me.position, me.fuel, other.position, other.fuel, plane is me

    assert me.rehearse(watch).value == ((20, 0), 105, (0, 40), 90, True)


@run
async def test_a_resource_is_seen_as_it_stands_less_the_actors_own_holds():
    async def charge(plane, dock, priority=0):
        async with dock.hold(priority):
            await sim.sleep(10)

    dock, a, b, c = sim.Resource(2, preemptive=True), Plane(), Plane(), Plane()
    a.start(charge, dock)
    b.start(charge, dock)
    await sim.sleep(1)
    assert [plane.rehearse(charge, dock).elapsed for plane in (a, b, c)] == [10, 10, math.inf]
    assert c.rehearse(charge, dock, -1).elapsed == 10
    c.start(charge, dock)
    await sim.sleep(1)
    assert a.rehearse(charge, dock).outcome == "blocked"
    assert (dock.holders, dock.waiting) == (2, 1)


@run
async def test_others_who_wait_at_a_store_keep_their_places():
    async def put_and_get(plane, store, count):
        for n in range(count):
            await store.put(n)
        return await store.get()

    store, me = sim.Store(), Plane()
    me.start(do, store.get)
    Plane().start(do, store.get)
    await sim.sleep(1)
    assert me.rehearse(put_and_get, store, 1).outcome == "blocked"
    assert me.rehearse(put_and_get, store, 2).value == 1


@run
async def test_it_reads_its_mail_spawns_tasks_and_reports_what_it_would_send():
    async def answer(plane):
        mail = await plane.receive(Note)
        await sim.spawn(sim.sleep, 2)
        plane.send(Note(mail.message.text * 2), to=mail.sender)
        plane.log.info("answered")

    me, other = Plane(), Plane()
    other.send(Note("hi"), to=me)
    await sim.sleep(1)
    rehearsal = me.rehearse(answer)
    assert rehearsal.sent == [(Note("hihi"), me, [other], 3)]
    assert [record.t for record in rehearsal.log.where(event="answered")] == [3]
    assert (await me.receive()).message == Note("hi")


@run
async def test_options_share_their_luck_and_foresee_nothing():
    held = sim.rng("weather")

    async def draw(plane):
        return plane.rng.random(), held.random(), sim.rng("weather").gauss(0, 1)

    plane = Plane()
    one = plane.rehearse(draw).value
    assert plane.rehearse(draw).value == one
    for other in (plane.rehearse(draw, seed=1).value, await draw(plane)):
        assert not set(other) & set(one)


@run
async def test_a_behaviour_may_stop_its_clone():
    async def crash(plane, then_wait):
        plane.stop()
        if then_wait:
            await sim.sleep(1)
        return Plane.where().count()

    plane = Plane()
    assert plane.rehearse(crash, False).value == 0
    assert plane.rehearse(crash, True).elapsed == math.inf
    assert list(Plane.where()) == [plane]


@run
async def test_a_plan_that_stops_the_run_never_looks_fast():
    async def give_up(plane):
        sim.stop()
        await sim.sleep(1)

    assert Plane().rehearse(give_up).elapsed == math.inf


@run
async def test_actors_may_refer_to_each_other_in_sets_and_long_chains():
    planes = [Plane(position=(n, 0), tank=(x for x in "uncopyable")) for n in range(2000)]
    for plane, after in itertools.pairwise(planes):
        plane.knowledge["peers"] = {plane, after}
    planes[0].tank = None

    async def walk(plane):
        for other in planes[:-1]:
            other.fuel = len(other.knowledge["peers"])

    clone = planes[0].rehearse(walk).actor
    assert [(peer, peer.fuel) for peer in clone.knowledge["peers"]] == [(p, 2) for p in planes[:2]]


@run
async def test_the_clones_store_shows_what_the_rehearsal_did_to_its_items():
    async def label(plane):
        plane.tank.items[0].append("rehearsed")

    plane = Plane(tank=sim.Store(items=[[]]))
    assert (plane.rehearse(label).actor.tank.items, plane.tank.items) == ([["rehearsed"]], [[]])


amounts = st.floats(0.01, 50)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0, 1e6), st.lists(st.tuples(st.integers(0, 6), amounts, amounts), max_size=8))
def test_a_behaviour_ends_in_rehearsal_just_as_it_does_for_real(start, legs):
    async def mission(plane):
        for kind, a, b in legs:
            if kind == 0:
                await fly(plane, (a, b), (b, -a))
            elif kind == 1:
                with plane.moving((a, -b)), plane.changing(fuel=-a):
                    await plane.until(it.fuel < plane.fuel - b)
            elif kind == 2:
                await sim.first(fly(plane, (a, b)), sim.sleep(b))
            elif kind == 3:
                await sim.all_of(plane.start(fly, (b, a)), asyncio.sleep(a))
            elif kind == 4:
                plane.send(Note(a), to=plane, delay=b)
                plane.speed = (await plane.receive()).message.text
            elif kind == 5:
                await plane.tank.put(a)
            plane.knowledge.setdefault("times", []).append(sim.now())

    def summary(plane):
        return plane.position, plane.fuel, plane.speed, plane.knowledge, plane.tank.level

    async def model():
        await sim.sleep(start)
        plane = Plane(position=(0, 0), tank=sim.Container())
        rehearsal = plane.rehearse(mission)
        await plane.start(mission)
        assert (rehearsal.now, summary(rehearsal.actor)) == (sim.now(), summary(plane))

    sim.run(model)


@pytest.mark.actorsim
async def test_keywords_that_are_not_its_own_go_to_the_behaviour_as_copies():
    class Porter(sim.Actor):
        async def carry(self, *, bags):
            await sim.sleep(bags.pop())

    porter, bags = Porter(), [3]
    for behaviour in (porter.carry, Porter.carry):
        assert porter.rehearse(behaviour, bags=bags, horizon=5).elapsed == 3
    assert bags == [3]
    with pytest.raises(TypeError, match="horizen"):
        porter.rehearse(porter.carry, bags=bags, horizen=5)
