"""Call the public API at random with wrong things, and print what comes of each call.

usage: misuse.py FIRST_SEED LAST_SEED
"""

import copy
import inspect
import random
import re
import sys
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np

import actorsim as sim

# These start runs or processes of their own, or use files.
LEFT_OUT = {"run", "experiment", "Simulation", "load_slam", "read_log", "from_file", "read_map"}
LEFT_OUT |= {"foresee", "choose", "stop", "VirtualLoop", "Results", "Log", "SlamModel"}
# Users do not call these classes.
LEFT_OUT |= {"Pattern", "Task"}


class Robot(sim.Actor):
    team: object = 0
    fuel: float = sim.linear(default=5, record=True)


class Ping(sim.Message):
    value: object = None


async def behaviour(*args):
    await sim.sleep(1)


def without_init(kind):
    return type("Bare", (kind,), {"__init__": lambda self: None})()


def objects():
    robot = Robot(position=(0, 0))
    made = [robot, Robot(), sim.Resource(2, True), sim.Store(3, items=[1]), sim.Container(2, 5)]
    made += [sim.Event(), sim.Tally("tally"), sim.Level("level"), sim.lowlevel.Facility()]
    made += [without_init(type(thing)) for thing in made[1:]]
    made += [Robot.where(), sim.it.fuel, sim.it.team == 1, sim.Script(["Wait 1"]), sim.stage()]
    return [*made, sim.spawn(behaviour), sim.rng(), robot.changing(fuel=1), made[2].hold()]


NUMBERS = [0, 1, 2, -1, 0.5, True, 10**30, 10**400, 1e308, float("inf"), float("nan"), 1j]
NUMBERS += [Decimal("1.5"), Fraction(1, 2), np.float32(2), np.int64(1), np.array([1.0, 2.0])]
OTHERS = [None, None, "", "fuel", b"1", (), (1, 2), (1, 2, 3), (1, None), [3, 4], [(0, 1)], {}]
OTHERS += [{"a": 1}, Robot, Ping, Ping(), behaviour, abs, lambda *args: None, ...]


# The members of each class that are promised.
LISTING = Path(__file__).with_name("public_names.txt").read_text()
PUBLIC = {
    name: re.findall(r"^    (?:async )?([a-z]\w*)", body, re.MULTILINE)
    for name, body in re.findall(r"^class (\w+).*\n((?:    .*\n)*)", LISTING, re.MULTILINE)
}


def exported_base(kind):
    return next((base.__name__ for base in kind.__mro__ if base.__name__ in PUBLIC), None)


def targets(things):
    found = [(name, getattr(sim, name)) for name in sim.__all__]
    for thing in things:
        kind = type(thing)
        for name in sorted(PUBLIC.get(exported_base(kind), ())):
            found.append((f"{kind.__name__}.{name}", (thing, name)))
    return [pair for pair in found if pair[0].rpartition(".")[2] not in LEFT_OUT]


async def attempt(chance, target, things):
    def value():
        return chance.choice(chance.choice([NUMBERS, NUMBERS, OTHERS, OTHERS, things]))

    if type(target) is tuple:
        thing, name = target
        if not inspect.isroutine(getattr(type(thing), name)):
            setattr(thing, name, value())
            return getattr(thing, name)
        target = getattr(thing, name)
        if chance.random() < 0.1 and type(thing) is Robot and name != "where":
            target = getattr(Robot, name).__get__(chance.choice([5, "a", *things[2:5]]))
    if not callable(target):
        return copy.copy(value())
    try:
        parameters = list(inspect.signature(target).parameters.values())
    except ValueError:
        parameters = []
    args, keywords = [], {}
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords[chance.choice(["fuel", "position", "name"])] = value()
        elif parameter.default is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY:
            args.append(value())
        elif parameter.default is parameter.empty or chance.random() < 0.3:
            keywords[parameter.name] = value()
    result = target(*args, **keywords)
    if hasattr(type(result), "__aenter__"):
        async with result:
            return "held"
    if hasattr(type(result), "__enter__"):
        with result:
            return await sim.sleep(1)
    if isinstance(result, sim.Pattern):
        return result.count()
    return await result if inspect.isawaitable(result) else result


def shown(value):
    is_plain = isinstance(value, bool | int | float | None)
    return re.sub(r"\d{30,}", "huge", f"{value!r}") if is_plain else "something"


async def model(seed):
    chance, things = random.Random(seed), objects()
    for name, target in chance.sample(targets(things), 25):
        print(seed, name, end=" ", flush=True)
        try:
            print(shown((await sim.first(attempt(chance, target, things), sim.sleep(3)))[1]))
        except Exception as error:
            print(type(error).__name__)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        try:
            print(seed, "ends at", sim.run(model, params={"seed": seed}, log=seed % 2 == 1).now)
        except Exception as error:
            print(seed, "fails with", type(error).__name__)
