import pytest

import actorsim as sim

run = pytest.mark.actorsim


class Plane(sim.Actor):
    fuel: float = sim.linear(default=200)
    goal: tuple = (0, 0)
    done: list = sim.attribute(factory=list)


async def fly(plane):
    with plane.changing(fuel=-5):
        await plane.move(plane.goal, speed=2)


async def search(plane):
    with plane.changing(fuel=-5):
        await sim.Event().wait(planning_time=0.5)


def decide(plane):
    raise AssertionError("only the planning stand-in runs in a rehearsal")


def decide_on_plan(plane):
    plan = plane.knowledge["plan"]
    plane.goal, after = (plan.pop(0), "Search") if plan else ((0, 0), "Land")
    MISSION.queue(plane).extend(["Fly", after])


MISSION = sim.TaskNetwork(
    {
        "Planner": sim.Step(decide, planning=decide_on_plan, then="Fly"),
        "Fly": sim.Step(fly, then="Search", allowed=["Search", "Land"]),
        "Search": sim.Step(search, then="Planner"),
        "Land": sim.Step(decide),
    }
)


@run
@pytest.mark.parametrize(
    ("steps", "fuel", "hours"),
    [
        (("Planner", "Fly", "Search"), 6.181482162082084, 38.76370356758358),
        (("Planner",), 8.681482162082077, 38.26370356758358),
    ],
)
async def test_the_published_search(steps, fuel, hours):
    plane, spots = Plane(position=(20, 10)), [(10, 20), (30, 10), (15, 15)]
    rehearsal = plane.rehearse(MISSION.route(*steps, end="Land"), knowledge={"plan": spots})
    assert (rehearsal.actor.fuel, rehearsal.now) == pytest.approx((fuel, hours), abs=1e-9)
    assert (sim.now(), plane.fuel, len(spots), len(MISSION.queue(plane))) == (0, 200, 3, 0)


def letters(**options):
    def step(name, then):
        async def work(plane):
            plane.done.append((name, sim.now()))
            await sim.sleep(10)

        return sim.Step(work, then=then, **options)

    return sim.TaskNetwork({"a": step("a", "b"), "b": step("b", None), "c": step("c", "a")})


@run
@pytest.mark.parametrize(
    ("steps", "options", "queued", "taken", "left"),
    [
        ("a", {}, "", "ab", ""),
        ("ba", {}, "c", "bacab", ""),
        ("c", {"end": "b"}, "", "ca", ""),
        ("a", {"end": "c"}, "bca", "ab", "ca"),
        ("ca", {"follow": False}, "b", "ca", "b"),
    ],
)
async def test_given_steps_come_first_then_the_queue_then_then(steps, options, queued, taken, left):
    plane, network = Plane(), letters()
    network.queue(plane).extend(queued)
    await plane.start(network.route(*steps, **options))
    assert "".join(name for name, _ in plane.done) == taken
    assert "".join(network.queue(plane)) == left


@run
@pytest.mark.parametrize(
    ("on_interrupt", "done"),
    [
        ("end", [("a", 0), ("b", 3)]),
        ("restart", [("a", 0), ("a", 3), ("b", 13)]),
        ("ignore", [("a", 0), ("b", 10)]),
        (lambda plane, cause: cause, [("a", 0), ("b", 3)]),
    ],
)
async def test_an_interrupt_does_what_the_step_says(on_interrupt, done):
    plane = Plane()
    task = plane.start(letters(on_interrupt=on_interrupt).route("a"))
    await sim.sleep(3)
    task.interrupt("end")
    await task
    assert plane.done == done


@run
async def test_with_no_rule_an_interrupt_is_raised_and_stop_ends_any_step():
    plane, other = Plane(), Plane()
    task = plane.start(letters().route("a"))
    other.start(letters(on_interrupt="ignore").route("a"))
    await sim.sleep(3)
    task.interrupt()
    other.stop()
    with pytest.raises(sim.Interrupted):
        await task
    await sim.idle()
    assert (sim.now(), other.done) == (3, [("a", 0)])


@run
async def test_a_step_that_is_not_allowed_or_not_known_is_an_error():
    plane = Plane(position=(0, 0))
    with pytest.raises(ValueError, match="'Planner' may not follow 'Fly'"):
        await plane.start(MISSION.route("Fly", "Planner"))
    MISSION.queue(plane).append("Serch")
    with pytest.raises(ValueError, match="Did you mean 'Search'"):
        await plane.start(MISSION.route("Fly"))
    with pytest.raises(ValueError, match="Did you mean 'Land'"):
        MISSION.route("Fly", end="land")
    with pytest.raises(ValueError, match="no step 'b'"):
        sim.TaskNetwork({"a": sim.Step(fly, then="b")})
    with pytest.raises(ValueError, match="'end', 'restart' or 'ignore'"):
        sim.Step(fly, on_interrupt="skip")


@run
@pytest.mark.parametrize("gap", [None, 1])
async def test_every_interrupt_goes_to_the_rule_even_during_the_clean_up(gap):
    async def work(plane):
        try:
            await sim.sleep(10)
        finally:
            await sim.sleep(2)
            plane.done.append(sim.now())

    plane, network = Plane(), sim.TaskNetwork({"a": sim.Step(work, on_interrupt=lambda p, c: c)})
    task = plane.start(network.route("a"))
    await sim.sleep(3)
    task.interrupt("end")
    if gap:
        await sim.sleep(gap)
    task.interrupt("restart")
    await task
    assert plane.done == [5, 17]


@run
async def test_a_step_that_fails_in_its_clean_up_or_is_a_generator_fails_the_route():
    async def fragile(plane):
        try:
            await sim.sleep(10)
        finally:
            raise KeyError("clean-up")

    def generator(plane):
        yield

    network = sim.TaskNetwork(
        {"a": sim.Step(fragile, on_interrupt="end"), "b": sim.Step(generator)}
    )
    task = Plane().start(network.route("a"))
    await sim.sleep(1)
    task.interrupt()
    with pytest.raises(KeyError):
        await task
    with pytest.raises(TypeError, match="is a generator"):
        await Plane().start(network.route("b"))


@run
@pytest.mark.parametrize(("rule", "held"), [("restart", [0, 4]), ("end", [0])])
async def test_preemption_goes_to_the_rule_too(rule, held):
    dock = sim.Resource(preemptive=True)

    async def charge(plane):
        async with dock.hold(1):
            plane.done.append(sim.now())
            await sim.sleep(10)

    plane = Plane()
    task = plane.start(sim.TaskNetwork({"a": sim.Step(charge, on_interrupt=rule)}).route("a"))
    await sim.sleep(3)
    async with dock.hold(0):
        await sim.sleep(1)
    await task
    assert plane.done == held


def test_decisions_that_go_round_for_ever_are_a_livelock():
    async def model():
        await Plane().start(sim.TaskNetwork({"a": sim.Step(id, then="a")}).route("a"))

    with pytest.raises(sim.Livelock, match="Plane-1"):
        sim.run(model, livelock_limit=1000)
