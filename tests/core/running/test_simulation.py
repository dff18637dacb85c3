"""A run that is driven from outside."""

import asyncio
import gc
import math
import random

import pytest

import actorsim as sim


class Robot(sim.Actor):
    speed: float = sim.attribute(default=1, record=True)
    fuel: float = sim.linear(default=100, rate=-1)


class Ping(sim.Message):
    pass


async def busy():
    desk, robots = sim.Resource(2, name="desk", quantiles=[0.5]), [Robot() for _ in range(4)]
    sim.milestone("low", lambda: robots[0].speed > 8)
    sim.gauge("fuel", lambda: robots[0].fuel)

    async def work(robot):
        while True:
            try:
                async with desk.hold(timeout=robot.rng.choice([1, 2.5])):
                    await sim.sleep(robot.rng.choice([0, 1, robot.rng.random() * 3]))
            except TimeoutError:
                robot.speed += 1
            robot.send(Ping(), delay=1, loss=0.5)
            robot.rehearse(lambda robot: sim.sleep(1))
            await asyncio.sleep(0.5)

    for robot in robots:
        robot.start(work)
    return robots


def story(run):
    series = {name: run.series(name) for name in run.series_names}
    return list(run.log), repr(run.metrics), series, run.messages, run.blocked, run.now


@pytest.mark.parametrize("seed", range(12))
def test_a_run_in_pieces_is_the_run_in_one(seed):
    chance = random.Random(seed)
    settings = {"seed": seed, "log": True, "shuffle": seed % 2, "warmup": 3}
    settings["every"] = chance.choice([None, 0.5, 7])
    with sim.Simulation(busy, **settings) as simulation:
        for pause in sorted(chance.choice([n % 30, chance.uniform(0, 30)]) for n in range(60)):
            simulation.advance(pause)
            assert simulation.now == pause < simulation.next_time
            assert simulation.call(Robot.where().count) == 4
            assert simulation.metrics["fuel"] == 100 - pause
        simulation.advance(30)
    assert story(simulation.finish()) == story(sim.run(busy, until=30, **settings))


async def waiter():
    await sim.sleep(10)
    return "done"


def test_it_shows_the_time_and_the_value_as_it_goes():
    with sim.Simulation(waiter) as simulation:
        seen = [(simulation.now, simulation.next_time, simulation.value)]
        for time in 9.5, 10, 12:
            simulation.advance(time)
            seen.append((simulation.now, simulation.next_time, simulation.value))
    assert seen == [(0, 0, None), (9.5, 10, None), (10, math.inf, "done"), (12, math.inf, "done")]


def test_a_cancelled_timer_is_not_the_next_time():
    async def model():
        await sim.first(sim.sleep(1), sim.sleep(5))
        await sim.sleep(20)

    with sim.Simulation(model) as simulation:
        simulation.advance(2)
        assert simulation.next_time == 21


async def one_robot():
    return Robot(position=(0, 0))


@pytest.fixture
def paused():
    with sim.Simulation(one_robot, log=True) as simulation:
        simulation.advance(1)
        yield simulation


def test_a_call_changes_the_run_and_waits_for_what_is_awaitable(paused):
    robot = paused.value
    paused.call(setattr, robot, "speed", 3)
    paused.call(robot.move, (6, 0), speed=robot.speed)
    assert (paused.now, robot.position, robot.fuel) == (3, (6, 0), 97)
    assert paused.finish().series("Robot-1.speed") == ([0, 1], [1, 3])


def test_what_a_call_wakes_has_run_when_it_returns(paused):
    event, woken = paused.call(sim.Event), []

    async def listen():
        woken.append(await event.wait())

    paused.call(lambda: sim.spawn(listen) and None)
    paused.call(event.set, "go")
    assert (woken, paused.now) == (["go"], 1)


def test_the_error_of_a_call_is_the_callers_and_the_run_goes_on(paused):
    store = paused.call(sim.Store, name="shelf")
    with pytest.raises(ZeroDivisionError):
        paused.call(lambda: 1 / 0)
    with pytest.raises(TimeoutError):
        paused.call(store.get, timeout=2)
    with pytest.raises(sim.Deadlock, match=r"simulation.call\(\) waits for shelf.get"):
        paused.call(store.get)
    paused.call(store.put, "box")
    assert (paused.now, store.items) == (3, ["box"])


@pytest.mark.parametrize(
    ("mistake", "error", "fix"),
    [
        (lambda s: s.advance(0.5), ValueError, r"backwards.*advance\(simulation.now \+ 0.5\)"),
        (lambda s: s.advance(math.inf), ValueError, "give it none"),
        (lambda s: s.advance(math.nan), ValueError, "must be finite"),
        (lambda s: setattr(s.value, "speed", 2), sim.OutsideRun, r"paused.*simulation.call"),
        (lambda s: s.value.stop(), sim.OutsideRun, r"paused.*simulation.call"),
        (lambda s: Robot(), sim.OutsideRun, r"simulation.call"),
        (lambda s: s.call(3), TypeError, r"write call\(store.put, item\)"),
        (lambda s: s.call(s.advance, 5), RuntimeError, "while it is advancing"),
        (lambda s: (s.finish(), s.advance(5)), RuntimeError, "ended at t=1.*make a new one"),
        (lambda s: (s.finish(), s.call(int)), RuntimeError, "cannot take a call"),
    ],
)
def test_a_mistake_names_its_fix(paused, mistake, error, fix):
    with pytest.raises(error, match=fix):
        mistake(paused)
    assert paused.finish().now == 1


def test_until_is_as_far_as_it_goes():
    with sim.Simulation(waiter, until=4) as simulation:
        with pytest.raises(ValueError, match="past until=4"):
            simulation.advance(5)
        assert not simulation.ended
        with pytest.raises(RuntimeError, match="ended at t=4, before"):
            simulation.call(sim.sleep, 5)
        assert (simulation.ended, simulation.call(sim.now)) == (True, 4)


@pytest.mark.parametrize(("ending", "outcome"), [(sim.stop, "stopped"), (lambda: 1 / 0, "failed")])
def test_a_stop_or_a_failure_ends_it_there(ending, outcome, tmp_path):
    async def model():
        await sim.sleep(2)
        ending()
        await sim.sleep(1)

    with sim.Simulation(model, log=tmp_path / "log") as simulation:
        try:
            simulation.advance(9)
        except ZeroDivisionError:
            assert outcome == "failed"
        assert (simulation.now, simulation.ended) == (2, True)
        with pytest.raises(RuntimeError, match=f"{outcome} at t=2"):
            simulation.advance(9)
    assert [*sim.read_log(tmp_path / "log")][-1].outcome == outcome


def test_simulations_take_turns_without_touching_each_other():
    together = [sim.Simulation(busy, seed=seed, log=True) for seed in (1, 2)]
    for time in range(11):
        for simulation in together:
            simulation.advance(time)
    for seed, simulation in zip((1, 2), together, strict=True):
        assert story(simulation.finish()) == story(sim.run(busy, seed=seed, until=10, log=True))


def test_one_that_is_dropped_cleans_up_in_its_own_time():
    notes = []

    async def dropped():
        try:
            await sim.sleep(99)
        finally:
            notes.append(sim.now())

    async def other():
        await sim.sleep(50)
        alive.clear()
        gc.collect()

    alive = [sim.Simulation(dropped)]
    alive[0].advance(3)
    sim.run(other)
    assert notes == [3]


class Wall:
    """A wall clock that moves only when it is slept on, or told to."""

    def __init__(self, monkeypatch):
        self.now = 1000.0
        monkeypatch.setattr("time.monotonic", lambda: self.now)
        monkeypatch.setattr("time.sleep", self.spend)

    def spend(self, seconds):
        self.now += seconds


def test_pace_puts_each_event_at_its_wall_time_and_changes_no_result(monkeypatch):
    wall, seen = Wall(monkeypatch), []

    async def model():
        for delay in 1, 4, 0, 2:
            wall.spend(0.1)
            await sim.sleep(delay)
            seen.append(wall.now - 1000)

    sim.run(model, pace=2, until=10)
    assert [*seen, wall.now - 1000] == pytest.approx([0.5, 2.5, 2.6, 3.5, 5])
    paced, free = (sim.run(busy, until=20, every=3, log=True, pace=pace) for pace in (5, None))
    assert story(paced) == story(free)


def test_falling_behind_warns_once_and_does_not_race_to_catch_up(monkeypatch):
    wall = Wall(monkeypatch)

    async def model():
        for cost in 5, 5, 0:
            wall.spend(cost)
            await sim.sleep(1)

    with pytest.warns(RuntimeWarning, match="at t=1 the run is 4 s behind pace=1") as warned:
        sim.run(model, pace=1)
    assert (len(warned), wall.now) == (1, 1011)


def test_a_milestone_sees_what_a_call_has_changed():
    async def model():
        robot = Robot()
        sim.milestone("fast", lambda: robot.speed > 100)
        return robot

    with sim.Simulation(model) as simulation:
        simulation.advance(2)
        simulation.call(setattr, simulation.value, "speed", 200)
        simulation.advance(10)
        assert simulation.metrics["fast.time"] == 2


def test_a_call_that_can_never_end_does_not_use_up_the_run():
    with sim.Simulation(one_robot, until=1000) as simulation:
        simulation.advance(5)
        with pytest.raises(sim.Deadlock):
            simulation.call(lambda: sim.Event().wait())
        assert (simulation.now, simulation.ended) == (5, False)


def test_a_call_that_is_cancelled_gives_an_ordinary_error(paused):
    async def patrol(robot):
        robot.stop()
        await sim.sleep(1)

    with pytest.raises(RuntimeError, match="was cancelled"):
        paused.call(lambda: Robot().start(patrol))


def test_shifts_that_nobody_waits_for_are_no_next_time():
    async def model():
        sim.Resource().schedule([(0, 1), (5, 0)], period=10)
        await sim.sleep(1)

    with sim.Simulation(model) as simulation:
        simulation.advance(1)
        assert simulation.next_time == math.inf


def test_a_log_can_be_read_between_calls_and_has_one_writer(tmp_path):
    path = tmp_path / "run.jsonl"
    with sim.Simulation(one_robot, log=path) as simulation:
        simulation.advance(1)
        with pytest.raises(ValueError, match="still logging"):
            sim.run(one_robot, log=path)
        with pytest.warns(RuntimeWarning, match="still going"):
            assert "create" in [record["event"] for record in sim.read_log(path)]
    sim.run(one_robot, log=path)


def test_reads_between_calls_see_closed_lanes_or_are_refused():
    floor = sim.Map.from_grid(["...", "..."])

    async def main():
        floor.close((0, 0), (1, 0))
        return sim.Actor(position=(0, 0))

    with sim.Simulation(main) as simulation:
        simulation.advance(1)
        assert floor.route(simulation.value, (2, 0)).length == 4
        assert floor.route((2, 0), simulation.value).length == 4
        assert sim.distance((0, 0), (3, 4)) == 5
        with pytest.raises(sim.OutsideRun, match="closed lanes"):
            floor.route((0, 0), (2, 0))
    assert floor.route((0, 0), (2, 0)).length == 2


def test_reads_between_calls_see_the_space_or_are_refused():
    async def main():
        sim.space(sim.Torus(10, 10))
        return sim.Actor(position=(0, 0))

    with sim.Simulation(main) as simulation:
        simulation.advance(1)
        assert sim.distance((9, 0), simulation.value) == 1
        with pytest.raises(sim.OutsideRun, match=r"simulation\.call"):
            sim.displacement((0, 0), (9, 0))
    assert sim.distance((0, 0), (9, 0)) == 9
