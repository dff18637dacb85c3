"""Following a script: its state, its tags, and that it never hangs silently."""

import asyncio
import copy
import gc
import pickle
import subprocess
import sys
import weakref
from dataclasses import dataclass

import pytest

import actorsim as sim
from actorsim import ScriptState


class Robot(sim.Actor):
    pass


def script_of(function, lines="Do", **options):
    instructions = sim.Instructions.standard()
    instructions.add("Do")(function)
    return sim.Script(lines, instructions=instructions, **options)


def emit_at(time, actor, tag, payload=None):
    asyncio.get_running_loop().call_at(time, sim.emit, actor, tag, payload)


def run_on_robot(script, **options):
    async def main():
        return await Robot(name="r").start(script.run)

    return sim.run(main, **options)


@pytest.mark.actorsim
async def test_a_script_shows_where_it_stands():
    robot, script = (
        Robot(),
        sim.Script("# first\nWait 2\n\nRepeat 1\nExpect A B\nEnd\nLog all done"),
    )

    def status():
        return script.state, script.curr_instruction, script.expecting

    assert status() == (ScriptState.READY, 0, [])
    task = robot.start(script.run)
    await sim.sleep(1)
    assert status() == (ScriptState.BLOCKED, 0, [])
    await sim.sleep(2)
    assert status() == (ScriptState.BLOCKED, 1, ["A", "B"])
    sim.emit(robot, "B")
    assert status() == (ScriptState.BLOCKED, 1, ["A"])
    sim.emit(robot, "A")
    assert await task is ScriptState.DONE
    assert status() == (ScriptState.DONE, 3, [])
    assert script.logs == [
        "t=0 line 2: Wait 2",
        "t=2 line 5: Expect A B",
        "t=3 line 7: Log all done",
        "all done",
    ]


@pytest.mark.parametrize("lines", [[], "", "\n# nothing\n"])
def test_an_empty_script_is_done_at_once(lines):
    run = run_on_robot(sim.Script(lines))
    assert (run.value, run.now) == (ScriptState.DONE, 0)


@pytest.mark.parametrize("result", [None, ScriptState.READY])
def test_an_instruction_that_ends_at_once_runs_once(result):
    calls = []
    run_on_robot(script_of(lambda actor: calls.append(1) or result, "Do\nDo"))
    assert calls == [1, 1]


@pytest.mark.actorsim
async def test_a_script_added_in_mid_run_starts():
    await sim.sleep(10)
    await Robot().start(sim.Script("Wait 1").run)
    assert sim.now() == 11


@pytest.mark.actorsim
async def test_a_plain_function_blocks_on_the_tags_that_it_appends():
    def do(actor, script):
        script.expecting.append("A")
        script.expecting += ["B"]
        sim.emit(actor, "A")
        return ScriptState.BLOCKED

    robot = Robot()
    emit_at(4, robot, "B")
    await robot.start(script_of(do, watch_list=["A", "B"]).run)
    assert sim.now() == 4


def test_blocked_on_no_tag_is_an_error():
    with pytest.raises(sim.ScriptError, match="line 1: Do: it returned BLOCKED and expects no tag"):
        run_on_robot(script_of(lambda actor: ScriptState.BLOCKED))


def appends_tag(actor, script):
    script.expecting.append("Charged")
    return ScriptState.BLOCKED


@pytest.mark.parametrize("line", ["Do", "Expect Charged"])
def test_a_tag_outside_the_watch_list_is_an_error_at_once(line):
    script = script_of(appends_tag, ["Wait 1", line], watch_list=["Charge"])
    with pytest.raises(sim.ScriptError, match=r"line 2: .*'Charged', which is not in the watch"):
        run_on_robot(script)
    assert (script.state, script.expecting) == (ScriptState.FAILED, [])


@pytest.mark.actorsim
async def test_a_tag_counts_from_when_the_instruction_began():
    got = []

    async def do(actor):
        await sim.sleep(5)
        got.append((await sim.expect("B", "A"), sim.now()))

    robot = Robot()
    emit_at(1, robot, "A", "stale")
    emit_at(3, robot, "B", "early")
    emit_at(8, Robot(), "A", "another's")
    emit_at(9, robot, "A", "late")
    await robot.start(script_of(do, "Wait 2\nDo").run)
    assert got == [({"B": "early", "A": "late"}, 9)]


@pytest.mark.actorsim
async def test_a_spare_tag_does_not_finish_the_next_instruction():
    robot = Robot()
    for time in (1, 1, 6):
        emit_at(time, robot, "A")
    await robot.start(sim.Script("Expect A\nExpect A").run)
    assert sim.now() == 6


@pytest.mark.actorsim
async def test_each_emit_ends_one_expect_and_one_that_times_out_takes_nothing():
    async def do(actor):
        sim.emit(actor, "A", 1)
        sim.emit(actor, "A", 2)
        with pytest.raises(TimeoutError, match="the tag 'B'"):
            await sim.expect("A", "B", timeout=3)
        assert [await sim.expect("A"), await sim.expect("A")] == [{"A": 1}, {"A": 2}]
        assert await sim.first(sim.expect("A"), sim.sleep(1)) == (1, None)

    await Robot().start(script_of(do).run)
    assert sim.now() == 4


@pytest.mark.actorsim
async def test_a_behaviour_that_an_instruction_starts_expects_for_its_own_actor():
    robot, charger = Robot(), Robot()

    async def fill(charger):
        await sim.expect("Power")
        sim.emit(robot, "Charged")

    async def do(robot):
        charger.start(fill)
        await sim.expect("Charged")

    emit_at(1, robot, "Power")
    emit_at(2, charger, "Power")
    await robot.start(script_of(do).run)
    assert sim.now() == 2


@pytest.mark.actorsim
async def test_a_wait_that_outlives_its_instruction_still_hears_its_tag():
    robot, tasks = Robot(), []

    async def do(robot):
        tasks.append(robot.start(lambda robot: sim.expect("A")))
        await sim.sleep(1)

    emit_at(5, robot, "A", "heard")
    await robot.start(script_of(do).run)
    assert await tasks[0] == {"A": "heard"}


@pytest.mark.actorsim
async def test_a_tag_can_be_emitted_for_the_sender_of_mail():
    robot, door = Robot(), Robot(name="door")
    task = robot.start(script_of(lambda robot: sim.expect("Open"), "Send knock to=door\nDo").run)
    sim.emit((await door.receive()).sender, "Open")
    assert await task is ScriptState.DONE


@pytest.mark.actorsim
async def test_misused_tags_get_the_right_call():
    with pytest.raises(RuntimeError, match="call it in an instruction"):
        await sim.expect("A")
    with pytest.raises(TypeError, match="needs a tag"):
        sim.expect()
    with pytest.raises(TypeError, match=r'write expect\("A", "B"'):
        sim.expect(["A", "B"])
    with pytest.raises(TypeError, match=r"write emit\(actor, tag\)"):
        sim.emit("A", Robot())


@dataclass
class Cart:
    wheels: int = 4


@pytest.mark.actorsim
@pytest.mark.parametrize("make", [object, list, Cart])
async def test_any_object_is_an_actor_and_an_equal_one_is_another(make):
    actor = make()
    emit_at(1, make(), "A")
    emit_at(2, actor, "A")
    await sim.Script("Expect A").run(actor)
    assert sim.now() == 2


def test_the_interpreter_runs_on_the_clock_alone():
    program = """
import asyncio, sys
from actorsim_clock import VirtualLoop, now
from actorsim_scripts import Script, emit

async def main():
    actor = {}
    asyncio.get_running_loop().call_at(7, emit, actor, "A")
    state = await Script(["Wait 5", "Log hello", "Expect A"]).run(actor)
    print(state, f"{now():g}", "actorsim" in sys.modules)

with asyncio.Runner(loop_factory=VirtualLoop) as runner:
    runner.run(main())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("ScriptState.DONE 7 False\n", "")


def test_a_deadlock_names_the_line_and_the_missing_tags(tmp_path):
    path = tmp_path / "dock.script"
    path.write_text("Wait 1\n\nexpect  A B C\n")

    async def main():
        robot = Robot(name="r")
        emit_at(2, robot, "B")
        await robot.start(sim.Script.from_file(path).run)

    with pytest.raises(sim.Deadlock) as caught:
        sim.run(main)
    expected = "r (run) waits for the tags 'A' and 'C' in line 3 of dock.script (Expect A B C)"
    assert expected in str(caught.value)


def test_a_finished_script_is_not_blamed_for_a_later_deadlock():
    async def main():
        await sim.Script("Wait 1").run(Robot())
        await sim.Event(name="never").wait()

    with pytest.raises(sim.Deadlock) as caught:
        sim.run(main)
    assert "line 1" not in str(caught.value)


def fails(actor):
    raise sim.InstructionError("Stuck")


@pytest.mark.parametrize("text", ["Repeat\nLog x\nEnd", "Repeat\nRepeat 0\nWait 1\nEnd\nEnd", "Do"])
def test_a_loop_that_takes_no_time_is_a_livelock(text):
    script = script_of(fails, text, error_handlers={"Stuck": lambda *_: sim.Recovery.RETRY})
    with pytest.raises(sim.Livelock, match=r"in line \d of the script"):
        run_on_robot(script, livelock_limit=200)


def test_an_endless_script_keeps_only_its_latest_logs():
    script = sim.Script("Repeat\nWait 1\nEnd")
    run_on_robot(script, until=1500)
    assert (len(script.logs), script.logs[-1]) == (1000, "t=1500 line 2: Wait 1")


@pytest.mark.actorsim
async def test_logs_that_are_read_in_mid_run_are_kept_up_to_date():
    script = sim.Script("Repeat 600\nWait 1\nLog x\nEnd")
    task = Robot().start(script.run)
    await sim.sleep(1.5)
    logs = script.logs
    assert logs == ["t=0 line 2: Wait 1", "t=1 line 3: Log x", "x", "t=1 line 2: Wait 1"]
    await task
    assert (len(logs), logs[-2:]) == (1000, ["t=600 line 3: Log x", "x"])


@pytest.mark.actorsim
async def test_an_interrupted_script_runs_again_from_the_top_on_another_actor():
    one, other, script = Robot(), Robot(), sim.Script("Wait 2\nExpect A")
    task = one.start(script.run)
    await sim.sleep(3)
    task.interrupt("alarm")
    with pytest.raises(sim.Interrupted):
        await task
    assert (script.state, script.curr_instruction, script.expecting) == (ScriptState.READY, 1, [])
    emit_at(6, one, "A")
    emit_at(7, other, "A")
    await other.start(script.run)
    assert sim.now() == 7
    assert script.logs == ["t=3 line 1: Wait 2", "t=5 line 2: Expect A"]


@pytest.mark.actorsim
async def test_an_instruction_can_catch_an_interrupt():
    async def do(actor):
        with pytest.raises(sim.Interrupted):
            await sim.sleep(100)

    task = Robot().start(script_of(do, "Do\nWait 1").run)
    await sim.sleep(1)
    task.interrupt()
    assert (await task, sim.now()) == (ScriptState.DONE, 2)


@pytest.mark.actorsim
async def test_a_script_runs_on_one_actor_at_a_time_and_a_copy_on_another():
    script = sim.Script("Wait 2")
    first = Robot().start(script.run)
    await sim.sleep(1)
    with pytest.raises(sim.ScriptError, match="one actor at a time"):
        await Robot().start(script.run)
    assert script.state is ScriptState.BLOCKED
    copies = [Robot().start(make(script).run) for make in (copy.copy, copy.deepcopy)]
    assert await sim.all_of(first, *copies) == [ScriptState.DONE] * 3


def test_a_script_that_has_run_can_be_sent_to_another_process():
    script = sim.Script("Wait 2\nExpect A timeout=none planning_time=1")
    run_on_robot(script, until=1)
    assert run_on_robot(pickle.loads(pickle.dumps(script)), until=3).blocked[-1].since == 2


def test_a_script_that_a_run_cut_short_keeps_nothing_of_it_and_runs_again():
    script, kept = sim.Script("Expect A"), []

    async def main():
        cart = Cart()
        kept.extend([weakref.ref(cart), weakref.ref(asyncio.get_running_loop())])
        emit_at(2, cart, "A")
        return await script.run(cart)

    assert sim.run(main, until=1).value is None
    gc.collect()
    assert [reference() for reference in kept] == [None, None]
    assert sim.run(main).value is ScriptState.DONE


@pytest.mark.actorsim
async def test_a_finished_script_lets_go_of_its_actor_within_the_run():
    cart = Cart()
    reference = weakref.ref(cart)
    await sim.Script("Emit A\nWait 1").run(cart)
    del cart
    gc.collect()
    assert reference() is None


def test_each_lines_start_end_and_error_is_logged(tmp_path):
    path = tmp_path / "a.script"
    path.write_text('DO\nemit "it\'s"\nWait 5')
    instructions = sim.Instructions.standard()
    instructions.add("Do")(fails)

    async def twice(error, actor):
        await sim.sleep(1)
        return sim.Recovery.RETRY if error.attempt == 1 else None

    async def main():
        handlers = {"Stuck": twice}
        script = sim.Script.from_file(path, instructions=instructions, error_handlers=handlers)
        robot = Robot(name="r")
        robot.start(script.run)
        await sim.sleep(3)
        robot.stop()
        await sim.idle()

    log = sim.run(main, log=True).log
    records = [r for r in log if r["event"] in ("line", "line_end", "line_error", "emit")]
    assert {record["actor"] for record in records} == {"r"}
    starts = [record["seq"] for record in records if record["event"] == "line"]

    def line(t, number, text, attempt):
        return (t, "line", {"line": number, "text": text, "script": "a.script", "attempt": attempt})

    def end(t, start, outcome):
        return (t, "line_end", {"start": starts[start], "outcome": outcome})

    def error(t, start, recovery):
        fields = {"start": starts[start], "tag": "Stuck", "payload": None, "recovery": recovery}
        return (t, "line_error", fields)

    head = ("t", "seq", "event", "actor", "cause")
    assert [(r["t"], r["event"], {k: r[k] for k in r if k not in head}) for r in records] == [
        line(0, 1, "Do", 1),
        end(0, 0, "failed"),
        error(1, 0, "retry"),
        line(1, 1, "Do", 2),
        end(1, 1, "failed"),
        error(2, 1, None),
        line(2, 2, 'Emit "it\'s"', 1),
        (2, "emit", {"tag": "it's", "payload": None}),
        end(2, 2, "done"),
        line(2, 3, "Wait 5", 1),
        end(3, 3, "cancelled"),
    ]
