import abc
import copy
import dataclasses
import enum
import functools
import itertools
import random
import re
import sys
import weakref
from asyncio import CancelledError
from pathlib import Path
from typing import ClassVar

import numpy
import pytest

import actorsim as sim

run = pytest.mark.actorsim


class Robot(sim.Actor):
    kinds: ClassVar[int] = 3
    speed: float
    team: str = "red"
    cargo: list = sim.attribute(factory=list)

    @property
    def pace(self):
        return 1 / self.speed

    @pace.setter
    def pace(self, pace):
        self.speed = 1 / pace

    @property
    def broken(self):
        return self.cargo.weight

    async def double(self, x, extra=0):
        return 2 * x + extra


class Racer(Robot):
    speed = 9.0


@run
async def test_attributes_take_keywords_defaults_and_factories():
    a, b = Robot(speed=1), Racer(team="blue")
    a.cargo.append("box")
    assert (a.speed, a.team, a.cargo) == (1, "red", ["box"])
    assert (b.speed, b.team, b.cargo, b.kinds) == (9, "blue", [], 3)
    b.pace = 4
    assert b.speed == 0.25


@run
async def test_generated_names_count_per_class_and_skip_those_taken():
    Robot(name="Robot-2", speed=1)
    names = [Robot(speed=1).name, Racer().name, Robot(speed=1).name]
    assert names == ["Robot-1", "Racer-1", "Robot-3"]
    with pytest.raises(ValueError, match="already an actor named 'Racer-1'"):
        Racer(name="Racer-1")


@run
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: Robot(sped=1), TypeError, "no attribute 'sped'. Did you mean 'speed'"),
        (lambda: Robot(), TypeError, r"needs a value for 'speed': write Robot\(speed="),
        (lambda: Robot(1), TypeError, r"by keyword, as in Robot\(speed="),
        (lambda: Racer(name=7), TypeError, "must be some text"),
        (lambda: setattr(Racer(), "teem", 1), AttributeError, "Did you mean 'team'.*declare it"),
        (lambda: setattr(Racer(), "name", "x"), AttributeError, "cannot be renamed"),
        (lambda: setattr(Racer, "team", "x"), AttributeError, "cannot be set on the class"),
        (lambda: Racer().position, AttributeError, "Racer-1 has no position"),
        (lambda: Racer().broken, AttributeError, "'list' object has no attribute 'weight'"),
        (lambda: Racer(position=(1,)), TypeError, "2 or 3 numbers"),
        (lambda: Racer(position=("1", "2")), TypeError, "2 or 3 numbers"),
        (lambda: Racer(position=(1, float("nan"))), ValueError, "finite"),
        (lambda: copy.copy(Racer()), TypeError, "use rehearse"),
        (lambda: sim.rng(object()), TypeError, "takes a name"),
        (lambda: sim.stage().plaecs, AttributeError, "stage has no 'plaecs'"),
    ],
)
async def test_a_mistake_is_named_with_its_fix(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
    assert not Robot.where(sim.it.name == "Robot-1").exists()


@run
async def test_the_traceback_of_a_misspelt_read_offers_the_attribute(capsys):
    with pytest.raises(AttributeError, match="has no attribute 'teem'") as caught:
        _ = Racer().teem
    sys.__excepthook__(caught.type, caught.value, caught.tb)
    # Each Python words it a little differently.
    assert re.search(r"Did you mean\W+team'", capsys.readouterr().err)


@pytest.mark.parametrize("name", ["start", "position", "name", "log", "knowledge", "until"])
def test_a_field_may_not_take_one_of_actors_names(name):
    with pytest.raises(TypeError, match=f"clashes with Actor.{name}"):
        type("Bad", (sim.Actor,), {"__annotations__": {name: int}})


def test_state_that_actors_or_rehearsals_would_share_is_refused():
    with pytest.raises(TypeError, match=r"attribute\(factory=list\)"):
        type("Bad", (sim.Actor,), {"__annotations__": {"seen": list}, "seen": []})
    with pytest.raises(TypeError, match="cached_property"):
        type("Bad", (sim.Actor,), {"route": functools.cached_property(len)})


@run
async def test_an_abstract_class_can_be_mixed_in():
    class Flier(abc.ABC):
        @abc.abstractmethod
        def ceiling(self): ...

    class Kite(Racer, Flier):
        def ceiling(self):
            return 50

    assert isinstance(Kite(), Flier)
    assert [kite.ceiling() for kite in Racer.where()] == [50]


@run
async def test_post_init_runs_and_a_function_can_be_a_default():
    class Thinker(Racer):
        policy: object = min

        def __post_init__(self):
            self.cargo.append(self.policy(1, 2))

    class Greedy(Thinker):
        def policy(a, b):
            return a + b

    assert (Thinker().cargo, Greedy().cargo, Greedy(policy=max).cargo) == ([1], [3], [2])


def test_a_mixin_with_attributes_must_be_an_actor():
    with pytest.raises(TypeError, match="Battery declares attributes"):
        type("Bad", (type("Battery", (), {"charge": sim.linear()}), sim.Actor), {})


def test_an_actor_needs_a_run():
    with pytest.raises(sim.OutsideRun, match="only inside a run"):
        Racer()


@run
async def test_a_subclass_may_have_its_own_initialiser():
    class Tidy(Robot):
        def __init__(self, pace):
            super().__init__(speed=1 / pace)

    class Hasty(Robot):
        def __init__(self):
            self.speed = 1

    assert Tidy(2).speed == 0.5
    with pytest.raises(AttributeError, match=r"must call super\(\).__init__"):
        Hasty()


@run
async def test_start_takes_functions_methods_and_partials():
    robot = Racer()
    assert await robot.start(Robot.double, 1) == 2
    assert await robot.start(robot.double, 2) == 4
    assert await robot.start(functools.partial(robot.double, extra=1), 3) == 7
    assert await robot.start(functools.partial(Robot.double, extra=1), 4) == 9


@run
async def test_stop_cancels_every_behaviour_and_removes_the_actor():
    async def rest(robot, time):
        await sim.sleep(time)

    robot = Racer()
    tasks = []
    for n in range(40):
        tasks.append(robot.start(rest, 100 * (n % 2)))
        await sim.sleep(1)
    robot.stop()
    await sim.sleep(0)
    assert [task.cancelled() for task in tasks] == [False, True] * 20
    assert Robot.where().count() == 0
    with pytest.raises(RuntimeError, match="has stopped"):
        robot.start(rest, 1)


@run
async def test_an_actor_does_not_keep_what_a_finished_behaviour_returned():
    async def make(robot):
        return numpy.zeros(1)

    robot = Racer()
    made = weakref.ref(await robot.start(make))
    await sim.sleep(1)
    assert made() is None


@run
async def test_a_behaviour_that_stops_its_actor_may_return_but_takes_nothing_more():
    store = sim.Store(items=[1])

    async def leave(robot, greedy):
        robot.stop()
        return await store.get() if greedy else "bye"

    assert await Racer().start(leave, False) == "bye"
    with pytest.raises(CancelledError):
        await Racer().start(leave, True)
    assert store.items == [1]


def test_an_actors_stream_depends_on_the_seed_and_its_name_alone():
    async def draw(others):
        for _ in range(others):
            Racer().rng.random()
            sim.rng().random()
        return Racer(name="a").rng.random()

    alone = sim.run(draw, params={"others": 0}).value
    assert sim.run(draw, params={"others": 3}).value == alone
    assert sim.run(draw, params={"others": 0}, seed=1).value != alone


@run
async def test_an_actor_that_takes_over_a_name_does_not_repeat_its_draws():
    first = Racer(name="node")
    drawn = first.rng.random()
    first.stop()
    assert Racer(name="node").rng.random() != drawn


def test_each_run_has_a_fresh_stage_and_old_actors_can_only_be_read():
    async def model():
        assert not hasattr(sim.stage(), "depot")
        sim.stage().depot = Racer()
        return sim.stage().depot

    sim.run(model)
    kept = sim.run(model).value
    assert kept.speed == 9
    with pytest.raises(sim.OutsideRun, match="Racer-1 belongs to an earlier run"):
        kept.speed = 1


class Memory:
    def __init__(self):
        self.seen = []


@dataclasses.dataclass(frozen=True)
class Plan:
    steps: object


@pytest.mark.parametrize(
    "default",
    [Memory(), (1, []), Plan([]), random.Random(1), itertools.count(), numpy.zeros(2), [1, 2]],
    ids=lambda default: type(default).__name__,
)
def test_a_default_that_could_change_is_refused_unless_it_is_shared(default):
    with pytest.raises(TypeError, match=r"would share one .*factory=lambda"):
        type("Bad", (sim.Actor,), {"__annotations__": {"x": object}, "x": default})
    type("Good", (sim.Actor,), {"x": sim.attribute(default=default, shared=True)})


def test_a_default_that_cannot_change_is_accepted():
    mode = enum.Enum("Mode", "on off")
    floor, draw = sim.Map.from_grid([".."]), sim.sampler([1, 2], "draws")
    for default in [Plan((1, 2)), object(), mode.on, Path("a"), len, Memory, floor, draw]:
        kind = type("Good", (sim.Actor,), {"__annotations__": {"x": object}, "x": default})
        assert kind.x.default_value is default
