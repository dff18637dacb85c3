"""A rehearsed script leaves no trace, however the rehearsal reached it."""

import copy

import pytest

import actorsim as sim
from actorsim import ScriptState


class Robot(sim.Actor):
    speed: float = 1
    carrying: list = sim.attribute(factory=list)
    script: sim.Script | None = None


def status(script):
    return copy.deepcopy((script.state, script.curr_instruction, script.expecting, script.logs))


@pytest.mark.actorsim
@pytest.mark.parametrize("route", ["method", "argument", "closure", "attribute"])
async def test_a_running_script_can_be_rehearsed_and_is_untouched(route):
    sim.stage().places = {"store": (3, 4)}
    sim.stage().items = {"store": ["pills", "pills"]}
    script = sim.Script("Go store\nGrab pills\nLog got it\nExpect Thanks planning_time=2")
    robot = Robot(position=(0, 0), script=script)
    robot.start(script.run)
    await sim.sleep(6)
    before = status(script)
    assert before[:3] == (ScriptState.BLOCKED, 3, ["Thanks"])

    behaviour = {
        "method": (script.run,),
        "argument": (lambda robot, given: given.run(robot), script),
        "closure": (lambda robot: script.run(robot),),
        "attribute": (lambda robot: robot.script.run(robot),),
    }[route]
    plan = robot.rehearse(*behaviour)
    assert (plan.value, plan.elapsed) == (ScriptState.DONE, 2)
    assert (plan.actor.carrying, plan.actor.script.state) == (["pills"] * 2, ScriptState.DONE)
    assert status(script) == before
    assert (robot.carrying, sim.stage().items) == (["pills"], {"store": ["pills"]})


@pytest.mark.actorsim
async def test_nothing_emitted_in_a_rehearsal_reaches_a_real_script():
    robot, script = Robot(), sim.Script("Expect A")
    task = robot.start(script.run)
    await sim.sleep(1)

    async def meddle(other):
        assert script.expecting == ["A"]
        script.expecting.clear()
        script.logs.append("meddled")
        sim.emit(robot, "A")
        return sim.emit_error(robot, "Stuck")

    before = status(script)
    assert [actor.rehearse(meddle).value for actor in (robot, Robot())] == [False, False]
    await sim.idle()
    assert (task.done(), status(script)) == (False, before)


@pytest.mark.actorsim
async def test_a_rehearsal_within_an_instruction_does_not_use_up_its_tags():
    instructions = sim.Instructions()

    @instructions.add("Do")
    async def do(robot):
        sim.emit(robot, "A", 1)
        assert robot.rehearse(lambda robot: sim.expect("A")).outcome == "blocked"
        assert await sim.expect("A") == {"A": 1}

    assert await Robot().start(sim.Script("Do", instructions=instructions).run) is ScriptState.DONE


@pytest.mark.actorsim
async def test_a_rehearsal_that_blocks_names_the_line():
    script = sim.Script("Wait 1\nExpect A")
    [blocked] = Robot().rehearse(script.run).blocked
    assert blocked.waiting_for == "the tag 'A' in line 2 of the script (Expect A)"
    assert status(script) == (ScriptState.READY, 0, [], [])


@pytest.mark.actorsim
async def test_planning_times_stand_in_for_tags_and_mail_only_in_rehearsal():
    async def plan(robot):
        await sim.Script("Receive go planning_time=3").run(robot)
        return await sim.expect("A", planning_time=4, planning_value="guess")

    robot = Robot()
    rehearsal = robot.rehearse(plan)
    assert (rehearsal.value, rehearsal.elapsed) == ("guess", 7)
    task = robot.start(plan)
    await sim.idle()
    assert not task.done()


@pytest.mark.actorsim
async def test_the_object_behind_an_instruction_or_a_handler_is_copied_once():
    class Door:
        knocks = 0

        def knock(self, robot):
            self.knocks += 1
            raise sim.InstructionError("Shut")

        def again(self, error, robot):
            robot.knowledge["knocks"] = self.knocks
            return sim.Recovery.RETRY if self.knocks < 3 else None

    door, robot, instructions = Door(), Robot(), sim.Instructions()
    instructions.add("Knock")(door.knock)
    script = sim.Script("Knock", instructions=instructions, error_handlers={"Shut": door.again})
    assert robot.rehearse(script.run).actor.knowledge == {"knocks": 3}
    assert door.knocks == 0


@pytest.mark.actorsim
async def test_a_nested_rehearsal_leaves_the_outer_ones_script_untouched():
    script = sim.Script("Wait 2")

    async def outer(robot):
        robot.start(script.run)
        await sim.sleep(1)
        return robot.rehearse(script.run).value, script.state

    assert Robot().rehearse(outer).value == (ScriptState.DONE, ScriptState.BLOCKED)


def test_the_log_is_the_same_with_and_without_rehearsals():
    def records(rehearse):
        async def main():
            handlers = {"Stuck": lambda *_: None}
            script = sim.Script("Go 3 4\nLog here\nExpect A", error_handlers=handlers)
            robot = Robot(position=(0, 0))

            async def pester(robot):
                await sim.sleep(6)
                sim.emit_error(robot, "Stuck")
                sim.emit(robot, "A")

            async def both(robot):
                await sim.all_of(script.run(robot), pester(robot))

            task = robot.start(both)
            for _ in range(8):
                if rehearse:
                    assert robot.rehearse(both).outcome == "done"
                await sim.sleep(1)
            await task

        return [record for record in sim.run(main, log=True).log if record["event"] != "rehearsal"]

    assert records(rehearse=True) == records(rehearse=False)
