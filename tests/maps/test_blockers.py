"""The log names who is in the way, on maps small enough to work by hand."""

import pytest
from pytest import approx

import actorsim as sim

CROSSROADS = sim.Map.from_grid(["##.##", "##.##", ".....", "##.##", "##.##"])


def fleet(floor, spacing=None, **points):
    traffic = sim.Traffic(floor, name="aisles", spacing=spacing)
    robots = [sim.Actor(name=name, position=point) for name, point in points.items()]
    for robot in robots:
        traffic.add(robot)
    return traffic, *robots


def booked(model):
    return {
        record.actor: record.waits for record in sim.run(model, log=True).log.where(event="booked")
    }


def test_a_new_blocker_is_logged_when_it_changes():
    async def model():
        floor = sim.Map.from_grid(["......"] * 3)
        traffic, sitter, first, second = fleet(floor, sitter=(5, 1), first=(0, 0), second=(0, 2))
        for robot in first, second:
            robot.start(lambda robot: traffic.go(robot, (5, 1), speed=1))
        await sim.sleep(10)
        await traffic.go(sitter, (2, 1), speed=1)

    records = sim.run(model, log=True).log.where(actor="second", event="held_up")
    assert [(record.t, record.by) for record in records] == [(5, ["sitter"]), (10, ["first"])]


@pytest.mark.parametrize(("spacing", "lasts"), [(None, 2), (0.5, 0.5 * 2**0.5)])
def test_a_booked_wait_names_whom_it_lets_pass(spacing, lasts):
    async def model():
        traffic, a, b = fleet(CROSSROADS, spacing, a=(0, 2), b=(2, 0))
        await sim.all_of(traffic.go(a, (4, 2), speed=1), traffic.go(b, (2, 4), speed=1))

    [(name, [(start, end, by)])] = booked(model).items()
    assert (name, end - start, by) == ("b", approx(lasts), ["a"])


def test_every_booked_wait_in_a_busy_hall_names_somebody():
    """Some wait for a way out that their own booking then moves."""
    floor = sim.Map.from_grid([".......", ".##.##.", "......."])

    async def work(robot, traffic):
        while True:
            await traffic.go(robot, robot.rng.choice(list(floor.nodes)), speed=1, stay=3)
            await sim.sleep(3)

    async def model():
        traffic, *robots = fleet(floor, **{f"r{x}": (x, 0) for x in range(5)})
        for robot in robots:
            robot.start(work, traffic)
        await sim.sleep(150)

    logged = sim.run(model, log=True)
    named = [by for record in logged.log.where(event="booked") for _, _, by in record.waits]
    assert len(named) > 30 and all(named)
    assert logged.metrics == sim.run(model).metrics


def test_a_turn_is_no_wait():
    async def model():
        traffic, a = fleet(CROSSROADS, a=(0, 2))
        await traffic.go(a, (2, 0), speed=1, turn_rate=30)

    assert booked(model) == {}


def test_a_wait_for_a_lift_names_its_rider():
    nodes = {"a": (0, 0, 0), "b": (2, 0, 0), "foot": (1, 0, 0), "head": (1, 0, 4)}
    nodes |= {"c": (0, 0, 4), "d": (2, 0, 4)}
    lanes = [("a", "foot"), ("b", "foot"), ("c", "head"), ("d", "head")]
    floor = sim.Map(nodes, lanes, lifts=[sim.Lift("lift", ["foot", "head"], speed=1)])

    async def model():
        traffic, a, b = fleet(floor, a=nodes["a"], b=nodes["b"])
        await sim.all_of(traffic.go(a, "c", speed=1), traffic.go(b, "d", speed=1))

    # The cabin is up at t=5 and down again at t=9, and b takes 1 to step in.
    assert booked(model) == {"b": [[0, 8, ["a"]]]}


def test_a_blocked_rehearsal_names_who_is_in_the_way_or_holds_what_it_wants():
    async def use(robot, dock):
        async with dock.hold():
            await sim.Event().wait()

    async def model():
        traffic, a, b = fleet(CROSSROADS, a=(0, 2), b=(2, 2))
        dock = sim.Resource(name="dock")
        b.start(use, dock)
        await sim.sleep(1)
        for goal in (4, 2), (1, 2):
            a.rehearse(lambda robot, goal=goal: traffic.go(robot, goal, speed=1))
        a.rehearse(use, dock)

    far, near, held = sim.run(model, log=True).log.where(event="rehearsal")
    waiting_for = "aisles.go(a, (4, 2)), with b in the way"
    assert far.blocked == {"waiting_for": [waiting_for], "by": ["b"]}
    assert "blocked" not in near
    assert held.blocked["by"] == ["b"]
