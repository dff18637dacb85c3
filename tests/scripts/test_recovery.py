"""Errors, raised and emitted, and what their handlers decide."""

import asyncio

import anyio
import pytest

import actorsim as sim
from actorsim import Recovery, ScriptState

pytestmark = pytest.mark.actorsim


class Robot(sim.Actor):
    diary: list = sim.attribute(factory=list)

    def note(self, what):
        self.diary.append((sim.now(), what))


def script_of(function, **options):
    """`function`, and then a line that notes that it was reached."""
    instructions = sim.Instructions()
    instructions.add("Do")(function)
    instructions.add("Next")(lambda robot: robot.note("next"))
    return sim.Script("Do\nNext", instructions=instructions, **options)


def at(time, function, *args):
    asyncio.get_running_loop().call_at(time, function, *args)


def handler(recovery, pause=0):
    async def handle(error, robot):
        robot.note(error.tag)
        await sim.sleep(pause)
        return recovery

    return handle


def raises(robot):
    raise sim.InstructionError("Stuck", "mud")


async def sleeps(robot):
    try:
        await sim.sleep(10)
    finally:
        robot.note("ended")


async def expects(robot):
    try:
        await sim.expect("Done")
    finally:
        robot.note("ended")


async def expects_in_a_race(robot):
    await sim.first(expects(robot), sim.sleep(100))


async def sleeps_in_a_task(robot):
    await robot.start(sleeps)


async def sleeps_in_a_group(robot):
    async with anyio.create_task_group() as group:
        group.start_soon(sleeps, robot)


async def test_retry_counts_attempts_and_abort_ends_the_script():
    seen = []

    async def back_off(error, robot):
        seen.append((error.tag, error.payload, error.line, error.text, error.attempt))
        await sim.sleep(5)
        return Recovery.RETRY if error.attempt < 3 else Recovery.ABORT

    robot, script = Robot(), script_of(raises, error_handlers={"Stuck": back_off})
    assert await robot.start(script.run) is script.state is ScriptState.FAILED
    assert seen == [("Stuck", "mud", 1, "Do", attempt) for attempt in (1, 2, 3)]
    assert (sim.now(), robot.diary, script.curr_instruction) == (15, [], 0)


@pytest.mark.parametrize("recovery", [Recovery.SKIP, None])
async def test_after_an_error_the_script_is_not_left_blocked(recovery):
    def do(robot, script):
        script.expecting.append("Done")
        raise sim.InstructionError("Stuck")

    robot, script = Robot(), script_of(do, error_handlers={"Stuck": lambda *_: recovery})
    assert await robot.start(script.run) is ScriptState.DONE
    assert (robot.diary, script.expecting) == ([(0, "next")], [])


@pytest.mark.parametrize(
    ("own", "exported", "default_tag", "chosen"),
    [
        (["Stuck", "__default"], ["Stuck"], "__default", "own Stuck"),
        (["__default"], ["Stuck"], "__default", "exported Stuck"),
        (["__default", "Other"], ["__default"], "__default", "own __default"),
        (["__default", "Any"], [], "Any", "own Any"),
    ],
)
async def test_the_handler_of_the_tag_runs_or_else_the_default(own, exported, default_tag, chosen):
    def noting(what):
        return lambda error, robot: robot.note(what)

    instructions = sim.Instructions()
    instructions.add("Do")(raises)
    for tag in exported:
        instructions.on_error(tag)(noting(f"exported {tag}"))
    handlers = {tag: noting(f"own {tag}") for tag in own}
    robot = Robot()
    await sim.Script(
        "Do", instructions=instructions, error_handlers=handlers, default_error_tag=default_tag
    ).run(robot)
    assert robot.diary == [(0, chosen)]


@pytest.mark.parametrize("function", [raises, sleeps, expects])
async def test_with_no_handler_the_script_fails_with_its_line(function):
    robot, script = Robot(), script_of(function)
    at(1, sim.emit_error, robot, "Stuck", "mud")
    with pytest.raises(sim.ScriptError, match="line 1: Do: it failed with Stuck: mud") as caught:
        await robot.start(script.run)
    assert caught.value.__cause__.payload == "mud"
    assert (script.state, script.expecting) == (ScriptState.FAILED, [])


async def test_any_other_exception_passes_the_handlers_and_names_the_line():
    script = script_of(lambda robot: 1 / 0, error_handlers={"__default": handler(None)})
    with pytest.raises(ZeroDivisionError) as caught:
        await Robot().start(script.run)
    assert "in line 1 of the script (Do)" in caught.value.__notes__
    assert script.state is ScriptState.FAILED


@pytest.mark.parametrize("function", [sleeps, expects])
async def test_a_handlers_own_failure_is_raised(function):
    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    with pytest.raises(ZeroDivisionError):
        await robot.start(script_of(function, error_handlers={"Stuck": lambda *_: 1 / 0}).run)
    assert robot.diary == [(1, "ended")]


async def test_a_result_that_would_be_misread_is_refused():
    with pytest.raises(sim.ScriptError, match="the handler of Stuck returned 'retry'"):
        await script_of(raises, error_handlers={"Stuck": handler("retry")}).run(Robot())
    with pytest.raises(sim.ScriptError, match="To fail, raise InstructionError"):
        await script_of(lambda robot: ScriptState.FAILED).run(Robot())


@pytest.mark.parametrize("function", [sleeps, sleeps_in_a_task, sleeps_in_a_group])
async def test_an_emitted_error_cancels_other_waits_before_the_handler_runs(function):
    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    task = robot.start(script_of(function, error_handlers={"Stuck": handler(None, 2)}).run)
    await task
    assert robot.diary == [(1, "ended"), (1, "Stuck"), (3, "next")]
    assert task.cancelling() == 0


@pytest.mark.parametrize("function", [expects, expects_in_a_race])
@pytest.mark.parametrize(
    ("recovery", "done_at", "ends_at"),
    [(None, 9, 9), (None, 2, 4), (Recovery.SKIP, 9, 4), (Recovery.SKIP, 2, 4)],
)
async def test_a_wait_on_tags_is_kept_while_the_handler_runs(function, recovery, done_at, ends_at):
    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    at(done_at, sim.emit, robot, "Done")
    await robot.start(script_of(function, error_handlers={"Stuck": handler(recovery, 3)}).run)
    assert robot.diary == [(1, "Stuck"), (ends_at, "ended"), (ends_at, "next")]


@pytest.mark.parametrize("order", [1, -1])
async def test_an_error_in_the_instant_of_the_last_tag_is_handled(order):
    robot = Robot()
    task = robot.start(script_of(expects, error_handlers={"Stuck": handler(None, 3)}).run)
    await sim.sleep(1)
    for send, tag in [(sim.emit, "Done"), (sim.emit_error, "Stuck")][::order]:
        send(robot, tag)
    await task
    assert robot.diary == [(1, "Stuck"), (4, "ended"), (4, "next")]


@pytest.mark.parametrize(("done_at", "outcome"), [(2, "done"), (4, "too late")])
async def test_a_timeout_waits_for_the_handler_too(done_at, outcome):
    async def do(robot):
        try:
            await sim.expect("Done", timeout=3)
            robot.note("done")
        except TimeoutError:
            robot.note("too late")

    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    at(done_at, sim.emit, robot, "Done")
    await robot.start(script_of(do, error_handlers={"Stuck": handler(None, 4)}).run)
    assert robot.diary == [(1, "Stuck"), (5, outcome), (5, "next")]


async def test_a_tag_from_one_attempt_does_not_finish_the_next():
    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    at(2, sim.emit, robot, "Done")
    at(8, sim.emit, robot, "Done")
    await robot.start(script_of(expects, error_handlers={"Stuck": handler(Recovery.RETRY, 3)}).run)
    assert robot.diary == [(1, "Stuck"), (4, "ended"), (8, "ended"), (8, "next")]


async def test_a_skipped_instruction_can_expect_as_it_cleans_up():
    async def do(robot):
        try:
            await sim.expect("Done")
        finally:
            await sim.expect("Stopped")

    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    at(5, sim.emit, robot, "Stopped")
    await robot.start(script_of(do, error_handlers={"Stuck": handler(Recovery.SKIP)}).run)
    assert robot.diary == [(1, "Stuck"), (5, "next")]


@pytest.mark.parametrize("function", [sleeps, expects])
async def test_a_handler_can_expect_any_tag_that_follows_its_error(function):
    async def until_clear(error, robot):
        await sim.expect("Clear", "Dry")
        return Recovery.SKIP

    robot = Robot()
    task = robot.start(script_of(function, error_handlers={"Stuck": until_clear}).run)
    await sim.sleep(1)
    sim.emit(robot, "Dry")
    sim.emit_error(robot, "Stuck")
    sim.emit(robot, "Clear")
    at(6, sim.emit, robot, "Dry")
    await task
    assert robot.diary[-1] == (6, "next")


@pytest.mark.parametrize(("result", "ends_at"), [(None, 0), (ScriptState.BLOCKED, 5)])
async def test_an_instruction_can_emit_its_own_error(result, ends_at):
    def do(robot, script):
        script.expecting.append("Done")
        sim.emit_error(robot, "Stuck")
        return result

    robot = Robot()
    at(5, sim.emit, robot, "Done")
    await robot.start(script_of(do, error_handlers={"Stuck": handler(None)}).run)
    assert robot.diary == [(0, "Stuck"), (ends_at, "next")]


async def test_errors_during_a_handler_are_handled_in_turn_and_repeats_only_once():
    robot = Robot()
    for time, tag in [(1, "Stuck"), (2, "Stuck"), (2, "Fire"), (3, "Stuck")]:
        at(time, sim.emit_error, robot, tag)
    handlers = {"Stuck": handler(Recovery.RETRY, 3), "Fire": handler(Recovery.ABORT)}
    assert await robot.start(script_of(sleeps, error_handlers=handlers).run) is ScriptState.FAILED
    assert robot.diary == [(1, "ended"), (1, "Stuck"), (4, "Fire")]


async def test_an_error_raised_in_a_task_group_reaches_its_handler():
    async def fail(robot):
        raises(robot)

    async def do(robot):
        async with asyncio.TaskGroup() as group:
            group.create_task(fail(robot))

    robot = Robot()
    await robot.start(script_of(do, error_handlers={"Stuck": handler(None)}).run)
    assert robot.diary == [(0, "Stuck"), (0, "next")]


async def test_a_cancellation_in_the_instant_of_an_error_is_not_swallowed():
    robot = Robot()
    task = robot.start(script_of(sleeps, error_handlers={"Stuck": handler(Recovery.RETRY)}).run)
    await sim.sleep(1)
    sim.emit_error(robot, "Stuck")
    task.cancel()
    await sim.idle()
    assert (task.cancelled(), robot.diary) == (True, [(1, "ended")])


@pytest.mark.parametrize("function", [sleeps, expects])
async def test_stopping_the_actor_ends_its_handler(function):
    robot, script = Robot(), script_of(function, error_handlers={"Stuck": handler(None, 50)})
    robot.start(script.run)
    at(1, sim.emit_error, robot, "Stuck")
    at(2, robot.stop)
    await sim.idle()
    assert (sim.now(), script.state) == (2, ScriptState.READY)


async def test_an_error_goes_to_the_script_that_an_instruction_runs():
    inner = script_of(sleeps, error_handlers={"Stuck": handler(Recovery.SKIP)})
    robot = Robot()
    at(1, sim.emit_error, robot, "Stuck")
    await robot.start(script_of(inner.run).run)
    assert robot.diary == [(1, "ended"), (1, "Stuck"), (1, "next"), (1, "next")]


async def test_an_error_with_no_instruction_to_fail_says_so_and_is_not_kept():
    robot = Robot()
    assert sim.emit_error(robot, "Stuck") is False
    task = robot.start(script_of(sleeps, error_handlers={"Late": handler(None)}).run)
    await sim.sleep(1)
    assert sim.emit_error(robot, "Late") is True
    assert await task is ScriptState.DONE
