"""Watches, and the waits and milestones that are built on them. Times are worked out by hand."""

import math

import pytest
import shapely
from pytest import approx

import actorsim as sim
from actorsim import it
from actorsim.core.sensing.tracking import tracker_of
from actorsim_clock import kernel

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


class Bird(sim.Actor):
    flying: bool = True
    fuel: float = sim.linear(default=10, minimum=0)

    @property
    def is_tired(self):
        return self.fuel < 2


class Hawk(Bird):
    pass


async def fly(bird, *waypoints, speed=1):
    await bird.move(*waypoints, speed=speed)


async def drift(bird, velocity):
    with bird.moving(velocity):
        await sim.Event().wait()


def near(of=(0, 0), radius=5):
    return Bird.where().within(radius, of=of)


async def changes_in(pattern, duration):
    with pattern.watch() as watch:
        await sim.sleep(duration)
    return [(c.actor.name, c.entered, approx(c.time, abs=1e-7)) async for c in watch]


def value_of(model, **settings):
    return sim.run(model, **settings).value


def test_both_may_be_moving():
    async def model():
        scout = Bird(position=(0, 0))
        scout.start(fly, (100, 0))
        Hawk(name="h", position=(20, 3)).start(fly, (-100, 3))
        return await changes_in(near(scout), 50)

    assert value_of(model) == [("h", True, 8), ("h", False, 12)]


def test_every_cause_is_reported_in_order_of_time_and_then_of_creation():
    async def meddle(a, b):
        await sim.sleep(1)
        b.position = (9, 9)
        a.flying = False
        await sim.sleep(1)
        c = Bird(name="c", position=(1, 1))
        with c.changing(fuel=-2):
            await sim.sleep(4)
        c.fuel = 9
        await sim.sleep(1)
        c.stop()

    async def model():
        sim.spawn(meddle, Bird(name="a", position=(0, 0)), Bird(name="b", position=(3, 4)))
        return await changes_in(near().where(it.flying, it.fuel > 4), 9)

    run = sim.run(model, log=True)
    assert run.value == [
        ("a", True, 0), ("b", True, 0), ("a", False, 1), ("b", False, 1),
        ("c", True, 2), ("c", False, 5), ("c", True, 6), ("c", False, 7),
    ]  # fmt: skip
    reasons = [record.reason for record in run.log.where(event=["enter", "exit"])]
    assert " ".join(reasons) == "present present change change create crossing change stop"


def test_the_log_leads_from_an_entry_to_the_motion_and_on_to_what_it_woke():
    async def model():
        Bird(position=(9, 0)).start(fly, (0, 0))
        (await near().until_any()).log.info("seen")

    log = sim.run(model, log=True).log
    [seen] = log.where(event="seen")
    assert [record.event for record in log.why(seen.seq)][:3] == ["seen", "enter", "motion"]


@pytest.mark.parametrize(("y", "times"), [(5, [10, 10]), (5 + 1e-9, []), (4, [7, 13])])
def test_a_graze_is_an_entry_and_an_exit(y, times):
    async def model():
        Bird(position=(-10, y)).start(fly, (10, y))
        return [time for *_, time in await changes_in(near(), 30)]

    assert value_of(model) == times


def test_a_polygon_may_have_holes_and_parts():
    ring = shapely.Polygon(SQUARE, [[(4, 4), (6, 4), (6, 6), (4, 6)]])
    zone = shapely.MultiPolygon([ring, shapely.box(20, 0, 21, 10)])

    async def model():
        Bird(position=(-1, 5, 99)).start(fly, (30, 5, 99))
        return [time for *_, time in await changes_in(Bird.where().inside(zone), 40)]

    assert value_of(model) == [1, 5, 7, 11, 21, 22]


def test_the_waits_for_a_first_and_a_last_match():
    async def model():
        first, second = Bird(position=(-9, 0)), Bird(position=(-15, 0))
        first.start(fly, (99, 0))
        second.start(fly, (99, 0))
        await near().until_none()
        with pytest.raises(TimeoutError):
            await near().until_any(timeout=3)
        assert (await near().until_any(), sim.now()) == (first, approx(4))
        await sim.sleep(7)
        assert (await near().until_any(), sim.now()) == (first, approx(11))
        await near().until_none()
        assert sim.now() == approx(20)
        await sim.until_within(second, 2, of=(22, 0))
        assert sim.now() == approx(35)
        await sim.until_beyond(second, 2, of=(22, 0))
        assert sim.now() == approx(39)

    sim.run(model)


def test_a_get_that_times_out_or_is_interrupted_takes_nothing():
    async def listen(bird, watch):
        with pytest.raises(sim.Interrupted):
            await watch.get()

    async def model():
        bird = Bird(position=(9, 0))
        with near().watch() as watch:
            with pytest.raises(TimeoutError):
                await watch.get(timeout=1)
            task = bird.start(listen, watch)
            await sim.sleep(1)
            bird.position = (0, 0)
            task.interrupt()
            await task
            assert await watch.get() == (bird, True, 2)
        with pytest.raises(RuntimeError, match="closed"):
            await watch.get()

    sim.run(model)


@pytest.mark.parametrize("space", [None, sim.Torus(100, 100)])
def test_a_watch_keeps_a_run_going_only_while_a_change_is_to_come(space):
    async def model(y):
        sim.space(space)
        Bird(position=(-40, y)).start(drift, (1, 0))
        await near().until_any()

    assert sim.run(model, params={"y": 3}).now == approx(36)
    with pytest.raises(sim.Deadlock, match=r"any of Bird.where\(within\(5"):
        sim.run(model, params={"y": 6})


def test_a_condition_that_cycles_for_ever_without_holding_is_a_deadlock():
    class Clock(sim.Actor):
        angle: float = sim.linear(default=0, rate=1)

    async def model(angle):
        Clock()
        await Clock.where(it.angle % 4 > angle).until_any()

    assert sim.run(model, params={"angle": 3}).now == approx(3)
    with pytest.raises(sim.Deadlock):
        sim.run(model, params={"angle": 5})


def test_a_long_way_through_empty_space_takes_few_steps():
    async def model():
        Bird(position=(-1e9, 0)).start(fly, (1e9, 0))
        await near().until_any()
        # Each entry in the agenda takes one.
        return next(tracker_of(kernel.innermost()).serials)

    run = sim.run(model)
    assert run.now == approx(1e9 - 5, abs=1e-6)
    assert 1 < run.value < 200


def test_a_rehearsal_says_whether_a_route_would_be_seen():
    async def is_seen(me, guard, *route):
        winner, _ = await sim.first(sim.until_within(me, 5, of=guard), me.move(*route, speed=1))
        return sim.now() if winner == 0 else None

    async def model():
        me, guard = Bird(position=(0, 0)), Bird(position=(20, 3))
        guard.start(fly, (-100, 3))
        await sim.sleep(0)
        with near(guard).watch() as real:
            found = [me.rehearse(is_seen, guard, goal).value for goal in [(30, 0), (0, -30)]]
            return found, (await real.get()).time

    assert value_of(model) == ([approx(8), None], approx(16))


def test_a_rehearsal_reads_its_own_copy_of_a_watch():
    async def read(me, watch):
        me.start(fly, (0, 0))
        return [(await watch.get())[::2] for _ in range(2)]

    async def model():
        me, other = Bird(position=(9, 0)), Bird(position=(1, 0))
        with near().watch() as watch:
            assert me.rehearse(read, watch).value == [(other, 0), (me, approx(4))]
            await sim.sleep(9)
        assert [change async for change in watch] == [(other, True, 0)]

    sim.run(model)


def test_a_run_in_pieces_writes_the_same_log():
    async def model():
        for n in range(5):
            Bird(position=(-20 - n, n)).start(fly, (50, 0), (-50, 1))
        await changes_in(near() | Bird.where().inside(SQUARE), 200)

    with sim.Simulation(model, log=True) as simulation:
        for time in range(0, 200, 7):
            simulation.advance(time)
        simulation.advance()
        pieces = list(simulation.finish().log)
    assert pieces == list(sim.run(model, log=True).log)
    assert sum(record.event == "enter" for record in pieces) == 10


def test_a_watch_that_nobody_reads_warns_once():
    async def model():
        bird = Bird()
        with Bird.where(it.flying).watch():
            for _ in range(10_100):
                bird.flying = not bird.flying
                await sim.sleep(1)

    with pytest.warns(RuntimeWarning, match="unread changes.*close") as caught:
        sim.run(model)
    assert len(caught) == 1


def test_a_failure_of_the_condition_goes_to_whoever_watches():
    async def spoil(bird):
        bird.flying = "high"

    async def model():
        task = Bird().start(spoil)
        with pytest.raises(TypeError):
            await Bird.where(it.flying > 1).until_any()
        await task

    sim.run(model)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda b: Bird.where(lambda x: x.flying).watch(), TypeError, "Write the condition with"),
        (lambda b: Bird.where(it.is_tired).until_any(), TypeError, "is a property. Write out"),
        (lambda b: Bird.where(1 / it.fuel > 1).watch(), TypeError, "write a > 2"),
        (lambda b: near(radius=-1), ValueError, "radius"),
        (lambda b: sim.until_within(b, math.nan, of=(0, 0)), ValueError, "radius"),
        (lambda b: sim.until_within(b, 1, of=b), ValueError, "another actor"),
        (lambda b: sim.until_beyond((0, 0), 1, of=b), TypeError, "must be an actor"),
        (lambda b: Bird.where().inside(SQUARE[:2]), ValueError, "three different corners"),
        (lambda b: Bird.where().inside([(0, 0), (1, 1), (1, 0), (0, 1)]), ValueError, "in order"),
        (lambda b: Bird.where().inside(shapely.LineString(SQUARE)), ValueError, "buffer"),
        (lambda b: Bird.where().inside(5), TypeError, "takes corners"),
        (lambda b: sim.milestone("m", True), TypeError, "takes a pattern"),
    ],
)
def test_mistakes_name_their_fix(make, error, words):
    async def model():
        make(Bird(position=(0, 0)))

    with pytest.raises(error, match=words):
        sim.run(model)


async def crossing():
    bird = Bird(position=(-10, 3))
    sim.milestone("near", near())
    sim.milestone("low", Bird.where(it.fuel < 4))
    sim.milestone("never", near((0, 9)))
    with bird.changing(fuel=-0.5):
        await bird.move((10, 3), speed=1)


def test_a_milestone_on_a_pattern_is_exact():
    expected = {"near.reached": 1, "near.time": 6, "low.reached": 1, "low.time": 12}
    assert sim.run(crossing).metrics == approx({**expected, "never.reached": 0})
    assert sim.run(crossing, until=7).metrics["near.time"] == approx(6)
    assert sim.experiment(crossing, replications=2).estimate("low.time").mean == approx(12)


@pytest.mark.parametrize("every", [None, 2])
def test_a_milestone_on_a_function_of_what_changes_is_exact(every):
    async def model():
        bird = Bird()
        sim.milestone("low", lambda: bird.fuel < 5)
        with bird.changing(fuel=-1):
            await sim.sleep(9)

    assert sim.run(model, until=8, every=every).metrics["low.time"] == pytest.approx(5)


def test_a_crash_ends_the_actors_watches_and_its_flight_but_it_is_still_seen():
    class Drone(sim.Actor):
        pass

    heard = []

    async def look(drone):
        with Drone.where().within(3, of=drone).watch() as watch:
            async for change in watch:
                heard.append((drone.name, change.entered, change.time))

    async def fly(drone):
        await drone.move((-20, 0), speed=1)

    async def model():
        post, drone = Drone(name="post", position=(0, 0)), Drone(name="drone", position=(10, 0))
        post.start(look)
        drone.start(look)
        drone.start(fly)
        await sim.sleep(8)
        sim.crash(drone)
        await sim.sleep(100)
        assert (drone.position, sim.velocity(drone)) == ((2, 0), (0, 0))
        await drone.start(fly)

    log = sim.run(model, log=True).log
    assert heard == [("drone", True, 7), ("post", True, 7), ("post", False, approx(113))]
    assert [record["t"] for record in log.where("drone", "watch_end")] == [8]


@pytest.mark.actorsim
async def test_a_rehearsal_that_comes_to_a_watch_late_is_refused():
    async def ask(scout):
        await sim.sleep(1)
        return await tower.knowledge["watch"].get()

    tower = sim.Actor(knowledge={"watch": sim.Actor.where().watch()})
    with pytest.raises(sim.RehearsalLeak, match="has missed the changes"):
        sim.Actor().rehearse(ask)
