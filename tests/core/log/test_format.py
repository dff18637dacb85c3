import asyncio
import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

import actorsim as sim
from actorsim.core.log import records

MANUAL = Path(__file__).parents[3] / "docs" / "log-format.md"
COMMON = {"t", "seq", "event", "actor", "cause"}


class Robot(sim.Actor):
    speed: float = 1
    fuel: float = sim.linear(default=10, minimum=0, record=True)


class Ping(sim.Message):
    number: int


async def travel(robot):
    with robot.changing(fuel=-1):
        await robot.move((3, 4), speed=1)
    with robot.moving((1, 0)):
        await sim.sleep(1)


async def charge(robot, dock, timeout):
    with suppress(TimeoutError):
        async with dock.hold(timeout=timeout):
            await sim.sleep(2)


async def fail(robot):
    raise ValueError("flat")


async def meet(ann, bob):
    with Robot.where().within(1, of=ann).watch() as watch:
        chase = bob.start(lambda me: sim.chase(me, ann, speed=1))
        await watch.get()
        await chase
    with sim.attached(bob, to=ann):
        await sim.until_within(bob, 1, of=ann)
    bob.start(sim.until_beyond, 1, ann)
    await sim.sleep(1)
    bob.position = (1, 1)
    with Robot.where().visible(ann, walls=[[(8, 8), (9, 9)]]).watch():
        pass


async def meet_on_a_map():
    sim.Traffic(sim.Map.from_grid([".."]))
    floor = sim.Map({"a": (0, 0), "b": (1, 0), "c": (2, 0)}, [("a", "b"), ("b", "c")])
    traffic, robots = sim.Traffic(floor), [Robot(position=(x, 0)) for x in (0, 2)]
    for robot in robots:
        traffic.add(robot)
    await traffic.go(robots[0], "b", speed=1)
    with suppress(TimeoutError):
        await traffic.go(robots[1], "b", speed=1, timeout=1)
    robots[1].rehearse(lambda robot: traffic.go(robot, "b", speed=1))
    await sim.all_of(traffic.go(robots[0], "a", speed=1), traffic.go(robots[1], "b", speed=1))
    floor.close("a", "b")
    nodes, door = (
        {"a": (0, 0, 0), "b": (0, 0, 3), "c": (1, 0, 0)},
        sim.Lane("a", "c", delay=1, group=1),
    )
    sim.Traffic(sim.Map(nodes, [door], lifts=[sim.Lift("car", ["a", "b"])], no_waiting=["a"]))


async def lock_up(robot):
    async def take(robot, first, second):
        async with first.hold():
            await sim.sleep(1)
            async with second.hold():
                pass

    doors = sim.Resource(), sim.Resource()
    robot.start(take, *doors)
    robot.start(take, *doors[::-1])
    await sim.sleep(2)


async def every_event(script, space):
    if space is not None:
        sim.space(space)
    sim.stage().places = {"home": (0, 0)}
    ann, bob = Robot(name="ann", position=(0, 0)), Robot(name="bob", position=(1, 1))
    ann.rehearse(travel)
    ann.rehearse(charge, sim.Resource(), timeout=None, knowledge={"hurry": True})
    bob.rehearse(sim.Script(["Wait 0"]).run)
    await sim.Script(["Wait 0"]).run(bob)
    sim.Tally("weight", record=True).add(1)
    sim.Layer("fire", [[0, 1]], record=True)
    sim.gauge("fuel", lambda: ann.fuel)
    await ann.start(sim.TaskNetwork({"Travel": sim.Step(travel)}).route("Travel"))
    await meet(ann, bob)

    dock = sim.Resource(name="dock", record=True)
    charging = [ann.start(charge, dock, timeout) for timeout in (None, 1, None)]
    await sim.until(lambda: dock.waiting == 2)
    dock.queue[-1].priority = 1
    await sim.all_of(*charging)
    dock.capacity = 2
    if space is None:
        await meet_on_a_map()

    ann.send(Ping(1), to=bob, loss=1)
    ann.send(Ping(2), to=bob, delay=1)
    await bob.receive(Ping)
    bob.log.info("heard", number=2)

    handlers = {"NoPlace": lambda error, actor: sim.Recovery.SKIP}
    await bob.start(sim.Script.from_file(script, error_handlers=handlers).run)
    with suppress(ValueError, asyncio.CancelledError):
        await bob.start(fail)
    bob.stop()
    await sim.choose([1, 2], cost=sim.now, horizon=0)
    await lock_up(ann)
    raise RuntimeError("the end")


def run_every_event(folder, space=None):
    script = folder / "round.script"
    script.write_text("Emit Ready\nGo nowhere\nGo home\n")
    params = {"script": str(script), "space": space}
    with pytest.raises(RuntimeError, match="the end"):
        sim.run(every_event, params=params, every=5, log=folder / "run.jsonl")
    return sim.read_log(folder / "run.jsonl")


def fields_by_event(log):
    found = defaultdict(set)
    for record in log:
        if "level" not in record:
            found[record.event] |= record.keys() - COMMON
    return found


def section(heading):
    return MANUAL.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def names_in(text):
    return set(re.findall(r"`(\w+)`", text))


def documented_events():
    """Each row of a table names events, or else continues the last row, and then their fields."""
    found, events = defaultdict(set), set()
    for named, fields in re.findall(r"^\|(.*?)\|(.*?)\|", section("The engine's events"), re.M):
        events = names_in(named) or events
        for event in events:
            found[event] |= names_in(fields)
    return found


def test_the_documented_fields_are_the_ones_written(tmp_path):
    log = run_every_event(tmp_path)
    (tmp_path / "torus").mkdir()
    on_a_torus = run_every_event(tmp_path / "torus", sim.Torus(50, 50))
    assert fields_by_event([*log, *on_a_torus]) == documented_events()
    assert set(log.header) == names_in(section("The header"))
    assert names_in(section("Every record")) == COMMON


def test_each_kind_of_record_in_the_core_is_documented():
    kinds = [kind for kind in vars(records).values() if isinstance(getattr(kind, "NAME", 0), str)]
    declared = {kind.NAME: set(kind.__struct_fields__) - COMMON for kind in kinds}
    assert declared
    assert declared.items() <= documented_events().items()


def test_the_sample_of_version_1_is_untouched(sample):
    content = sample.read_text(encoding="utf-8").encode()
    assert hashlib.sha256(content).hexdigest()[:16] == "c9db2ddf6c40e950"


def test_no_event_or_field_of_version_1_has_gone(sample):
    then, now = fields_by_event(sim.read_log(sample)), documented_events()
    assert len(then) == 24
    assert {event: fields - now[event] for event, fields in then.items()} == {
        e: set() for e in then
    }


def test_the_sample_of_version_1_is_read(sample):
    log = sim.read_log(sample)
    assert (log.header["version"], log.header["model"]) == (1, "every_event")
    [path] = [record.path for record in log.where("ann", "motion") if "path" in record]
    assert path == [[5, 3, 4]]
    # The trip takes 6, two charges 4, and the message 1.
    assert [(record.t, record.number) for record in log.where(event="heard")] == [(11, 2)]
