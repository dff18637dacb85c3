"""Circles of waiting, among resources and traffic."""

import asyncio
import math
import warnings
from contextlib import suppress

import anyio
import pytest

import actorsim as sim

CORRIDOR = sim.Map.from_grid(["....."])


def outcome(model, until=100, **params):
    """The gridlocks of a run, as their times and actors. It must warn if it has any."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        run = sim.run(model, params=params, until=until)
    assert len(warned) == bool(run.gridlocks)
    return [(since, [task.actor for task in blocked]) for since, blocked in run.gridlocks]


async def both(actor, first, second, pause=1, timeout=None):
    async with first.hold():
        await sim.sleep(pause)
        async with second.hold(timeout=timeout):
            pass


def start(name, behaviour, *args):
    return sim.Actor(name=name).start(behaviour, *args)


async def crossed(timeout=None):
    x, y = sim.Resource(name="x"), sim.Resource(name="y")
    start("a", both, x, y, 1)
    start("b", both, y, x, 3, timeout)
    start("behind", both, x, y)
    while True:
        await sim.sleep(1)


def test_a_gridlock_is_reported_while_the_rest_goes_on():
    with pytest.warns(RuntimeWarning, match=r"(?s)a gridlock.*Since t=3:.*a \(both\) waits for y"):
        [gridlock] = sim.run(crossed, until=50).gridlocks
    assert (gridlock.since, [task.actor for task in gridlock.blocked]) == (3, ["a", "b"])


def test_a_timeout_is_a_way_out():
    assert outcome(crossed, timeout=1000) == []


async def in_timeout(inner, delay=1000):
    async with asyncio.timeout(delay):
        await inner


async def in_cancel_scope(inner):
    with anyio.fail_after(1000):
        await inner


async def in_wait(inner, **options):
    await asyncio.wait([asyncio.create_task(inner), sim.spawn(sim.sleep, 1000)], **options)


async def in_task_group(inner):
    async with asyncio.TaskGroup() as group:
        group.create_task(inner)


async def in_anyio_group(inner):
    async with anyio.create_task_group() as group:
        group.start_soon(lambda: inner)


@pytest.mark.parametrize(
    ("wrap", "count"),
    [
        (in_timeout, 0),
        (in_cancel_scope, 0),
        (lambda inner: asyncio.wait_for(inner, 1000), 0),
        (lambda inner: sim.first(inner, sim.sleep(1000)), 0),
        (lambda inner: sim.first(sim.all_of(inner), sim.sleep(1000)), 0),
        (lambda inner: in_timeout(sim.spawn(lambda: inner)), 0),
        (lambda inner: in_timeout(in_task_group(inner)), 0),
        (lambda inner: in_timeout(asyncio.gather(asyncio.gather(inner))), 0),
        # It is not known what a library does with a cancellation.
        (lambda inner: in_timeout(asyncio.shield(inner)), 0),
        (lambda inner: asyncio.gather(inner, asyncio.sleep(1000)), 1),
        (in_task_group, 1),
        (in_anyio_group, 1),
        (lambda inner: in_timeout(inner, None), 1),
        (lambda inner: asyncio.wait_for(inner, None), 1),
        (lambda inner: sim.all_of(inner, sim.sleep(10)), 1),
        # The other branch may fail.
        (lambda inner: sim.all_of(inner, sim.Event().wait(timeout=1000)), 0),
        (lambda inner: sim.first(inner, sim.Event().wait()), 0),
        (lambda inner: sim.first(sim.all_of(inner), asyncio.Event().wait()), 0),
        (lambda inner: sim.first(inner, sim.sleep(math.inf)), 1),
        # A task that loses a race runs on.
        (lambda inner: sim.first(sim.spawn(lambda: inner), sim.sleep(1000)), 1),
    ],
)
def test_so_is_a_deadline_around_the_holds(wrap, count):
    async def model():
        x, y = sim.Resource(), sim.Resource()
        start("a", both, x, y)
        await wrap(both(None, y, x))

    assert len(outcome(model)) == count


@pytest.mark.parametrize(("stay", "expected"), [(1000, []), (None, [(5, ["a", "b", "c"])])])
def test_any_holder_who_can_go_on_is_a_way_out(stay, expected):
    async def model():
        x, y = sim.Resource(2), sim.Resource()
        start("a", both, x, y)
        start("b", both, y, x)
        start("c", both, x, y, stay or 5)

    assert outcome(model) == expected


@pytest.mark.parametrize(("amount", "expected"), [(1, []), (2, [(1, ["a", "b"])])])
def test_but_only_if_what_it_holds_is_enough(amount, expected):
    async def take(actor, first, second, pause=1):
        async with first:
            await sim.sleep(pause)
            async with second:
                pass

    async def model():
        x, y = sim.Resource(3), sim.Resource()
        start("a", take, x.hold(amount=2), y.hold())
        start("b", take, y.hold(), x.hold(amount=amount))
        start("c", take, x.hold(), sim.Resource().hold(), 1000)

    assert outcome(model) == expected


def test_waiting_for_anything_else_is_no_gridlock():
    async def keep(actor, resource):
        async with resource.hold():
            await sim.Store().get()

    async def model():
        x = sim.Resource()
        start("a", keep, x)
        start("b", both, sim.Resource(), x)
        start("c", both, sim.Resource(), sim.Resource(0))

    assert outcome(model) == []


def test_each_circle_is_one_gridlock_however_long():
    async def model():
        forks = [sim.Resource() for _ in range(2000)]
        for n, fork in enumerate(forks):
            start(f"p{n}", both, fork, forks[n - 1], 2)
        own = sim.Resource()
        start("greedy", both, own, own)

    assert outcome(model) == [(1, ["greedy"]), (2, [f"p{n}" for n in range(2000)])]


@pytest.mark.parametrize(
    ("wrap", "count"),
    [
        (lambda inner: sim.spawn(lambda: inner), 1),
        (lambda inner: sim.all_of(inner, sim.sleep(10)), 1),
        # The other branch may fail.
        (lambda inner: sim.all_of(inner, sim.Event().wait(timeout=1000)), 0),
        (lambda inner: sim.first(inner, sim.sleep(1000)), 0),
        (lambda inner: sim.first(inner, sim.Event().wait()), 0),
        (lambda inner: sim.first(inner, sim.sleep(math.inf)), 1),
        (lambda inner: sim.first(sim.spawn(lambda: inner)), 1),
        (lambda inner: in_timeout(asyncio.shield(inner)), 0),
        (lambda inner: asyncio.wait_for(asyncio.shield(inner), 1000), 0),
        (lambda inner: in_wait(inner, timeout=1000), 0),
        (lambda inner: in_wait(inner, return_when=asyncio.FIRST_COMPLETED), 0),
        # A wait that is not ours counts as a way out.
        (asyncio.gather, 0),
        (in_task_group, 0),
    ],
)
def test_a_circle_can_run_through_tasks_and_races(wrap, count):
    async def use(resource):
        async with resource.hold():
            pass

    async def model():
        x = sim.Resource()
        async with x.hold():
            await wrap(use(x))

    assert len(outcome(model)) == count


@pytest.mark.parametrize(("shift", "count"), [(None, 1), (500, 0)])
def test_holding_any_of_several_and_a_shift_that_is_still_to_come(shift, count):
    async def model():
        x, y = sim.Resource(), sim.Resource()
        if shift:
            y.schedule([(0, 1), (shift, 2)])
        async with x.hold(), y.hold(), sim.hold_any(x, y):
            pass

    assert len(outcome(model)) == count


@pytest.mark.parametrize("how", ["queue", "shift"])
def test_a_wait_is_not_for_the_circle_if_there_will_be_room_beside_it(how):
    async def third(actor, crew):
        await sim.sleep(0.5)
        with suppress(TimeoutError):
            await crew.use(200, amount=2 if how == "queue" else 1, timeout=200)

    async def model():
        crew, crane = sim.Resource(2), sim.Resource()
        if how == "shift":
            crew.schedule([(0, 2), (5, 0)], period=300)
        start("a", both, crew, crane)
        start("b", both, crane, crew)
        start("c", third, crew)

    assert outcome(model) == []
    assert sim.run(model, until=1000).blocked == []


@pytest.mark.parametrize("how", ["request", "shift"])
@pytest.mark.parametrize("in_circle", [False, True])
def test_a_possible_preemption_is_a_way_out(how, in_circle):
    async def work(actor, outer, first, second):
        with suppress(sim.Interrupted):
            async with outer.hold(priority=1):
                await both(actor, first, second)

    async def model():
        x, y, tool = sim.Resource(), sim.Resource(), sim.Resource(preemptive=how == "request")
        start("a", work, tool, sim.Resource() if in_circle else x, y)
        start("b", both, y, tool if in_circle else x)
        await sim.sleep(5)
        if how == "shift":
            tool.schedule([(0, 1), (500, 0), (600, 1)], preempt=True)
        else:
            await sim.sleep(500)
            await tool.use(1, priority=0)

    assert outcome(model) == []
    assert sim.run(model, until=1000).blocked == []


def test_the_deadline_or_the_preemption_of_another_task_is_not():
    async def bystander(actor):
        await in_timeout(sim.Resource(preemptive=True).use(500))

    async def model():
        start("bystander", bystander)
        await crossed()

    assert outcome(model) == [(3, ["a", "b"])]


async def head_on(gap=2):
    traffic = sim.Traffic(CORRIDOR, name="aisle")

    async def go(robot, goal, pause):
        await sim.sleep(pause)
        await traffic.go(robot, (goal, 0), speed=1)

    for name, x, goal, pause in [("a", 0, gap, 1), ("b", 2, 0 if gap == 2 else 4, 7)]:
        robot = sim.Actor(name=name, position=(x, 0))
        traffic.add(robot)
        robot.start(go, goal, pause)


def test_two_who_cannot_pass_are_a_gridlock():
    assert outcome(head_on) == [(7, ["a", "b"])]
    assert outcome(head_on, until=5) == outcome(head_on, gap=3) == []


def test_a_circle_can_have_both_nodes_and_holds():
    async def model():
        traffic, charger = sim.Traffic(CORRIDOR), sim.Resource()
        a, b = sim.Actor(name="a", position=(0, 0)), sim.Actor(name="b", position=(4, 0))

        async def charge(robot):
            async with charger.hold():
                await traffic.go(robot, (4, 0), speed=1)

        for robot in (a, b):
            traffic.add(robot)
            robot.start(charge)

    assert outcome(model) == [(0, ["a", "b"])]


def test_an_experiment_says_how_many_runs_had_one():
    with pytest.warns(RuntimeWarning, match="3 of 6 runs ended with a gridlock") as warned:
        results = sim.experiment(
            head_on, sweep={"gap": [3, 2]}, replications=3, until=50, workers=1
        )
    assert (len(warned), results.failures) == (1, [])
    assert [scenario for scenario, _ in results.gridlocked] == [{"gap": 2}] * 3
    assert f"run seed {results.gridlocked[0][1]} with gap=2" in results.summary()


def test_a_journal_keeps_them(tmp_path):
    for count in 2, 3:
        with pytest.warns(RuntimeWarning, match=f"{count} of {count} runs ended with a gridlock"):
            sim.experiment(
                head_on,
                params={"gap": 2},
                replications=count,
                until=50,
                workers=1,
                journal=tmp_path / "journal",
            )


@pytest.mark.parametrize(("is_rescued", "expected"), [(False, [(2, ["a", "b"])]), (True, [])])
def test_an_old_monitor_does_not_hide_a_gridlock_of_a_later_job(is_rescued, expected):
    async def model():
        traffic, charger = sim.Traffic(CORRIDOR), sim.Resource()
        a, b = sim.Actor(name="a", position=(0, 0)), sim.Actor(name="b", position=(2, 0))
        traffic.add(a)
        traffic.add(b)

        async def monitor(robot):
            await sim.sleep(1000)

        async def charge(robot):
            async with charger.hold():
                await traffic.go(robot, (4, 0), speed=1)

        b.start(monitor)
        await b.start(charge)
        a.start(charge)
        b.start(charge)
        if is_rescued:
            b.start(monitor)

    assert outcome(model) == expected


def meet_in(floor, *others):
    """a and b go head-on along the top row. Gives the traffic, and an actor at each of `others`."""
    traffic, end = sim.Traffic(floor), max(x for x, _ in floor.nodes)

    async def go(robot, goal):
        await traffic.go(robot, goal, speed=1)

    for name, x, goal in ("a", 1, end - 1), ("b", end - 1, 1):
        traffic.add(robot := sim.Actor(name=name, position=(x, 0)))
        robot.start(go, (goal, 0))
    bystanders = [sim.Actor(position=point) for point in others]
    for robot in bystanders:
        traffic.add(robot)
    return traffic, *bystanders


SIDING = sim.Map.from_grid([".......", "###.###"])


@pytest.mark.parametrize(("leaver", "expected"), [(0, []), (1, [(0, ["a", "b"])])])
def test_one_who_may_leave_a_siding_is_a_way_out_but_not_one_who_frees_no_room(leaver, expected):
    async def model():
        traffic, *bystanders = meet_in(SIDING, (3, 1), (0, 0))
        await bystanders[leaver].start(lambda _: sim.sleep(500))
        traffic.remove(bystanders[leaver])

    assert outcome(model) == expected
    # What was foretold comes true.
    assert outcome(model, until=1000) == expected
    if not expected:
        assert sim.run(model, until=1000).blocked == []


def test_one_in_a_siding_who_is_stuck_itself_is_no_way_out():
    async def model():
        _, c = meet_in(SIDING, (3, 1))
        lock = sim.Resource()
        [a] = sim.Actor.where(sim.it.name == "a")
        async with lock.hold():
            c.start(lambda _: lock.use(1))
            await a.start(lambda _: lock.use(1))

    assert outcome(model) == [(0, [None, "a"]), (0, ["a", "b"])]


@pytest.mark.parametrize(
    ("has_reopened", "closer_lives", "count"), [(True, True, 0), (True, False, 1), (False, True, 1)]
)
def test_a_closed_lane_is_a_way_out_if_it_is_a_door_that_works(has_reopened, closer_lives, count):
    async def model():
        if has_reopened:
            SIDING.close((3, 0), (3, 1))
            SIDING.open((3, 0), (3, 1))
        SIDING.close((3, 0), (3, 1))
        meet_in(SIDING)
        await sim.sleep(500 if closer_lives else 5)

    assert len(outcome(model)) == count
