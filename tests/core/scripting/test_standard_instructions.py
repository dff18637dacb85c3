"""Go, Grab, Drop, Set, Send, Receive, Emit, Expect and Log."""

import enum
from dataclasses import dataclass
from typing import ClassVar

import pytest

import actorsim as sim
import actorsim_scripts

in_a_run = pytest.mark.actorsim


class Mode(enum.Enum):
    IDLE = 0
    BUSY = 1


class Robot(sim.Actor):
    wheels: ClassVar[int] = 4
    speed: float = 2
    carrying: list = sim.attribute(factory=list)
    charge: float = sim.linear(default=50, maximum=100)
    mode: Mode = Mode.IDLE
    label: str = ""
    trips = sim.attribute(default=0)
    _secret: int = 0


class Ping(sim.Message):
    pass


def robot_on_a_map(**options):
    sim.stage().places = {"dock": (0, 0), "store": (6, 8), 7: (6, 0), "cafe\u0301": (0, 2)}
    sim.stage().items = {"store": ["pills", "pills", 12]}
    return Robot(position=(0, 0), **options)


async def failure_of(text, actor):
    errors = []
    handlers = {"__default": lambda error, _: errors.append(error)}
    await sim.Script(text, error_handlers=handlers).run(actor)
    [error] = errors
    return str(error)


@in_a_run
@pytest.mark.parametrize(
    ("line", "position", "time"),
    [
        ("Go store", (6, 8), 5),
        ("Go -3 4", (-3, 4), 2.5),
        ("Go 7", (6, 0), 3),
        ("Go café", (0, 2), 1),
        ("Go dock", (0, 0), 0),
    ],
)
async def test_go_takes_the_distance_over_the_speed_and_emits(line, position, time):
    robot = robot_on_a_map()
    watcher = robot.start(lambda robot: sim.expect("EndOfPath"))
    await robot.start(sim.Script(line).run)
    assert (robot.position, sim.now(), await watcher) == (position, time, {"EndOfPath": None})


@in_a_run
async def test_go_in_three_dimensions_needs_no_places():
    drone = Robot(position=(0, 0, 0))
    await sim.Script("Go 2 3 6").run(drone)
    assert (drone.position, sim.now()) == ((2, 3, 6), 3.5)
    assert "Set sim.stage().places" in await failure_of("Go home", drone)


@in_a_run
async def test_grab_and_drop_move_one_item():
    robot = robot_on_a_map()
    await sim.Script("Go 6 8\nGrab pills\nGrab 12\nGo 7\nDrop pills").run(robot)
    assert sim.stage().items == {"store": ["pills"], 7: ["pills"]}
    assert robot.carrying == [12]


@in_a_run
async def test_grab_wakes_whoever_waits_on_what_is_carried():
    robot = robot_on_a_map()
    robot.start(sim.Script("Go store\nGrab pills\nWait 9").run)
    await robot.until(sim.it.carrying == ["pills"])
    assert sim.now() == 5


@in_a_run
@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("Go stor", "NoPlace: there is no place 'stor'. Did you mean 'store'?"),
        ("Grab pills", "NoItem: there is no 'pills' at dock."),
        ("Go store\nGrab pils", "NoItem: there is no 'pils' at store. Did you mean 'pills'?"),
        ("Go 1 1\nGrab pills", "NoPlace: there is no place at (1.0, 1.0)"),
        ("Go 1 1\nDrop tray", "NoPlace: there is no place at (1.0, 1.0)"),
        ("Drop pills", "NoItem: 'pills' is not among the items carried"),
        ("Set sped 1", "NoAttribute: Robot has no attribute 'sped' that a script can set. Did you"),
        ("Set speed fast", "BadValue: speed must be a number, not 'fast'"),
        ("Set carrying x", "BadValue: a word cannot be converted to list"),
        ("Send hi to=bobb", "NoActor: there is no actor 'bobb'. Did you mean 'bob'?"),
        ("Emit A to=nobody", "NoActor: "),
        ("Expect A timeout=2", "Timeout: timed out waiting for the tag 'A'"),
        ("Receive timeout=2", "Timeout: "),
    ],
)
async def test_a_failure_has_a_tag_and_loses_no_item(text, failure):
    robot = robot_on_a_map(name="bob", carrying=["tray"])
    assert (await failure_of(text, robot)).startswith(failure)
    assert (robot.carrying, sim.stage().items) == (["tray"], {"store": ["pills", "pills", 12]})


@in_a_run
async def test_set_converts_by_the_attributes_annotation():
    class Faster(Robot):
        speed = 9

    robot = Faster()
    await sim.Script("Set speed 3\nSet mode busy\nSet label 12\nSet charge 80\nSet trips 2").run(
        robot
    )
    assert (robot.mode, robot.label, robot.charge, robot.trips) == (Mode.BUSY, "12", 80, 2)
    assert repr(robot.speed) == "3.0"


@in_a_run
@pytest.mark.parametrize(
    "name", ["name", "position", "knowledge", "wheels", "start", "_secret", "_state", "__class__"]
)
async def test_set_reaches_only_declared_attributes(name):
    assert (await failure_of(f"Set {name} 1", Robot())).startswith("NoAttribute")


@in_a_run
async def test_set_on_any_object_reaches_only_its_annotated_attributes():
    @dataclass
    class Cart:
        load: int = 0
        wheels: ClassVar[int] = 4

    cart = Cart()
    assert (await failure_of("Set load 3\nSet wheels 5", cart)).startswith("NoAttribute")
    assert vars(cart) == {"load": 3}


@in_a_run
async def test_receive_selects_by_text_class_and_sender():
    ann, bob, eve = (Robot(name=name) for name in ("ann", "bob", "eve"))
    eve.start(sim.Script("Send go to=bob").run)
    ann.start(sim.Script("Send other to=bob\nSend go to=bob delay=2").run)
    ann.send(Ping(), to=bob, delay=5)
    await sim.Script("Receive go sender=ann").run(bob)
    assert (sim.now(), bob.knowledge["mail"].sender) == (2, ann)
    await sim.Script("Receive Ping\nReceive").run(bob)
    assert (sim.now(), bob.knowledge["mail"].sender) == (5, eve)
    assert (await bob.receive()).message == sim.ScriptMessage("other")


@in_a_run
async def test_send_goes_to_everyone_else_and_emit_to_the_actor_named():
    ann, bob, eve = (Robot(name=name) for name in ("ann", "bob", "eve"))
    others = [robot.start(sim.Script("Receive hi\nExpect A").run) for robot in (bob, eve)]
    await ann.start(sim.Script("Send hi\nWait 1\nEmit A to=eve\nWait 1").run)
    assert [task.done() for task in others] == [False, True]


def test_log_lands_in_the_runs_log_as_the_actors_own_entry():
    async def main():
        await sim.Script("Log x=3 and 'two  spaces'").run(Robot(name="r"))

    [record] = [record for record in sim.run(main, log=True).log if "level" in record]
    assert (record["actor"], record["event"]) == ("r", "x=3 and two  spaces")


def test_the_bare_interpreter_has_only_the_instructions_that_need_no_actor_class():
    bare = set(actorsim_scripts.Instructions.standard())
    assert bare == {"Wait", "Emit", "Expect", "Log"}
    added = {"Go", "Grab", "Drop", "Set", "Send", "Receive"}
    assert set(sim.Instructions.standard()) == bare | added
